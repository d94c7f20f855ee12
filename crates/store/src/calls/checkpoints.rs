//! Each path's running totals, stored at even steps of entries.

use std::ops::Range;

use model::{Idx, IndexVec, PathId, Tick};
use rayon::prelude::*;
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

/// Some whole strides of a lane's entries, with their parts of the columns.
struct Piece<'a> {
    entries: Range<usize>,
    time: &'a mut [u64],
    calls: &'a mut [u32],
    block_depths: &'a mut [u32],
    /// Of its own entries so far.
    totals: Vec<PathTotals>,
}

impl Piece<'_> {
    /// As if no entries came before.
    fn fill(&mut self, ticks: &Ticks, stacks: &Stacks, stride: usize) {
        let Range { start, end } = self.entries;
        let last_before = start.checked_sub(1);
        let open = last_before.map_or(0, |entry| stacks.at(entry).index());
        let mut reached = Reached { open, depth: self.totals[open].depth, since: ticks.at(last_before.unwrap_or(0)) };
        let mut first = start;
        while first < end {
            if first.is_multiple_of(stride) {
                self.totals[reached.open].time += ticks.at(first).since(reached.since);
                reached.since = ticks.at(first);
                let row = (first - start) / stride * self.totals.len();
                for ((time, calls), path) in self.time[row..].iter_mut().zip(&mut self.calls[row..]).zip(&self.totals) {
                    *time = path.time;
                    *calls = path.calls;
                }
            }
            let next = (first + 1).next_multiple_of(stride).min((first + 1).next_multiple_of(ENTRIES_PER_BLOCK));
            let least_depth = reached.advance(ticks, stacks, first..next.min(end), &mut self.totals);
            let of_block = &mut self.block_depths[(first - start) / ENTRIES_PER_BLOCK];
            *of_block = least_depth.min(*of_block);
            first = next;
        }
    }

    fn add_earlier(&mut self, earlier: &[PathTotals]) {
        for (times, calls) in self.time.chunks_mut(earlier.len()).zip(self.calls.chunks_mut(earlier.len())) {
            for ((time, calls), path) in times.iter_mut().zip(calls).zip(earlier) {
                *time += path.time;
                *calls += path.calls;
            }
        }
        for (path, earlier) in self.totals.iter_mut().zip(earlier) {
            path.time += earlier.time;
            path.calls += earlier.calls;
        }
    }
}

impl Checkpoints {
    pub fn new(ticks: &Ticks, stacks: &Stacks, depths: &IndexVec<PathId, u32>) -> Self {
        const LEAST_PIECE_ENTRIES: usize = 1 << 21;
        Self::in_pieces(ticks, stacks, depths, LEAST_PIECE_ENTRIES)
    }

    /// The cores share a long lane's pieces.
    fn in_pieces(ticks: &Ticks, stacks: &Stacks, depths: &IndexVec<PathId, u32>, least_entries: usize) -> Self {
        let stride = (ENTRIES_PER_PATH * depths.len()).max(SHORTEST_STRIDE);
        let cells = ticks.len().div_ceil(stride) * depths.len();
        let mut time = vec![0; cells];
        let mut calls = vec![0; cells];
        let mut block_depths = vec![u32::MAX; ticks.len().div_ceil(ENTRIES_PER_BLOCK)];

        // So that a piece is whole blocks too.
        let length = least_entries.next_multiple_of(stride * ENTRIES_PER_BLOCK / ENTRIES_PER_PATH);
        let piece_cells = length / stride * depths.len();
        let cells = time.chunks_mut(piece_cells).zip(calls.chunks_mut(piece_cells));
        let mut pieces = Vec::new();
        for ((time, calls), block_depths) in cells.zip(block_depths.chunks_mut(length / ENTRIES_PER_BLOCK)) {
            let first = pieces.len() * length;
            let totals = depths.iter().map(|&depth| PathTotals { depth, calls: 0, time: 0 }).collect();
            pieces.push(Piece { entries: first..ticks.len().min(first + length), time, calls, block_depths, totals });
        }
        pieces.par_iter_mut().for_each(|piece| piece.fill(ticks, stacks, stride));
        let mut earlier: &[PathTotals] = &[];
        for piece in &mut pieces {
            if !earlier.is_empty() {
                piece.add_earlier(earlier);
            }
            earlier = &piece.totals;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::StacksBuilder;

    #[test]
    fn pieces_give_what_one_pass_gives() {
        let mut random = fastrand::Rng::with_seed(4);
        for (paths, entries) in [(2, 1024), (2, 5001), (7, 3 * 1792), (7, 20_000)] {
            let depths: IndexVec<PathId, u32> = (0..paths).collect();
            let mut stacks = StacksBuilder::with_capacity(entries);
            let mut depth = 0;
            for _ in 0..entries {
                depth = if depth == 0 || (depth + 1 < paths && random.bool()) { depth + 1 } else { depth - 1 };
                stacks.push(PathId(depth));
            }
            let stacks = stacks.finish();
            let ticks: Ticks = (0..entries as u64).map(|entry| Tick(500 + 10 * entry + random.u64(..=10))).collect();
            let [in_pieces, whole] = [1, entries].map(|least| {
                let Checkpoints { time, calls, least_depths, .. } =
                    Checkpoints::in_pieces(&ticks, &stacks, &depths, least);
                (time.to_vec(), calls.to_vec(), least_depths.depths.to_vec())
            });
            assert_eq!(in_pieces, whole);
        }
    }
}
