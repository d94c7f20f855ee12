//! Time as integer ticks. Raw ticks exceed 2^53, so they become floats only after a subtraction.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// An instant on the archive's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Tick(pub u64);

impl Tick {
    /// The ticks from `earlier` to this, or zero if it is not earlier.
    #[inline]
    pub fn since(self, earlier: Tick) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// The ticks from `origin` to this, negative if this comes first.
    #[inline]
    pub fn offset_from(self, origin: Tick) -> f64 {
        if self >= origin { self.since(origin) as f64 } else { -(origin.since(self) as f64) }
    }

    #[inline]
    pub fn plus(self, ticks: u64) -> Tick {
        Tick(self.0.saturating_add(ticks))
    }

    pub fn minus(self, ticks: u64) -> Tick {
        Tick(self.0.saturating_sub(ticks))
    }
}

/// A range of time that includes both its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Span {
    pub start: Tick,
    pub end: Tick,
}

impl Span {
    /// Its parts between `cuts`, which lie inside it and are in order.
    pub fn cut_at(self, cuts: impl IntoIterator<Item = Tick>) -> impl Iterator<Item = Span> {
        let mut reached = self.start;
        cuts.into_iter().chain([self.end]).map(move |end| Span { start: std::mem::replace(&mut reached, end), end })
    }

    /// From the earlier of the two to the later.
    #[inline]
    pub fn between(a: Tick, b: Tick) -> Span {
        Span { start: a.min(b), end: a.max(b) }
    }

    pub fn at(tick: Tick) -> Span {
        Span { start: tick, end: tick }
    }

    #[inline]
    pub fn ticks(self) -> u64 {
        self.end.since(self.start)
    }

    #[inline]
    pub fn contains(self, tick: Tick) -> bool {
        self.start <= tick && tick <= self.end
    }

    #[inline]
    pub fn touches(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    #[inline]
    pub fn union(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The part inside `window`. If there is none, it has no length.
    #[inline]
    pub fn within(self, window: Span) -> Span {
        let start = self.start.max(window.start);
        Span { start, end: self.end.min(window.end).max(start) }
    }

    /// The instant at `share` of the way through, for a share from 0 to 1.
    pub fn tick_at(self, share: f64) -> Tick {
        self.start.plus((self.ticks() as f64 * share).round() as u64).min(self.end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// Never zero.
    pub ticks_per_second: u64,
    /// From the earliest event, which is time zero, to the latest.
    pub run: Span,
}

impl Clock {
    /// Sums over many lanes need more than 64 bits.
    pub fn seconds(&self, ticks: impl Into<u128>) -> f64 {
        ticks.into() as f64 / self.ticks_per_second as f64
    }

    pub fn seconds_at(&self, tick: Tick) -> f64 {
        self.seconds(tick.since(self.run.start))
    }

    /// The tick nearest to `seconds` after time zero.
    pub fn tick_at(&self, seconds: f64) -> Tick {
        self.run.start.plus((seconds * self.ticks_per_second as f64).round() as u64)
    }

    /// A length of time for people, such as `1.24 ms`.
    pub fn duration(&self, ticks: impl Into<u128>) -> String {
        crate::text::duration(self.seconds(ticks))
    }

    /// An instant for people, with the digits that tell it from one `resolution` ticks away.
    pub fn instant(&self, tick: Tick, resolution: u64) -> String {
        crate::text::instant(self.seconds_at(tick), self.seconds(resolution.max(1)))
    }
}
