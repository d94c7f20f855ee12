//! To serde, a column is its range of bytes in a file.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::Mmap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::writer::ColumnFile;
use crate::column::mapping::ReadOnlyMapping;
use crate::column::{Column, Spillable};

struct Destination {
    file: Arc<ColumnFile>,
    /// serde's errors cannot carry it.
    failure: Option<io::Error>,
}

thread_local! {
    /// serde passes no context, so columns find their file here while a trace is written or read.
    static DESTINATION: RefCell<Option<Destination>> = const { RefCell::new(None) };
    static SOURCE: RefCell<Option<ReadOnlyMapping>> = const { RefCell::new(None) };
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

/// Runs a deserialisation that maps each column from `file`. It may hold any bytes: a range that does not fit is an error.
///
/// # Safety
///
/// From now on nothing, in any process, may write to the file's bytes or shorten it while a column lives. It may be
/// appended to, deleted or replaced.
pub unsafe fn with_columns_from<T>(file: &File, deserialise: impl FnOnce() -> T) -> io::Result<T> {
    // SAFETY: the caller promises that the file stays as it is.
    let map = unsafe { Mmap::map(file)? };
    SOURCE.set(Some(ReadOnlyMapping::new(map)));
    let result = deserialise();
    SOURCE.set(None);
    Ok(result)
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
        let slice = SOURCE.with_borrow(|mapping| mapping.as_ref()?.slice(place));
        slice.map(Column::read_only).ok_or_else(|| serde::de::Error::custom("a column lies outside the file"))
    }
}
