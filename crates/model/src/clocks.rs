//! What may be done to a run's clocks, and what was done.

use serde::{Deserialize, Serialize};

use crate::parse::{self, QuantityError};
use crate::{Clock, NoSuchRank, NumberList, NumberListError, ProcessId, Topology};

/// The default leaves the clocks as recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClockOptions {
    pub repair: RepairWhen,
    /// Of two that name a rank, the later counts.
    pub offsets: Vec<TypedOffset>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum RepairWhen {
    #[default]
    Never,
    /// Where the offsets are large enough to change a finding.
    ItMatters,
    Always,
}

/// The user's own correction: `seconds` are added to every time of `ranks`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypedOffset {
    pub ranks: NumberList,
    pub seconds: f64,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OffsetSyntaxError {
    #[error("expected ranks and the time to add to their clocks, such as 0=90ms or 4-7=-1.5us")]
    NoEqualsSign,
    #[error("before the =, {0}")]
    Ranks(#[from] NumberListError),
    #[error("after the =, {0}")]
    Time(#[from] QuantityError),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OffsetError {
    #[error("A clock offset cannot be applied. {0}")]
    Rank(#[from] NoSuchRank),
    #[error(
        "The clock offset of rank {0} is more than this archive's ticks can hold. A time without a unit is in seconds."
    )]
    TooLarge(NumberList),
}

impl std::fmt::Display for TypedOffset {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}={}s", self.ranks, self.seconds)
    }
}

impl TypedOffset {
    pub fn parse(typed: &str) -> Result<Self, OffsetSyntaxError> {
        let (ranks, time) = typed.split_once('=').ok_or(OffsetSyntaxError::NoEqualsSign)?;
        Ok(TypedOffset { ranks: NumberList::parse(ranks)?, seconds: parse::signed_seconds(time)? })
    }

    /// Fails unless it fits the run.
    pub fn ticks_in(&self, run: &impl Topology, clock: &Clock) -> Result<i128, OffsetError> {
        self.ranks.check_ranks(run)?;
        let ticks = (self.seconds * clock.ticks_per_second as f64).round();
        // Two offsets may part the ranks by the sum of their sizes.
        let room = (u64::MAX - clock.run.end.0) as f64 / 2.0;
        if ticks.abs() < room { Ok(ticks as i128) } else { Err(OffsetError::TooLarge(self.ranks.clone())) }
    }
}

/// What was done to the clocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub reason: RepairReason,
    /// Only the clocks that changed, in order of rank.
    pub offsets: Vec<ClockOffset>,
    /// The receives and ends of collectives that still contradicted after the offsets, and were moved later.
    pub moved_later: Shifts,
    /// The receives that are not where they were recorded, for either cause.
    pub receives: Shifts,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RepairReason {
    Asked,
    /// Nobody asked, but the offsets are large enough to change a finding.
    Automatic,
    /// Typed offsets were applied, and nothing else.
    Typed,
}

/// What is added to the times of a process, with its threads and devices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockOffset {
    pub process: ProcessId,
    /// At its first event.
    pub seconds: f64,
    /// The seconds by which that grows in a second.
    pub drift: f64,
    pub is_typed: bool,
}

/// How many events moved, and by how many ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shifts {
    pub count: u64,
    pub median: u64,
    pub largest: u64,
}

impl Shifts {
    pub fn of(mut ticks: Vec<u64>) -> Self {
        let Some(&largest) = ticks.iter().max() else { return Shifts::default() };
        let count = ticks.len();
        Shifts { count: count as u64, median: *ticks.select_nth_unstable((count - 1) / 2).1, largest }
    }
}

impl Repair {
    pub fn changed_nothing(&self) -> bool {
        self.offsets.is_empty() && self.moved_later.count == 0
    }

    pub fn largest_offset(&self) -> Option<&ClockOffset> {
        self.offsets.iter().max_by(|a, b| a.seconds.abs().total_cmp(&b.seconds.abs()))
    }
}

/// The messages that arrive before they are sent, and the collectives that are left before a needed member enters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contradictions {
    pub count: u64,
    /// In ticks. A collective counts once, with its earliest leaver.
    pub total: u128,
    pub largest: u64,
}

impl Contradictions {
    pub fn of(ticks: u64) -> Self {
        Contradictions { count: (ticks > 0).into(), total: ticks.into(), largest: ticks }
    }

    pub fn and(self, other: Self) -> Self {
        Contradictions {
            count: self.count + other.count,
            total: self.total + other.total,
            largest: self.largest.max(other.largest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_are_taken_as_typed() {
        for (typed, ranks, seconds) in
            [("0=90ms", "0", 0.09), ("4-7, 9 = -1.5 ms", "4-7,9", -1.5e-3), ("2=+3", "2", 3.0), ("1=−2s", "1", -2.0)]
        {
            let offset = TypedOffset::parse(typed).unwrap();
            assert_eq!((offset.ranks.to_string().as_str(), offset.seconds), (ranks, seconds), "{typed}");
        }
        for (typed, cause) in [
            ("90ms", "such as 0=90ms"),
            ("=1s", "empty"),
            ("x=1s", "whole number"),
            ("0=", "a number"),
            ("0=--1", "a number"),
            ("0=nan", "a number"),
            ("0=1kg", "no unit"),
        ] {
            assert!(TypedOffset::parse(typed).unwrap_err().to_string().contains(cause), "{typed}");
        }
    }
}
