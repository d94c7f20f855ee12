//! A slice of plain data that is either in memory or mapped from an index. Queries cannot tell which.

pub(crate) mod mapping;

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use mapping::{ReadOnlySlice, WritableMapping, WritableSlice};

pub struct Column<T> {
    storage: Storage<T>,
}

enum Storage<T> {
    InMemory(Vec<T>),
    ReadOnly(ReadOnlySlice<T>),
    Writable(WritableSlice<T>),
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> Clone for Column<T> {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

/// A column that takes no more memory than its items do. Spare room shares huge pages with them, and so is not free.
pub fn fitted<T: Pod>(mut items: Vec<T>) -> Column<T> {
    const LARGEST_COPY: usize = 32 << 20;
    if size_of_val(&*items) <= LARGEST_COPY && items.capacity() - items.len() > items.len() / 16 {
        return items.to_vec().into();
    }
    items.shrink_to_fit();
    items.into()
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(items: Vec<T>) -> Self {
        Column { storage: Storage::InMemory(items) }
    }
}

impl<T: Pod> Deref for Column<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.storage {
            Storage::InMemory(items) => items,
            Storage::ReadOnly(slice) => slice.items(),
            Storage::Writable(slice) => slice.items(),
        }
    }
}

impl<T: Pod> DerefMut for Column<T> {
    /// Copies a read-only column into memory first.
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self.storage {
            Storage::InMemory(ref mut items) => items,
            Storage::Writable(ref mut slice) => slice.items_mut(),
            Storage::ReadOnly(_) => self.in_memory(),
        }
    }
}

impl<'a, T: Pod> IntoIterator for &'a Column<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Pod> Column<T> {
    pub(crate) fn read_only(slice: ReadOnlySlice<T>) -> Self {
        Column { storage: Storage::ReadOnly(slice) }
    }

    pub(crate) fn writable(slice: WritableSlice<T>) -> Self {
        Column { storage: Storage::Writable(slice) }
    }

    /// Copies a mapped column into memory first.
    pub fn in_memory(&mut self) -> &mut Vec<T> {
        match self.storage {
            Storage::InMemory(ref mut items) => items,
            Storage::ReadOnly(_) | Storage::Writable(_) => {
                *self = self.to_vec().into();
                self.in_memory()
            }
        }
    }

    /// As [`Self::place`], if those bytes are its alone.
    pub(crate) fn writable_place(&self) -> Option<Range<u64>> {
        self.place().filter(|_| matches!(self.storage, Storage::Writable(_)))
    }

    /// Its bytes in the file that it is mapped from, if any.
    pub(crate) fn place(&self) -> Option<Range<u64>> {
        match &self.storage {
            Storage::Writable(slice) => Some(slice.place()),
            Storage::ReadOnly(slice) => Some(slice.place()),
            Storage::InMemory(_) => None,
        }
    }
}

/// Any column, whatever its items.
pub trait Spillable {
    fn bytes(&self) -> &[u8];

    fn is_in_memory(&self) -> bool;

    /// Gives up its memory for the next bytes of `mapping`, which should hold a copy of its items.
    fn move_to(&mut self, mapping: &mut WritableMapping);
}

impl<T: Pod> Spillable for Column<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn is_in_memory(&self) -> bool {
        self.place().is_none()
    }

    fn move_to(&mut self, mapping: &mut WritableMapping) {
        if let Some(slice) = mapping.take(self.len()) {
            self.storage = Storage::Writable(slice);
        }
    }
}
