//! What a tick that one thread loses takes from the run: all ranks count alike, and so do the threads of each.

use std::collections::BTreeSet;

use analysis::{Analysis, Wait, Weighed};
use model::{IndexVec, LaneId, MapItems, ProcessId, Span, Topology};
use store::Trace;

use crate::scope::Scope;

pub struct Weights {
    /// Nothing for a lane that is not shown, or is no thread.
    pub of_lane: IndexVec<LaneId, f64>,
    /// Of a tick in which a GPU does nothing but wait for another.
    of_device: f64,
}

/// Whether it is a stream with NCCL's collectives.
pub fn joins_collectives(trace: &Trace, lane: LaneId) -> bool {
    trace.location(lane).device.is_some() && !trace.lanes[lane].collective_members.is_empty()
}

/// The ticks of `span` in which a stream's device computes on another.
fn hidden_ticks(trace: &Trace, analysis: &Analysis, stream: LaneId, span: Span) -> f64 {
    let is_beside = |&lane: &LaneId| lane != stream && trace.location(lane).device == trace.location(stream).device;
    let computing =
        trace.process_of(stream).lane_ids().filter(is_beside).filter(|&lane| !joins_collectives(trace, lane));
    computing.map(|lane| span.ticks() as f64 - analysis.lanes[lane].idle.within(span)).fold(0.0, f64::max)
}

impl Weights {
    pub fn new(scope: &Scope, analysis: &Analysis, span: Span) -> Self {
        let trace = &*scope.trace;
        let threads_of = |process| scope.lanes_of(process).filter(|&lane| trace.lanes[lane].is_thread_with_calls());
        let ranks: Vec<ProcessId> =
            scope.shown.processes.iter().copied().filter(|&process| threads_of(process).next().is_some()).collect();
        let mut of_lane = trace.lanes.map(|_| 0.0);
        for &process in &ranks {
            let team = &analysis.teams[process];
            // A thread that is no worker counts for as long as it lives, so a short-lived helper dilutes nothing.
            let alive = |lane: LaneId| 1.0 - analysis.lanes[lane].idle.within(span) / span.ticks().max(1) as f64;
            let others = threads_of(process).filter(|lane| team.workers.binary_search(lane).is_err());
            let threads = (team.most_workers as f64 + others.map(alive).sum::<f64>()).max(1.0);
            for lane in threads_of(process) {
                of_lane[lane] = 1.0 / (ranks.len() as f64 * threads);
            }
        }
        let streams = scope.shown.lanes.iter().filter(|&&lane| joins_collectives(trace, lane));
        let devices: BTreeSet<_> =
            streams.map(|&lane| (trace.location(lane).process, &trace.location(lane).device)).collect();
        Weights { of_lane, of_device: 1.0 / devices.len().max(1) as f64 }
    }

    /// While a main thread waits outside any parallel region, its workers are idle too.
    #[inline]
    pub fn weigh(&self, scope: &Scope, analysis: &Analysis, lane: LaneId, wait: &Wait, span: Span) -> Weighed {
        let ticks = wait.ticks_in(span) as f64;
        if ticks == 0.0 || !scope.keeps_wait(lane, wait) {
            return Weighed::default();
        }
        if !wait.kind().is_a_loss() {
            return Weighed { ticks, weighted: 0.0 };
        }
        if scope.trace.location(lane).device.is_some() {
            let hidden = hidden_ticks(&scope.trace, analysis, lane, wait.span.within(span));
            return Weighed { ticks, weighted: (ticks - hidden) * self.of_device };
        }
        let team = &analysis.teams[scope.trace.location(lane).process];
        let mut lost = ticks;
        if team.most_workers > 0 && scope.trace.main_lane_of(lane) == lane {
            lost += team.most_workers as f64 * team.serial.within(wait.span.within(span));
        }
        Weighed { ticks, weighted: lost * self.of_lane[lane] }
    }
}
