//! What a counter's levels add up to over a stretch of time.

use bytemuck::{Pod, Zeroable};

/// What some levels add up to. Those that are not numbers count for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Levels {
    pub least: f64,
    pub most: f64,
    /// The sum of level times ticks, and of those ticks.
    pub area: f64,
    pub ticks: f64,
}

impl Levels {
    pub const NONE: Levels = Levels { least: f64::INFINITY, most: f64::NEG_INFINITY, area: 0.0, ticks: 0.0 };

    #[inline]
    pub(crate) fn of(level: f64, ticks: u64) -> Levels {
        if level.is_finite() {
            Levels { least: level, most: level, area: level * ticks as f64, ticks: ticks as f64 }
        } else {
            Levels::NONE
        }
    }

    /// The same as [`Self::and`] for one more level. Few set a new bound, so branches are quicker than taking the least.
    #[inline(always)]
    pub(crate) fn add(&mut self, level: f64, ticks: f64) {
        if !(self.least <= level && level <= self.most) {
            std::hint::cold_path();
            if !level.is_finite() {
                return;
            }
            *self = self.and(Levels { least: level, most: level, ..Levels::NONE });
        }
        self.area += level * ticks;
        self.ticks += ticks;
    }

    #[inline]
    pub fn and(self, other: Levels) -> Levels {
        Levels {
            // Neither is ever NaN, for which `min` and `max` would look.
            least: if other.least < self.least { other.least } else { self.least },
            most: if other.most > self.most { other.most } else { self.most },
            area: self.area + other.area,
            ticks: self.ticks + other.ticks,
        }
    }

    pub fn some(self) -> Option<Levels> {
        (self.least <= self.most).then_some(self)
    }

    /// Weighted by time.
    pub fn mean(self) -> f64 {
        if self.ticks > 0.0 { self.area / self.ticks } else { self.least.midpoint(self.most) }
    }
}
