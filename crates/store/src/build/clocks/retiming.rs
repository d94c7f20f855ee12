//! Gives everything in a trace a new time, and rebuilds what follows from the times.

use std::sync::Arc;

use model::{CounterId, Diagnostic, Idx, IndexVec, LaneId, MapItems, Span, Tick};
use rayon::prelude::*;

use super::contradictions;
use crate::build::collectives::{self, AllInside};
use crate::build::matching;
use crate::schema::RecordKind;
use crate::{Attribute, Counter, Extents, Lane, LaneMember, Rows, Series, Site, Spill, Trace};

/// A record that depends on another lane. They sort as their lane recorded them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrival {
    pub time: Tick,
    pub entries: u32,
    pub what: Arriving,
}

/// With an index into its lane's column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arriving {
    Receive(u32),
    CollectiveEnd(u32),
}

/// New times for old. They must keep each lane's order.
pub trait Retiming: Sync {
    fn moves(&self, lane: LaneId) -> bool;

    /// Of a record that `entries` call entries precede.
    fn record(&self, lane: LaneId, time: Tick, entries: u32) -> Tick;

    fn arrival(&self, lane: LaneId, arrival: Arrival) -> Tick {
        self.record(lane, arrival.time, arrival.entries)
    }

    fn off_the_lanes(&self, time: Tick) -> Tick {
        time
    }
}

pub fn retime(trace: &mut Trace, retiming: &impl Retiming, spill: &Spill) {
    // A request or a collective may start on one thread and end on another.
    let is_touched = trace.processes.map(|process| process.lane_ids().any(|lane| retiming.moves(lane)));
    let batch_length = Spill::batch_length(trace.lanes.len());
    trace.lanes.raw.par_chunks_mut(batch_length).enumerate().for_each(|(batch, lanes)| {
        let numbered = (batch * batch_length..).map(LaneId::from_usize).zip(&mut *lanes);
        for (id, lane) in numbered.filter(|(_, lane)| is_touched[lane.location.process]) {
            move_communication(lane, id, retiming);
            if retiming.moves(id) {
                move_calls_and_records(lane, id, retiming);
                move_series(lane, |time| retiming.record(id, time, 0), &trace.counters, trace.clock.ticks_per_second);
            }
        }
        // The trace must stay whole, so a failure waits for whoever gave the spill.
        _ = spill.columns(lanes.iter_mut().flat_map(Lane::columns));
    });
    let moved = |lane: Option<LaneId>, time| match lane {
        Some(lane) => retiming.record(lane, time, 0),
        None => retiming.off_the_lanes(time),
    };
    for marker in &mut trace.markers {
        marker.span = Span::between(moved(marker.lane, marker.span.start), moved(marker.lane, marker.span.end));
    }
    trace.markers.sort_by_key(|marker| marker.span.start);
    for place in trace.diagnostics.places_mut() {
        place.time = place.time.map(|time| moved(place.lane, time));
    }
    index_again(trace);
}

fn move_communication(lane: &mut Lane, id: LaneId, retiming: &impl Retiming) {
    let move_site = |site: &mut Site| {
        if *site != Site::BLOCKING && *site != Site::UNRECORDED {
            site.time = retiming.record(site.lane, site.time, site.entries);
        }
    };
    let mut sends = Vec::from_iter(lane.sends.iter());
    for send in &mut sends {
        send.time = retiming.record(id, send.time, send.entries);
        move_site(&mut send.request);
    }
    lane.sends.unpaired = Rows::new(&sends);

    let mut receives = Vec::from_iter(lane.receives.iter());
    for (index, receive) in (0..).zip(&mut receives) {
        let what = Arriving::Receive(index);
        receive.time = retiming.arrival(id, Arrival { time: receive.time, entries: receive.entries, what });
        move_site(&mut receive.request);
    }
    lane.receives.unpaired = Rows::new(&receives);

    let mut members = Vec::from_iter(lane.collective_members.iter());
    for (index, member) in (0..).zip(&mut members) {
        let what = Arriving::CollectiveEnd(index);
        member.end = retiming.arrival(id, Arrival { time: member.end, entries: member.end_entries, what });
        move_site(&mut member.begin);
    }
    lane.collective_members = Rows::new(&members);
}

fn move_calls_and_records(lane: &mut Lane, id: LaneId, retiming: &impl Retiming) {
    let moved = |span: Span, entries| {
        let start = retiming.record(id, span.start, entries);
        Span { start, end: retiming.record(id, span.end, 0).max(start) }
    };
    lane.calls = lane.calls.retimed(|entry, time| retiming.record(id, time, entry as u32 + 1));
    for record in lane.records.iter_mut() {
        record.span = moved(record.span, record.entries);
        // Its only field is a time, as no other record's is.
        if record.kind() == RecordKind::BufferFlush {
            let until = &mut lane.fields[record.first_field as usize];
            *until = retiming.record(id, Tick(*until), 0).0;
        }
    }
    lane.attributes.retime(|Attribute { site, kind, .. }| {
        let is_call = matches!(kind, RecordKind::Enter | RecordKind::Leave);
        retiming.record(id, site.time, site.entries + u32::from(is_call))
    });
    for interruption in &mut lane.interruptions {
        interruption.span = moved(interruption.span, 0);
    }
    if let Some(extent) = &mut lane.extent {
        *extent = Span { start: retiming.record(id, extent.start, 0), end: retiming.record(id, extent.end, u32::MAX) };
    }
}

fn move_series(
    lane: &mut Lane,
    moved: impl Fn(Tick) -> Tick,
    counters: &IndexVec<CounterId, Counter>,
    ticks_per_second: u64,
) {
    for series in &mut lane.series {
        let ticks = series.ticks.iter().map(&moved).collect();
        let mode = counters[series.counter].mode;
        let mut retimed = Series::new(series.counter, mode, ticks, series.values.clone(), ticks_per_second);
        retimed.is_synchronous = series.is_synchronous;
        retimed.coverage = series.coverage.clone();
        *series = Arc::new(retimed);
    }
}

fn index_again(trace: &mut Trace) {
    for kind in [Diagnostic::ReceiveBeforeSend, Diagnostic::UnmatchedSend, Diagnostic::UnmatchedReceive] {
        trace.diagnostics.forget(kind);
    }
    matching::Surveys::new(&trace.lanes, &trace.processes).apply(&mut trace.lanes, &mut trace.diagnostics);
    for lane in trace.lanes.indices() {
        trace.lanes[lane].record_extents =
            Extents::new(trace.lanes[lane].records.iter().map(|record| record.reach(|id| trace.record(id))));
    }
    let mut operations = trace.collectives.operations.raw.clone();
    for operation in &mut operations {
        let mut span = None::<Span>;
        let mut all_inside = AllInside::default();
        for LaneMember { member, .. } in trace.members(operation) {
            span = Some(span.map_or(member.span(), |span| span.union(member.span())));
            all_inside.add(&member);
        }
        operation.span = span.unwrap_or_default();
        operation.has_all_inside = all_inside.happens().into();
    }
    collectives::sort_by_start(&mut operations, &trace.collectives.members);
    trace.collectives.extents = Extents::new(operations.iter().map(|operation| operation.span));
    trace.collectives.operations = operations.into();
    trace.clock.run = trace.lanes.iter().filter_map(|lane| lane.extent).reduce(Span::union).unwrap_or_default();
    contradictions::report(trace);
}
