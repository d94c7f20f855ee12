//! A counter's values as they were recorded. Whole numbers stay exact, however large.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::packed::{Packed, PackedBuilder};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Unsigned(u64),
    Signed(i64),
    Real(f64),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum NumberType {
    Unsigned,
    Signed,
    Real,
}

/// Flipping it keeps small numbers of both signs close to each other.
const SIGN: u64 = 1 << 63;

impl Reading {
    #[inline]
    pub fn as_f64(self) -> f64 {
        match self {
            Reading::Unsigned(number) => number as f64,
            Reading::Signed(number) => number as f64,
            Reading::Real(number) => number,
        }
    }

    #[inline]
    pub fn whole(self) -> Option<i128> {
        match self {
            Reading::Unsigned(number) => Some(number.into()),
            Reading::Signed(number) => Some(number.into()),
            Reading::Real(_) => None,
        }
    }

    pub fn is_below(self, other: Reading) -> bool {
        self.whole().zip(other.whole()).map_or(self.as_f64() < other.as_f64(), |(own, other)| own < other)
    }

    #[inline]
    fn number_type(self) -> NumberType {
        match self {
            Reading::Unsigned(_) => NumberType::Unsigned,
            Reading::Signed(_) => NumberType::Signed,
            Reading::Real(_) => NumberType::Real,
        }
    }

    #[inline]
    fn bits(self) -> u64 {
        match self {
            Reading::Unsigned(number) => number,
            Reading::Signed(number) => number as u64 ^ SIGN,
            Reading::Real(number) => number.to_bits(),
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.whole() {
            Some(number) => number.fmt(f),
            None => self.as_f64().fmt(f),
        }
    }
}

impl NumberType {
    #[inline]
    fn reading(self, bits: u64) -> Reading {
        match self {
            NumberType::Unsigned => Reading::Unsigned(bits),
            NumberType::Signed => Reading::Signed((bits ^ SIGN) as i64),
            NumberType::Real => Reading::Real(f64::from_bits(bits)),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Readings {
    pub(crate) bits: Packed,
    number_type: NumberType,
    /// What a recorded value is multiplied by.
    factor: f64,
}

/// How often a value is above the one before, and how often below.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Trend {
    pub rises: usize,
    pub falls: usize,
}

impl Readings {
    /// Times the factor. It is a whole number only where that is 1.
    pub fn exact(&self, sample: usize) -> Reading {
        if self.factor == 1.0 {
            self.number_type.reading(self.bits.get(sample))
        } else {
            Reading::Real(self.at(sample))
        }
    }

    #[inline]
    pub fn at(&self, sample: usize) -> f64 {
        self.value_of(self.bits.get(sample))
    }

    #[inline]
    fn value_of(&self, bits: u64) -> f64 {
        self.number_type.reading(bits).as_f64() * self.factor
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = f64> {
        self.bits.range(0..self.bits.len()).map(|bits| self.value_of(bits))
    }

    /// Whole numbers are subtracted before they are rounded.
    #[inline]
    pub(crate) fn growth_between(&self, earlier_bits: u64, later_bits: u64) -> f64 {
        if self.number_type == NumberType::Real {
            return self.value_of(later_bits) - self.value_of(earlier_bits);
        }
        if let Some(change) = later_bits.checked_signed_diff(earlier_bits) {
            return self.factor * change as f64;
        }
        let change = later_bits.abs_diff(earlier_bits) as f64;
        self.factor * if later_bits < earlier_bits { -change } else { change }
    }

    pub(crate) fn are_all_finite(&self) -> bool {
        self.factor.is_finite() && (self.number_type != NumberType::Real || self.iter().all(f64::is_finite))
    }

    pub(crate) fn trend(&self) -> Trend {
        let mut trend = Trend::default();
        let mut earlier = self.bits.range(0..self.bits.len()).next().unwrap_or_default();
        for part in Packed::by_block(0..self.bits.len()) {
            let block = self.bits.block_of(part.start);
            for later in part.map(|sample| block.get(sample)) {
                let order = match self.number_type {
                    NumberType::Real => f64::from_bits(later).partial_cmp(&f64::from_bits(earlier)),
                    NumberType::Unsigned | NumberType::Signed => Some(later.cmp(&earlier)),
                };
                trend.rises += usize::from(order == Some(Ordering::Greater));
                trend.falls += usize::from(order == Some(Ordering::Less));
                earlier = later;
            }
        }
        trend
    }
}

impl FromIterator<f64> for Readings {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Readings { bits: values.into_iter().map(f64::to_bits).collect(), number_type: NumberType::Real, factor: 1.0 }
    }
}

#[derive(Default)]
pub(crate) struct ReadingsBuilder {
    bits: PackedBuilder,
    number_type: Option<NumberType>,
}

impl ReadingsBuilder {
    pub fn used_bytes(&self) -> usize {
        self.bits.used_bytes()
    }

    #[inline(always)]
    pub fn push(&mut self, reading: Reading) {
        match (self.number_type, reading) {
            (Some(NumberType::Unsigned), Reading::Unsigned(_))
            | (Some(NumberType::Signed), Reading::Signed(_))
            | (Some(NumberType::Real), Reading::Real(_)) => self.bits.push(reading.bits()),
            _ => self.push_of_other_type(reading),
        }
    }

    /// Values of several types are all kept as real numbers.
    #[cold]
    fn push_of_other_type(&mut self, reading: Reading) {
        if self.number_type.is_none() {
            self.number_type = Some(reading.number_type());
            return self.push(reading);
        }
        if self.number_type != Some(NumberType::Real) {
            let so_far = std::mem::take(self).finish(1.0);
            for value in so_far.iter() {
                self.push(Reading::Real(value));
            }
        }
        self.push(Reading::Real(reading.as_f64()));
    }

    pub fn finish(self, factor: f64) -> Readings {
        Readings { bits: self.bits.finish(), number_type: self.number_type.unwrap_or(NumberType::Real), factor }
    }
}

#[cfg(test)]
mod tests {
    use super::Reading::*;
    use super::*;

    fn kept(readings: &[Reading]) -> Readings {
        let mut builder = ReadingsBuilder::default();
        for &reading in readings {
            builder.push(reading);
        }
        builder.finish(1.0)
    }

    #[test]
    fn whole_numbers_stay_exact_unless_types_are_mixed() {
        for readings in [[Unsigned(u64::MAX - 2), Unsigned(u64::MAX)], [Signed(-1), Signed(1)]] {
            let kept = kept(&readings);
            assert_eq!([kept.exact(0), kept.exact(1)], readings);
            assert_eq!(kept.growth_between(kept.bits.get(1), kept.bits.get(0)), -2.0);
        }
        assert_eq!(
            Vec::from_iter(kept(&[Unsigned(3), Signed(-4), Real(0.5), Unsigned(7)]).iter()),
            [3.0, -4.0, 0.5, 7.0]
        );
    }
}
