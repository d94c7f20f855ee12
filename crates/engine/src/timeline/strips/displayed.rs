//! A lane's calls as one row shows them, and three ways to sum them over a bucket.

use std::ops::Range;

use model::{Idx, IndexVec, LaneId, MapItems, PathId, Span, Tick};
use store::Calls;

use super::tally::{Slot, Tally};
use crate::scope::Scope;

/// A lane, and how many of its row's it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WeightedLane {
    pub lane: LaneId,
    pub weight: u32,
}

impl WeightedLane {
    pub fn each(lanes: &[LaneId]) -> Vec<WeightedLane> {
        lanes.iter().map(|&lane| WeightedLane { lane, weight: 1 }).collect()
    }
}

pub struct DisplayedCalls<'a> {
    pub calls: &'a Calls,
    pub weight: u32,
    /// The entries in the buckets.
    pub inside: Range<usize>,
    /// For each path, the one that the row shows while it is open.
    displayed: IndexVec<PathId, PathId>,
    pub slots: IndexVec<PathId, Slot>,
}

/// How far a lane has been read: the entries so far, what they leave showing, and when that next changes.
pub struct Cursor {
    pub entries: usize,
    pub slot: Slot,
    pub next_tick: Tick,
}

/// Each path's ticks up to a bucket's end, with which the next bucket starts.
#[derive(Clone, Default)]
pub struct RunningTotals {
    until: Option<Tick>,
    by_path: Vec<u64>,
}

/// One bucket of one lane.
pub struct Bucket {
    pub span: Span,
    pub entries: Range<usize>,
}

impl<'a> DisplayedCalls<'a> {
    /// The row shows the innermost shown call, or the shown call at `level`.
    pub fn new(scope: &'a Scope, WeightedLane { lane, weight }: WeightedLane, level: Option<u32>, span: Span) -> Self {
        let calls = &scope.trace.lanes[lane].calls;
        let levels = level.map(|_| scope.levels(calls));
        let mut displayed = calls.paths.map(|_| PathId::ROOT);
        for (id, path) in calls.paths.iter_enumerated().skip(1) {
            let is_displayed =
                scope.shown.has_function[path.function] && levels.as_ref().map(|levels| levels[id]) == level;
            displayed[id] = if is_displayed { id } else { displayed[path.parent] };
        }
        let slots = displayed.map(|&path| calls.function_of(path).map_or(Slot::IDLE, Slot::of));
        let inside = calls.ticks().before(span.start)..calls.ticks().before(span.end);
        DisplayedCalls { calls, weight, inside, displayed, slots }
    }

    #[inline]
    pub fn cursor(&self, entries: usize) -> Cursor {
        let next_tick = self.calls.ticks().get(entries).unwrap_or(Tick(u64::MAX));
        Cursor { entries, slot: self.slots[self.calls.stack_after(entries)], next_tick }
    }

    #[inline]
    fn displayed_after(&self, entries: usize) -> PathId {
        self.displayed[self.calls.stack_after(entries)]
    }

    /// Sums a bucket in the way that is quickest for its number of entries. `scratch` only saves an allocation.
    #[inline]
    pub fn add_to(&self, tally: &mut Tally, bucket: Bucket, totals: &mut RunningTotals, scratch: &mut Vec<u64>) {
        let at_start = self.displayed_after(bucket.entries.start);
        let mut add = |path: PathId, ticks: u64| {
            tally.has_edge |= self.displayed[path] != at_start;
            tally.add(self.slots[path], ticks as f64 * f64::from(self.weight));
        };
        if bucket.entries.len() < self.calls.paths.len() {
            self.calls.time_by_path(bucket.span, bucket.entries, &mut add);
        } else if self.calls.is_worth_skipping(bucket.entries.len()) {
            self.subtract_totals(&bucket, totals, scratch, add);
        } else {
            self.sum_by_path(&bucket, scratch, add);
            // Calls of no length have edges too.
            let mut entries = bucket.entries;
            tally.has_edge = tally.has_edge || entries.any(|entry| self.displayed_after(entry + 1) != at_start);
        }
    }

    /// Whole numbers by path are summed much faster than the tally is.
    #[inline]
    fn sum_by_path(&self, bucket: &Bucket, ticks_of: &mut Vec<u64>, mut add: impl FnMut(PathId, u64)) {
        ticks_of.clear();
        ticks_of.resize(self.calls.paths.len(), 0);
        self.calls
            .time_by_path(bucket.span, bucket.entries.clone(), &mut |path, ticks| ticks_of[path.index()] += ticks);
        for (path, &ticks) in ticks_of.iter().enumerate() {
            if ticks > 0 {
                add(PathId::from_usize(path), ticks);
            }
        }
    }

    /// Skips the bucket's entries, by taking the totals at its start from those at its end.
    #[inline]
    fn subtract_totals(
        &self,
        Bucket { span, entries }: &Bucket,
        totals: &mut RunningTotals,
        at_end: &mut Vec<u64>,
        mut add: impl FnMut(PathId, u64),
    ) {
        self.calls.prefetch_totals(entries.end + 2 * entries.len());
        if totals.until != Some(span.start) {
            self.calls.totals_until(span.start, entries.start, &mut totals.by_path);
        }
        self.calls.totals_until(span.end, entries.end, at_end);
        for (path, (after, before)) in at_end.iter().zip(&totals.by_path).enumerate() {
            if after != before {
                add(PathId::from_usize(path), after.wrapping_sub(*before));
            }
        }
        totals.until = Some(span.end);
        std::mem::swap(&mut totals.by_path, at_end);
    }
}
