//! The columns of a lane's calls, and what one entry says.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{FunctionId, IndexVec, MapItems, PathId, Span, Tick};
use serde::{Deserialize, Serialize};

use super::checkpoints::Checkpoints;
use super::overtaking::{OutOfOrderLeave, Overlapping};
use super::paths::CallPath;
use super::stacks::{Stacks, scan};
use crate::column::{Column, Spillable};
use crate::ticks::Ticks;

/// A stretch in which the function of `path` has a call open, but is on no path. See [`Calls::unlisted`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Unlisted {
    pub span: Span,
    pub path: PathId,
    pub padding: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Calls {
    pub(super) ticks: Ticks,
    pub(super) stacks: Stacks,
    pub paths: IndexVec<PathId, CallPath>,
    pub(super) out_of_order: Column<OutOfOrderLeave>,
    pub(super) overlapping: Overlapping,
    /// Where very many calls overlap, a path lists only the outermost of them and the latest.
    pub unlisted: Column<Unlisted>,
    pub(super) checkpoints: Checkpoints,
}

impl Calls {
    /// Indexes the columns. The last entry's stack must be empty.
    pub(crate) fn new(
        ticks: Ticks,
        stacks: Stacks,
        paths: IndexVec<PathId, CallPath>,
        out_of_order: Vec<OutOfOrderLeave>,
        unlisted: Vec<Unlisted>,
    ) -> Self {
        let checkpoints = Checkpoints::new(&ticks, &stacks, &paths.map(|path| path.depth));
        let mut calls = Calls {
            ticks,
            stacks,
            paths,
            out_of_order: out_of_order.into(),
            overlapping: Overlapping::default(),
            unlisted: unlisted.into(),
            checkpoints,
        };
        let are_enters = (0..calls.ticks.len()).map(|entry| calls.is_enter(entry));
        calls.overlapping = Overlapping::new(are_enters, &calls.out_of_order);
        calls
    }

    pub(crate) fn columns(&mut self) -> impl Iterator<Item = &mut dyn Spillable> {
        let others: [&mut dyn Spillable; 8] = [
            &mut self.stacks.bytes,
            &mut self.out_of_order,
            &mut self.overlapping.by_enter,
            &mut self.overlapping.by_leave,
            &mut self.unlisted,
            &mut self.checkpoints.time,
            &mut self.checkpoints.calls,
            &mut self.checkpoints.least_depths.depths,
        ];
        self.ticks.0.columns().into_iter().chain(others)
    }

    #[inline]
    pub fn ticks(&self) -> &Ticks {
        &self.ticks
    }

    /// Visits each of `entries` with its time and the stack that it leaves open.
    #[inline(always)]
    pub fn scan(&self, entries: Range<usize>, visit: impl FnMut(Tick, PathId)) {
        scan(&self.ticks, &self.stacks, entries, visit);
    }

    /// The number of entries at or before `tick`.
    pub fn entries_until(&self, tick: Tick) -> usize {
        self.ticks.until(tick)
    }

    /// The entries inside `span`.
    pub fn entries_in(&self, span: Span) -> Range<usize> {
        self.ticks.inside(span)
    }

    /// The same, where they start near the entry `hint`.
    #[inline]
    pub fn entries_near(&self, span: Span, hint: usize) -> Range<usize> {
        let first = self.ticks.before_near(span.start, hint);
        first..self.ticks.until_near(span.end, first).max(first)
    }

    /// Starts to load these entries.
    #[inline]
    pub fn prefetch(&self, entries: Range<usize>) {
        self.ticks.0.prefetch(entries.clone());
        self.stacks.prefetch(entries);
    }

    /// Starts to load the last of the first `entries` entries.
    #[inline]
    pub fn prefetch_before(&self, entries: usize) {
        if let Some(last) = entries.checked_sub(1) {
            self.ticks.0.prefetch_at(last);
            self.stacks.prefetch_at(last);
        }
    }

    /// The stack that is open after the first `entries` entries.
    #[inline]
    pub fn stack_after(&self, entries: usize) -> PathId {
        entries.checked_sub(1).map_or(PathId::ROOT, |last| self.stacks.at(last))
    }

    /// The function of the innermost call that is open after the first `entries` entries.
    #[inline]
    pub fn function_after(&self, entries: u32) -> Option<FunctionId> {
        self.function_of(self.stack_after(entries as usize))
    }

    #[inline]
    pub fn function_of(&self, path: PathId) -> Option<FunctionId> {
        (path != PathId::ROOT).then(|| self.paths[path].function)
    }

    /// The same calls at other times. `time_of` is given each entry and its time, and must keep their order.
    pub fn retimed(&self, time_of: impl Fn(usize, Tick) -> Tick) -> Calls {
        let ticks: Ticks = (0..self.ticks.len()).map(|entry| time_of(entry, self.ticks.at(entry))).collect();
        let moved = |tick| ticks.at(self.ticks.before(tick));
        let moved = |unlisted: &Unlisted| {
            let span = Span { start: moved(unlisted.span.start), end: moved(unlisted.span.end) };
            Unlisted { span, ..*unlisted }
        };
        let unlisted = self.unlisted.iter().map(moved).collect();
        Calls::new(ticks, self.stacks.clone(), self.paths.clone(), self.out_of_order.to_vec(), unlisted)
    }

    #[inline]
    pub(super) fn depth(&self, entry: usize) -> u32 {
        self.paths[self.stacks.at(entry)].depth
    }

    #[inline(always)]
    pub fn is_enter(&self, entry: usize) -> bool {
        self.depth(entry) > self.paths[self.stack_after(entry)].depth
    }

    /// `path` and the paths around it, innermost first.
    pub fn ancestors(&self, path: PathId) -> impl Iterator<Item = &CallPath> {
        let all = std::iter::successors(Some(&self.paths[path]), |path| Some(&self.paths[path.parent]));
        all.take_while(|path| path.depth > 0)
    }

    /// For each path, whether it ends in a `wanted` function.
    pub fn paths_of(&self, wanted: impl Fn(FunctionId) -> bool) -> IndexVec<PathId, bool> {
        self.paths.map(|path| path.depth > 0 && wanted(path.function))
    }

    /// For each path, whether it holds a `wanted` function.
    pub fn paths_within(&self, wanted: impl Fn(FunctionId) -> bool) -> IndexVec<PathId, bool> {
        let mut is_within = self.paths_of(wanted);
        for (id, path) in self.paths.iter_enumerated() {
            is_within[id] |= is_within[path.parent];
        }
        is_within
    }
}
