//! Clock repair: moves events later, as little as needed, until no message arrives before it is sent.

use std::sync::Arc;

use rayon::prelude::*;

use super::matching;
use crate::trace::*;

/// From a receive on, a lane's events are no earlier than `floor`.
#[derive(Clone, Copy)]
struct Floor {
    receive: u32,
    /// The receive's time and call entries, as recorded.
    place: (Tick, u32),
    floor: Tick,
}

#[derive(Default)]
struct Floors(Vec<Floor>);

impl Floors {
    fn raised(&self, time: Tick, is_before: impl FnMut(&Floor) -> bool) -> Tick {
        self.0[..self.0.partition_point(is_before)].last().map_or(time, |last| last.floor.max(time))
    }

    /// The order of records at one tick in one call is not kept, so they are taken to precede the receive.
    fn record(&self, time: Tick, entries: u32) -> Tick {
        self.raised(time, |floor| floor.place < (time, entries))
    }

    fn entry(&self, time: Tick, entry: usize) -> Tick {
        self.record(time, entry as u32 + 1)
    }

    fn instant(&self, time: Tick) -> Tick {
        self.record(time, 0)
    }
}

struct Search<'a> {
    lanes: &'a IdVec<LaneId, Lane>,
    floors: IdVec<LaneId, Floors>,
}

impl<'a> Search<'a> {
    fn send_of(&self, lane: LaneId, receive: usize) -> Option<(LaneId, &'a MessageEnd)> {
        let send = self.lanes[lane].receives[receive].partner.some()?;
        Some((send.lane, &self.lanes[send.lane].sends[send.index as usize]))
    }
}

impl Causal for Search<'_> {
    fn blocker(&mut self, lane: LaneId, receive: usize, done: &IdVec<LaneId, usize>) -> Option<(LaneId, usize)> {
        let (sender, send) = self.send_of(lane, receive)?;
        let precedes = |own: &MessageEnd| (own.time, own.entries) < (send.time, send.entries);
        let later = &self.lanes[sender].receives[done[sender]..];
        later.first().is_some_and(precedes).then(|| (sender, done[sender] + later.partition_point(precedes)))
    }

    fn visit(&mut self, lane: LaneId, receive: usize, is_in_cycle: bool) {
        let Some((sender, send)) = self.send_of(lane, receive) else { return };
        let MessageEnd { time, entries, .. } = self.lanes[lane].receives[receive];
        let floor = self.floors[sender].record(send.time, send.entries);
        let so_far = self.floors[lane].0.last().map_or(time, |last| last.floor.max(time));
        if floor > so_far && !(is_in_cycle && time < send.time) {
            self.floors[lane].0.push(Floor { receive: receive as u32, place: (time, entries), floor });
        }
    }
}

pub fn repair_clocks(trace: &mut Trace) {
    let mut search = Search { lanes: &trace.lanes, floors: trace.lanes.map(|_| Floors::default()) };
    if trace.diagnostics.count(Diagnostic::ReceiveBeforeSend) > 0 {
        in_causal_order(&trace.lanes.map(|lane| lane.receives.len()), &mut search);
    }
    let floors = search.floors;
    let mut shifts: Vec<_> = floors
        .pairs()
        .flat_map(|(lane, own)| own.0.iter().map(move |floor| (floor.floor.since(floor.place.0), lane, floor.floor)))
        .collect();
    shifts.sort_unstable_by(|a, b| b.cmp(a));
    let shift_at = |nth: usize| shifts.get(nth).map_or(0, |shift| shift.0);
    trace.repair =
        Some(Repair { receives: shifts.len() as u64, median: shift_at(shifts.len() / 2), largest: shift_at(0) });
    if shifts.is_empty() {
        return;
    }
    let is_touched = trace.processes.map(|process| process.lane_ids().any(|lane| !floors[lane].0.is_empty()));
    let (counters, rate) = (&trace.counters, trace.clock.ticks_per_second);
    trace.lanes.par_iter_mut().enumerate().filter(|(_, lane)| is_touched[lane.location.process]).for_each(
        |(id, lane)| {
            move_communication(lane, LaneId::at(id), &floors);
            move_the_rest(lane, &floors[LaneId::at(id)], counters, rate);
        },
    );
    index_again(trace);
    for (ticks, lane, time) in shifts {
        let detail = || format!("a receive moved {} later", trace.clock.duration(ticks));
        trace.diagnostics.add(Diagnostic::ClocksRepaired, || Place::at(lane, time, detail()));
    }
}

fn move_communication(lane: &mut Lane, id: LaneId, floors: &IdVec<LaneId, Floors>) {
    let move_site = |site: &mut Site| {
        if let Some(floors) = floors.get(site.lane.index()) {
            site.time = floors.record(site.time, site.entries);
        }
    };
    for send in lane.sends.iter_mut() {
        send.time = floors[id].record(send.time, send.entries);
        move_site(&mut send.request);
    }
    for (index, receive) in (0..).zip(lane.receives.iter_mut()) {
        receive.time = floors[id].raised(receive.time, |floor| floor.receive <= index);
        move_site(&mut receive.request);
    }
    for member in lane.collective_members.iter_mut() {
        move_site(&mut member.begin);
        member.end = floors[id].record(member.end, member.end_entries);
    }
}

fn move_the_rest(lane: &mut Lane, floors: &Floors, counters: &IdVec<CounterId, Counter>, ticks_per_second: u64) {
    let Some(last) = floors.0.last() else { return };
    let moved = |span: Span, entries| {
        let start = floors.record(span.start, entries);
        Span { start, end: floors.instant(span.end).max(start) }
    };
    lane.calls = lane.calls.retimed(|entry, time| floors.entry(time, entry));
    lane.records.iter_mut().for_each(|record| record.span = moved(record.span, record.entries));
    for attribute in lane.attributes.iter_mut() {
        let is_call = matches!(attribute.kind(), RecordKind::Enter | RecordKind::Leave);
        attribute.time = floors.record(attribute.time, attribute.entries + u32::from(is_call));
    }
    lane.interruptions.iter_mut().for_each(|own| own.span = moved(own.span, 0));
    for series in &mut lane.series {
        let ticks = series.ticks.iter().map(|&tick| floors.instant(tick)).collect();
        let mut retimed =
            Series::new(series.counter, counters[series.counter].mode, ticks, series.values.to_vec(), ticks_per_second);
        (retimed.is_synchronous, retimed.coverage) = (series.is_synchronous, series.coverage.clone());
        *series = Arc::new(retimed);
    }
    lane.extent = lane.extent.map(|extent| Span { start: extent.start, end: extent.end.max(last.floor) });
}

/// Rebuilds what follows from the times.
fn index_again(trace: &mut Trace) {
    for kind in [Diagnostic::ReceiveBeforeSend, Diagnostic::UnmatchedSend, Diagnostic::UnmatchedReceive] {
        trace.diagnostics.forget(kind);
    }
    matching::survey_all(&mut trace.lanes, &trace.processes, &mut trace.diagnostics);
    for lane in trace.lanes.ids() {
        trace.lanes[lane].record_extents =
            Extents::new(&trace.lanes[lane].records, |record| record.reach(|id| trace.record(id)));
    }
    let mut operations = trace.collectives.operations.to_vec();
    for operation in &mut operations {
        operation.span =
            trace.members(operation).map(|(_, member)| member.span()).reduce(Span::union).unwrap_or_default();
    }
    operations.par_sort_unstable_by_key(|operation| (operation.span.start, operation.first_member));
    trace.collectives.extents = Extents::new(&operations, |operation| operation.span);
    trace.collectives.operations = operations.into();
    trace.clock.run = trace.lanes.iter().filter_map(|lane| lane.extent).fold(trace.clock.run, Span::union);
    super::collectives::report_early_leavers(trace);
}
