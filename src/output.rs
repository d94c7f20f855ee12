//! Writes files whole or not at all, and never into an archive.

use std::ffi::{CString, c_char, c_int};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

use crate::otf2::ArchivePaths;
use crate::trace::Trace;

/// The temporary file of the latest write. Its name is never freed, since a signal may come at any time.
static UNFINISHED: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

/// From now on Ctrl+C, or a request to end, deletes a half-written file first. It may hold gigabytes.
pub fn tidy_up_on_signal() {
    extern "C" fn tidy_up(signal: c_int) {
        let path = UNFINISHED.load(SeqCst);
        // SAFETY: these three may be called in a signal handler, and the path is a live C string.
        unsafe {
            if !path.is_null() {
                libc::unlink(path);
            }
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

/// Replaces the file at `path`, or at the end of its links, once `write` has succeeded.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &mut fs::File| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffered).and_then(|()| buffered.flush())
    };
    // A device or a pipe has no contents to keep, and must stay what it is.
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return fill(&mut fs::File::options().write(true).open(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mode = fs::metadata(&path).map_or(0o666, |old| old.mode());
    let folder = path.parent().unwrap_or(&path);
    // Asking first keeps the temporary file's name out of the error.
    fs::metadata(folder)?;
    let create = |name: &Path| {
        UNFINISHED.store(CString::new(name.as_os_str().as_encoded_bytes())?.into_raw(), SeqCst);
        fs::File::options().write(true).create_new(true).mode(mode).open(name)
    };
    let mut file =
        tempfile::Builder::new().prefix(".tracelane").make_in(folder, create).map_err(|error| error.kind())?;
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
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
    match replace(path, write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("{} cannot be written: {error}.", path.display()))
        }
        _ => Ok(()),
    }
}
