//! Typed slices of mapped memory. Only this file can make one, and it cuts each from the mapping's bytes with checked
//! operations, so each is in range, aligned and a whole number of items long.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut, MmapRaw};

/// Every column of a file starts at a multiple of this.
pub(crate) const ALIGNMENT: usize = 8;

/// A whole file. Its slices may overlap, since none can write.
#[derive(Clone)]
pub(crate) struct ReadOnlyMapping {
    map: Arc<Mmap>,
}

pub(crate) struct ReadOnlySlice<T> {
    items: NonNull<[T]>,
    map: Arc<Mmap>,
}

// SAFETY: it acts as an `Arc<[T]>`.
unsafe impl<T: Send + Sync> Send for ReadOnlySlice<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for ReadOnlySlice<T> {}

impl ReadOnlyMapping {
    pub(crate) fn new(map: Mmap) -> Self {
        ReadOnlyMapping { map: Arc::new(map) }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// The items at these bytes of the file, if they can be items.
    pub(crate) fn slice<T: Pod>(&self, place: Range<u64>) -> Option<ReadOnlySlice<T>> {
        let start = usize::try_from(place.start).ok().filter(|start| start.is_multiple_of(ALIGNMENT))?;
        let end = usize::try_from(place.end).ok()?;
        let items: &[T] = bytemuck::try_cast_slice(self.map.get(start..end)?).ok()?;
        Some(ReadOnlySlice { items: NonNull::from(items), map: self.map.clone() })
    }
}

impl<T> ReadOnlySlice<T> {
    #[inline]
    pub(crate) fn items(&self) -> &[T] {
        // SAFETY: the pointer was a reference into `map`, which keeps its address while it lives.
        unsafe { self.items.as_ref() }
    }

    /// Its bytes in the file.
    pub(crate) fn place(&self) -> Range<u64> {
        let start = (self.items.addr().get() - self.map.as_ptr().addr()) as u64;
        start..start + size_of_val(self.items()) as u64
    }
}

struct FilePart {
    map: MmapRaw,
    /// Of the map's first byte, in the file.
    offset: u64,
}

/// A part of a file. It hands out each of its bytes once, from the front, so no two of its slices overlap.
pub struct WritableMapping {
    part: Arc<FilePart>,
    /// The bytes that no slice has yet.
    rest: NonNull<[u8]>,
}

pub(crate) struct WritableSlice<T> {
    items: NonNull<[T]>,
    part: Arc<FilePart>,
}

// SAFETY: it acts as a `Box<[T]>`.
unsafe impl<T: Send> Send for WritableSlice<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for WritableSlice<T> {}

impl WritableMapping {
    /// `map` starts `offset` bytes into its file.
    pub(crate) fn new(mut map: MmapMut, offset: u64) -> Self {
        let rest = NonNull::from(&mut *map);
        WritableMapping { part: Arc::new(FilePart { map: map.into(), offset }), rest }
    }

    /// The next `count` items, if there is room for them and for their padding.
    pub(crate) fn take<T: Pod>(&mut self, count: usize) -> Option<WritableSlice<T>> {
        let length = count.checked_mul(size_of::<T>())?;
        // SAFETY: `part` keeps these bytes mapped, and nothing else refers to them.
        let rest = unsafe { self.rest.as_mut() };
        let (taken, later) = rest.split_at_mut_checked(length.checked_next_multiple_of(ALIGNMENT)?)?;
        let items: &mut [T] = bytemuck::try_cast_slice_mut(&mut taken[..length]).ok()?;
        self.rest = NonNull::from(later);
        Some(WritableSlice { items: NonNull::from(items), part: self.part.clone() })
    }
}

/// A whole file. It hands out each of its bytes once, in any order.
pub(crate) struct ClaimedMapping {
    part: Arc<FilePart>,
    /// The end of each slice, by its start.
    claimed: BTreeMap<usize, usize>,
}

impl ClaimedMapping {
    pub(crate) fn new(map: MmapMut) -> Self {
        ClaimedMapping { part: Arc::new(FilePart { map: map.into(), offset: 0 }), claimed: BTreeMap::new() }
    }

    /// The items at these bytes of the file, if they can be items, and no slice has any of them.
    pub(crate) fn claim<T: Pod>(&mut self, place: Range<u64>) -> Option<WritableSlice<T>> {
        let start = usize::try_from(place.start).ok().filter(|start| start.is_multiple_of(ALIGNMENT))?;
        let end = usize::try_from(place.end).ok().filter(|&end| start < end && end <= self.part.map.len())?;
        if self.claimed.range(..end).next_back().is_some_and(|(_, &reached)| reached > start) {
            return None;
        }
        self.claimed.insert(start, end);
        // SAFETY: these bytes are in the mapping, which `part` keeps, and nothing else refers to them.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.part.map.as_mut_ptr().add(start), end - start) };
        let items: &mut [T] = bytemuck::try_cast_slice_mut(bytes).ok()?;
        Some(WritableSlice { items: NonNull::from(items), part: self.part.clone() })
    }
}

impl<T> WritableSlice<T> {
    #[inline]
    pub(crate) fn items(&self) -> &[T] {
        // SAFETY: the pointer was the only reference to these bytes, and `part` keeps them mapped.
        unsafe { self.items.as_ref() }
    }

    #[inline]
    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { self.items.as_mut() }
    }

    /// Its bytes in the file.
    pub(crate) fn place(&self) -> Range<u64> {
        let start = self.part.offset + (self.items.addr().get() - self.part.map.as_ptr().addr()) as u64;
        start..start + size_of_val(self.items()) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counting_bytes(length: u8) -> MmapMut {
        let mut map = MmapMut::map_anon(length.into()).unwrap();
        map.copy_from_slice(&Vec::from_iter(0..length));
        map
    }

    #[test]
    fn a_range_that_cannot_be_a_column_is_refused() {
        let mapping = ReadOnlyMapping::new(counting_bytes(32).make_read_only().unwrap());
        let count = |start, end| mapping.slice::<u64>(start..end).map(|slice| slice.items().len());
        assert_eq!(count(8, 32), Some(3));
        assert_eq!(count(32, 32), Some(0));
        assert_eq!(count(8, 40), None, "past the end");
        assert_eq!(count(40, 40), None, "empty, but past the end");
        assert_eq!(count(8, u64::MAX), None, "far past the end");
        assert_eq!(count(16, 8), None, "backwards");
        assert_eq!(count(4, 12), None, "not aligned");
        assert_eq!(count(8, 20), None, "not whole items");
    }

    #[test]
    fn no_byte_is_claimed_twice() {
        let mut mapping = ClaimedMapping::new(counting_bytes(48));
        let mut first_byte = |start, end| mapping.claim::<u8>(start..end).map(|slice| slice.items()[0]);
        assert_eq!(first_byte(16, 32), Some(16));
        assert_eq!([first_byte(8, 17), first_byte(24, 40), first_byte(0, 48), first_byte(40, 56)], [None; 4]);
        assert_eq!([first_byte(8, 16), first_byte(32, 48)], [Some(8), Some(32)]);
    }

    #[test]
    fn an_item_that_needs_more_alignment_than_it_finds_is_refused() {
        #[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
        #[repr(C, align(16))]
        struct Wide([u8; 16]);

        let read_only = ReadOnlyMapping::new(counting_bytes(32).make_read_only().unwrap());
        assert!(read_only.slice::<Wide>(8..24).is_none());
        let mut writable = WritableMapping::new(counting_bytes(32), 0);
        assert!(writable.take::<u8>(1).is_some());
        assert!(writable.take::<Wide>(1).is_none());
    }

    #[test]
    fn writable_slices_follow_each_other_and_outlive_their_mapping() {
        let mut mapping = WritableMapping::new(counting_bytes(24), 800);
        let mut first = mapping.take::<u8>(3).unwrap();
        assert!(mapping.take::<u64>(3).is_none());
        assert!(mapping.take::<u64>(usize::MAX).is_none());
        let second = mapping.take::<u8>(16).unwrap();
        assert!(mapping.take::<u8>(1).is_none());
        drop(mapping);
        first.items_mut().fill(0);
        assert_eq!(first.place(), 800..803);
        assert_eq!(second.place(), 808..824);
        assert_eq!(second.items(), Vec::from_iter(8..24));
    }
}
