//! Writes files whole or not at all, and never into an archive.

use std::ffi::{CString, c_char, c_int};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use crate::archive_paths::{ArchivePaths, FileIdentity};

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(
        "{} is part of the archive {}, which tracelane never writes to. Choose another place.",
        path.display(),
        anchor.display()
    )]
    InArchive { path: PathBuf, anchor: PathBuf },
    #[error("{} cannot be written: {error}.", path.display())]
    Unwritable { path: PathBuf, error: io::Error },
}

/// The temporary file of the latest write. Its name is never freed, since a signal may come at any time.
static UNFINISHED: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

/// From now on Ctrl+C, or a request to end, deletes a half-written file first. It may hold gigabytes.
pub fn tidy_up_on_signal() {
    extern "C" fn tidy_up(signal: c_int) {
        delete_unfinished();
        // SAFETY: both may be called in a signal handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler is as above. A signal that is ignored, as under nohup, stays so.
        unsafe {
            if libc::signal(signal, libc::SIG_IGN) != libc::SIG_IGN {
                libc::signal(signal, tidy_up as *const () as libc::sighandler_t);
            }
        }
    }
}

/// It may be called in a signal handler.
pub fn delete_unfinished() {
    let path = UNFINISHED.load(SeqCst);
    if !path.is_null() {
        // SAFETY: the path is a live C string.
        unsafe { libc::unlink(path) };
    }
}

/// Makes `path` the file that a signal deletes.
pub fn mark_unfinished(path: &Path) -> io::Result<()> {
    UNFINISHED.store(CString::new(path.as_os_str().as_encoded_bytes())?.into_raw(), SeqCst);
    Ok(())
}

/// Where a path's links lead, even if nothing is there yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    Ok(std::iter::successors(Some(std::path::absolute(path)?), follow).take(MOST_LINKS).last().unwrap_or_default())
}

fn is_standard_output(file: &fs::Metadata) -> bool {
    let output = io::stdout().as_fd().try_clone_to_owned().and_then(|output| fs::File::from(output).metadata());
    output.is_ok_and(|output| FileIdentity::of(&output) == FileIdentity::of(file))
}

fn fill(file: &mut fs::File, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffered = BufWriter::with_capacity(1 << 16, file);
    write(&mut buffered)?;
    buffered.flush()
}

/// Replaces the file at `path`, or at the end of its links, once `write` has succeeded.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device, a pipe or a log behind /dev/stdout must stay what it is.
    if old.as_ref().is_some_and(|old| !old.is_file() || (path.is_symlink() && is_standard_output(old))) {
        return fill(&mut fs::File::options().append(true).open(path)?, write);
    }
    let path = behind_links(path)?;
    let folder = path.parent().unwrap_or(&path);
    // Asking first keeps the temporary file's name out of the error.
    fs::metadata(folder)?;
    let mode = old.as_ref().map_or(0o666, |old| old.mode());
    let create = |name: &Path| {
        mark_unfinished(name)?;
        fs::File::options().write(true).create_new(true).mode(mode).open(name)
    };
    let mut file =
        tempfile::Builder::new().prefix(".tracelane").make_in(folder, create).map_err(|error| error.kind())?;
    fill(file.as_file_mut(), write)?;
    if let Some(old) = old {
        // Some file systems have no permissions to keep.
        file.as_file().set_permissions(old.permissions()).ok();
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Whether `path` is a trace's one file, or would be read as one of the ranks in its folder.
fn is_recorded_in(anchor: &Path, path: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|found| FileIdentity::of(&found));
    let is_anchor = |path: &Path| identity(path).is_some_and(|found| Some(found) == identity(anchor));
    is_anchor(path) || (crate::has_extension(path, &["json", "gz", "sqlite"]) && path.parent().is_some_and(is_anchor))
}

/// A path that is no part of a recording.
pub struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// For something made from the archive at `anchor`. It may have to list all of that archive's files.
    pub fn checked(anchor: &Path, path: &'a Path) -> Result<Self, SaveError> {
        let places = [path.into(), behind_links(path).unwrap_or_else(|_| path.into())];
        let others = places.iter().flat_map(|place| ArchivePaths::around(place));
        let mut archives = std::iter::once(ArchivePaths { anchor: anchor.into() }).chain(others);
        if let Some(archive) = archives.find(|archive| places.iter().any(|place| archive.owns(place))) {
            return Err(SaveError::InArchive { path: path.into(), anchor: archive.anchor });
        }
        if places.iter().any(|place| is_recorded_in(anchor, place)) {
            return Err(SaveError::InArchive { path: path.into(), anchor: anchor.into() });
        }
        Ok(Destination(path))
    }

    /// Like [`replace`].
    pub fn save(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), SaveError> {
        let Destination(path) = self;
        match replace(path, write) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(SaveError::Unwritable { path: path.into(), error })
            }
            _ => Ok(()),
        }
    }
}

/// Like [`replace`], for something made from the archive at `anchor`.
pub fn save(anchor: &Path, path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), SaveError> {
    Destination::checked(anchor, path)?.save(write)
}
