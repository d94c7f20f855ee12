//! The file of an index that is still being written.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

const PREFIX: &str = "tracelane-";
const SUFFIX: &str = ".partial";

/// Its writer holds a lock on it for as long as it lives.
pub(super) fn create(folder: &Path) -> io::Result<NamedTempFile> {
    sweep(folder);
    let created = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).tempfile_in(folder);
    // The whole error would name the temporary file.
    let file = created.map_err(|error| error.kind())?;
    platform::output::mark_unfinished(file.path())?;
    // Where the file system has no locks, nothing is swept either.
    let _ = file.as_file().lock();
    Ok(file)
}

/// Removes what killed writers left behind.
pub(super) fn sweep(folder: &Path) {
    for path in platform::entries(folder).iter().filter(|path| is_partial(path) && is_abandoned(path)) {
        let _ = fs::remove_file(path);
    }
}

fn is_partial(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(PREFIX.as_bytes()) && name.ends_with(SUFFIX.as_bytes())
}

fn is_abandoned(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    // An empty file may be one whose writer is about to lock it.
    file.metadata().is_ok_and(|metadata| metadata.len() > 0) && file.try_lock().is_ok()
}
