//! Time cut into buckets of equal length.

use std::ops::Range;

use crate::{Span, Tick};

/// They are anchored at time zero, so panning moves none and nothing shimmers. Both sides of the seam cut them alike.
#[derive(Clone, Debug)]
pub struct Buckets {
    /// One more than there are buckets.
    edges: Vec<Tick>,
    /// Whether the first is the second of a pair, counted from time zero.
    starts_odd: bool,
    /// Buckets for each tick, in 2^64ths. Nothing where each is one tick.
    per_tick: Option<u64>,
}

impl Buckets {
    /// Covers `span` with about `wanted` buckets, none shorter than a tick.
    pub fn new(zero: Tick, span: Span, wanted: usize) -> Self {
        let ticks = u128::from(span.ticks().max(1));
        let per_span = ticks.min(wanted.max(1) as u128);
        let first = u128::from(span.start.since(zero)) * per_span / ticks;
        let edge = |bucket: u128| zero.plus(u64::try_from(bucket * ticks / per_span).unwrap_or(u64::MAX));
        let count = if edge(first + per_span) < span.end { per_span + 1 } else { per_span };
        Buckets::between((first..=first + count).map(edge).collect(), first % 2 == 1)
    }

    fn between(edges: Vec<Tick>, starts_odd: bool) -> Self {
        let ticks = u128::from(edges[edges.len() - 1].since(edges[0]).max(1));
        let per_tick = u64::try_from(((edges.len() as u128 - 1) << 64).div_ceil(ticks)).ok();
        Buckets { edges, starts_odd, per_tick }
    }

    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn span(&self, buckets: Range<usize>) -> Span {
        Span { start: self.edges[buckets.start], end: self.edges[buckets.end] }
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.count())
    }

    /// Calls `visit` with each bucket that has some of `span`, and with how many ticks.
    #[inline]
    pub fn spread(&self, span: Span, mut visit: impl FnMut(usize, u64)) {
        // `index_of` may be off by one.
        for bucket in self.index_of(span.start).saturating_sub(1)..self.count().min(self.index_of(span.end) + 2) {
            let ticks = span.within(self.span(bucket..bucket + 1)).ticks();
            if ticks > 0 {
                visit(bucket, ticks);
            }
        }
    }

    /// So many ticks, in 255ths of a bucket.
    pub fn share_of(&self, bucket: usize, ticks: f64) -> u8 {
        (255.0 * ticks / self.span(bucket..bucket + 1).ticks() as f64).round() as u8
    }

    /// Some of them, at least one.
    pub fn part(&self, buckets: Range<usize>) -> Buckets {
        let starts_odd = self.starts_odd != (buckets.start % 2 == 1);
        Buckets::between(self.edges[buckets.start..=buckets.end].to_vec(), starts_odd)
    }

    #[inline]
    pub fn edges(&self) -> &[Tick] {
        &self.edges
    }

    /// Buckets twice as long, anchored alike.
    pub fn paired(&self) -> Buckets {
        let count = self.count();
        let is_kept =
            |&edge: &usize| (edge + usize::from(self.starts_odd)).is_multiple_of(2) || edge == 0 || edge == count;
        Buckets::between((0..=count).filter(is_kept).map(|edge| self.edges[edge]).collect(), false)
    }

    /// Which of the [`Self::paired`] buckets holds one of these.
    pub fn pair_of(&self, bucket: usize) -> usize {
        (bucket + usize::from(self.starts_odd)) / 2
    }

    /// The bucket that holds `tick`, or the nearest.
    #[inline]
    pub fn index_of(&self, tick: Tick) -> usize {
        let ticks = tick.since(self.edges[0]);
        let bucket = self.per_tick.map_or(ticks, |per_tick| ((u128::from(ticks) * u128::from(per_tick)) >> 64) as u64);
        (bucket as usize).min(self.count() - 1)
    }
}
