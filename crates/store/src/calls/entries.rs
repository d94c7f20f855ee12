//! The columns of a lane's calls, and what one entry says.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{FunctionId, IndexVec, MapItems, PathId, Span, Tick};
use serde::{Deserialize, Serialize};

use super::checkpoints::Checkpoints;
use super::paths::CallPath;
use super::stacks::Stacks;
use crate::column::{Column, Spillable};
use crate::search::partition_point_near;

/// Entries for each stored minimum depth.
pub(super) const DEPTH_BLOCK: usize = 256;

/// An entry that ended the call at `depth`, and left the deeper ones open one level further up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OutOfOrderLeave {
    pub entry: u32,
    pub depth: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Calls {
    pub(super) ticks: Column<Tick>,
    pub(super) stacks: Stacks,
    pub paths: IndexVec<PathId, CallPath>,
    pub(super) out_of_order: Column<OutOfOrderLeave>,
    pub(super) checkpoints: Checkpoints,
    /// The least depth in each block of entries.
    pub(super) block_depths: Column<u32>,
}

impl Calls {
    /// Indexes the columns. The last entry's stack must be empty.
    pub fn new(
        ticks: Vec<Tick>,
        stacks: Stacks,
        paths: IndexVec<PathId, CallPath>,
        out_of_order: Vec<OutOfOrderLeave>,
    ) -> Self {
        let depths = paths.map(|path| path.depth);
        let checkpoints = Checkpoints::new(&ticks, &stacks, &depths);
        let least_depth = |first: usize| {
            let block = first..ticks.len().min(first + DEPTH_BLOCK);
            stacks.of(block).map(|stack| depths[stack]).min()
        };
        let block_depths: Vec<_> = (0..ticks.len()).step_by(DEPTH_BLOCK).filter_map(least_depth).collect();
        Calls {
            ticks: ticks.into(),
            stacks,
            paths,
            out_of_order: out_of_order.into(),
            checkpoints,
            block_depths: block_depths.into(),
        }
    }

    pub(crate) fn columns(&mut self) -> [&mut dyn Spillable; 7] {
        [
            &mut self.ticks,
            &mut self.stacks.lower,
            &mut self.stacks.upper,
            &mut self.out_of_order,
            &mut self.checkpoints.time,
            &mut self.checkpoints.calls,
            &mut self.block_depths,
        ]
    }

    pub fn ticks(&self) -> &[Tick] {
        &self.ticks
    }

    /// The number of entries at or before `tick`.
    pub fn entries_until(&self, tick: Tick) -> usize {
        self.ticks.partition_point(|&time| time <= tick)
    }

    /// The entries inside `span`.
    pub fn entries_in(&self, span: Span) -> Range<usize> {
        self.ticks.partition_point(|&time| time < span.start)..self.entries_until(span.end)
    }

    /// The same, where they start near the entry `hint`.
    #[inline]
    pub fn entries_near(&self, span: Span, hint: usize) -> Range<usize> {
        let first = partition_point_near(&self.ticks, hint, |&time| time < span.start);
        first..partition_point_near(&self.ticks, first, |&time| time <= span.end)
    }

    /// The stack that is open after the first `entries` entries.
    #[inline]
    pub fn stack_after(&self, entries: usize) -> PathId {
        entries.checked_sub(1).map_or(PathId::ROOT, |last| self.stacks.at(last))
    }

    /// The function of the innermost call that is open after the first `entries` entries.
    pub fn function_after(&self, entries: u32) -> Option<FunctionId> {
        self.function_of(self.stack_after(entries as usize))
    }

    #[inline]
    pub fn function_of(&self, path: PathId) -> Option<FunctionId> {
        (path != PathId::ROOT).then(|| self.paths[path].function)
    }

    /// The same calls at other times. `time_of` is given each entry and its time, and must keep their order.
    pub fn retimed(&self, time_of: impl Fn(usize, Tick) -> Tick) -> Calls {
        let ticks = self.ticks.iter().enumerate().map(|(entry, &tick)| time_of(entry, tick)).collect();
        Calls::new(ticks, self.stacks.copy(), self.paths.clone(), self.out_of_order.to_vec())
    }

    #[inline]
    pub(super) fn depth(&self, entry: usize) -> u32 {
        self.paths[self.stacks.at(entry)].depth
    }

    #[inline]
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
