//! The parts of an index, each with a version of its own.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use analysis::Analysis;
use model::query::{Diagnosis, IndexFlaw};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use store::{ColumnFile, Trace};

use super::format::read_at;
use super::hashes::hash;

/// Raise a version when the layout or the meaning of its section changes. A test notices most such changes.
pub(super) trait Stored: Serialize + DeserializeOwned {
    const VERSION: u32;
}

impl Stored for Trace {
    const VERSION: u32 = 2;
}

impl Stored for Analysis {
    const VERSION: u32 = 2;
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

    /// # Safety
    ///
    /// Nothing may write to the file's present bytes, or shorten it, while the value lives.
    pub unsafe fn map<T: Stored>(&self, file: &File) -> Result<T, IndexFlaw> {
        if !self.is_current::<T>() {
            return Err(IndexFlaw::OtherVersion);
        }
        let encoded = read_at(file, self.place.clone()).filter(|encoded| hash(encoded) == self.hash);
        let encoded = encoded.ok_or(IndexFlaw::Damaged)?;
        // SAFETY: the caller's promise.
        match unsafe { store::with_columns_from(file, || postcard::from_bytes(&encoded)) } {
            Ok(Ok(value)) => Ok(value),
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Err(IndexFlaw::Unmappable),
            Ok(Err(_)) | Err(_) => Err(IndexFlaw::Damaged),
        }
    }
}
