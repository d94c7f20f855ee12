//! The stack of each call entry, in as few bytes as the lane's paths need.

use std::ops::Range;

use model::{PathId, Tick};
use serde::{Deserialize, Serialize};

use crate::column::{Column, fitted};
use crate::packed::{BLOCK, Packed};
use crate::search::{prefetch, prefetch_at};
use crate::ticks::Ticks;

/// Each id is read as a whole word.
const WORD: usize = size_of::<u32>();

#[derive(Clone, Serialize, Deserialize)]
pub struct Stacks {
    width: usize,
    largest: u32,
    pub(super) bytes: Column<u8>,
}

pub struct StacksBuilder {
    /// The bytes of each id, and the largest that they hold.
    width: usize,
    largest: u32,
    bytes: Vec<u8>,
    /// Those that are not yet among the bytes.
    pending: [PathId; BLOCK],
    pending_count: usize,
}

impl StacksBuilder {
    pub fn with_capacity(entries: usize) -> Self {
        let bytes = Vec::with_capacity(entries + WORD);
        StacksBuilder { width: 1, largest: u8::MAX.into(), bytes, pending: [PathId::ROOT; BLOCK], pending_count: 0 }
    }

    pub fn used_bytes(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn push(&mut self, id: PathId) {
        self.pending[self.pending_count % BLOCK] = id;
        self.commit(1);
    }

    /// For the next ids, at least one. They count once they are committed.
    #[inline(always)]
    pub fn room(&mut self) -> &mut [PathId] {
        &mut self.pending[self.pending_count % BLOCK..]
    }

    #[inline(always)]
    pub fn commit(&mut self, count: usize) {
        self.pending_count += count;
        if self.pending_count == BLOCK {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let count = std::mem::take(&mut self.pending_count);
        let bits = self.pending[..count].iter().fold(0, |bits, id| bits | id.0);
        if bits > self.largest {
            self.widen_for(bits);
        }
        let ids = self.pending[..count].iter();
        match self.width {
            1 => self.bytes.extend(ids.map(|id| id.0 as u8)),
            2 => self.bytes.extend(ids.flat_map(|id| (id.0 as u16).to_le_bytes())),
            _ => self.bytes.extend(ids.flat_map(|id| id.0.to_le_bytes())),
        }
    }

    #[cold]
    fn widen_for(&mut self, id: u32) {
        let width = if id > u16::MAX.into() { WORD } else { 2 };
        let mut wider = Vec::with_capacity(self.bytes.capacity() / self.width * width + WORD);
        for id in self.bytes.chunks(self.width) {
            wider.extend_from_slice(id);
            wider.resize(wider.len() + width - self.width, 0);
        }
        self.width = width;
        self.largest = u32::MAX >> (8 * (WORD - width));
        self.bytes = wider;
    }

    pub fn finish(mut self) -> Stacks {
        self.flush();
        self.bytes.extend_from_slice(&[0; WORD]);
        Stacks { width: self.width, largest: self.largest, bytes: fitted(self.bytes) }
    }
}

/// The stacks, ready for reading.
#[derive(Clone, Copy)]
pub(super) struct StacksView<'a> {
    width: usize,
    mask: u32,
    bytes: &'a [u8],
}

impl StacksView<'_> {
    #[inline(always)]
    pub fn at(&self, entry: usize) -> PathId {
        PathId(bytemuck::pod_read_unaligned::<u32>(&self.bytes[entry * self.width..][..WORD]).to_le() & self.mask)
    }

    /// Those of the block that starts at `first`, which must be full.
    #[inline]
    pub fn block(&self, first: usize) -> [PathId; BLOCK] {
        match self.bytes[first * self.width..].first_chunk::<BLOCK>() {
            Some(ids) if self.width == 1 => ids.map(|id| PathId(id.into())),
            _ => std::array::from_fn(|nth| self.at(first + nth)),
        }
    }
}

impl Stacks {
    #[inline(always)]
    pub(super) fn view(&self) -> StacksView<'_> {
        StacksView { width: self.width, mask: self.largest, bytes: &self.bytes }
    }

    #[inline(always)]
    pub(super) fn at(&self, entry: usize) -> PathId {
        self.view().at(entry)
    }

    #[inline(always)]
    pub(super) fn prefetch_at(&self, entry: usize) {
        prefetch_at(&self.bytes, entry * self.width);
    }

    #[inline]
    pub(super) fn prefetch(&self, entries: Range<usize>) {
        prefetch(&self.bytes[entries.start * self.width..entries.end * self.width]);
    }
}

/// Visits each of `entries` with its time and its stack.
#[inline(always)]
pub(super) fn scan(ticks: &Ticks, stacks: &Stacks, entries: Range<usize>, mut visit: impl FnMut(Tick, PathId)) {
    let stacks = stacks.view();
    for part in Packed::by_block(entries) {
        let block = ticks.0.block_of(part.start);
        for entry in part {
            visit(Tick(block.get(entry)), stacks.at(entry));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_of_any_size_come_back() {
        let ids = [3, 255, 256, 65_535, 65_536, 0, 70_000_001, 9].map(PathId);
        for count in 0..=ids.len() {
            let mut builder = StacksBuilder::with_capacity(0);
            let pushed = Vec::from_iter(ids[..count].iter().flat_map(|&id| [id; 50]));
            for &id in &pushed {
                builder.push(id);
            }
            let stacks = builder.finish();
            assert_eq!(Vec::from_iter((0..pushed.len()).map(|entry| stacks.at(entry))), pushed);
        }
    }
}
