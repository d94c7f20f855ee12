//! Whole numbers in as few bytes as their neighbours allow. Any one can be read at once.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::column::{Column, Spillable, fitted};
use crate::search::{partition_point_near, prefetch, prefetch_at};

pub(crate) const BLOCK: usize = 64;
/// Each number is read and written as a whole word.
pub(crate) const WORD: usize = size_of::<u64>();

/// How many bytes hold a number.
#[inline(always)]
pub(crate) fn bytes_for(number: u64) -> usize {
    WORD - number.leading_zeros() as usize / 8
}

/// The mask for so many low bytes of a word, up to all eight.
#[inline(always)]
pub fn low_bytes(count: usize) -> u64 {
    const MASKS: [u64; 16] = {
        let mut masks = [u64::MAX; 16];
        let mut count = 0;
        while count < WORD {
            masks[count] = (1 << (8 * count)) - 1;
            count += 1;
        }
        masks
    };
    // The remainder only spares a check of the bounds.
    MASKS[count % MASKS.len()]
}

/// Its numbers are stored as their distance from the least.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Block {
    least: u64,
    /// Where its bytes start, above four bits that say how many each number has.
    layout: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Packed {
    len: usize,
    blocks: Column<Block>,
    bytes: Column<u8>,
}

/// One block, ready for reading.
#[derive(Clone, Copy)]
pub(crate) struct BlockView<'a> {
    least: u64,
    width: usize,
    mask: u64,
    bytes: &'a [u8],
}

impl BlockView<'_> {
    /// `index` is into the whole column.
    #[inline(always)]
    pub fn get(&self, index: usize) -> u64 {
        let word = &self.bytes[index % BLOCK * self.width..][..WORD];
        self.least.wrapping_add(bytemuck::pod_read_unaligned::<u64>(word).to_le() & self.mask)
    }

    /// The block must be full.
    #[inline]
    pub fn all(&self) -> [u64; BLOCK] {
        match self.width {
            2 => self.all_of_width(2),
            3 => self.all_of_width(3),
            4 => self.all_of_width(4),
            _ => std::array::from_fn(|nth| self.get(nth)),
        }
    }

    /// With a constant width, one check of the bounds does for all.
    #[inline(always)]
    fn all_of_width(&self, width: usize) -> [u64; BLOCK] {
        let mask = (1 << (8 * width)) - 1;
        let block = BlockView { least: self.least, width, mask, bytes: &self.bytes[..BLOCK * width + WORD] };
        let mut all = [0; BLOCK];
        for (nth, number) in all.iter_mut().enumerate() {
            *number = block.get(nth);
        }
        all
    }
}

impl Packed {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn block_of(&self, index: usize) -> BlockView<'_> {
        let Block { least, layout } = self.blocks[index / BLOCK];
        let width = (layout & 15) as usize;
        BlockView { least, width, mask: low_bytes(width), bytes: &self.bytes[(layout >> 4) as usize..] }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u64 {
        debug_assert!(index < self.len);
        self.block_of(index).get(index)
    }

    /// The block that starts at `first`, and the number after it, which must be there.
    #[inline]
    pub(crate) fn block_with_next(&self, first: usize) -> [u64; BLOCK + 1] {
        let mut numbers = [self.get(first + BLOCK); BLOCK + 1];
        numbers[..BLOCK].copy_from_slice(&self.block_of(first).all());
        numbers
    }

    /// `range` in parts that each lie in one block.
    #[inline]
    pub(crate) fn by_block(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let blocks = if range.is_empty() { 0..0 } else { range.start / BLOCK..range.end.div_ceil(BLOCK) };
        blocks.map(move |block| range.start.max(block * BLOCK)..range.end.min((block + 1) * BLOCK))
    }

    #[inline]
    pub fn range(&self, range: Range<usize>) -> impl Iterator<Item = u64> {
        Self::by_block(range).flat_map(|part| {
            let block = self.block_of(part.start);
            part.map(move |index| block.get(index))
        })
    }

    /// As for a slice. The numbers must not fall.
    #[inline]
    pub fn partition_point(&self, is_before: impl Fn(u64) -> bool) -> usize {
        self.partition_point_in(self.blocks.partition_point(|block| is_before(block.least)), is_before)
    }

    /// The same, where the answer is near `hint`.
    #[inline]
    pub fn partition_point_near(&self, hint: usize, is_before: impl Fn(u64) -> bool) -> usize {
        let blocks = partition_point_near(&self.blocks, hint / BLOCK + 1, |block| is_before(block.least));
        self.partition_point_in(blocks, is_before)
    }

    /// So many blocks start before the point.
    #[inline(always)]
    fn partition_point_in(&self, blocks: usize, is_before: impl Fn(u64) -> bool) -> usize {
        let Some(first) = blocks.checked_sub(1).map(|last| last * BLOCK) else { return 0 };
        let block = self.block_of(first);
        let mut last_before = first;
        let mut step = BLOCK / 2;
        while step > 0 {
            let probe = (last_before + step).min(self.len - 1);
            last_before = std::hint::select_unpredictable(is_before(block.get(probe)), probe, last_before);
            step /= 2;
        }
        last_before + 1
    }

    #[inline(always)]
    pub fn prefetch_at(&self, index: usize) {
        let block = self.block_of(index);
        prefetch_at(block.bytes, index % BLOCK * block.width);
    }

    /// Starts to load the numbers in `range`.
    #[inline]
    pub fn prefetch(&self, range: Range<usize>) {
        for part in Self::by_block(range) {
            let block = self.block_of(part.start);
            prefetch(&block.bytes[part.start % BLOCK * block.width..][..part.len() * block.width]);
        }
    }

    pub(crate) fn columns(&mut self) -> [&mut dyn Spillable; 2] {
        [&mut self.blocks, &mut self.bytes]
    }
}

impl FromIterator<u64> for Packed {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        let numbers = numbers.into_iter();
        let mut builder = PackedBuilder::with_capacity(numbers.size_hint().0);
        for number in numbers {
            builder.push(number);
        }
        builder.finish()
    }
}

pub struct PackedBuilder {
    len: usize,
    /// The numbers of the block that is not yet full.
    pending: [u64; BLOCK],
    blocks: Vec<Block>,
    bytes: Vec<u8>,
}

impl Default for PackedBuilder {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl PackedBuilder {
    pub fn with_capacity(numbers: usize) -> Self {
        const USUAL_WIDTH: usize = 3;
        let blocks = Vec::with_capacity(numbers.div_ceil(BLOCK));
        PackedBuilder {
            len: 0,
            pending: [0; BLOCK],
            blocks,
            bytes: Vec::with_capacity(USUAL_WIDTH * numbers.next_multiple_of(BLOCK) + WORD),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn used_bytes(&self) -> usize {
        size_of_val(&*self.blocks) + self.bytes.len()
    }

    #[inline(always)]
    pub fn push(&mut self, number: u64) {
        self.pending[self.len % BLOCK] = number;
        self.commit(1);
    }

    /// For the next numbers, at least one. They count once they are committed.
    #[inline(always)]
    pub fn room(&mut self) -> &mut [u64] {
        &mut self.pending[self.len % BLOCK..]
    }

    #[inline(always)]
    pub fn commit(&mut self, count: usize) {
        self.len += count;
        if self.len.is_multiple_of(BLOCK) && count > 0 {
            self.pack();
        }
    }

    #[inline(never)]
    fn pack(&mut self) {
        let numbers = &self.pending;
        // Most blocks start with their least, which is quicker to rule out than to find.
        let bits_above = |least: u64| numbers.iter().fold(0, |bits, number| bits | number.wrapping_sub(least));
        let mut least = numbers[0];
        let mut bits = bits_above(least);
        if bits.leading_zeros() < 8 {
            least = numbers.iter().copied().fold(least, u64::min);
            bits = bits_above(least);
        }
        let width = bytes_for(bits);
        let start = self.bytes.len();
        self.blocks.push(Block { least, layout: (start as u64) << 4 | width as u64 });
        match width {
            0 => {}
            1 => self.bytes.extend(numbers.iter().map(|number| number.wrapping_sub(least) as u8)),
            2 => self.append(least, 2),
            3 => self.append(least, 3),
            4 => self.append(least, 4),
            _ => self.append(least, width),
        }
    }

    /// With a constant width, no bounds are left to check.
    #[inline(always)]
    fn append(&mut self, least: u64, width: usize) {
        let start = self.bytes.len();
        self.bytes.resize(start + BLOCK * width + WORD, 0);
        let packed = &mut self.bytes[start..][..BLOCK * width + WORD];
        for (nth, &number) in self.pending.iter().enumerate() {
            packed[nth * width..][..WORD].copy_from_slice(&number.wrapping_sub(least).to_le_bytes());
        }
        self.bytes.truncate(start + BLOCK * width);
    }

    /// Packs a last block that is not full, as if its first number filled the rest.
    fn pack_rest(&mut self, count: usize) {
        let first = self.pending[0];
        self.pending[count..].fill(first);
        let start = self.bytes.len();
        self.pack();
        self.bytes.truncate(start + (self.bytes.len() - start) / BLOCK * count);
    }

    pub fn finish(mut self) -> Packed {
        if !self.len.is_multiple_of(BLOCK) {
            self.pack_rest(self.len % BLOCK);
        }
        if self.len > 0 {
            self.bytes.extend_from_slice(&[0; WORD]);
        }
        Packed { len: self.len, blocks: fitted(self.blocks), bytes: fitted(self.bytes) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_size_come_back_and_are_found() {
        let mut random = fastrand::Rng::with_seed(3);
        for count in [0, 1, 63, 64, 65, 128, 700] {
            for bits in [0, 1, 8, 9, 24, 33, 57, 64] {
                let mut numbers: Vec<_> =
                    (0..count).map(|_| random.u64(..).checked_shr(64 - bits).unwrap_or(0) ^ (u64::MAX << 60)).collect();
                assert_eq!(Vec::from_iter(Packed::from_iter(numbers.iter().copied()).range(0..count)), numbers);
                numbers.sort_unstable();
                let packed = Packed::from_iter(numbers.iter().copied());
                for limit in numbers.iter().copied().chain([0, u64::MAX]) {
                    let hint = random.usize(..count + 70);
                    let expected = numbers.partition_point(|&number| number < limit);
                    assert_eq!(packed.partition_point(|number| number < limit), expected);
                    let expected = numbers.partition_point(|&number| number <= limit);
                    assert_eq!(packed.partition_point_near(hint, |number| number <= limit), expected);
                }
            }
        }
    }

    #[test]
    fn close_numbers_take_few_bytes() {
        let packed = Packed::from_iter((0..6400).map(|nth| (1 << 60) + 1000 * nth));
        assert_eq!(packed.bytes.len(), 2 * 6400 + WORD);
    }
}
