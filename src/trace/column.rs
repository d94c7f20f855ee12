//! A slice of plain data that is either in memory or mapped from an index. Queries cannot tell which.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Pod;
use memmap2::{MmapOptions, MmapRaw};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const ALIGNMENT: u64 = 8;

/// A mapped part of a column file.
pub struct Mapping {
    map: MmapRaw,
    offset: u64,
    is_writable: bool,
}

pub enum Column<T> {
    Owned(Vec<T>),
    /// Bytes of the mapping, which are checked to be in range and aligned.
    Mapped(Arc<Mapping>, Range<usize>, std::marker::PhantomData<T>),
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Column::Owned(Vec::new())
    }
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(items: Vec<T>) -> Self {
        Column::Owned(items)
    }
}

impl<T: Pod> Deref for Column<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Column::Owned(items) => items,
            // SAFETY: see `Mapped`. An index file is replaced whole and never changed, and any bytes are a valid `T`.
            Column::Mapped(mapping, bytes, _) => unsafe {
                std::slice::from_raw_parts(mapping.map.as_ptr().add(bytes.start).cast(), bytes.len() / size_of::<T>())
            },
        }
    }
}

impl<T: Pod> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            // SAFETY: as above, and no two columns of a writable mapping overlap.
            Column::Mapped(mapping, bytes, _) if mapping.is_writable => unsafe {
                std::slice::from_raw_parts_mut(
                    mapping.map.as_mut_ptr().add(bytes.start).cast(),
                    bytes.len() / size_of::<T>(),
                )
            },
            _ => self.in_memory(),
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
    /// Copies a mapped column into memory first.
    pub fn in_memory(&mut self) -> &mut Vec<T> {
        match self {
            Column::Owned(items) => items,
            Column::Mapped(..) => {
                *self = self.to_vec().into();
                self.in_memory()
            }
        }
    }

    /// The column at these bytes of the file, if the mapping has them.
    fn mapped(mapping: &Arc<Mapping>, in_file: Range<u64>) -> Option<Self> {
        let bytes =
            in_file.start.checked_sub(mapping.offset)? as usize..in_file.end.checked_sub(mapping.offset)? as usize;
        let fits =
            bytes.start <= bytes.end && bytes.end <= mapping.map.len() && in_file.start.is_multiple_of(ALIGNMENT);
        (fits && align_of::<T>() as u64 <= ALIGNMENT)
            .then(|| Column::Mapped(mapping.clone(), bytes, std::marker::PhantomData))
    }
}

/// Any column, whatever its items.
pub trait Spillable {
    fn bytes(&self) -> &[u8];
    fn move_to(&mut self, mapping: &Arc<Mapping>, offset: u64);
}

impl<T: Pod> Spillable for Column<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn move_to(&mut self, mapping: &Arc<Mapping>, offset: u64) {
        if let Some(moved) = Column::mapped(mapping, offset..offset + self.bytes().len() as u64) {
            *self = moved;
        }
    }
}

/// A file that columns are appended to, from any thread.
pub struct ColumnFile {
    file: File,
    end: AtomicU64,
}

thread_local! {
    /// serde passes no context, so columns find their file here while a trace is written or read.
    static WRITING: RefCell<Option<(Arc<ColumnFile>, Option<io::Error>)>> = const { RefCell::new(None) };
    static READING: RefCell<Option<Arc<Mapping>>> = const { RefCell::new(None) };
}

impl ColumnFile {
    /// Columns start after the first `reserved` bytes.
    pub fn new(file: File, reserved: u64) -> Self {
        ColumnFile { file, end: reserved.next_multiple_of(ALIGNMENT).into() }
    }

    fn reserve(&self, bytes: u64) -> u64 {
        self.end.fetch_add(bytes.next_multiple_of(ALIGNMENT), Relaxed)
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<Range<u64>> {
        let offset = self.reserve(bytes.len() as u64);
        self.file.write_all_at(bytes, offset).map(|()| offset..offset + bytes.len() as u64)
    }

    /// Frees the columns' memory by moving them into the file, where they can still be changed.
    pub fn spill(&self, mut columns: Vec<&mut dyn Spillable>) -> io::Result<()> {
        const WRITE_BUFFER: usize = 1 << 20;
        columns.retain(|column| !column.bytes().is_empty());
        let room = |column: &dyn Spillable| (column.bytes().len() as u64).next_multiple_of(ALIGNMENT);
        let length: u64 = columns.iter().map(|column| room(&**column)).sum();
        if length == 0 {
            return Ok(());
        }
        // Written, not copied into the mapping, so that a full disk is an error and not a signal.
        let offset = self.reserve(length);
        let mut out = io::BufWriter::with_capacity(WRITE_BUFFER, At(&self.file, offset));
        for column in &columns {
            io::Write::write_all(&mut out, column.bytes())?;
            io::Write::write_all(
                &mut out,
                &[0; ALIGNMENT as usize][..room(&**column) as usize - column.bytes().len()],
            )?;
        }
        io::Write::flush(&mut out)?;
        let mapping = Arc::new(Mapping {
            map: MmapOptions::new().offset(offset).len(length as usize).map_raw(&self.file)?,
            offset,
            is_writable: true,
        });
        columns.into_iter().fold(offset, |at, column| {
            column.move_to(&mapping, at);
            at + room(column)
        });
        Ok(())
    }

    /// Runs a serialisation in which each column stands for its place in this file.
    pub fn while_writing<T>(self: &Arc<Self>, serialise: impl FnOnce() -> T) -> io::Result<T> {
        WRITING.set(Some((self.clone(), None)));
        let result = serialise();
        WRITING.take().and_then(|(_, error)| error).map_or(Ok(result), Err)
    }

    /// Runs a deserialisation in which columns are mapped from `file`.
    pub fn while_reading<T>(file: &File, deserialise: impl FnOnce() -> T) -> io::Result<T> {
        READING.set(Some(Arc::new(Mapping {
            map: MmapOptions::new().map_raw_read_only(file)?,
            offset: 0,
            is_writable: false,
        })));
        let result = deserialise();
        READING.set(None);
        Ok(result)
    }
}

struct At<'a>(&'a File, u64);

impl io::Write for At<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_at(bytes, self.1).inspect(|&written| self.1 += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<T: Pod> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let place = match self {
            _ if self.is_empty() => Some(0..0),
            Column::Mapped(mapping, bytes, _) if mapping.is_writable => {
                Some(mapping.offset + bytes.start as u64..mapping.offset + bytes.end as u64)
            }
            _ => WRITING.with_borrow_mut(|writing| {
                let (file, failure) = writing.as_mut()?;
                file.append(self.bytes()).map_err(|error| *failure = Some(error)).ok()
            }),
        };
        place.ok_or_else(|| serde::ser::Error::custom("a column could not be written"))?.serialize(to)
    }
}

impl<'de, T: Pod> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let place = Range::deserialize(from)?;
        READING
            .with_borrow(|mapping| Column::mapped(mapping.as_ref()?, place))
            .ok_or_else(|| serde::de::Error::custom("a column lies outside the file"))
    }
}
