//! Finds the times that cannot be right.

use model::{Contradictions, Diagnostic, Diagnostics, Idx, LaneId, Place, Span, Tick, Topology};
use rayon::prelude::*;

use super::dependencies::{CollectiveOrder, deliveries};
use crate::{Collective, Operation, Site, Trace};

/// Replaces what was reported before. The messages must have been surveyed.
pub fn report(trace: &mut Trace) {
    let mut diagnostics = Diagnostics::default();
    report_wild_timestamps(trace, &mut diagnostics);
    trace.contradictions = report_early_leavers(trace, &mut diagnostics).and(backward_messages(trace));
    trace.diagnostics.forget(Diagnostic::WildTimestamp);
    trace.diagnostics.forget(Diagnostic::CollectiveLeftEarly);
    trace.diagnostics.merge(diagnostics);
}

fn backward_messages(trace: &Trace) -> Contradictions {
    if trace.diagnostics.count(Diagnostic::ReceiveBeforeSend) == 0 {
        return Contradictions::default();
    }
    let all = (0..trace.lanes.len()).into_par_iter().flat_map_iter(|lane| deliveries(trace, LaneId::from_usize(lane)));
    all.map(|delivery| Contradictions::of(delivery.send.time.since(delivery.receive.time)))
        .reduce(Contradictions::default, Contradictions::and)
}

struct EarlyLeaver {
    lane: LaneId,
    left: Tick,
    operation: Operation,
    last_arrival: Site,
}

fn early_leaver<'a>(order: &CollectiveOrder<'a>, collective: &'a Collective) -> Option<EarlyLeaver> {
    if collective.has_all_inside != 0 {
        return None;
    }
    let participants = order.participants(collective);
    let first = participants.clone().filter(|part| part.waits).min_by_key(|part| part.member.end)?;
    let arrivals = participants.filter(|part| part.is_awaited).map(|part| part.member.begin);
    let last_arrival = arrivals.max_by_key(|begin| begin.time)?;
    let left = first.member.end;
    let operation = collective.operation;
    (left < last_arrival.time).then_some(EarlyLeaver { lane: first.id.lane, left, operation, last_arrival })
}

fn report_early_leavers(trace: &Trace, diagnostics: &mut Diagnostics) -> Contradictions {
    let order = CollectiveOrder::new(trace);
    let operations = trace.collectives.operations.raw.par_iter();
    let found: Vec<_> = operations.filter_map(|collective| early_leaver(&order, collective)).collect();
    let mut all = Contradictions::default();
    for EarlyLeaver { lane, left, operation, last_arrival } in found {
        let lead = last_arrival.time.since(left);
        all = all.and(Contradictions::of(lead));
        diagnostics.add(Diagnostic::CollectiveLeftEarly, || {
            let rank = trace.process_of(last_arrival.lane).rank;
            Place::at(lane, left, format!("left {operation} {} before rank {rank} entered", trace.clock.duration(lead)))
        });
    }
    all
}

fn median_extent(trace: &Trace) -> Option<Span> {
    let mut starts: Vec<_> = trace.lanes.iter().filter_map(|lane| Some(lane.extent?.start)).collect();
    let mut ends: Vec<_> = trace.lanes.iter().filter_map(|lane| Some(lane.extent?.end)).collect();
    starts.sort_unstable();
    ends.sort_unstable();
    let lower_middle = ends.len().checked_sub(1)? / 2;
    let start = starts[starts.len() / 2];
    let end = ends[lower_middle];
    // Where half of the lanes end before the others start, the earlier half stands for the run.
    Some(Span::between(if start > end { starts[lower_middle] } else { start }, end))
}

/// A timestamp is wild if it lies an hour, and a hundred runs' lengths, outside the median lane's extent.
fn report_wild_timestamps(trace: &Trace, diagnostics: &mut Diagnostics) {
    const YEAR_SECONDS: f64 = 365.0 * 86_400.0;
    let clock = &trace.clock;
    let Some(typical) = median_extent(trace) else { return };
    let slack = typical.ticks().saturating_mul(100).max(clock.ticks_per_second.saturating_mul(3600));
    for (id, lane) in trace.lanes.iter_enumerated() {
        let Some(extent) = lane.extent else { continue };
        let mut report = |time, detail| diagnostics.add(Diagnostic::WildTimestamp, || Place::at(id, time, detail));
        let apart = |ticks: u64, side| format!("its clock seems to be {} {side} the others", clock.duration(ticks));
        if extent.start.since(typical.end) > slack {
            report(extent.start, apart(extent.start.since(typical.start), "ahead of"));
        } else if typical.start.since(extent.end) > slack {
            report(extent.start, apart(typical.start.since(extent.start), "behind"));
        } else if typical.start.since(extent.start) > slack {
            report(extent.start, format!("its first event is at tick {}", extent.start.0));
        } else if extent.end.since(typical.end) > slack || clock.seconds(extent.ticks()) > YEAR_SECONDS {
            report(extent.end, format!("its last event is at tick {}", extent.end.0));
        }
    }
}
