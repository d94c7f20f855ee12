//! A column of times that never fall.

use std::ops::Range;

use model::{Span, Tick};
use serde::{Deserialize, Serialize};

use crate::packed::Packed;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ticks(pub(crate) Packed);

impl Ticks {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> Tick {
        Tick(self.0.get(index))
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Tick> {
        (index < self.len()).then(|| self.at(index))
    }

    pub fn iter(&self) -> impl Iterator<Item = Tick> {
        self.0.range(0..self.len()).map(Tick)
    }

    /// How many are earlier than `tick`.
    #[inline]
    pub fn before(&self, tick: Tick) -> usize {
        self.0.partition_point(|time| time < tick.0)
    }

    /// How many are no later than `tick`.
    #[inline]
    pub fn until(&self, tick: Tick) -> usize {
        self.0.partition_point(|time| time <= tick.0)
    }

    /// The same, where that is about `hint`.
    #[inline]
    pub fn before_near(&self, tick: Tick, hint: usize) -> usize {
        self.0.partition_point_near(hint, |time| time < tick.0)
    }

    #[inline]
    pub fn until_near(&self, tick: Tick, hint: usize) -> usize {
        self.0.partition_point_near(hint, |time| time <= tick.0)
    }

    pub fn inside(&self, span: Span) -> Range<usize> {
        self.before(span.start)..self.until(span.end)
    }
}

impl FromIterator<Tick> for Ticks {
    fn from_iter<I: IntoIterator<Item = Tick>>(ticks: I) -> Self {
        Ticks(ticks.into_iter().map(|Tick(tick)| tick).collect())
    }
}
