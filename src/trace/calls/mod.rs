//! A lane's calls: from each entry's tick on, its call stack is open.
//!
//! Every entry opens or closes exactly one call, so an entry is an Enter if its stack is deeper than the one before.

mod nesting;
mod totals;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{Column, FunctionId, Id, IdVec, PathId, RegionId, Span, Spillable, Stacks, Tick, partition_point_near};

/// Entries for each stored minimum depth.
const DEPTH_BLOCK: usize = 256;
/// With 12 bytes a path in each checkpoint, this many entries a path keep the checkpoints to a tenth of the columns.
const ENTRIES_PER_PATH: usize = 12;

/// A stack, as its innermost call and the stack around that. A parent's id is lower than its children's.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(C)]
pub struct CallPath {
    pub parent: PathId,
    pub function: FunctionId,
    pub region: RegionId,
    pub depth: u32,
    /// How many calls of `function` are open around this one.
    pub recursion: u32,
}

impl PathId {
    /// The empty stack. Its function and region mean nothing.
    pub const ROOT: PathId = PathId(0);
}

/// An entry that ended the call at `depth`, and left the deeper ones open one level further up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OutOfOrderLeave {
    pub entry: u32,
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    /// The stack that its Enter made.
    pub path: PathId,
    pub enter: u32,
    pub leave: u32,
    pub span: Span,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Calls {
    ticks: Column<Tick>,
    stacks: Stacks,
    pub paths: IdVec<PathId, CallPath>,
    out_of_order: Column<OutOfOrderLeave>,
    /// Entries between two checkpoints.
    stride: usize,
    /// For each checkpoint, for each path: the totals of all earlier entries.
    time_checkpoints: Column<u64>,
    call_checkpoints: Column<u32>,
    block_depths: Column<u32>,
}

impl Calls {
    /// Indexes the columns. The last entry's stack must be empty.
    pub fn new(
        ticks: Vec<Tick>,
        stacks: Stacks,
        paths: IdVec<PathId, CallPath>,
        out_of_order: Vec<OutOfOrderLeave>,
    ) -> Self {
        let stride = (ENTRIES_PER_PATH * paths.len()).max(64);
        let cells = ticks.len().div_ceil(stride) * paths.len();
        let (mut time_checkpoints, mut call_checkpoints) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
        let (mut time, mut calls) = (vec![0; paths.len()], vec![0; paths.len()]);
        let depths = paths.map(|path| path.depth);
        let (mut open, mut since) = (PathId::ROOT, ticks.first().copied().unwrap_or_default());
        for (first, ticks) in (0..).step_by(stride).zip(ticks.chunks(stride)) {
            time[open.index()] += ticks[0].since(since);
            since = ticks[0];
            time_checkpoints.extend_from_slice(&time);
            call_checkpoints.extend_from_slice(&calls);
            for (&tick, stack) in ticks.iter().zip(stacks.of(first..first + ticks.len())) {
                time[open.index()] += tick.since(since);
                calls[stack.index()] += u32::from(depths[stack] > depths[open]);
                (open, since) = (stack, tick);
            }
        }
        let block_depths: Vec<_> = (0..ticks.len())
            .step_by(DEPTH_BLOCK)
            .filter_map(|first| stacks.of(first..ticks.len().min(first + DEPTH_BLOCK)).map(|stack| depths[stack]).min())
            .collect();
        Calls {
            ticks: ticks.into(),
            stacks,
            paths,
            out_of_order: out_of_order.into(),
            stride,
            time_checkpoints: time_checkpoints.into(),
            call_checkpoints: call_checkpoints.into(),
            block_depths: block_depths.into(),
        }
    }

    pub(super) fn columns(&mut self) -> [&mut dyn Spillable; 7] {
        let [lower, upper] = self.stacks.columns();
        [
            &mut self.ticks,
            lower,
            upper,
            &mut self.out_of_order,
            &mut self.time_checkpoints,
            &mut self.call_checkpoints,
            &mut self.block_depths,
        ]
    }

    pub fn ticks(&self) -> &[Tick] {
        &self.ticks
    }

    /// The number of entries at or before `tick`.
    pub fn entries_until(&self, tick: Tick) -> usize {
        self.ticks.partition_point(|&own| own <= tick)
    }

    /// The entries inside `span`.
    pub fn entries_in(&self, span: Span) -> Range<usize> {
        self.ticks.partition_point(|&own| own < span.start)..self.entries_until(span.end)
    }

    /// The same, where they start near the entry `hint`.
    #[inline]
    pub fn entries_near(&self, span: Span, hint: usize) -> Range<usize> {
        let first = partition_point_near(&self.ticks, hint, |&own| own < span.start);
        first..partition_point_near(&self.ticks, first, |&own| own <= span.end)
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
    fn depth(&self, entry: usize) -> u32 {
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
    pub fn paths_of(&self, wanted: impl Fn(FunctionId) -> bool) -> IdVec<PathId, bool> {
        self.paths.map(|path| path.depth > 0 && wanted(path.function))
    }

    /// For each path, whether it holds a `wanted` function.
    pub fn paths_within(&self, wanted: impl Fn(FunctionId) -> bool) -> IdVec<PathId, bool> {
        let mut is_within = self.paths_of(wanted);
        self.paths.pairs().for_each(|(id, path)| is_within[id] |= is_within[path.parent]);
        is_within
    }
}
