//! Waiting for messages and in collectives, as Scalasca 2.6 defines it.

use std::cmp::Reverse;

use model::{CommId, FunctionId, IndexVec, LaneId, MapItems, Process, ProcessId, Tick, WaitKind};
use store::{Calls, LaneMember, Operation, Site, Trace};

use crate::call_finder::CallFinder;
use crate::start_up;
use crate::waits::Wait;

fn is_a_test(trace: &Trace, lane: LaneId, entries: u32) -> bool {
    trace.lanes[lane]
        .calls
        .function_after(entries)
        .is_some_and(|function| trace.functions[function].name.starts_with("MPI_Test"))
}

pub fn probes(trace: &Trace) -> IndexVec<FunctionId, bool> {
    trace
        .functions
        .map(|function| ["MPI_Probe", "MPI_Mprobe"].iter().any(|name| function.name.eq_ignore_ascii_case(name)))
}

/// A probe leaves no record. It is taken to be for the receive that is posted within a few calls after it.
fn probe_before(calls: &Calls, posted: Site, since: u32, is_probe: &IndexVec<FunctionId, bool>) -> Option<Site> {
    const MOST_ENTRIES: u32 = 10;
    let mut earlier = posted.entries.saturating_sub(MOST_ENTRIES).max(since)..posted.entries;
    let entries = earlier.rfind(|&entries| calls.function_after(entries).is_some_and(|function| is_probe[function]))?;
    Some(Site { entries, ..posted })
}

pub fn for_messages(
    trace: &Trace,
    process: &Process,
    is_probe: Option<&IndexVec<FunctionId, bool>>,
    add: &mut impl FnMut(LaneId, Wait),
) {
    let (mut finder, mut found) = (CallFinder::new(trace), Vec::<(LaneId, Wait)>::new());
    let mut consider = |kind, comm, own: Site, other: Site| {
        let Some(call) = finder.call_at(own) else { return };
        let came = finder.start_of_call_at(other);
        let end = match kind {
            WaitKind::LateSender | WaitKind::Probe => came.min(call.span.end),
            _ if came < call.span.end => came,
            _ => return,
        };
        let wait = Wait::new(kind, (call.span.start, call.enter + 1), end, (other.lane, other.entries));
        found.extend(
            wait.filter(|_| !is_a_test(trace, own.lane, own.entries)).map(|wait| (own.lane, Wait { comm, ..wait })),
        );
    };
    for lane in process.lane_ids() {
        let mut last_receive = 0;
        for receive in trace.lanes[lane].receives.iter() {
            let since = std::mem::replace(&mut last_receive, receive.entries);
            if let Some(partner) = receive.partner.some() {
                let send = &trace.lanes[partner.lane].sends[partner.index as usize];
                consider(WaitKind::LateSender, send.comm, receive.site(lane), send.site(partner.lane));
                let probe = is_probe.and_then(|is_probe| {
                    let posted = receive.request_site(lane).unwrap_or(receive.site(lane));
                    probe_before(
                        &trace.lanes[posted.lane].calls,
                        posted,
                        if posted.lane == lane { since } else { 0 },
                        is_probe,
                    )
                });
                probe
                    .into_iter()
                    .for_each(|probe| consider(WaitKind::Probe, send.comm, probe, send.site(partner.lane)));
            }
        }
        for send in trace.lanes[lane].sends.iter() {
            if let Some((partner, completed)) = send.partner.some().zip(send.request_site(lane)) {
                let receive = &trace.lanes[partner.lane].receives[partner.index as usize];
                let posted = receive.request_site(partner.lane).unwrap_or(receive.site(partner.lane));
                consider(WaitKind::LateReceiver, send.comm, completed, posted);
            }
        }
    }
    // A call has one wait: its longest for a sender, or else its longest for a receiver.
    found.sort_by_key(|(lane, wait)| (*lane, wait.entries, wait.kind, Reverse(wait.span.end)));
    found.dedup_by_key(|(lane, wait)| (*lane, wait.entries));
    found.into_iter().for_each(|(lane, wait)| add(lane, wait));
}

fn kind_of(operation: Operation) -> Option<WaitKind> {
    Some(match operation.name()? {
        "barrier" => WaitKind::Barrier,
        "allreduce" | "allgather" | "allgatherv" | "alltoall" | "reduce_scatter" | "reduce_scatter_block" => {
            WaitKind::AllToAll
        }
        "alltoallv" | "alltoallw" => WaitKind::AllToAllV,
        "bcast" | "scatter" | "scatterv" => WaitKind::LateBroadcast,
        "reduce" | "gather" | "gatherv" => WaitKind::EarlyReduce,
        _ => return None,
    })
}

/// For each process, in order of time: when it was in step with all members of a communicator.
pub type Synchronisations = IndexVec<ProcessId, Vec<(Tick, CommId)>>;

pub fn in_collectives(trace: &Trace, waits: &mut IndexVec<LaneId, Vec<Wait>>) -> Synchronisations {
    let mut synchronisations: Synchronisations = trace.processes.map(|_| Vec::new());
    for collective in trace.collectives.operations.iter().filter(|collective| !collective.is_on_window()) {
        let Some(kind) = kind_of(collective.operation) else { continue };
        let members = || {
            trace.members(collective).map(|LaneMember { lane, member }| (trace.lanes[lane].location.process, member))
        };
        // Whether a member waits, and whether it is waited for.
        let roles = |process| match kind {
            WaitKind::LateBroadcast => (process != collective.root, process == collective.root),
            WaitKind::EarlyReduce => (process == collective.root, process != collective.root),
            _ => (true, true),
        };
        let awaited = members().filter(|(process, _)| roles(*process).1).map(|(_, member)| member.begin);
        let Some(last) = awaited.max_by_key(|site| site.time) else { continue };
        for (process, member) in members().filter(|(process, member)| roles(*process).0 && member.non_blocking == 0) {
            let Site { time, lane, entries } = member.begin;
            if (kind == WaitKind::Barrier || member.sent > 0 || member.received > 0) && !is_a_test(trace, lane, entries)
            {
                let wait = Wait::new(kind, (time, entries), last.time.min(member.end), (last.lane, last.entries));
                waits[lane].extend(wait.map(|wait| Wait { comm: collective.comm, ..wait }));
            }
            if matches!(kind, WaitKind::Barrier | WaitKind::AllToAll) && member.end >= last.time {
                synchronisations[process].push((last.time, collective.comm));
            }
        }
    }
    synchronisations.iter_mut().for_each(|own| own.sort());
    synchronisations
}

/// Tracers record no collective there, yet it is where a run without other collectives waits for its slowest rank.
pub fn at_finalize(trace: &Trace, waits: &mut IndexVec<LaneId, Vec<Wait>>) {
    let calls: Vec<_> = start_up::finalize_calls(trace).collect();
    let Some(&(last_lane, last)) = calls.iter().max_by_key(|(_, call)| call.span.start) else { return };
    for (lane, call) in calls {
        let is_counted = waits[lane].iter().any(|wait| call.span.contains(wait.span.start));
        let wait = Wait::new(
            WaitKind::Finalize,
            (call.span.start, call.enter + 1),
            last.span.start.min(call.span.end),
            (last_lane, last.enter + 1),
        );
        waits[lane].extend(wait.filter(|_| !is_counted));
    }
}
