//! Appends columns to a file, and moves them there.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::MmapOptions;

use super::space::Space;
use crate::Ranks;
use crate::column::mapping::{ALIGNMENT, WritableMapping};
use crate::column::{Column, Spillable};
use crate::lane::Lane;

const BUFFER_BYTES: usize = 1 << 20;

/// A file that columns are appended to, from any thread.
pub struct ColumnFile {
    file: File,
    space: Space,
}

impl ColumnFile {
    /// Columns start after the first `reserved` bytes, which stay the caller's to write.
    ///
    /// # Safety
    ///
    /// `file` must not be in append mode. For as long as this or any column spilled to it lives, nothing else, in any
    /// process, may shorten the file, or write its bytes after the reserved ones. It may map only those of dropped columns.
    pub unsafe fn new(file: File, reserved: u64) -> Self {
        ColumnFile { file, space: Space::Alone { end: reserved.next_multiple_of(ALIGNMENT as u64).into() } }
    }

    /// For a file that all `ranks` append to.
    ///
    /// # Safety
    ///
    /// As for [`Self::new`], except that each of the other ranks has one like it.
    pub unsafe fn shared(file: File, reserved: u64, ranks: Arc<dyn Ranks>) -> Self {
        ColumnFile { file, space: Space::shared(ranks, reserved) }
    }

    /// What is appended next lies after all that any rank has appended so far.
    pub fn skip_to_end(&self) {
        self.space.start_anew();
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    /// The offset of so many bytes, which no other call is given.
    fn reserve(&self, length: usize) -> u64 {
        self.space.reserve(length.next_multiple_of(ALIGNMENT) as u64)
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<Range<u64>> {
        let offset = self.reserve(bytes.len());
        self.file.write_all_at(bytes, offset)?;
        Ok(offset..offset + bytes.len() as u64)
    }

    /// Frees the memory of the lanes' large columns by moving them into the file, where they can still be changed.
    pub fn spill<'a>(&self, lanes: impl Iterator<Item = &'a mut Lane>) -> io::Result<()> {
        self.spill_columns(lanes.flat_map(Lane::columns).collect())
    }

    pub(super) fn spill_columns(&self, mut columns: Vec<&mut dyn Spillable>) -> io::Result<()> {
        columns.retain(|column| column.is_in_memory() && !column.bytes().is_empty());
        if columns.is_empty() {
            return Ok(());
        }
        let length = columns.iter().map(|column| column.bytes().len().next_multiple_of(ALIGNMENT)).sum();
        let offset = self.reserve(length);
        // Written, not copied into the mapping, so that a full disk is an error and not a signal.
        self.write_padded(&columns, offset)?;
        // SAFETY: the file has these bytes now. `reserve` gives them out once, and `new` rules out everyone else.
        let map = unsafe { MmapOptions::new().offset(offset).len(length).map_mut(&self.file)? };
        let mut mapping = WritableMapping::new(map, offset);
        for column in columns {
            column.move_to(&mut mapping);
        }
        Ok(())
    }

    /// `column` is mapped from `offset` on. A change through the mapping would cost a slow fault for each page.
    pub(super) fn rewrite<T: Pod>(
        &self,
        column: &mut Column<T>,
        offset: u64,
        change: impl Fn(usize, &mut T),
    ) -> io::Result<()> {
        let chunk_length = (BUFFER_BYTES / size_of::<T>()).max(1);
        let mut out = PositionedWriter { file: &self.file, offset };
        for first in (0..column.len()).step_by(chunk_length) {
            let mut chunk = column[first..column.len().min(first + chunk_length)].to_vec();
            for (index, item) in (first..).zip(&mut chunk) {
                change(index, item);
            }
            out.write_all(bytemuck::cast_slice(&chunk))?;
        }
        Ok(())
    }

    fn write_padded(&self, columns: &[&mut dyn Spillable], offset: u64) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, PositionedWriter { file: &self.file, offset });
        for column in columns {
            let bytes = column.bytes();
            let padding = bytes.len().next_multiple_of(ALIGNMENT) - bytes.len();
            out.write_all(bytes)?;
            out.write_all(&[0; ALIGNMENT][..padding])?;
        }
        out.flush()
    }
}

/// Leaves the file's cursor alone, which all threads share.
struct PositionedWriter<'a> {
    file: &'a File,
    offset: u64,
}

impl Write for PositionedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write_at(bytes, self.offset)?;
        self.offset += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
