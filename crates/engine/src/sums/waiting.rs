//! The analysis seen through the filters: sums of waiting, of its causes and of the critical path.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use analysis::{Blamed, Stretch, Wait};
use model::{Cancelled, FunctionId, LaneId, PathId, ProcessId, Span, Tick, WaitKind, WaitRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::amount::{Longest, Ranks};
use crate::cancellable::Cancellable;
use crate::scope::Scope;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WaitKey {
    pub kind: WaitKind,
    pub function: Option<FunctionId>,
    /// None where the ranks are summed.
    pub process: Option<ProcessId>,
}

#[derive(Clone, Copy)]
pub struct WaitSum {
    pub key: WaitKey,
    pub count: u64,
    pub ticks: u128,
    pub longest: Longest<WaitRef>,
}

impl WaitSum {
    fn add(&mut self, more: &WaitSum) {
        self.count += more.count;
        self.ticks += more.ticks;
        self.longest = self.longest.max(more.longest);
    }
}

/// The costliest first. Times are cut to `span`.
pub fn waits(scope: &Scope, span: Span, ranks: Ranks) -> Result<Vec<WaitSum>, Cancelled> {
    let of_lanes: Vec<_> =
        scope.shown.lanes.par_iter().flat_map_iter(|&lane| waits_of_lane(scope, lane, span, ranks)).collect();
    scope.cancel.check()?;
    let mut sums = BTreeMap::<_, WaitSum>::new();
    for (key, more) in of_lanes {
        sums.entry(key).and_modify(|sum| sum.add(&more)).or_insert(more);
    }
    let mut sums: Vec<_> = sums.into_values().collect();
    sums.sort_by_key(|sum| Reverse(sum.ticks));
    Ok(sums)
}

fn waits_of_lane(scope: &Scope, id: LaneId, span: Span, ranks: Ranks) -> FxHashMap<WaitKey, WaitSum> {
    let lane = &scope.trace.lanes[id];
    let process = ranks.key(lane.location.process);
    let mut sums = FxHashMap::<_, WaitSum>::default();
    for (which, wait) in scope.waits(id, span) {
        let key = WaitKey { kind: wait.kind, function: lane.calls.function_after(wait.entries), process };
        let ticks = wait.ticks_in(span);
        let one = WaitSum { key, count: 1, ticks: ticks.into(), longest: Longest { ticks, which } };
        sums.entry(key).and_modify(|sum| sum.add(&one)).or_insert(one);
    }
    sums
}

/// A function on a lane. Without a function it is the time outside any call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneFunction {
    pub lane: LaneId,
    pub function: Option<FunctionId>,
}

pub struct CauseSum {
    pub place: LaneFunction,
    pub blamed: Blamed,
}

/// What the kept waits in `span` are due to, the costliest first. A cause need not be shown, nor lie in `span`.
pub fn causes(scope: &Scope, span: Span) -> Result<Vec<CauseSum>, Cancelled> {
    let Some(analysis) = &scope.analysis else { return Ok(Vec::new()) };
    let kept_ticks = |lane, wait: &Wait| match wait.ticks_in(span) {
        ticks @ 1.. if scope.keeps_wait(lane, wait) => ticks as f64,
        _ => 0.0,
    };
    let costs = analysis.costs(kept_ticks, &scope.cancel);
    let blame = analysis.blame(&scope.trace, &costs, &scope.cancel);
    scope.cancel.check()?;
    let mut sums = BTreeMap::<_, Blamed>::new();
    for (lane, paths) in blame {
        for (path, blamed) in paths.iter_enumerated().filter(|(_, blamed)| blamed.worst.is_some()) {
            let function = scope.trace.lanes[lane].calls.function_of(path);
            sums.entry(LaneFunction { lane, function }).or_default().add(blamed);
        }
    }
    let mut sums: Vec<_> = sums.into_iter().map(|(place, blamed)| CauseSum { place, blamed }).collect();
    sums.sort_by(|a, b| b.blamed.cost.total().total_cmp(&a.blamed.cost.total()));
    Ok(sums)
}

pub struct PathSum {
    pub place: LaneFunction,
    pub ticks: u64,
    /// What adds the most.
    pub longest: Longest<PathInStretch>,
}

/// A call path, within one stretch of the critical path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathInStretch {
    pub start: Tick,
    pub end: Tick,
    pub path: PathId,
}

/// The critical path's time in `span` on the shown lanes, by innermost function, the longest first.
pub fn critical_path(scope: &Scope, span: Span) -> Result<Vec<PathSum>, Cancelled> {
    let mut sums = FxHashMap::default();
    let stretches = scope.critical_path(span).until_cancelled(&scope.cancel);
    for Stretch { lane, span } in stretches.filter(|stretch| scope.shown.has_lane[stretch.lane]) {
        let calls = &scope.trace.lanes[lane].calls;
        calls.time_by_path(span, calls.entries_in(span), &mut |path, ticks| {
            let function = calls.function_of(path);
            if ticks > 0 && function.is_none_or(|function| scope.shown.has_function[function]) {
                let place = LaneFunction { lane, function };
                let longest = Longest { ticks, which: PathInStretch { start: span.start, end: span.end, path } };
                let sum = sums.entry(place).or_insert(PathSum { place, ticks: 0, longest });
                sum.ticks += ticks;
                sum.longest = sum.longest.max(longest);
            }
        });
    }
    scope.cancel.check()?;
    let mut sums: Vec<_> = sums.into_values().collect();
    sums.sort_unstable_by_key(|sum| (Reverse(sum.ticks), sum.place));
    Ok(sums)
}
