//! Maps a trace from its index.

use std::fs::File;
use std::io;
use std::path::Path;

use model::query::IndexFlaw;
use platform::ArchivePaths;
use store::Trace;

use super::format::Header;
use super::hashes::path_in;

/// Nothing if `cache` has no index of this archive.
pub(crate) fn open(cache: &Path, paths: &ArchivePaths) -> Result<Option<Trace>, IndexFlaw> {
    let Ok(file) = File::open(path_in(cache, &paths.anchor)) else { return Ok(None) };
    let encoded = Header::read(&file).ok_or(IndexFlaw::Damaged)?.check(&file, paths)?;
    // SAFETY: an index gets its name once it is complete, and is then only ever replaced whole or deleted. Like any
    // mapped file, it relies on other programs to leave it alone.
    let mapped = unsafe { store::with_columns_from(&file, || postcard::from_bytes::<Trace>(&encoded)) };
    match mapped {
        Ok(Ok(mut trace)) => {
            trace.facts.anchor = paths.anchor.clone().into();
            Ok(Some(trace))
        }
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Err(IndexFlaw::Unmappable),
        Ok(Err(_)) | Err(_) => Err(IndexFlaw::Damaged),
    }
}
