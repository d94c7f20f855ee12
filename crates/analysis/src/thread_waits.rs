//! Waiting within a process: at OpenMP barriers, for a thread's end, and for a GPU.

use model::{Call, CommId, Function, FunctionId, IndexVec, LaneId, MapItems, PathId, Process, Tick, WaitKind};
use store::schema::{RecordKind, ThreadTeamBegin};
use store::{Calls, Lane, Record, Trace};

use crate::call_finder::CallFinder;
use crate::waits::Wait;

pub struct Roles {
    is_barrier: IndexVec<FunctionId, bool>,
    is_synchronisation: IndexVec<FunctionId, bool>,
    is_idle: IndexVec<FunctionId, bool>,
}

impl Roles {
    pub fn new(trace: &Trace) -> Self {
        let [is_barrier, is_synchronisation, is_idle] =
            [Function::is_omp_barrier, Function::is_gpu_synchronisation, Function::is_idle]
                .map(|test| trace.functions.map(test));
        Roles { is_barrier, is_synchronisation, is_idle }
    }
}

pub fn within(trace: &Trace, process: &Process, roles: &Roles, add: &mut impl FnMut(LaneId, Wait)) {
    if process.lanes.len() > 1 {
        at_barriers(trace, process, roles, add);
        at_joins(trace, process, add);
        for_devices(trace, process, roles, add);
    }
}

/// The calls of `wanted` functions that lie in no other such call.
fn outermost_calls<'a>(calls: &'a Calls, wanted: &IndexVec<FunctionId, bool>) -> impl Iterator<Item = Call> + use<'a> {
    let is_inside = calls.paths_within(|function| wanted[function]);
    let paths: IndexVec<PathId, bool> =
        calls.paths.iter_enumerated().map(|(id, path)| is_inside[id] && !is_inside[path.parent]).collect();
    calls.calls_among(0..if paths.contains(&true) { calls.ticks().len() } else { 0 }, paths)
}

struct Arrival {
    team: Option<CommId>,
    lane: LaneId,
    call: Call,
    /// When the thread joined the team, or left the barrier before.
    since: Tick,
}

fn arrivals(trace: &Trace, lane: LaneId, is_worker: bool, roles: &Roles) -> Vec<Arrival> {
    let own = &trace.lanes[lane];
    let mut later_teams = own.records.iter().filter(|record| record.kind() == RecordKind::ThreadTeamBegin).peekable();
    let (mut teams, mut left, mut region) = (Vec::<&Record>::new(), Tick(0), None::<Call>);
    let barriers = own.calls.paths_of(|function| roles.is_barrier[function]);
    let entries = 0..if barriers.contains(&true) { own.calls.ticks().len() } else { 0 };
    let arrival = |call: Call| {
        teams.extend(std::iter::from_fn(|| later_teams.next_if(|team| team.entries <= call.enter)));
        while teams.pop_if(|team| team.span.end < call.span.end).is_some() {}
        if is_worker && teams.is_empty() && region.is_none_or(|region| region.leave < call.enter) {
            region = own.calls.call_open_after(call.enter as usize, 1);
        }
        let joined = teams.last().map(|team| team.span).or(region.map(|region| region.span)).unwrap_or_default().start;
        let since = joined.max(std::mem::replace(&mut left, call.span.end));
        Arrival {
            team: teams.last().and_then(|team| own.fields_as::<ThreadTeamBegin>(team)).map(|begin| begin.team),
            lane,
            call,
            since,
        }
    };
    own.calls.calls_among(entries, barriers).map(arrival).collect()
}

/// No thread leaves a barrier before all have come, so a team's calls that overlap are one barrier.
fn at_barriers(trace: &Trace, process: &Process, roles: &Roles, add: &mut impl FnMut(LaneId, Wait)) {
    let mut all: Vec<_> =
        process.lane_ids().flat_map(|lane| arrivals(trace, lane, lane.0 > process.lanes.start, roles)).collect();
    all.sort_by_key(|arrival| (arrival.team, arrival.call.span.start));
    let (mut rest, mut last_barrier_of) = (all.as_slice(), vec![usize::MAX; process.lanes.len()]);
    while let Some(first) = rest.first() {
        let mut first_leave = first.call.span.end;
        let belongs = |arrival: &&Arrival| {
            first_leave = first_leave.min(arrival.call.span.end);
            let is_new =
                std::mem::replace(&mut last_barrier_of[(arrival.lane.0 - process.lanes.start) as usize], rest.len())
                    != rest.len();
            is_new && arrival.team == first.team && arrival.call.span.start <= first_leave
        };
        let (members, later) = rest.split_at(rest.iter().take_while(belongs).count());
        let last = &members[members.len() - 1];
        for Arrival { lane, call, since, .. } in members {
            // A thread that runs tasks in the barrier is not waiting meanwhile.
            let calls = &trace.lanes[*lane].calls;
            let own_stretches =
                (call.enter..call.leave).filter(|&entry| calls.stack_after(entry as usize + 1) == call.path);
            for entry in own_stretches {
                let [start, end] = [entry, entry + 1].map(|entry| calls.ticks()[entry as usize]);
                let wait = Wait::new(
                    WaitKind::OmpBarrier,
                    (start, entry + 1),
                    end.min(last.call.span.start),
                    (last.lane, last.call.enter + 1),
                );
                wait.into_iter().for_each(|wait| add(*lane, Wait { since: last.since.max(*since), ..wait }));
            }
        }
        rest = later;
    }
}

fn at_joins(trace: &Trace, process: &Process, add: &mut impl FnMut(LaneId, Wait)) {
    let mut finder = CallFinder::new(trace);
    for lane in process.lane_ids() {
        let own = &trace.lanes[lane];
        for join in
            own.records.iter().filter(|record| record.kind() == RecordKind::ThreadWait && record.links_threads(lane))
        {
            let is_join = own
                .calls
                .function_after(join.entries)
                .is_some_and(|function| trace.functions[function].name.contains("join"));
            let (ended, Some(call)) = (trace.record(join.partner), finder.call_at(join.site(lane)).filter(|_| is_join))
            else {
                continue;
            };
            let wait = Wait::new(
                WaitKind::ThreadJoin,
                (call.span.start, call.enter + 1),
                ended.span.start.min(call.span.end),
                (join.partner.lane, ended.entries),
            );
            wait.into_iter().for_each(|wait| add(lane, Wait { since: wait.span.start, ..wait }));
        }
    }
}

/// Records don't say which stream a call waits for, so it is the one that last finished something during the call.
fn for_devices(trace: &Trace, process: &Process, roles: &Roles, add: &mut impl FnMut(LaneId, Wait)) {
    let (streams, threads): (Vec<_>, Vec<_>) =
        process.lane_ids().partition(|&lane| trace.lanes[lane].location.device.is_some());
    let mut finishes = Vec::new();
    for lane in streams {
        let Lane { calls, records, .. } = &trace.lanes[lane];
        let ends_work = |&entry: &usize| {
            !calls.is_enter(entry)
                && calls.function_after(entry as u32).is_some_and(|function| !roles.is_idle[function])
        };
        finishes
            .extend((0..calls.ticks().len()).filter(ends_work).map(|entry| (calls.ticks()[entry], lane, entry as u32)));
        finishes.extend(
            records.iter().filter(|record| record.is_transfer()).map(|copy| (copy.span.end, lane, copy.entries)),
        );
    }
    finishes.sort_unstable();
    for lane in threads.into_iter().filter(|_| !finishes.is_empty()) {
        for call in outermost_calls(&trace.lanes[lane].calls, &roles.is_synchronisation) {
            let last = finishes[..finishes.partition_point(|finish| finish.0 <= call.span.end)].last();
            let wait = last.and_then(|&(end, stream, entries)| {
                Wait::new(WaitKind::Gpu, (call.span.start, call.enter + 1), end, (stream, entries))
            });
            wait.into_iter().for_each(|wait| add(lane, Wait { since: wait.span.start, ..wait }));
        }
    }
}
