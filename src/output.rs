//! Writes files whole or not at all, and never into an archive.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::otf2::ArchivePaths;
use crate::trace::Trace;

/// Replaces the file at `path`, or at the end of its links, once `write` has succeeded.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = fs::metadata(&path).map_or(fs::Permissions::from_mode(0o666), |old| old.permissions());
    let folder = path.parent().unwrap_or(&path);
    // Asking first keeps the temporary file's name out of the error.
    fs::metadata(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(".tracelane")
        .permissions(permissions)
        .tempfile_in(folder)
        .map_err(|error| error.kind())?;
    let mut buffered = BufWriter::new(file.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Like [`replace`], for something made from `trace`. The error is for the user.
pub fn save(trace: &Trace, path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    if (ArchivePaths { anchor: trace.facts.anchor.clone() }).owns(path) {
        return Err(format!(
            "{} is part of the archive, which tracelane never writes to. Choose another place.",
            path.display()
        ));
    }
    replace(path, write).map_err(|error| format!("{} cannot be written: {error}.", path.display()))
}
