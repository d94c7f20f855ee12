//! A column of structs in which each field takes only the bytes that its values in this column need.
//!
//! An item's fields stand together, so reading one item is one cache miss. Fields that nobody looks at cost nothing to read.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{LaneId, RecordRef};
use serde::{Deserialize, Serialize};

use crate::column::{Column, Spillable, fitted};
use crate::packed::{WORD, bytes_for, low_bytes};
use crate::search::{index_partition_point, index_partition_point_near, prefetch, prefetch_ahead};

/// An item as whole numbers. Each should vary only in its low bytes from item to item.
pub trait Row: Copy {
    /// An array of at most 32.
    type Numbers: Copy + Default + AsRef<[u64]> + AsMut<[u64]>;

    fn to_numbers(&self) -> Self::Numbers;

    fn from_numbers(numbers: Self::Numbers) -> Self;
}

/// Where the low bytes of one number stand in each row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Field {
    /// The other bytes, which are the same in all.
    high: u64,
    offset: u32,
    width: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Rows<T> {
    len: u32,
    row_bytes: u32,
    /// The fields, the rows, and a word to spare. It is empty if there are no rows.
    words: Column<u64>,
    #[serde(skip)]
    items: PhantomData<T>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Rows { len: 0, row_bytes: 0, words: Column::default(), items: PhantomData }
    }
}

impl<T: Row> Rows<T> {
    const FIELD_BYTES: usize = size_of::<T::Numbers>() / WORD * size_of::<Field>();

    pub fn new(items: &[T]) -> Self {
        /// With offsets of one byte, no write can miss so many bytes from a row's start on.
        const REACH: usize = u8::MAX as usize + WORD;
        let Some(first) = items.first().map(T::to_numbers) else { return Self::default() };
        let mut offsets = T::Numbers::default();
        let mut fields = Vec::with_capacity(first.as_ref().len());
        let mut row_bytes = 0;
        for (nth, &bits) in differing_bits(items, first).as_ref().iter().enumerate() {
            let width = bytes_for(bits);
            fields.push(Field {
                high: first.as_ref()[nth] & !low_bytes(width),
                offset: row_bytes,
                width: width as u32,
            });
            offsets.as_mut()[nth] = row_bytes.into();
            row_bytes += width as u32;
        }

        let used_bytes = Self::FIELD_BYTES + items.len() * row_bytes as usize;
        let mut words = vec![0; (used_bytes + REACH).div_ceil(WORD)];
        let (header, rows) = bytemuck::cast_slice_mut::<u64, u8>(&mut words).split_at_mut(Self::FIELD_BYTES);
        header.copy_from_slice(bytemuck::cast_slice(&fields));
        for (index, item) in items.iter().enumerate() {
            let row = &mut rows[index * row_bytes as usize..][..REACH];
            // Each is written as a whole word, and the next overwrites its high bytes.
            for (number, &offset) in item.to_numbers().as_ref().iter().zip(offsets.as_ref()) {
                row[usize::from(offset as u8)..][..WORD].copy_from_slice(&number.to_le_bytes());
            }
        }
        words.truncate(used_bytes.div_ceil(WORD) + 1);
        Rows { len: items.len() as u32, row_bytes, words: fitted(words), items: PhantomData }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// It cannot panic, which lets the compiler drop the reading of unused fields.
    #[inline(always)]
    fn read(&self, index: usize) -> T {
        let words = &*self.words;
        let mut numbers = T::Numbers::default();
        let Some(header) = words.get(..Self::FIELD_BYTES / WORD) else { return T::from_numbers(numbers) };
        let row = bytemuck::cast_slice::<u64, u8>(words).get(self.start_of(index)..).unwrap_or_default();
        for (number, field) in numbers.as_mut().iter_mut().zip(bytemuck::cast_slice::<u64, Field>(header)) {
            let offset = field.offset as usize;
            let word = row.get(offset..offset + WORD).map_or(0, bytemuck::pod_read_unaligned::<u64>).to_le();
            *number = field.high | (word & low_bytes(field.width as usize));
        }
        T::from_numbers(numbers)
    }

    #[inline(always)]
    fn start_of(&self, index: usize) -> usize {
        Self::FIELD_BYTES + index * self.row_bytes as usize
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> T {
        assert!(index < self.len());
        self.read(index)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<T> {
        if index < self.len() { Some(self.read(index)) } else { None }
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + Clone {
        self.range(0..self.len())
    }

    #[inline]
    pub fn range(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = T> + Clone {
        range.map(
            #[inline(always)]
            |index| self.at(index),
        )
    }

    /// As for a slice.
    #[inline]
    pub fn partition_point(&self, is_before: impl Fn(T) -> bool) -> usize {
        self.partition_point_in(0..self.len(), is_before)
    }

    /// The same, where the answer is in `range` or at its end.
    #[inline]
    pub fn partition_point_in(&self, range: Range<usize>, is_before: impl Fn(T) -> bool) -> usize {
        index_partition_point(range, |index| is_before(self.at(index)))
    }

    /// The same, where the answer is near `hint`.
    #[inline]
    pub fn partition_point_near(&self, hint: usize, is_before: impl Fn(T) -> bool) -> usize {
        index_partition_point_near(self.len(), hint, |index| is_before(self.at(index)))
    }

    /// Starts to load what it takes to read the first few.
    #[inline]
    pub fn prefetch_first(&self, count: usize) {
        let bytes = self.words.bytes();
        prefetch(&bytes[..bytes.len().min(self.start_of(count))]);
    }

    /// For a walk that takes turns with those of many other lanes, and has come to `index`.
    #[inline(always)]
    pub fn prefetch_ahead(&self, index: usize) {
        prefetch_ahead(self.words.bytes(), self.start_of(index));
    }

    pub(crate) fn column(&mut self) -> &mut dyn Spillable {
        &mut self.words
    }
}

/// For each number, the bits in which any item differs from the first.
fn differing_bits<T: Row>(items: &[T], first: T::Numbers) -> T::Numbers {
    let mut differing = T::Numbers::default();
    for item in items {
        for (nth, number) in item.to_numbers().as_ref().iter().enumerate() {
            differing.as_mut()[nth] |= number ^ first.as_ref()[nth];
        }
    }
    differing
}

/// Makes an id that may be undefined a number next to the small ones.
#[inline(always)]
pub(crate) fn id_to_number(id: u32) -> u64 {
    id.wrapping_add(1).into()
}

#[inline(always)]
pub(crate) fn id_from_number(number: u64) -> u32 {
    (number as u32).wrapping_sub(1)
}

/// With its sign in the lowest bit, so that it is small to either side.
#[inline(always)]
pub(crate) fn distance(from: u64, to: u64) -> u64 {
    let signed = to.wrapping_sub(from) as i64;
    ((signed << 1) ^ (signed >> 63)) as u64
}

#[inline(always)]
pub(crate) fn at_distance(from: u64, distance: u64) -> u64 {
    from.wrapping_add((distance >> 1) ^ (distance & 1).wrapping_neg())
}

impl Row for RecordRef {
    type Numbers = [u64; 2];

    #[inline(always)]
    fn to_numbers(&self) -> Self::Numbers {
        [id_to_number(self.lane.0), self.index.into()]
    }

    #[inline(always)]
    fn from_numbers([lane, index]: Self::Numbers) -> Self {
        RecordRef { lane: LaneId(id_from_number(lane)), index: index as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Row for [u64; 3] {
        type Numbers = Self;

        fn to_numbers(&self) -> Self {
            *self
        }

        fn from_numbers(numbers: Self) -> Self {
            numbers
        }
    }

    #[test]
    fn fields_of_every_width_come_back_and_are_found() {
        const BITS: [u32; 7] = [0, 1, 8, 9, 33, 57, 64];
        let mut random = fastrand::Rng::with_seed(5);
        for count in (0..600).map(|round| round % 40) {
            let bits = [(); 3].map(|()| BITS[random.usize(..BITS.len())]);
            let mut number = |bits| random.u64(..).checked_shr(64 - bits).unwrap_or(0) ^ (u64::MAX << 60);
            let mut items: Vec<_> = (0..count).map(|_| bits.map(&mut number)).collect();
            items.sort_unstable();
            let rows = Rows::new(&items);
            assert_eq!(Vec::from_iter(rows.iter()), items);
            assert_eq!(rows.get(count), None);
            for limit in items.iter().chain(&[[0; 3], [u64::MAX; 3]]) {
                let expected = items.partition_point(|item| item < limit);
                assert_eq!(rows.partition_point(|item| item < *limit), expected);
                assert_eq!(rows.partition_point_near(random.usize(..50), |item| item < *limit), expected);
            }
        }
    }

    #[test]
    fn a_field_takes_only_the_bytes_that_vary() {
        let items: Vec<_> = (0..1000).map(|nth| [(1 << 60) + nth, 7, distance(500, 499 + nth % 3)]).collect();
        assert_eq!(Rows::new(&items).row_bytes, 3);
    }
}
