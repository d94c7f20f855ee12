//! Each path's running totals, stored at even steps of entries.

use std::ops::Range;

use model::{Idx, IndexVec, PathId, Tick};
use serde::{Deserialize, Serialize};

use super::stacks::Stacks;
use crate::column::Column;

/// With 12 bytes a path in each checkpoint, this many entries a path keep the checkpoints to a tenth of the columns.
const ENTRIES_PER_PATH: usize = 12;
const SHORTEST_STRIDE: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoints {
    /// Entries between two checkpoints.
    pub stride: usize,
    /// For each checkpoint, for each path: the totals of all earlier entries.
    pub time: Column<u64>,
    pub calls: Column<u32>,
}

/// A range of entries, as the checkpoints in it and the entries that lie outside of those.
pub(super) struct Split {
    pub head: Range<usize>,
    pub checkpoints: Range<usize>,
    pub tail: Range<usize>,
}

impl Checkpoints {
    pub fn new(ticks: &[Tick], stacks: &Stacks, depths: &IndexVec<PathId, u32>) -> Self {
        let stride = (ENTRIES_PER_PATH * depths.len()).max(SHORTEST_STRIDE);
        let cells = ticks.len().div_ceil(stride) * depths.len();
        let mut time = Vec::with_capacity(cells);
        let mut calls = Vec::with_capacity(cells);
        let mut time_so_far = vec![0; depths.len()];
        let mut calls_so_far = vec![0; depths.len()];
        let mut open = PathId::ROOT;
        let mut since = ticks.first().copied().unwrap_or_default();
        for (first, ticks) in (0..).step_by(stride).zip(ticks.chunks(stride)) {
            time_so_far[open.index()] += ticks[0].since(since);
            since = ticks[0];
            time.extend_from_slice(&time_so_far);
            calls.extend_from_slice(&calls_so_far);
            for (&tick, stack) in ticks.iter().zip(stacks.of(first..first + ticks.len())) {
                time_so_far[open.index()] += tick.since(since);
                calls_so_far[stack.index()] += u32::from(depths[stack] > depths[open]);
                open = stack;
                since = tick;
            }
        }
        Checkpoints { stride, time: time.into(), calls: calls.into() }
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
