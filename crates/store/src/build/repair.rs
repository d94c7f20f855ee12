//! Clock repair: moves events later, as little as needed, until no message arrives before it is sent.

use std::sync::Arc;

use model::{CounterId, Diagnostic, Idx, IndexVec, LaneId, MapItems, Place, Repair, Span, Tick};
use rayon::prelude::*;

use super::{collectives, matching};
use crate::schema::RecordKind;
use crate::{Blocker, Causal, Counter, Extents, Lane, MessageEnd, Series, Site, Trace, in_causal_order};

/// From a receive on, a lane's events are no earlier than `floor`.
#[derive(Clone, Copy)]
struct Floor {
    receive: u32,
    /// The receive's time and call entries, as recorded.
    time: Tick,
    entries: u32,
    floor: Tick,
}

/// One lane's, in order. Its methods give repaired times.
#[derive(Default)]
struct Floors(Vec<Floor>);

impl Floors {
    fn raised(&self, time: Tick, is_before: impl FnMut(&Floor) -> bool) -> Tick {
        self.0[..self.0.partition_point(is_before)].last().map_or(time, |last| last.floor.max(time))
    }

    /// The order of records at one tick in one call is not kept, so they are taken to precede the receive.
    fn record(&self, time: Tick, entries: u32) -> Tick {
        self.raised(time, |floor| (floor.time, floor.entries) < (time, entries))
    }

    fn entry(&self, time: Tick, entry: usize) -> Tick {
        self.record(time, entry as u32 + 1)
    }

    fn instant(&self, time: Tick) -> Tick {
        self.record(time, 0)
    }

    fn span(&self, span: Span, entries: u32) -> Span {
        let start = self.record(span.start, entries);
        Span { start, end: self.instant(span.end).max(start) }
    }
}

struct FloorSearch<'a> {
    lanes: &'a IndexVec<LaneId, Lane>,
    floors: IndexVec<LaneId, Floors>,
}

impl FloorSearch<'_> {
    fn send_of(&self, lane: LaneId, receive: usize) -> Option<Site> {
        let send = self.lanes[lane].receives[receive].partner.some()?;
        Some(self.lanes[send.lane].sends[send.index as usize].site(send.lane))
    }
}

impl Causal for FloorSearch<'_> {
    fn blocker(&mut self, lane: LaneId, receive: usize, done: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        let send = self.send_of(lane, receive)?;
        let precedes = |receive: &MessageEnd| (receive.time, receive.entries) < (send.time, send.entries);
        let later = &self.lanes[send.lane].receives[done[send.lane]..];
        let is_blocked = later.first().is_some_and(precedes);
        is_blocked.then(|| Blocker { lane: send.lane, until: done[send.lane] + later.partition_point(precedes) })
    }

    fn visit(&mut self, lane: LaneId, receive: usize, is_in_cycle: bool) {
        let Some(send) = self.send_of(lane, receive) else { return };
        let MessageEnd { time, entries, .. } = self.lanes[lane].receives[receive];
        let floor = self.floors[send.lane].record(send.time, send.entries);
        let so_far = self.floors[lane].0.last().map_or(time, |last| last.floor.max(time));
        if floor > so_far && !(is_in_cycle && time < send.time) {
            self.floors[lane].0.push(Floor { receive: receive as u32, time, entries, floor });
        }
    }
}

/// How far a receive moves, and where to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    ticks: u64,
    lane: LaneId,
    time: Tick,
}

pub fn repair_clocks(trace: &mut Trace) {
    let floors = find_floors(trace);
    let shifts = largest_shifts_first(&floors);
    let ticks_of = |nth: usize| shifts.get(nth).map_or(0, |shift| shift.ticks);
    trace.repair =
        Some(Repair { receives: shifts.len() as u64, median: ticks_of(shifts.len() / 2), largest: ticks_of(0) });
    if shifts.is_empty() {
        return;
    }
    let is_touched = trace.processes.map(|process| process.lane_ids().any(|lane| !floors[lane].0.is_empty()));
    let lanes = trace.lanes.raw.par_iter_mut().enumerate();
    lanes.filter(|(_, lane)| is_touched[lane.location.process]).for_each(|(index, lane)| {
        let id = LaneId::from_usize(index);
        move_communication(lane, id, &floors);
        move_the_rest(lane, &floors[id], &trace.counters, trace.clock.ticks_per_second);
    });
    index_again(trace);
    for shift in shifts {
        let detail = || format!("a receive moved {} later", trace.clock.duration(shift.ticks));
        trace.diagnostics.add(Diagnostic::ClocksRepaired, || Place::at(shift.lane, shift.time, detail()));
    }
}

fn find_floors(trace: &Trace) -> IndexVec<LaneId, Floors> {
    let mut search = FloorSearch { lanes: &trace.lanes, floors: trace.lanes.map(|_| Floors::default()) };
    if trace.diagnostics.count(Diagnostic::ReceiveBeforeSend) > 0 {
        in_causal_order(&trace.lanes.map(|lane| lane.receives.len()), &mut search);
    }
    search.floors
}

fn largest_shifts_first(floors: &IndexVec<LaneId, Floors>) -> Vec<Shift> {
    let mut shifts = Vec::new();
    for (lane, Floors(floors)) in floors.iter_enumerated() {
        shifts.extend(floors.iter().map(|&Floor { time, floor, .. }| Shift {
            ticks: floor.since(time),
            lane,
            time: floor,
        }));
    }
    shifts.sort_unstable_by(|a, b| b.cmp(a));
    shifts
}

fn move_communication(lane: &mut Lane, id: LaneId, floors: &IndexVec<LaneId, Floors>) {
    let move_site = |site: &mut Site| {
        if let Some(floors) = floors.get(site.lane) {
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

fn move_the_rest(lane: &mut Lane, floors: &Floors, counters: &IndexVec<CounterId, Counter>, ticks_per_second: u64) {
    let Some(last) = floors.0.last() else { return };
    lane.calls = lane.calls.retimed(|entry, time| floors.entry(time, entry));
    for record in lane.records.iter_mut() {
        record.span = floors.span(record.span, record.entries);
    }
    for attribute in lane.attributes.iter_mut() {
        let is_call = matches!(attribute.kind(), RecordKind::Enter | RecordKind::Leave);
        attribute.time = floors.record(attribute.time, attribute.entries + u32::from(is_call));
    }
    for interruption in &mut lane.interruptions {
        interruption.span = floors.span(interruption.span, 0);
    }
    for series in &mut lane.series {
        let ticks = series.ticks.iter().map(|&tick| floors.instant(tick)).collect();
        let mode = counters[series.counter].mode;
        let mut retimed = Series::new(series.counter, mode, ticks, series.values.to_vec(), ticks_per_second);
        retimed.is_synchronous = series.is_synchronous;
        retimed.coverage = series.coverage.clone();
        *series = Arc::new(retimed);
    }
    if let Some(extent) = &mut lane.extent {
        extent.end = extent.end.max(last.floor);
    }
}

/// Rebuilds what follows from the times.
fn index_again(trace: &mut Trace) {
    for kind in [Diagnostic::ReceiveBeforeSend, Diagnostic::UnmatchedSend, Diagnostic::UnmatchedReceive] {
        trace.diagnostics.forget(kind);
    }
    matching::survey_all(&mut trace.lanes, &trace.processes, &mut trace.diagnostics);
    for lane in trace.lanes.indices() {
        trace.lanes[lane].record_extents =
            Extents::new(&trace.lanes[lane].records, |record| record.reach(|id| trace.record(id)));
    }
    let mut operations = trace.collectives.operations.raw.clone();
    for operation in &mut operations {
        operation.span =
            trace.members(operation).map(|part| part.member.span()).reduce(Span::union).unwrap_or_default();
    }
    collectives::sort_by_start(&mut operations);
    trace.collectives.extents = Extents::new(&operations, |operation| operation.span);
    trace.collectives.operations = operations.into();
    trace.clock.run = trace.lanes.iter().filter_map(|lane| lane.extent).fold(trace.clock.run, Span::union);
    collectives::report_early_leavers(trace);
}
