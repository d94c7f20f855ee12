//! Collects communication one by one while it fits a budget, and beyond that only as a count and a density.

use std::ops::Range;

use model::query::Buckets;
use model::{Span, Tick};

pub struct Foldable<T> {
    pub count: u64,
    /// All of them, or if they are folded at most those in sparse stretches.
    pub each: Vec<T>,
    /// How many start in each bucket.
    pub density: Vec<u32>,
    /// What showing each would cost, and what it may.
    weight: usize,
    budget: usize,
}

impl<T> Foldable<T> {
    pub fn new(buckets: &Buckets, budget: usize) -> Self {
        Foldable { count: 0, each: Vec::new(), density: vec![0; buckets.count()], weight: 0, budget }
    }

    pub fn is_folded(&self) -> bool {
        self.weight > self.budget
    }

    /// How many are left out.
    pub fn folded(&self) -> u64 {
        self.count.saturating_sub(self.each.len() as u64)
    }

    #[inline]
    pub fn add(&mut self, item: T, start: Tick, weight: usize, buckets: &Buckets) {
        self.count += 1;
        self.weight += weight;
        self.density[buckets.index_of(start)] += u32::from(start >= buckets.whole().start);
        if self.is_folded() { self.each.clear() } else { self.each.push(item) }
    }

    /// Once folded, takes a block of items that fills only a few buckets without looking at each. Returns whether it did.
    pub fn add_block(&mut self, items: usize, span: Span, buckets: &Buckets) -> bool {
        const MOST_BUCKETS: usize = 8;
        let first = buckets.index_of(span.start);
        let last = buckets.index_of(span.end);
        let is_inside = buckets.whole().contains(span.start) && buckets.whole().contains(span.end);
        if !(self.is_folded() && is_inside && last - first < MOST_BUCKETS) {
            return false;
        }
        self.count += items as u64;
        // Each bucket gets the share of the block's time that it covers.
        let per_tick = items as f64 / span.ticks().max(1) as f64;
        let until = |tick: Tick| (tick.min(span.end).since(span.start) as f64 * per_tick) as u32;
        let mut given = 0;
        for bucket in first..=last {
            let so_far = if bucket == last { items as u32 } else { until(buckets.span(bucket..bucket + 1).end) };
            self.density[bucket] += so_far - given;
            given = so_far;
        }
        true
    }

    /// The stretches of buckets in which so few start that each can be shown, although all together are folded.
    pub fn sparse_stretches(&self) -> Vec<Range<usize>> {
        const STRIPS: usize = 32;
        let width = self.density.len().div_ceil(STRIPS);
        let mut stretches = Vec::<Range<usize>>::new();
        if !self.is_folded() {
            return stretches;
        }
        for (first, strip) in (0..).step_by(width).zip(self.density.chunks(width)) {
            if strip.iter().map(|&starts| starts as usize).sum::<usize>() > self.budget / STRIPS {
                continue;
            }
            match stretches.last_mut() {
                Some(last) if last.end == first => last.end += strip.len(),
                _ => stretches.push(first..first + strip.len()),
            }
        }
        stretches.retain(|stretch| self.density[stretch.clone()].iter().any(|&starts| starts > 0));
        stretches
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.count += other.count;
        self.weight += other.weight;
        for (starts, more) in self.density.iter_mut().zip(other.density) {
            *starts += more;
        }
        if self.is_folded() {
            self.each.clear();
        } else {
            self.each.extend(other.each);
        }
        self
    }
}
