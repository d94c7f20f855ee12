//! Time and calls per path within a range, from the checkpoints and short scans.

use std::ops::Range;

use model::{Idx, IndexVec, PathId, Span, Tick};

use super::checkpoints::Split;
use super::entries::Calls;
use crate::search::prefetch;

impl Calls {
    /// Each path's total at one checkpoint.
    #[inline]
    fn row<'a, T>(&self, totals: &'a [T], checkpoint: usize) -> &'a [T] {
        &totals[checkpoint * self.paths.len()..][..self.paths.len()]
    }

    fn between_checkpoints<T: Copy + Into<u64>>(
        &self,
        totals: &[T],
        range: Range<usize>,
        visit: &mut impl FnMut(PathId, u64),
    ) {
        if range.is_empty() {
            return;
        }
        let first = self.row(totals, range.start);
        let last = self.row(totals, range.end);
        for (path, (&before, &after)) in first.iter().zip(last).enumerate() {
            if after.into() > before.into() {
                visit(PathId::from_usize(path), after.into() - before.into());
            }
        }
    }

    #[inline(always)]
    fn scan_time_after(&self, entries: Range<usize>, mut visit: impl FnMut(PathId, u64)) {
        if entries.is_empty() {
            return;
        }
        let mut since = self.ticks.at(entries.start);
        let mut open = self.stacks.at(entries.start);
        self.scan(entries.start + 1..self.ticks.len().min(entries.end + 1), |tick, stack| {
            visit(open, tick.0 - since.0);
            since = tick;
            open = stack;
        });
    }

    /// Reports, in pieces, the time from each of `entries` to the entry after it.
    #[inline]
    pub(super) fn time_after(&self, entries: Range<usize>, visit: &mut impl FnMut(PathId, u64)) {
        let Split { head, checkpoints, tail } = self.checkpoints.split(entries, self.ticks.len());
        for part in [head, tail] {
            self.scan_time_after(part, &mut *visit);
        }
        self.between_checkpoints(&self.checkpoints.time, checkpoints, visit);
    }

    /// Reports, in pieces, how long each stack is open in `span`. `inside` is the range of entries in `span`.
    #[inline]
    pub fn time_by_path(&self, span: Span, inside: Range<usize>, visit: &mut impl FnMut(PathId, u64)) {
        if inside.is_empty() {
            return visit(self.stack_after(inside.start), span.ticks());
        }
        let last = inside.end - 1;
        visit(self.stack_after(inside.start), self.ticks.at(inside.start).since(span.start));
        self.time_after(inside.start..last, visit);
        visit(self.stacks.at(last), span.end.since(self.ticks.at(last)));
    }

    /// Whether [`Self::totals_until`] is the quicker way across so many entries.
    pub fn is_worth_skipping(&self, entries: usize) -> bool {
        entries > self.checkpoints.stride / 3
    }

    fn nearest_checkpoint(&self, entry: usize) -> usize {
        (entry + self.checkpoints.stride / 2).min(self.ticks.len() - 1) / self.checkpoints.stride
    }

    /// Starts to load what [`Self::totals_until`] reads for about so many `entries`.
    pub fn prefetch_totals(&self, entries: usize) {
        const SLACK: usize = 16;
        let checkpoint = self.nearest_checkpoint(entries);
        let from = checkpoint * self.checkpoints.stride;
        let read = from.min(entries.saturating_sub(SLACK))..from.max(entries + SLACK).min(self.ticks.len());
        self.prefetch(read);
        prefetch(self.row(&self.checkpoints.time, checkpoint));
    }

    /// Sets each path's ticks up to `tick`, which `entries` precede. Only differences of them mean anything, modulo 2^64.
    pub fn totals_until(&self, tick: Tick, entries: usize, totals: &mut Vec<u64>) {
        let last = entries.saturating_sub(1);
        let checkpoint = self.nearest_checkpoint(last);
        let from = checkpoint * self.checkpoints.stride;
        totals.clear();
        totals.extend_from_slice(self.row(&self.checkpoints.time, checkpoint));
        let between = from.min(last)..from.max(last);
        // From a later checkpoint time is taken off, and modulo 2^64 the largest number is -1.
        let sign = if from <= last { 1 } else { u64::MAX };
        let mut add = |stack: PathId, ticks: u64| totals[stack.index()] = totals[stack.index()].wrapping_add(ticks);
        self.scan_time_after(between, |stack, ticks| add(stack, ticks.wrapping_mul(sign)));
        add(self.stack_after(entries), tick.0.wrapping_sub(self.ticks.at(last).0));
    }

    /// Reports, in pieces, how many of `entries` enter each path.
    pub fn calls_by_path(&self, entries: Range<usize>, visit: &mut impl FnMut(PathId, u64)) {
        let Split { head, checkpoints, tail } = self.checkpoints.split(entries, self.ticks.len());
        let stacks = self.stacks.view();
        for part in [head, tail] {
            let mut depth = self.paths[self.stack_after(part.start)].depth;
            for stack in part.map(|entry| stacks.at(entry)) {
                if self.paths[stack].depth > std::mem::replace(&mut depth, self.paths[stack].depth) {
                    visit(stack, 1);
                }
            }
        }
        self.between_checkpoints(&self.checkpoints.calls, checkpoints, visit);
    }

    /// The entry that enters `path` after so many `earlier` ones of `entries` have. There must be one.
    pub fn nth_enter(&self, path: PathId, entries: Range<usize>, earlier: u64) -> usize {
        let stride = self.checkpoints.stride;
        let before = |checkpoint: usize| u64::from(self.row(&self.checkpoints.calls, checkpoint)[path.index()]);
        let enters =
            |entries: Range<usize>| entries.filter(|&entry| self.stacks.at(entry) == path && self.is_enter(entry));
        let first = entries.start / stride;
        let wanted = before(first) + enters(first * stride..entries.start).count() as u64 + earlier;
        let mut checkpoints = first..entries.end.div_ceil(stride);
        while checkpoints.len() > 1 {
            let middle = checkpoints.start.midpoint(checkpoints.end);
            checkpoints = if before(middle) <= wanted { middle..checkpoints.end } else { checkpoints.start..middle };
        }
        let found = enters(checkpoints.start * stride..entries.end).nth((wanted - before(checkpoints.start)) as usize);
        found.unwrap_or(entries.end - 1)
    }

    /// Whether one of `paths` may be entered between a checkpoint and the next.
    pub(super) fn may_enter(&self, paths: &[PathId], checkpoint: usize) -> bool {
        let calls = &self.checkpoints.calls;
        let is_last = (checkpoint + 2) * self.paths.len() > calls.len();
        is_last
            || paths
                .iter()
                .any(|path| self.row(calls, checkpoint)[path.index()] != self.row(calls, checkpoint + 1)[path.index()])
    }

    /// How long the `wanted` paths are the open one in `span`.
    pub fn ticks_among(&self, span: Span, wanted: &IndexVec<PathId, bool>) -> u64 {
        let mut total = 0;
        self.time_by_path(span, self.entries_in(span), &mut |path, ticks| {
            total += if wanted[path] { ticks } else { 0 }
        });
        total
    }
}
