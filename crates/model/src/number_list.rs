//! Lists of ranks or tags, as people type them.

use std::num::IntErrorKind;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Topology, text};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NumberListError {
    #[error("`{item}` runs backwards; write {last}-{first}")]
    Backwards { item: String, first: u32, last: u32 },
    #[error("`{0}` is neither a whole number nor a range; write a list such as 0-7,12")]
    NoNumber(String),
    #[error("`{0}` is negative, or a range without its start; numbers count from 0, as in 0-7,12")]
    Negative(String),
    #[error("`{0}` is a range without its end; write one such as 0-7")]
    NoEnd(String),
    #[error("{0} is too large; the largest number is {most}", most = u32::MAX)]
    TooLarge(String),
    #[error("the list is empty; write one such as 0-7,12")]
    Empty,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("There is no rank {absent}. This archive has ranks {known}.")]
pub struct NoSuchRank {
    absent: NumberList,
    known: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberList {
    ranges: Vec<RangeInclusive<u32>>,
}

fn parse_range(item: &str) -> Result<RangeInclusive<u32>, NumberListError> {
    let (first, last) = item.split_once('-').unwrap_or((item, item));
    match (first.parse::<u32>(), last.parse::<u32>()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(first), Ok(last)) => Err(NumberListError::Backwards { item: item.into(), first, last }),
        (Err(error), _) if *error.kind() == IntErrorKind::PosOverflow => Err(NumberListError::TooLarge(first.into())),
        (Ok(_), Err(error)) if *error.kind() == IntErrorKind::PosOverflow => {
            Err(NumberListError::TooLarge(last.into()))
        }
        _ if first.is_empty() || last.starts_with('-') => Err(NumberListError::Negative(item.into())),
        (Ok(_), _) if last.is_empty() => Err(NumberListError::NoEnd(item.into())),
        _ => Err(NumberListError::NoNumber(item.into())),
    }
}

impl NumberList {
    /// Such as `0-7, 12`. Spaces or semicolons may separate items, and `..` or a typographer's dash may stand for `-`.
    pub fn parse(typed: &str) -> Result<Self, NumberListError> {
        let plain = typed.trim().trim_matches(['[', ']']).replace(['–', '—', '−'], "-").replace("..", "-");
        let tight = plain.split('-').map(str::trim).collect::<Vec<_>>().join("-");
        let items = tight.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|item| !item.is_empty());
        let ranges = items.map(parse_range).collect::<Result<Vec<_>, _>>()?;
        if ranges.is_empty() { Err(NumberListError::Empty) } else { Ok(NumberList { ranges }) }
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&number))
    }

    /// Fails if an item names none of the run's ranks, since that is most likely a slip.
    pub fn check_ranks(&self, run: &impl Topology) -> Result<(), NoSuchRank> {
        let processes = run.processes();
        let exists = |range: &&RangeInclusive<u32>| {
            let first = processes.raw.partition_point(|process| process.rank < *range.start());
            processes.get(first).is_some_and(|process| range.contains(&process.rank))
        };
        let Some(absent) = self.ranges.iter().find(|range| !exists(range)) else { return Ok(()) };
        let known = text::shortened(&run.rank_list(processes.indices()), 200);
        Err(NoSuchRank { absent: NumberList { ranges: vec![absent.clone()] }, known })
    }
}

impl From<u32> for NumberList {
    fn from(number: u32) -> Self {
        NumberList { ranges: vec![number..=number] }
    }
}

impl std::fmt::Display for NumberList {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&text::range_list(&self.ranges))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_taken_as_typed() {
        for typed in ["0-7,12", " 0 - 7 , 12, ", "0–7 12", "[0..7; 12]"] {
            assert_eq!(NumberList::parse(typed).unwrap().to_string(), "0-7,12", "{typed}");
        }
        for (typed, cause) in [
            ("7-0", "backwards"),
            ("", "empty"),
            ("1.5", "neither"),
            ("-3", "negative"),
            ("2--1", "negative"),
            ("4-", "without its end"),
            ("99999999999", "too large"),
            ("0-99999999999", "99999999999 is too large"),
        ] {
            assert!(NumberList::parse(typed).unwrap_err().to_string().contains(cause), "{typed}");
        }
    }
}
