//! Time cut into buckets of about a pixel.

use std::ops::Range;

use crate::trace::{Span, Tick};

/// They are anchored at time zero, so panning moves none and nothing shimmers.
#[derive(Clone, Debug)]
pub struct Buckets {
    /// One more than there are buckets.
    edges: Vec<Tick>,
    /// Whether the first is the second of a pair, counted from time zero.
    starts_odd: bool,
    per_tick: f64,
}

impl Buckets {
    /// Covers `span` with about `pixels` buckets, none shorter than a tick.
    pub fn new(zero: Tick, span: Span, pixels: usize) -> Self {
        let ticks = u128::from(span.ticks().max(1));
        let per_span = ticks.min(pixels.max(1) as u128);
        let first = u128::from(span.start.since(zero)) * per_span / ticks;
        let edge = |bucket: u128| zero.plus(u64::try_from(bucket * ticks / per_span).unwrap_or(u64::MAX));
        let count = if edge(first + per_span) < span.end { per_span + 1 } else { per_span };
        Buckets::between((first..=first + count).map(edge).collect(), first % 2 == 1)
    }

    fn between(edges: Vec<Tick>, starts_odd: bool) -> Self {
        let per_tick = (edges.len() - 1) as f64 / edges[edges.len() - 1].since(edges[0]) as f64;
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

    /// Buckets twice as long, anchored alike, and the one that holds each of these.
    pub fn paired(&self) -> (Buckets, impl Iterator<Item = usize> + use<>) {
        let (odd, count) = (usize::from(self.starts_odd), self.count());
        let kept = (0..=count).filter(|&edge| (edge + odd) % 2 == 0 || edge == 0 || edge == count);
        let pairs = Buckets::between(kept.map(|edge| self.edges[edge]).collect(), false);
        (pairs, (0..count).map(move |bucket| (bucket + odd) / 2))
    }

    /// The bucket that holds `tick`, or the nearest.
    #[inline]
    pub fn index_of(&self, tick: Tick) -> usize {
        ((tick.since(self.edges[0]) as f64 * self.per_tick) as usize).min(self.count() - 1)
    }
}
