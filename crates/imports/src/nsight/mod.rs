//! What `nsys export --type sqlite` writes. A table is there only if it has rows, and its columns vary by version.

mod database;
mod gpu;
mod host;
mod mpi;
mod processes;

use std::path::Path;

use model::Diagnostics;
use rustc_hash::FxHashMap;

use crate::error::ImportError;
use crate::load::Watch;
use crate::staged::{Functions, Note, StagedFile};
use database::{Database, ReadError};
use processes::Processes;

struct Export<'a> {
    database: &'a Database<'a>,
    strings: FxHashMap<i64, String>,
    functions: Functions,
    processes: Processes,
    notes: Vec<Note>,
}

/// A name that the table of strings lacks is empty.
fn string(strings: &FxHashMap<i64, String>, id: Option<i64>) -> &str {
    id.and_then(|id| strings.get(&id)).map_or("", String::as_str)
}

pub fn read(path: &Path, watch: &Watch) -> Result<StagedFile, ImportError> {
    let staged = Database::open(path, watch).and_then(|database| stage(&database, path));
    watch.progress.add_bytes(path.metadata().map_or(0, |file| file.len()));
    staged.map_err(|error| match error {
        ReadError::Sqlite(error) => ImportError::Database(path.into(), error),
        ReadError::Stopped(error) => error.into(),
        ReadError::Rocpd => ImportError::Rocpd(path.into()),
    })
}

fn stage(database: &Database, path: &Path) -> Result<StagedFile, ReadError> {
    if database.has_table_starting("rocpd_") {
        return Err(ReadError::Rocpd);
    }
    let mut strings = FxHashMap::default();
    database.scan("StringIds", ["id", "value"], |[id, value]| {
        strings.extend(id.integer().map(|id| (id, value.text().into_owned())))
    })?;
    let mut origin = 0;
    database.scan("TARGET_INFO_SESSION_START_TIME", ["utcEpochNs"], |[time]| origin = time.integer().unwrap_or(0))?;
    let mut export = Export {
        database,
        strings,
        functions: Functions::default(),
        processes: Processes::default(),
        notes: Vec::new(),
    };
    export.add_api_calls()?;
    export.add_ranges()?;
    export.add_gpu_work()?;
    export.add_mpi()?;
    export.add_names()?;
    let mut diagnostics = Diagnostics::default();
    let processes = export.processes.finish(&mut diagnostics);
    let Export { functions, notes, .. } = export;
    Ok(StagedFile { path: path.into(), producer: "Nsight Systems", origin, functions, processes, notes, diagnostics })
}
