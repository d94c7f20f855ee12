//! Waiting between MPI_Win_post, MPI_Win_start, MPI_Win_complete and MPI_Win_wait.
//!
//! On each window, an origin's k-th access to a target belongs to that target's k-th exposure to the origin.

use model::{Call, LaneId, ProcessId, WaitKind};
use rustc_hash::FxHashMap;
use store::Site;
use store::schema::RmaGroupSync;

use super::{Detector, Found, entry_of};
use crate::call_finder::CallFinder;
use crate::roles::MpiCall;
use crate::waits::Wait;

struct GroupSync {
    operation: MpiCall,
    window: u32,
    group: u32,
    lane: LaneId,
    call: Call,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pair {
    window: u32,
    origin: ProcessId,
    target: ProcessId,
}

/// The calls of one kind between each pair, and how many of them have been matched.
#[derive(Default)]
struct Queues {
    sites: FxHashMap<Pair, Vec<Site>>,
    taken: FxHashMap<Pair, usize>,
}

impl Queues {
    fn take(&mut self, pair: Pair) -> Option<Site> {
        let taken = self.taken.entry(pair).or_default();
        *taken += 1;
        self.sites.get(&pair)?.get(*taken - 1).copied()
    }
}

pub fn find(detector: Detector, found: &mut Found) {
    let trace = detector.trace;
    let all = group_syncs(detector);
    let pairs_of = |sync: &GroupSync| {
        let process = trace.lanes[sync.lane].location.process;
        let window = sync.window;
        let is_origin = matches!(sync.operation, MpiCall::WinStart | MpiCall::WinComplete);
        let partners = trace.memberships.groups.get(&sync.group).map_or(&[][..], |members| members);
        partners.iter().map(move |&partner| match is_origin {
            true => Pair { window, origin: process, target: partner },
            false => Pair { window, origin: partner, target: process },
        })
    };
    let mut posts = Queues::default();
    let mut completes = Queues::default();
    for sync in &all {
        let queues = match sync.operation {
            MpiCall::WinPost => &mut posts,
            MpiCall::WinComplete => &mut completes,
            _ => continue,
        };
        for pair in pairs_of(sync) {
            queues.sites.entry(pair).or_default().push(entry_of(sync.lane, sync.call));
        }
    }
    for (index, sync) in all.iter().enumerate() {
        let (kind, queues) = match sync.operation {
            MpiCall::WinStart => (WaitKind::LatePost, &mut posts),
            MpiCall::WinPost | MpiCall::WinComplete => continue,
            _ => (WaitKind::EarlyWait, &mut completes),
        };
        let mut awaited: Vec<_> = pairs_of(sync).filter_map(|pair| queues.take(pair)).collect();
        awaited.sort_by_key(|site| site.time);
        let Some(last) = awaited.pop() else { continue };
        let waiting_call = match sync.operation {
            MpiCall::WinStart => blocked_call_of_epoch(detector, sync, &all[index + 1..], last),
            MpiCall::WinWait => Some(sync.call),
            _ => None,
        };
        let Some(call) = waiting_call else { continue };
        let comm = trace.windows.get(&sync.window).map_or(Wait::NO_COMM, |window| window.comm);
        found.wait(kind, comm, entry_of(sync.lane, call), call.span.end, last);
        for earlier in awaited {
            found.need(sync.lane, last.time.clamp(call.span.start, call.span.end), earlier);
        }
    }
}

/// By process, and in order of time within each.
fn group_syncs(detector: Detector) -> Vec<GroupSync> {
    let trace = detector.trace;
    let mut finder = CallFinder::new(trace);
    let mut all = Vec::new();
    for (lane, recorded) in trace.lanes.iter_enumerated() {
        for record in &recorded.records {
            if let Some(RmaGroupSync { window, group, .. }) = recorded.fields_as(record)
                && let Some(call) = finder.call_at(record.site(lane))
                && let Some(operation) = detector.role_of(lane, call).mpi
            {
                all.push(GroupSync { operation, window, group, lane, call });
            }
        }
    }
    all.sort_by_key(|sync| (trace.lanes[sync.lane].location.process, sync.call.span.start));
    all
}

/// MPI may block in any call of an access epoch. It is the one that is open when the post comes.
fn blocked_call_of_epoch(detector: Detector, start: &GroupSync, later: &[GroupSync], post: Site) -> Option<Call> {
    if post.time <= start.call.span.end {
        return Some(start.call);
    }
    let is_its_end = |sync: &&GroupSync| sync.operation == MpiCall::WinComplete && sync.window == start.window;
    let complete = later.iter().take_while(|sync| sync.lane == start.lane).find(is_its_end)?;
    let calls = &detector.trace.lanes[start.lane].calls;
    let open = calls.innermost_after(calls.entries_until(post.time))?;
    (post.time <= complete.call.span.end && detector.role_of(start.lane, open).mpi.is_some()).then_some(open)
}
