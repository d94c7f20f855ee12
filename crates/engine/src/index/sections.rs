//! The parts of an index, each with a version of its own.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use analysis::Analysis;
use model::query::{Diagnosis, IndexFlaw};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use store::{ColumnFile, MappedFile, Trace};

use super::hashes::hash;

/// Raise a version when the layout or the meaning of its section changes. A test notices most such changes.
pub(super) trait Stored: Serialize + DeserializeOwned {
    const VERSION: u32;
}

impl Stored for Trace {
    const VERSION: u32 = 4;
}

impl Stored for Analysis {
    const VERSION: u32 = 4;
}

impl Stored for Diagnosis {
    const VERSION: u32 = 2;
}

/// All of a value but its columns, in postcard's encoding.
#[derive(Serialize, Deserialize)]
pub(super) struct Section {
    pub version: u32,
    place: Range<u64>,
    hash: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sections {
    pub recorded: Section,
    /// Where the clocks are so far apart that findings need a repair. It shares the columns that did not move.
    pub repaired: Option<Section>,
    /// Of the repaired trace if there is one, as are the findings.
    pub analysis: Section,
    pub findings: Section,
}

impl Section {
    /// Appends the columns that are still in memory, and then all that is not a column.
    pub fn append<T: Stored>(columns: &Arc<ColumnFile>, value: &T) -> io::Result<Section> {
        let encoded = store::with_columns_into(columns, || postcard::to_stdvec(value))?.map_err(io::Error::other)?;
        Ok(Section { version: T::VERSION, place: columns.append(&encoded)?, hash: hash(&encoded) })
    }

    pub fn is_current<T: Stored>(&self) -> bool {
        self.version == T::VERSION
    }

    pub fn map<T: Stored>(&self, file: &MappedFile) -> Result<T, IndexFlaw> {
        if !self.is_current::<T>() {
            return Err(IndexFlaw::OtherVersion);
        }
        let encoded =
            file.bytes_at(&self.place).filter(|encoded| hash(encoded) == self.hash).ok_or(IndexFlaw::Damaged)?;
        file.with_columns(|| postcard::from_bytes(encoded)).map_err(|_| IndexFlaw::Damaged)
    }
}
