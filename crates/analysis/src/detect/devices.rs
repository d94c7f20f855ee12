//! Waiting for a GPU, and how a stream depends on the calls that launch its work.

use model::{LaneCall, LaneId, Process, Span, Topology, WaitKind};
use store::{Site, Trace, Work};

use super::found::Found;
use super::{Detector, entry_of};
use crate::streams::{Launched, Stream, Streams};
use crate::waits::Wait;

pub fn find(Detector { trace, .. }: Detector, process: &Process, streams: &Streams, found: &mut Found) {
    for lane in process.lane_ids().filter(|_| !streams.all.is_empty()) {
        match streams.of_lane(lane) {
            Some(stream) => {
                add_needs(trace, stream, found);
                at_blocking_copies(trace, stream, streams, found);
            }
            None => at_synchronisations(trace, lane, streams, found),
        }
    }
}

fn wait_for(work: Option<Work>, LaneCall { lane, call }: LaneCall, found: &mut Found) {
    found.lane(lane).waits.extend(work.and_then(|work| Wait::new(WaitKind::Gpu, entry_of(lane, call), work.end)));
}

/// A call waits for the last to end of the work that was launched before it, on the stream that it names if it names one.
fn at_synchronisations(trace: &Trace, lane: LaneId, streams: &Streams, found: &mut Found) {
    let calls = &trace.lanes[lane].calls;
    let is_inside = calls.paths_within(|function| trace.functions[function].is_gpu_synchronisation());
    let outermost = calls.paths.iter_enumerated().map(|(id, path)| is_inside[id] && !is_inside[path.parent]);
    for call in calls.calls_of_paths(outermost.collect()) {
        let named = trace.stream_named_by(LaneCall { lane, call });
        let is_awaited = |launched: &Launched| {
            launched.is_launched_by(call.span.start) && named.is_none_or(|stream| stream == launched.work.stream())
        };
        wait_for(streams.last_finish(call.span, is_awaited), LaneCall { lane, call }, found);
    }
}

/// A call that returns only after its copy first waits for the work before that.
fn at_blocking_copies(trace: &Trace, stream: &Stream, streams: &Streams, found: &mut Found) {
    for Launched { work, launch } in stream.work.iter().filter(|launched| launched.work.kernel.is_none()) {
        let Some(launch) = launch.filter(|launch| launch.call.span.end >= work.end.time) else { continue };
        if trace.launched_by(launch).next().is_some_and(|first| first.item == work.item) {
            let before_copy = Span { start: launch.call.span.start, end: work.start.time };
            let is_earlier = |other: &Launched| other.work.item != work.item && other.is_launched_by(before_copy.start);
            wait_for(streams.last_finish(before_copy, is_earlier), launch, found);
        }
    }
}

/// Work that follows a pause starts no sooner than what held it up, and no work starts before its launch.
fn add_needs(trace: &Trace, stream: &Stream, found: &mut Found) {
    let at = |lane, time| Site { time, lane, entries: 0 };
    let mut holdups = stream.holdups.iter().peekable();
    let mut reached = trace.clock.run.start;
    for &Launched { work, launch } in &stream.work {
        let start = work.start.time;
        let passed = std::iter::from_fn(|| holdups.next_if(|holdup| holdup.span.end <= start));
        let holder = passed.map(|holdup| holdup.lane).filter(|&lane| lane != stream.lane).last();
        let unknown = (launch.is_none() && start > reached).then(|| trace.main_lane_of(stream.lane));
        if let Some(holder) = holder.or(unknown) {
            found.need(stream.lane, start, at(holder, start));
        }
        if let Some(launch) = launch.filter(|launch| Some(launch.lane) != holder) {
            found.need(stream.lane, start, at(launch.lane, launch.call.span.start));
        }
        reached = reached.max(work.end.time);
    }
}
