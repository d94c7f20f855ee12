//! To serde, a column is its range of bytes in a file.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::writer::ColumnFile;
use crate::column::mapping::{ClaimedMapping, ReadOnlyMapping};
use crate::column::{Column, Spillable};

struct Destination {
    file: Arc<ColumnFile>,
    /// serde's errors cannot carry it.
    failure: Option<io::Error>,
}

enum Origin {
    ReadOnly(ReadOnlyMapping),
    Writable(ClaimedMapping),
}

thread_local! {
    /// serde passes no context, so columns find their file here while a trace is written or read.
    static DESTINATION: RefCell<Option<Destination>> = const { RefCell::new(None) };
    static SOURCE: RefCell<Option<Origin>> = const { RefCell::new(None) };
}

/// Runs a serialisation that appends each column to `file`. A mapped column is taken to be there already.
pub fn with_columns_into<T>(file: &Arc<ColumnFile>, serialise: impl FnOnce() -> T) -> io::Result<T> {
    DESTINATION.set(Some(Destination { file: file.clone(), failure: None }));
    let result = serialise();
    match DESTINATION.take().and_then(|destination| destination.failure) {
        Some(error) => Err(error),
        None => Ok(result),
    }
}

fn with_columns_from<T>(origin: Origin, deserialise: impl FnOnce() -> T) -> T {
    SOURCE.set(Some(origin));
    let result = deserialise();
    SOURCE.set(None);
    result
}

/// A file of columns, to be read. It may hold any bytes.
pub struct MappedFile(ReadOnlyMapping);

impl MappedFile {
    /// # Safety
    ///
    /// From now on nothing, in any process, may write to the bytes that are read, or shorten the file, while this or a
    /// column of it lives. It may be appended to, deleted or replaced.
    pub unsafe fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the caller's promise.
        Ok(MappedFile(ReadOnlyMapping::new(unsafe { Mmap::map(file)? })))
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    pub fn bytes_at(&self, place: &Range<u64>) -> Option<&[u8]> {
        self.bytes().get(usize::try_from(place.start).ok()?..usize::try_from(place.end).ok()?)
    }

    /// Runs a deserialisation that maps each column from here. A range that does not fit is an error.
    pub fn with_columns<T>(&self, deserialise: impl FnOnce() -> T) -> T {
        with_columns_from(Origin::ReadOnly(self.0.clone()), deserialise)
    }
}

/// Like [`MappedFile::with_columns`], but the columns can be changed in the file.
///
/// # Safety
///
/// Nothing else, in any process, may use the bytes of these columns, or shorten the file, while they live.
pub(crate) unsafe fn with_writable_columns<T>(file: &File, deserialise: impl FnOnce() -> T) -> io::Result<T> {
    // SAFETY: the caller's promise.
    let map = unsafe { MmapMut::map_mut(file)? };
    Ok(with_columns_from(Origin::Writable(ClaimedMapping::new(map)), deserialise))
}

fn append(bytes: &[u8]) -> Option<Range<u64>> {
    DESTINATION.with_borrow_mut(|destination| {
        let destination = destination.as_mut()?;
        match destination.file.append(bytes) {
            Ok(place) => Some(place),
            Err(error) => {
                destination.failure = Some(error);
                None
            }
        }
    })
}

impl<T: Pod> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let place = if self.is_empty() { Some(0..0) } else { self.place().or_else(|| append(self.bytes())) };
        place.ok_or_else(|| serde::ser::Error::custom("a column could not be written"))?.serialize(serializer)
    }
}

impl<'de, T: Pod> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let place = Range::deserialize(deserializer)?;
        let column = SOURCE.with_borrow_mut(|origin| match origin.as_mut()? {
            Origin::ReadOnly(mapping) => mapping.slice(place).map(Column::read_only),
            Origin::Writable(_) if place.is_empty() => Some(Column::default()),
            Origin::Writable(mapping) => mapping.claim(place).map(Column::writable),
        });
        column.ok_or_else(|| serde::de::Error::custom("a column lies outside the file"))
    }
}
