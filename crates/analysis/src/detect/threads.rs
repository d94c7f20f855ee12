//! Waiting for another thread's end or for its tasks, and how a thread's work depends on the one that gave it.

use model::{LaneId, Process, Topology, WaitKind};
use store::Site;
use store::schema::RecordKind;

use super::barriers::pauses_in;
use super::{Detector, Found, entry_of};
use crate::call_finder::CallFinder;
use crate::roles::Construct;
use crate::teams::{Employment, Team, employments};
use crate::waits::Wait;

pub fn find(detector: Detector, process: &Process, team: &Team, found: &mut Found) {
    for lane in process.lane_ids() {
        for Employment { span, employer } in employments(detector.trace, lane, team, detector.roles) {
            found.need(lane, span.start, Site { time: span.start, lane: employer, entries: 0 });
        }
        at_joins(detector, lane, found);
        at_backward_passes(detector, lane, found);
        at_unrecorded_joins(detector, process, lane, found);
    }
    at_task_waits(detector, process, found);
}

fn at_backward_passes(Detector { trace, .. }: Detector, lane: LaneId, found: &mut Found) {
    let main = trace.main_lane_of(lane);
    let site = |lane: LaneId, time| Site { time, lane, entries: trace.lanes[lane].calls.entries_until(time) as u32 };
    for pass in crate::backward::passes_on(trace, lane) {
        let waiter = site(main, pass.start);
        if waiter.entries == site(main, pass.end.minus(1)).entries {
            let last = Site { time: pass.end, ..site(lane, pass.end.minus(1)) };
            found.wait(WaitKind::ThreadJoin, Wait::NO_COMM, waiter, pass.end, last);
        }
    }
}

fn at_joins(detector: Detector, lane: LaneId, found: &mut Found) {
    let trace = detector.trace;
    let recorded = &trace.lanes[lane];
    let mut finder = CallFinder::new(trace);
    for join in
        recorded.records.iter().filter(|record| record.kind() == RecordKind::ThreadWait && record.links_threads(lane))
    {
        let Some(call) = finder.call_at(join.site(lane)) else { continue };
        if trace.functions[recorded.calls.paths[call.path].function].name.contains("join") {
            let ended = trace.record(join.partner).site(join.partner.lane);
            found.wait(WaitKind::ThreadJoin, Wait::NO_COMM, entry_of(lane, call), call.span.end, ended);
        }
    }
}

/// EZTrace does not record whom a thread joins. Each join is taken to need the threads that have ended since the last.
fn at_unrecorded_joins(detector: Detector, process: &Process, lane: LaneId, found: &mut Found) {
    let trace = detector.trace;
    let calls = &trace.lanes[lane].calls;
    let joins = calls.paths_of(|function| &*trace.functions[function].name == "pthread_join");
    if trace.lanes[lane].count_of(RecordKind::ThreadWait) > 0 || !joins.contains(&true) {
        return;
    }
    let end_of = |thread: LaneId| {
        let recorded = Some(&trace.lanes[thread]).filter(|recorded| recorded.is_thread_with_calls())?;
        Some(Site { time: recorded.extent?.end, lane: thread, entries: recorded.calls.ticks().len() as u32 })
    };
    let mut ends: Vec<_> = process.lane_ids().filter(|&thread| thread != lane).filter_map(end_of).collect();
    ends.sort_by_key(|end| end.time);
    let mut later = ends.as_slice();
    for call in calls.calls_of_paths(joins) {
        let ended = later.split_off(..later.partition_point(|end| end.time <= call.span.end)).unwrap_or_default();
        let Some((&last, earlier)) = ended.split_last() else { continue };
        found.wait(WaitKind::ThreadJoin, Wait::NO_COMM, entry_of(lane, call), call.span.end, last);
        for &end in earlier {
            found.need(lane, last.time.max(call.span.start), end);
        }
    }
}

/// A taskwait that runs no task waits for the last task that another thread completes meanwhile.
fn at_task_waits(detector: Detector, process: &Process, found: &mut Found) {
    let trace = detector.trace;
    let completions_of = |lane: LaneId| {
        let records = trace.lanes[lane].records.iter();
        let completions = records
            .filter(|record| matches!(record.kind(), RecordKind::ThreadTaskComplete | RecordKind::OmpTaskComplete));
        completions.map(move |record| record.site(lane))
    };
    let mut completions: Vec<_> = process.lane_ids().flat_map(completions_of).collect();
    completions.sort_by_key(|site| site.time);
    for lane in process.lane_ids().filter(|_| !completions.is_empty()) {
        for call in detector.calls_of(lane, |role| role.construct == Some(Construct::TaskWait)) {
            let Some(pause) = pauses_in(&trace.lanes[lane].calls, lane, call).last() else { continue };
            let last = completions[..completions.partition_point(|site| site.time <= pause.end)].last();
            if let Some(&last) = last.filter(|last| last.lane != lane && last.time > pause.start.time) {
                found.wait(WaitKind::Tasks, Wait::NO_COMM, pause.start, pause.end, last);
            }
        }
    }
}
