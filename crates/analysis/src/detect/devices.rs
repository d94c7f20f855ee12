//! Waiting for a GPU.

use model::{LaneId, Process, WaitKind};
use store::{Lane, Site, Trace};

use super::{Detector, Found, entry_of};
use crate::waits::Wait;

/// Records don't say which stream a call waits for, so it is the one that last finished something during the call.
pub fn find(detector: Detector, process: &Process, found: &mut Found) {
    let trace = detector.trace;
    let is_stream = |lane: &LaneId| trace.lanes[*lane].location.device.is_some();
    let mut finishes: Vec<_> =
        process.lane_ids().filter(is_stream).flat_map(|stream| finishes_of(trace, stream)).collect();
    finishes.sort_unstable_by_key(|site| (site.time, site.lane, site.entries));
    for lane in process.lane_ids().filter(|lane| !finishes.is_empty() && !is_stream(lane)) {
        let calls = &trace.lanes[lane].calls;
        let is_inside = calls.paths_within(|function| trace.functions[function].is_gpu_synchronisation());
        let outermost = calls.paths.iter_enumerated().map(|(id, path)| is_inside[id] && !is_inside[path.parent]);
        for call in calls.calls_of_paths(outermost.collect()) {
            let last = finishes[..finishes.partition_point(|finish| finish.time <= call.span.end)].last();
            found.lane(lane).waits.extend(last.and_then(|&last| Wait::new(WaitKind::Gpu, entry_of(lane, call), last)));
        }
    }
}

/// The ends of a stream's kernels and copies.
fn finishes_of(trace: &Trace, lane: LaneId) -> impl Iterator<Item = Site> {
    let Lane { calls, records, .. } = &trace.lanes[lane];
    let is_work = calls.paths_of(|function| !trace.functions[function].is_idle());
    let leaves =
        (0..calls.ticks().len()).filter(move |&entry| !calls.is_enter(entry) && is_work[calls.stack_after(entry)]);
    let of_calls = leaves.map(move |entry| Site { time: calls.ticks().at(entry), lane, entries: entry as u32 });
    let copies = records.iter().filter(|record| record.is_transfer());
    of_calls.chain(copies.map(move |copy| Site { time: copy.span.end, lane, entries: copy.entries }))
}
