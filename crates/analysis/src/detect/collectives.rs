//! Waiting in the collectives that have records: MPI's, and those on RMA or SHMEM windows.

use model::{CommKind, LaneId, ProcessId, Tick, Topology, WaitKind};
use store::schema::RecordKind;
use store::{Collective, CollectiveMember, LaneMember, Operation, Site, Trace};

use super::polling::Polling;
use super::{Arrival, Detector, Found, InStep, entry_of};
use crate::call_finder::CallFinder;
use crate::roles::MpiCall;

/// Whose data each member needs.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    AllToAll,
    FromRoot,
    ToRoot,
    Scan,
}

#[derive(Clone, Copy)]
struct Rule {
    shape: Shape,
    kind: WaitKind,
    /// Whether a member that moves no bytes waits too.
    needs_no_bytes: bool,
}

impl Rule {
    fn of(operation: Operation, is_on_window: bool) -> Option<Rule> {
        let moving = |shape, kind| Rule { shape, kind, needs_no_bytes: false };
        let empty = |kind| Rule { shape: Shape::AllToAll, kind, needs_no_bytes: true };
        let rule = match operation.name()? {
            "barrier" => empty(WaitKind::Barrier),
            "allreduce" | "allgather" | "allgatherv" | "alltoall" | "reduce_scatter" | "reduce_scatter_block" => {
                moving(Shape::AllToAll, WaitKind::AllToAll)
            }
            "alltoallv" | "alltoallw" => moving(Shape::AllToAll, WaitKind::AllToAllV),
            "bcast" | "scatter" | "scatterv" => moving(Shape::FromRoot, WaitKind::LateBroadcast),
            "reduce" | "gather" | "gatherv" => moving(Shape::ToRoot, WaitKind::EarlyReduce),
            "scan" | "exscan" => moving(Shape::Scan, WaitKind::EarlyScan),
            "create_handle" | "create_handle_and_allocate" => empty(WaitKind::Creation),
            _ if is_on_window => empty(WaitKind::Fence),
            _ => return None,
        };
        Some(if is_on_window { Rule { kind: WaitKind::Fence, ..rule } } else { rule })
    }
}

#[derive(Clone, Copy)]
struct Member {
    process: ProcessId,
    /// Where it ends.
    lane: LaneId,
    record: CollectiveMember,
    /// Whether it needs anything of the others.
    takes_part: bool,
}

struct Search<'a, 'f> {
    detector: Detector<'a>,
    finder: CallFinder<'a>,
    polling: Polling<'a>,
    found: &'f mut Found,
    arrivals: Vec<Arrival>,
    /// Whether the run has such a function at all. Looking up each member's call is mostly a cache miss.
    has_polls: bool,
}

/// The operations in parts, which do not depend on the number of cores or ranks.
pub fn parts(trace: &Trace) -> impl Iterator<Item = &[Collective]> {
    const LEAST_MEMBERS_PER_PART: usize = 1 << 17;
    const LEAST_MEMBERS_PER_LANE: usize = 1 << 10;
    let members_per_part = LEAST_MEMBERS_PER_PART.max(LEAST_MEMBERS_PER_LANE * trace.lanes.len());
    let parts = trace.collectives.members.len().div_ceil(members_per_part).max(1);
    let operations = &trace.collectives.operations.raw;
    operations.chunks(operations.len().div_ceil(parts).max(1))
}

pub fn find(detector: Detector, operations: &[Collective], found: &mut Found) {
    let trace = detector.trace;
    let mut search = Search {
        detector,
        finder: CallFinder::new(trace),
        polling: Polling::new(detector),
        found,
        arrivals: Vec::new(),
        has_polls: detector.roles.iter().any(|role| role.is_poll()),
    };
    let mut members = Vec::new();
    for collective in operations.iter().take_while(|_| !detector.cancel.is_set()) {
        let Some(rule) = Rule::of(collective.operation, collective.is_on_window()) else { continue };
        members.clear();
        members.extend(trace.members(collective).map(|LaneMember { lane, member }| Member {
            process: trace.lanes[lane].location.process,
            lane,
            record: member,
            // A kernel's bytes may be unknown.
            takes_part: (rule.needs_no_bytes
                || member.sent > 0
                || member.received > 0
                || trace.lanes[lane].location.device.is_some())
                && !member.is_local,
        }));
        search.add(collective, rule, &mut members);
    }
}

impl Search<'_, '_> {
    fn add(&mut self, collective: &Collective, mut rule: Rule, members: &mut [Member]) {
        if rule.kind == WaitKind::Creation {
            rule.kind = self.kind_of_creation(members[0].record.begin);
        }
        let absent = self.absent_member(collective, rule.shape, members);
        let is_root = |member: &&Member| member.process == collective.root;
        let root = members.iter().find(is_root).copied();
        match rule.shape {
            Shape::AllToAll => match absent {
                Some(absent) => self.wait_for_absent(rule.kind, members, absent),
                None => self.all_to_all(collective, rule.kind, members),
            },
            Shape::FromRoot => match (root, absent) {
                (Some(root), _) => {
                    for member in members.iter().filter(|member| !is_root(member)) {
                        self.wait(rule.kind, member, root.record.begin);
                    }
                }
                (None, Some(absent)) => self.wait_for_absent(rule.kind, members, absent),
                (None, None) => {}
            },
            Shape::ToRoot => match (root, absent) {
                (Some(root), Some(absent)) => self.wait_for_absent(rule.kind, &[root], absent),
                (Some(root), None) => self.gather_at_root(collective, rule.kind, root, members),
                (None, _) => {}
            },
            Shape::Scan => self.scan(collective, members),
        }
        if matches!(rule.shape, Shape::FromRoot | Shape::ToRoot) {
            self.relays(collective, rule.shape, members);
        }
    }

    /// Score-P also records MPI_Init and the opening of a file as the creation of a handle.
    fn kind_of_creation(&self, begin: Site) -> WaitKind {
        match self.detector.role_after(begin.lane, begin.entries).and_then(|role| role.mpi) {
            Some(MpiCall::Init) => WaitKind::Init,
            Some(MpiCall::FileCollective) => WaitKind::File,
            _ => WaitKind::Creation,
        }
    }

    /// The main lane of a member that is needed, and is known never to have begun the operation.
    fn absent_member(&self, collective: &Collective, shape: Shape, members: &[Member]) -> Option<LaneId> {
        let trace = self.detector.trace;
        let comm = trace.comm(collective.comm)?;
        if comm.kind != CommKind::Intra || comm.members.len() <= members.len() || collective.is_on_window() {
            return None;
        }
        let is_needed = |process: &&ProcessId| shape != Shape::FromRoot || **process == collective.root;
        let is_missing =
            |process: &&ProcessId| members.binary_search_by_key(process, |member| &member.process).is_err();
        let main = trace.processes[*comm.members.iter().filter(is_needed).find(is_missing)?].main_lane()?;
        let lane = &trace.lanes[main];
        let has_begun = lane.records.iter().any(|record| record.kind() == RecordKind::MpiCollectiveBegin);
        // If it is in the same call as the others, it has only lost a record.
        let called = lane.calls.function_after(lane.calls.entries_until(collective.span.tick_at(0.5)) as u32);
        let begin = members[0].record.begin;
        let is_inside = called.is_some() && called == trace.lanes[begin.lane].calls.function_after(begin.entries);
        let is_whole =
            !lane.incomplete && lane.extent.is_some() && trace.diagnostics.count(model::Diagnostic::PartialLoad) == 0;
        (is_whole && !has_begun && !is_inside).then_some(main)
    }

    fn wait_for_absent(&mut self, kind: WaitKind, members: &[Member], absent: LaneId) {
        let calls = &self.detector.trace.lanes[absent].calls;
        for member in members {
            let time = member.record.end;
            self.wait(kind, member, Site { time, lane: absent, entries: calls.entries_until(time.minus(1)) as u32 });
        }
    }

    fn arrival(&self, member: &Member, waits: bool) -> Arrival {
        let begin = member.record.begin;
        let is_poll =
            self.has_polls && self.detector.role_after(begin.lane, begin.entries).is_some_and(|role| role.is_poll());
        Arrival { site: begin, left: member.record.end, waits: waits && member.record.is_blocking && !is_poll }
    }

    fn all_to_all(&mut self, collective: &Collective, kind: WaitKind, members: &[Member]) {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        arrivals.clear();
        arrivals.extend(members.iter().map(|member| self.arrival(member, member.takes_part)));
        self.found.synchronise(kind, collective.comm, &mut arrivals, Tick(0));
        let last = arrivals[arrivals.len() - 1].site;
        for member in members.iter().filter(|member| member.takes_part) {
            if !member.record.is_blocking {
                self.wait(kind, member, last);
            } else if member.record.end >= last.time && kind != WaitKind::AllToAllV {
                let main = self.detector.trace.main_lane_of(member.lane);
                self.found.lane(main).in_step.push(InStep { time: last.time, comm: collective.comm });
            }
        }
        self.arrivals = arrivals;
    }

    fn gather_at_root(&mut self, collective: &Collective, kind: WaitKind, root: Member, members: &[Member]) {
        let senders = || members.iter().filter(|member| member.process != root.process && member.record.sent > 0);
        let began = root.record.begin;
        let Some(last) = senders().map(|sender| sender.record.begin).max_by_key(|begin| begin.time) else { return };
        if root.record.is_blocking && root.takes_part && last.time > began.time {
            let later = senders().filter(|sender| sender.record.begin.time > began.time);
            let mut arrivals: Vec<_> = later.map(|sender| self.arrival(sender, false)).collect();
            arrivals.push(self.arrival(&root, true));
            self.found.synchronise(kind, collective.comm, &mut arrivals, Tick(0));
        } else {
            self.wait(kind, &root, last);
        }
        for sender in senders() {
            let begin = sender.record.begin;
            if root.record.is_blocking {
                self.found.need(began.lane, last.time.min(root.record.end).max(began.time), begin);
            }
            if begin.time < began.time && began.time < sender.record.end {
                let kind = if collective.is_on_window() { kind } else { WaitKind::LateGatherRoot };
                self.wait(kind, sender, began);
            }
        }
    }

    /// MPI passes a rooted operation's data along a tree, or holds it until the receiver comes, so any member may wait
    /// for any other. That shows where a call ends soon after another member begins.
    fn relays(&mut self, collective: &Collective, shape: Shape, members: &[Member]) {
        let blocking = || members.iter().filter(|member| member.takes_part && member.record.is_blocking);
        let root = blocking().find(|member| member.process == collective.root);
        // NCCL's kernels do not name theirs.
        if root.is_none() && self.detector.trace.lanes[members[0].lane].location.device.is_none() {
            return;
        }
        let mut begins: Vec<_> = blocking().map(|member| member.record.begin).collect();
        begins.sort_unstable_by_key(|begin| (begin.time, begin.lane));
        for member in blocking().filter(|member| shape == Shape::FromRoot || member.process != collective.root) {
            let CollectiveMember { begin, end, comm, .. } = member.record;
            let Some(&last) = begins[..begins.partition_point(|other| other.time < end)].last() else { continue };
            let after_root =
                Site { time: root.map_or(begin.time, |root| begin.time.max(root.record.begin.time)), ..begin };
            if 2 * u128::from(end.since(last.time)) < u128::from(last.time.since(after_root.time))
                && self.arrival(member, true).waits
            {
                self.found.wait(WaitKind::Member, comm, after_root, end, last);
            }
        }
    }

    fn scan(&mut self, collective: &Collective, members: &mut [Member]) {
        if let Some(order) = self.detector.trace.memberships.rank_orders.get(&collective.comm) {
            let at = |process| members.binary_search_by_key(process, |member| member.process).ok();
            let ordered: Vec<_> = order.iter().filter_map(at).map(|index| members[index]).collect();
            if ordered.len() == members.len() {
                members.copy_from_slice(&ordered);
            }
        }
        let mut last = members[0].record.begin;
        for [lower, member] in members.array_windows() {
            let begin = lower.record.begin;
            if begin.time > last.time {
                last = begin;
            }
            self.wait(WaitKind::EarlyScan, member, last);
            if member.takes_part && member.record.is_blocking {
                let arrival = member.record.begin;
                self.found.need(arrival.lane, last.time.min(member.record.end).max(arrival.time), begin);
            }
        }
    }

    /// A non-blocking one waits in the call that completes it, or in the polls before that.
    fn wait(&mut self, kind: WaitKind, member: &Member, awaited: Site) {
        let Member { lane, record, takes_part, .. } = *member;
        if !takes_part {
            return;
        }
        if record.is_blocking {
            if self.arrival(member, true).waits {
                self.found.wait(kind, record.comm, record.begin, record.end, awaited);
            }
            return;
        }
        let Some(call) = self.finder.call_at(Site { time: record.end, lane, entries: record.end_entries }) else {
            return;
        };
        if self.detector.role_of(lane, call).is_poll() {
            let since = if record.begin.lane == lane { record.begin.entries } else { 0 };
            self.polling.add_run(record.comm, lane, call, since, awaited, self.found);
            self.found.need(lane, record.end, awaited);
        } else {
            self.found.wait(WaitKind::NonBlocking, record.comm, entry_of(lane, call), call.span.end, awaited);
        }
    }
}
