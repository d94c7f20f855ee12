//! A lane's waits, and the searches over them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{CommId, LaneId, Span, Tick, WaitKind};
use serde::{Deserialize, Serialize};
use store::{Column, Site, Spillable, fitted, partition_point_near, prefetch};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Wait {
    /// Never empty.
    pub span: Span,
    /// The call entries that precede it, which leave the waiting call innermost.
    pub entries: u32,
    /// The lane that was waited for, and its call entries by the time it came.
    pub cause: LaneId,
    pub cause_entries: u32,
    /// Or [`Wait::NO_COMM`].
    pub comm: CommId,
    /// An index into its cause's delays, or into the synchronisations if it `is_shared`.
    pub(crate) link: u32,
    kind_number: u8,
    is_shared: u8,
    /// The part of it, out of [`u16::MAX`], in which its lane could have handled messages that were at hand.
    pub(crate) misordered: u16,
}

impl Wait {
    pub const NO_COMM: CommId = CommId(u32::MAX);
    const UNLINKED: u32 = u32::MAX;

    /// From `start` until `cause` comes. None unless that is later.
    #[inline]
    pub(crate) fn new(kind: WaitKind, start: Site, cause: Site) -> Option<Wait> {
        (cause.time > start.time).then_some(Wait {
            span: Span { start: start.time, end: cause.time },
            entries: start.entries,
            cause: cause.lane,
            cause_entries: cause.entries,
            comm: Self::NO_COMM,
            link: Self::UNLINKED,
            kind_number: kind as u8,
            is_shared: 0,
            misordered: 0,
        })
    }

    #[inline]
    pub(crate) fn on(self, comm: CommId) -> Wait {
        Wait { comm, ..self }
    }

    #[inline]
    pub fn kind(&self) -> WaitKind {
        WaitKind::ALL[usize::from(self.kind_number).min(WaitKind::ALL.len() - 1)]
    }

    /// Whether it waits for every member of a synchronisation that comes later, and not only for the last.
    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.is_shared != 0
    }

    #[inline]
    pub(crate) fn shared(self) -> Wait {
        Wait { is_shared: 1, ..self }
    }

    pub(crate) fn unshare(&mut self) {
        self.is_shared = 0;
    }

    #[inline]
    pub fn ticks_in(&self, window: Span) -> u64 {
        self.span.end.min(window.end).since(self.span.start.max(window.start))
    }

    pub(crate) fn misordered_share(&self) -> f64 {
        f64::from(self.misordered) / f64::from(u16::MAX)
    }
}

#[derive(Serialize, Deserialize)]
pub struct LaneWaits {
    /// In order of start. They overlap only where waiting calls of Scalasca's kinds nest.
    pub all: Column<Wait>,
    /// The ticks of all waits before each, and of all.
    pub(crate) totals: Column<u64>,
    /// For each wait, the one that ends last among it and those before. Empty if that is always the wait itself.
    latest: Column<u32>,
}

impl LaneWaits {
    pub(crate) fn new(mut all: Vec<Wait>) -> Self {
        all.sort_by_key(|wait| (wait.span.start, wait.kind()));
        if !all.is_sorted_by(|a, b| a.span.end <= b.span.start) {
            count_no_moment_twice(&mut all);
        }
        let mut totals = Vec::with_capacity(all.len() + 1);
        totals.push(0u64);
        for (index, wait) in all.iter().enumerate() {
            totals.push(totals[index].saturating_add(wait.span.ticks()));
        }
        let mut latest = Vec::new();
        if !all.is_sorted_by_key(|wait| wait.span.end) {
            let mut last = 0;
            for (index, wait) in all.iter().enumerate() {
                if wait.span.end >= all[last].span.end {
                    last = index;
                }
                latest.push(last as u32);
            }
        }
        LaneWaits { all: fitted(all), totals: totals.into(), latest: latest.into() }
    }

    pub(crate) fn columns(&mut self) -> [&mut dyn Spillable; 3] {
        [&mut self.all, &mut self.totals, &mut self.latest]
    }

    /// Starts to load a wait and the few before it.
    #[inline]
    pub(crate) fn prefetch_up_to(&self, index: usize) {
        const FEW: usize = 3;
        prefetch(&self.all[index.saturating_sub(FEW)..=index]);
        prefetch(&self.totals[index.saturating_sub(FEW)..=index]);
    }

    /// Of the waits that start before `tick`, the one that ends last.
    pub(crate) fn last_before(&self, tick: Tick) -> Option<&Wait> {
        let last = self.all.partition_point(|wait| wait.span.start < tick).checked_sub(1)?;
        Some(&self.all[self.latest.get(last).map_or(last, |&index| index as usize)])
    }

    /// Indices that hold all waits with some time inside `window`.
    pub fn around(&self, window: Span) -> Range<usize> {
        self.around_near(window, &mut 0)
    }

    /// The same, where they are near the wait `hint`, which is moved there.
    #[inline(always)]
    pub fn around_near(&self, window: Span, hint: &mut usize) -> Range<usize> {
        let all = &*self.all;
        let has_ended = |wait: &Wait| wait.span.end <= window.start;
        let first = if self.latest.is_empty() {
            partition_point_near(all, *hint, has_ended)
        } else {
            partition_point_near(&self.latest, *hint, |&index| has_ended(&all[index as usize]))
        };
        *hint = first;
        first..partition_point_near(all, first, |wait| wait.span.start < window.end).max(first)
    }

    pub fn touching(&self, window: Span) -> impl Iterator<Item = (u32, &Wait)> {
        let around = self.around(window).map(|index| (index as u32, &self.all[index]));
        around.filter(move |(_, wait)| wait.ticks_in(window) > 0)
    }

    /// The ticks of the waits [`Self::around`] `window`, with the first and the last cut to it.
    #[inline(always)]
    pub(crate) fn ticks_of(&self, around: Range<usize>, window: Span) -> u64 {
        let Some(last) = around.clone().next_back() else { return 0 };
        let before = window.start.since(self.all[around.start].span.start);
        let after = self.all[last].span.end.since(window.end);
        let whole = self.totals[around.end] - self.totals[around.start];
        whole.saturating_sub(before.saturating_add(after)).min(window.ticks())
    }

    pub fn ticks_in(&self, window: Span) -> u64 {
        self.ticks_of(self.around(window), window)
    }
}

/// Shortens the waits of the further kinds where they overlap one of Scalasca's, or an earlier one.
fn count_no_moment_twice(all: &mut Vec<Wait>) {
    let mut next_fixed_start = Tick(u64::MAX);
    for wait in all.iter_mut().rev() {
        if wait.kind().follows_scalasca() {
            next_fixed_start = wait.span.start;
        } else if wait.span.end > next_fixed_start {
            wait.span.end = next_fixed_start;
            wait.unshare();
        }
    }
    let mut reached = Tick(0);
    for wait in all.iter_mut() {
        if !wait.kind().follows_scalasca() && wait.span.start < reached {
            wait.span.start = reached;
            wait.unshare();
        }
        reached = reached.max(wait.span.end);
    }
    all.retain(|wait| wait.span.ticks() > 0);
    all.sort_by_key(|wait| wait.span.start);
}
