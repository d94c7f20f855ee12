//! Which communicator a call works on: that of the messages and collectives which it starts or completes.

use std::ops::RangeInclusive;

use model::{Call, CommId, LaneId, Span, Tick, Topology};
use store::{Row, Rows, Site, Trace};

use crate::scope::Scope;

/// A request's other end is looked for among so many records before and after a range.
const REACH: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    /// How many of the lane's entries precede the record.
    entries: u32,
    comm: CommId,
}

fn around<T: Row>(records: &Rows<T>, span: Span, time_of: impl Fn(T) -> Tick) -> impl Iterator<Item = T> {
    let first = records.partition_point(|record| time_of(record) < span.start);
    let end = records.partition_point(|record| time_of(record) <= span.end);
    records.range(first.saturating_sub(REACH)..records.len().min(end + REACH))
}

/// In order, for the records that stand on `lane` after one of these numbers of `entries`.
fn uses(trace: &Trace, lane: LaneId, span: Span, entries: RangeInclusive<u32>) -> Vec<Use> {
    let mut uses = Vec::new();
    let mut add = |site: Site, comm| {
        if site.lane == lane && entries.contains(&site.entries) {
            uses.push(Use { entries: site.entries, comm });
        }
    };
    // A request may complete on another thread.
    for thread in trace.process_of(lane).lane_ids() {
        let recorded = &trace.lanes[thread];
        for ends in [&recorded.sends, &recorded.receives] {
            for end in around(ends.without_partners(), span, |end| end.time) {
                add(end.site(thread), end.comm);
                add(end.request, end.comm);
            }
        }
        for member in around(&recorded.collective_members, span, |member| member.end) {
            add(member.begin, member.comm);
            add(Site { time: member.end, lane: thread, entries: member.end_entries }, member.comm);
        }
    }
    uses.sort();
    uses.dedup();
    uses
}

/// Those of the call itself, and not of its callees.
pub fn comms_of_call(trace: &Trace, lane: LaneId, call: Call) -> Vec<CommId> {
    let calls = &trace.lanes[lane].calls;
    // Only near its ends, since a long call's callees may have millions of records.
    let ends =
        [call.span.start, call.span.end].map(|time| uses(trace, lane, Span::at(time), call.enter + 1..=call.leave));
    let direct = ends.iter().flatten().filter(|used| calls.stack_after(used.entries as usize) == call.path);
    let mut comms: Vec<_> = direct.map(|used| used.comm).collect();
    comms.sort_unstable();
    comms.dedup();
    comms
}

/// Visits each call of MPI or SHMEM that touches `span` and works on some communicators, with those.
pub fn visit_comm_calls(scope: &Scope, lane: LaneId, span: Span, mut visit: impl FnMut(Call, &[CommId])) {
    let trace = &*scope.trace;
    let calls = &trace.lanes[lane].calls;
    let inside = calls.entries_in(span);
    let uses = uses(trace, lane, span, inside.start as u32..=inside.end as u32);
    if uses.is_empty() {
        return;
    }
    let communicates = calls.paths_of(|function| scope.communicates()[function]);
    let mut last: Option<Call> = None;
    let mut comms = Vec::new();
    for used in uses.iter().filter(|used| communicates[calls.stack_after(used.entries as usize)]) {
        let entries = used.entries as usize;
        let call = calls.leaf_after(entries).or_else(|| calls.innermost_after(entries));
        if let Some(done) = std::mem::replace(&mut last, call).filter(|&done| Some(done) != call) {
            visit(done, &comms);
            comms.clear();
        }
        if !comms.contains(&used.comm) {
            comms.push(used.comm);
        }
    }
    if let Some(done) = last {
        visit(done, &comms);
    }
}

/// The calls that touch `span` and work only on communicators that are not chosen, in order.
pub fn calls_on_other_comms(scope: &Scope, lane: LaneId, span: Span) -> Vec<Call> {
    let mut others = Vec::new();
    if !scope.filter.comms.is_empty() && !scope.cancel.is_set() {
        visit_comm_calls(scope, lane, span, |call, comms| {
            if !comms.iter().any(|&comm| scope.keeps_comm(comm)) {
                others.push(call);
            }
        });
    }
    others
}
