//! Each path's running totals, stored at even steps of entries.

use std::ops::Range;

use model::{Idx, IndexVec, PathId, Tick};
use serde::{Deserialize, Serialize};

use super::depths::{ENTRIES_PER_BLOCK, LeastDepths};
use super::stacks::Stacks;
use crate::column::Column;
use crate::packed::{BLOCK, Packed};
use crate::ticks::Ticks;

/// With 12 bytes a path in each checkpoint, this many entries a path keep the checkpoints under a byte for each entry.
const ENTRIES_PER_PATH: usize = 16;
const SHORTEST_STRIDE: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoints {
    /// Entries between two checkpoints.
    pub stride: usize,
    /// For each checkpoint, for each path: the totals of all earlier entries.
    pub time: Column<u64>,
    pub calls: Column<u32>,
    pub least_depths: LeastDepths,
}

/// A range of entries, as the checkpoints in it and the entries that lie outside of those.
pub(super) struct Split {
    pub head: Range<usize>,
    pub checkpoints: Range<usize>,
    pub tail: Range<usize>,
}

struct PathTotals {
    depth: u32,
    calls: u32,
    time: u64,
}

/// The state after the entries so far.
#[derive(Clone, Copy)]
struct Reached {
    open: usize,
    depth: u32,
    since: Tick,
}

impl Reached {
    /// Adds `entries` to the totals, and returns their least depth.
    fn advance(&mut self, ticks: &Ticks, stacks: &Stacks, entries: Range<usize>, totals: &mut [PathTotals]) -> u32 {
        let mut least_depth = u32::MAX;
        for part in Packed::by_block(entries) {
            let block = ticks.0.block_of(part.start);
            let of_part = if part.len() == BLOCK {
                self.take(block.all().iter().copied().zip(stacks.view().block(part.start).iter().copied()), totals)
            } else {
                self.take(part.map(|entry| (block.get(entry), stacks.at(entry))), totals)
            };
            least_depth = least_depth.min(of_part);
        }
        least_depth
    }

    /// The same for entries that are given as their ticks and stacks.
    #[inline(never)]
    fn take(&mut self, entries: impl Iterator<Item = (u64, PathId)>, totals: &mut [PathTotals]) -> u32 {
        let mut reached = *self;
        let mut least_depth = u32::MAX;
        for (tick, stack) in entries {
            totals[reached.open].time += tick - reached.since.0;
            let path = &mut totals[stack.index()];
            if path.depth > reached.depth {
                path.calls += 1;
            }
            least_depth = least_depth.min(path.depth);
            reached = Reached { open: stack.index(), depth: path.depth, since: Tick(tick) };
        }
        *self = reached;
        least_depth
    }
}

impl Checkpoints {
    pub fn new(ticks: &Ticks, stacks: &Stacks, depths: &IndexVec<PathId, u32>) -> Self {
        let stride = (ENTRIES_PER_PATH * depths.len()).max(SHORTEST_STRIDE);
        let cells = ticks.len().div_ceil(stride) * depths.len();
        let mut time = Vec::with_capacity(cells);
        let mut calls = Vec::with_capacity(cells);
        let mut block_depths = vec![u32::MAX; ticks.len().div_ceil(ENTRIES_PER_BLOCK)];
        let mut so_far: Vec<_> = depths.iter().map(|&depth| PathTotals { depth, calls: 0, time: 0 }).collect();
        let mut reached = Reached { open: 0, depth: 0, since: ticks.get(0).unwrap_or_default() };
        let mut first = 0;
        while first < ticks.len() {
            if first.is_multiple_of(stride) {
                so_far[reached.open].time += ticks.at(first).since(reached.since);
                reached.since = ticks.at(first);
                time.extend(so_far.iter().map(|path| path.time));
                calls.extend(so_far.iter().map(|path| path.calls));
            }
            let end = (first + 1).next_multiple_of(stride).min((first + 1).next_multiple_of(ENTRIES_PER_BLOCK));
            let least_depth = reached.advance(ticks, stacks, first..end.min(ticks.len()), &mut so_far);
            block_depths[first / ENTRIES_PER_BLOCK] = block_depths[first / ENTRIES_PER_BLOCK].min(least_depth);
            first = end;
        }
        Checkpoints { stride, time: time.into(), calls: calls.into(), least_depths: LeastDepths::new(block_depths) }
    }

    /// A short range is all head. The lane has `entry_count` entries.
    #[inline]
    pub fn split(&self, entries: Range<usize>, entry_count: usize) -> Split {
        if entries.len() <= self.stride {
            return Split { head: entries, checkpoints: 0..0, tail: 0..0 };
        }
        let first = entries.start.div_ceil(self.stride);
        let last = entries.end.min(entry_count - 1) / self.stride;
        Split {
            head: entries.start..first * self.stride,
            checkpoints: first..last,
            tail: last * self.stride..entries.end,
        }
    }
}
