//! A lane's waits, and the searches over them.

use std::ops::Range;

use model::{CommId, LaneId, Span, Tick, WaitKind};
use store::partition_point_near;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wait {
    /// Never empty.
    pub span: Span,
    /// When the two lanes were last known to be in step.
    pub since: Tick,
    /// The call entries that precede it, which leave the waiting call innermost.
    pub entries: u32,
    /// The lane that was waited for, and its call entries by the time it came.
    pub cause: LaneId,
    pub cause_entries: u32,
    /// Or [`Wait::NO_COMM`].
    pub comm: CommId,
    pub kind: WaitKind,
}

impl Wait {
    pub const NO_COMM: CommId = CommId(u32::MAX);

    /// None unless `end` is later than `start`.
    pub(super) fn new(
        kind: WaitKind,
        (start, entries): (Tick, u32),
        end: Tick,
        (cause, cause_entries): (LaneId, u32),
    ) -> Option<Wait> {
        (end > start).then_some(Wait {
            span: Span { start, end },
            since: Tick(0),
            entries,
            cause,
            cause_entries,
            comm: Self::NO_COMM,
            kind,
        })
    }

    pub fn ticks_in(&self, window: Span) -> u64 {
        self.span.end.min(window.end).since(self.span.start.max(window.start))
    }
}

/// Why a wait's cause was late.
#[derive(Clone, Debug)]
pub(super) struct Link {
    /// The share that is due to its working longer. The rest is due to its own waiting.
    pub direct: f32,
    /// Its waits since the two were in step.
    pub upstream: Range<u32>,
}

pub struct LaneWaits {
    /// In order of start. They overlap only where waiting calls nest.
    pub waits: Vec<Wait>,
    pub(super) links: Vec<Link>,
    /// The ticks of all waits before each, and of all.
    pub(super) totals: Vec<u64>,
    /// For each wait, the one that ends last among it and those before. Empty if that is always the wait itself.
    latest: Vec<u32>,
}

impl LaneWaits {
    pub(super) fn new(mut waits: Vec<Wait>) -> Self {
        waits.sort_by_key(|wait| wait.span.start);
        waits.shrink_to_fit();
        let mut totals = Vec::with_capacity(waits.len() + 1);
        totals.push(0u64);
        for (index, wait) in waits.iter().enumerate() {
            totals.push(totals[index].saturating_add(wait.span.ticks()));
        }
        let later = |best: &mut usize, index: usize| {
            *best = if waits[index].span.end >= waits[*best].span.end { index } else { *best };
            Some(*best as u32)
        };
        let latest = if waits.is_sorted_by_key(|wait| wait.span.end) {
            Vec::new()
        } else {
            (0..waits.len()).scan(0, later).collect()
        };
        LaneWaits { waits, links: Vec::new(), totals, latest }
    }

    /// Of the waits that start before `tick`, the one that ends last.
    pub(super) fn last_before(&self, tick: Tick) -> Option<&Wait> {
        let last = self.waits.partition_point(|wait| wait.span.start < tick).checked_sub(1)?;
        Some(&self.waits[self.latest.get(last).map_or(last, |&index| index as usize)])
    }

    /// Indices that hold all waits with some time inside `window`.
    pub fn around(&self, window: Span) -> Range<usize> {
        self.around_near(window, 0)
    }

    #[inline]
    pub(super) fn around_near(&self, window: Span, hint: usize) -> Range<usize> {
        let first = match self.latest.is_empty() {
            true => partition_point_near(&self.waits, hint, |wait| wait.span.end <= window.start),
            false => {
                partition_point_near(&self.latest, hint, |&index| self.waits[index as usize].span.end <= window.start)
            }
        };
        first..partition_point_near(&self.waits, first, |wait| wait.span.start < window.end).max(first)
    }

    pub fn touching(&self, window: Span) -> impl Iterator<Item = (u32, &Wait)> {
        self.around(window)
            .map(|index| (index as u32, &self.waits[index]))
            .filter(move |(_, wait)| wait.ticks_in(window) > 0)
    }

    /// The ticks of the waits [`Self::around`] `window`, with the first and the last cut to it.
    pub(super) fn ticks_of(&self, around: Range<usize>, window: Span) -> u64 {
        let Some(last) = around.clone().next_back() else { return 0 };
        let outside = window
            .start
            .since(self.waits[around.start].span.start)
            .saturating_add(self.waits[last].span.end.since(window.end));
        (self.totals[around.end] - self.totals[around.start]).saturating_sub(outside).min(window.ticks())
    }

    pub fn ticks_in(&self, window: Span) -> u64 {
        self.ticks_of(self.around(window), window)
    }
}
