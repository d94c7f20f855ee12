//! The stack of each call entry. Few lanes have more than 65,536 paths, so the ids' upper halves are usually left out.

use super::{Column, PathId, Spillable};

/// `Part` is a `Vec` while they are added.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Stacks<Part = Column<u16>> {
    lower: Part,
    /// Up to the last entry that needs it.
    upper: Part,
}

impl Stacks<Vec<u16>> {
    pub fn with_capacity(entries: usize) -> Self {
        Stacks { lower: Vec::with_capacity(entries), upper: Vec::new() }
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
    pub fn at(&self, entry: usize) -> PathId {
        joined(self.lower[entry], &self.upper, entry)
    }

    #[inline]
    pub fn of(&self, entries: std::ops::Range<usize>) -> impl Iterator<Item = PathId> {
        let upper: &[u16] = &self.upper;
        self.lower[entries.clone()].iter().zip(entries).map(move |(&lower, entry)| joined(lower, upper, entry))
    }

    #[inline]
    pub fn prefetch(&self, entries: std::ops::Range<usize>) {
        super::prefetch(&self.lower[entries]);
    }

    pub fn copy(&self) -> Self {
        Stacks { lower: self.lower.to_vec(), upper: self.upper.to_vec() }.finish()
    }

    pub(super) fn columns(&mut self) -> [&mut dyn Spillable; 2] {
        [&mut self.lower, &mut self.upper]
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
        let (ids, mut stacks) = ([3, 65_535, 65_536, 0, 70_000_001, 9].map(PathId), Stacks::with_capacity(0));
        ids.into_iter().for_each(|id| stacks.push(id));
        let stacks = stacks.finish().copy();
        assert_eq!((Vec::from_iter(stacks.of(1..6)), stacks.at(4)), (ids[1..].to_vec(), ids[4]));
    }
}
