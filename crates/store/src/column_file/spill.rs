//! Keeps work on a trace that is larger than memory from filling it.

use std::io;
use std::sync::OnceLock;

use bytemuck::Pod;
use model::Cancelled;

use super::writer::ColumnFile;
use crate::column::{Column, Spillable};

/// Where finished columns go. By default they stay in memory.
#[derive(Default)]
pub struct Spill<'a> {
    file: Option<&'a ColumnFile>,
    failure: OnceLock<io::Error>,
}

impl<'a> Spill<'a> {
    pub fn to(file: &'a ColumnFile) -> Self {
        Spill { file: Some(file), failure: OnceLock::new() }
    }

    /// How many of so many lanes or processes to spill at once. Each spill takes one of the system's 65,530 mappings.
    pub fn batch_length(items: usize) -> usize {
        const MOST_BATCHES: usize = 1024;
        items.div_ceil(MOST_BATCHES).max(1)
    }

    /// After a failure the work should stop, and [`Self::finish`] says why.
    pub fn columns<'c>(&self, columns: impl Iterator<Item = &'c mut dyn Spillable>) -> Result<(), Cancelled> {
        self.note(self.file.map_or(Ok(()), |file| file.spill_columns(columns.collect())))
    }

    /// Changes each item of a column that is in memory, or was spilled to this file. It fails as [`Self::columns`] does.
    pub fn change<T: Pod>(&self, column: &mut Column<T>, change: impl Fn(usize, &mut T)) -> Result<(), Cancelled> {
        if let Some(file) = self.file
            && let Some(place) = column.writable_place()
        {
            return self.note(file.rewrite(column, place.start, change));
        }
        for (index, item) in column.iter_mut().enumerate() {
            change(index, item);
        }
        Ok(())
    }

    fn note(&self, outcome: io::Result<()>) -> Result<(), Cancelled> {
        if let Err(error) = outcome {
            self.failure.get_or_init(|| error);
        }
        self.failure.get().map_or(Ok(()), |_| Err(Cancelled))
    }

    pub fn finish(self) -> io::Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }
}
