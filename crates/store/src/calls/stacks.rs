//! The stack of each call entry. Few lanes have more than 65,536 paths, so the ids' upper halves are usually left out.

use std::ops::Range;

use model::PathId;
use serde::{Deserialize, Serialize};

use crate::column::Column;
use crate::search::prefetch;

#[derive(Default, Serialize, Deserialize)]
pub struct Stacks {
    pub(super) lower: Column<u16>,
    /// Up to the last entry that needs it.
    pub(super) upper: Column<u16>,
}

#[derive(Default)]
pub struct StacksBuilder {
    lower: Vec<u16>,
    upper: Vec<u16>,
}

impl StacksBuilder {
    pub fn with_capacity(entries: usize) -> Self {
        StacksBuilder { lower: Vec::with_capacity(entries), upper: Vec::new() }
    }

    #[inline(always)]
    pub fn push(&mut self, PathId(id): PathId) {
        if id > u16::MAX.into() {
            self.upper.resize(self.lower.len(), 0);
            self.upper.push((id >> 16) as u16);
        }
        self.lower.push(id as u16);
    }

    pub fn finish(self) -> Stacks {
        Stacks { lower: self.lower.into(), upper: self.upper.into() }
    }
}

impl Stacks {
    #[inline]
    pub(super) fn at(&self, entry: usize) -> PathId {
        joined(self.lower[entry], &self.upper, entry)
    }

    #[inline]
    pub(super) fn of(&self, entries: Range<usize>) -> impl Iterator<Item = PathId> {
        let upper: &[u16] = &self.upper;
        self.lower[entries.clone()].iter().zip(entries).map(move |(&lower, entry)| joined(lower, upper, entry))
    }

    #[inline]
    pub(super) fn prefetch(&self, entries: Range<usize>) {
        prefetch(&self.lower[entries]);
    }

    pub(super) fn copy(&self) -> Self {
        Stacks { lower: self.lower.to_vec().into(), upper: self.upper.to_vec().into() }
    }
}

#[inline(always)]
fn joined(lower: u16, upper: &[u16], entry: usize) -> PathId {
    PathId(u32::from(lower) | upper.get(entry).map_or(0, |&upper| u32::from(upper) << 16))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_of_any_size_come_back() {
        let ids = [3, 65_535, 65_536, 0, 70_000_001, 9].map(PathId);
        let mut builder = StacksBuilder::with_capacity(0);
        for id in ids {
            builder.push(id);
        }
        let stacks = builder.finish().copy();
        assert_eq!(Vec::from_iter(stacks.of(1..6)), ids[1..]);
        assert_eq!(stacks.at(4), ids[4]);
    }
}
