//! Goes through the calls of chosen functions. Every scan here ends early once its query is cancelled.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use model::{Call, Cancel, FunctionId, IndexVec, LaneCall, LaneId, MapItems, PathId, Span, Tick};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use store::Calls;

use crate::comm_calls::calls_on_other_comms;
use crate::scope::Scope;

/// Calls are stepped through by start, then lane, then depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallPosition {
    pub start: Tick,
    pub lane: LaneId,
    pub enter: u32,
}

impl CallPosition {
    pub fn of(&LaneCall { lane, call }: &LaneCall) -> Self {
        CallPosition { start: call.span.start, lane, enter: call.enter }
    }

    /// After every call that starts at `start`.
    pub fn after(start: Tick) -> Self {
        CallPosition { start, lane: LaneId(u32::MAX), enter: 0 }
    }
}

/// Of equally long calls, the first is the greatest.
pub fn by_length(found: &LaneCall) -> impl Ord + use<> {
    (found.call.span.ticks(), Reverse(CallPosition::of(found)))
}

/// A test for these functions that is quick enough for every path of every lane.
pub fn wanted_among(scope: &Scope, functions: &BTreeSet<FunctionId>) -> impl Fn(FunctionId) -> bool + Sync + use<> {
    let mut is_wanted = scope.trace.functions.map(|_| false);
    for &function in functions {
        is_wanted[function] = true;
    }
    move |function| is_wanted[function]
}

/// The entries in blocks, with a look at `cancel` before each.
pub fn blocks(entries: Range<usize>, cancel: &Cancel) -> impl DoubleEndedIterator<Item = Range<usize>> {
    const BLOCK: usize = 1 << 16;
    let starts = entries.clone().step_by(BLOCK).filter(|_| !cancel.is_set());
    starts.map(move |start| start..entries.end.min(start + BLOCK))
}

/// The calls of the `wanted` paths that are entered by one of `entries`.
pub fn calls_among(
    calls: &Calls,
    entries: Range<usize>,
    wanted: IndexVec<PathId, bool>,
    cancel: &Cancel,
) -> impl DoubleEndedIterator<Item = Call> {
    blocks(entries, cancel).flat_map(move |block| calls.calls_among(block, wanted.clone()))
}

/// A lane that calls some wanted function.
pub struct CallingLane<'a> {
    pub lane: LaneId,
    pub calls: &'a Calls,
    pub wanted_paths: IndexVec<PathId, bool>,
}

impl<'a> CallingLane<'a> {
    pub fn wanted_calls(self, entries: Range<usize>, cancel: &'a Cancel) -> impl DoubleEndedIterator<Item = LaneCall> {
        let CallingLane { lane, calls, wanted_paths } = self;
        calls_among(calls, entries, wanted_paths, cancel).map(move |call| LaneCall { lane, call })
    }
}

/// Among the shown lanes.
pub fn lanes_calling<'a>(
    scope: &'a Scope,
    wanted: &'a (impl Fn(FunctionId) -> bool + Sync),
) -> impl ParallelIterator<Item = CallingLane<'a>> {
    scope.shown.lanes.par_iter().filter(|_| !scope.cancel.is_set()).filter_map(move |&lane| {
        let calls = &scope.trace.lanes[lane].calls;
        let wanted_paths = calls.paths_of(wanted);
        wanted_paths.raw.contains(&true).then_some(CallingLane { lane, calls, wanted_paths })
    })
}

/// The wanted calls that are entered in `span`, without those on communicators that are not chosen.
pub fn calls_in<'a>(
    scope: &'a Scope,
    span: Span,
    wanted: &'a (impl Fn(FunctionId) -> bool + Sync),
) -> impl ParallelIterator<Item = LaneCall> {
    lanes_calling(scope, wanted).flat_map_iter(move |lane| {
        let entries = lane.calls.entries_in(span);
        let others: FxHashSet<_> = calls_on_other_comms(scope, lane.lane, span).iter().map(|call| call.enter).collect();
        lane.wanted_calls(entries, &scope.cancel).filter(move |found| !others.contains(&found.call.enter))
    })
}
