//! The analysis seen through the filters: sums of waiting, of its causes and of the critical path.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use analysis::Stretch;
use model::{Cancelled, FunctionId, LaneId, PathId, ProcessId, Span, Tick, WaitKind, WaitRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::amount::{Longest, Ranks};
use crate::cancellable::Cancellable;
use crate::losses::{Loss, Losses};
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
        let key = WaitKey { kind: wait.kind(), function: lane.calls.function_after(wait.entries), process };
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

/// The losses that the `causes` report lists, with those that cause the most waiting first.
pub fn causes(scope: &Scope, span: Span) -> Result<Vec<CauseSum>, Cancelled> {
    /// Of the range. A row that causes no waiting is listed only if its lane loses this much to it.
    const LEAST_SHARE: f64 = 0.001;
    let Some(analysis) = &scope.analysis else { return Ok(Vec::new()) };
    let Losses { rows, busy, .. } = Losses::new(scope, analysis, span)?;
    let is_listed =
        |loss: &Loss| loss.waiting.total() > 0.0 || loss.idle + loss.spent >= LEAST_SHARE * span.ticks() as f64;
    let mut stacks = FxHashMap::default();
    for (lane, paths) in analysis.call_paths.of_lane.iter_enumerated() {
        stacks.extend(paths.iter_enumerated().rev().map(|(stack, &path)| ((lane, path), stack)));
    }
    let with_time = |loss: Loss| CauseSum {
        time: busy[loss.lane].ticks_in(loss.path),
        function: analysis.call_paths.nodes[loss.path].function,
        stack: stacks.get(&(loss.lane, loss.path)).copied(),
        loss,
    };
    let mut sums: Vec<_> = rows.into_iter().filter(is_listed).map(with_time).collect();
    sums.sort_by(|a, b| {
        b.loss.waiting.total().total_cmp(&a.loss.waiting.total()).then(b.loss.cost().total_cmp(&a.loss.cost()))
    });
    Ok(sums)
}

pub struct CauseSum {
    pub loss: Loss,
    pub function: Option<FunctionId>,
    /// The lane's own number for the call path.
    pub stack: Option<PathId>,
    /// The lane's ticks in the call path, beyond its waiting.
    pub time: f64,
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
    for Stretch { lane, span, .. } in stretches.filter(|stretch| scope.shown.has_lane[stretch.lane]) {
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
