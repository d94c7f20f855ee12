//! The file of an index that is still being written.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use platform::process;
use tempfile::NamedTempFile;

use super::hashes::hash;

const PREFIX: &str = "tracelane-";
const SUFFIX: &str = ".partial";
/// For this long a file that cannot be judged otherwise is taken to be in use.
const PATIENCE: Duration = Duration::from_hours(24);

/// A file's name says who writes it, since locks may be missing or, as with Lustre's `localflock`, hold on one node only.
#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Running,
    Gone,
    OnAnotherHost,
    Unnamed,
}

#[derive(Clone, Copy, PartialEq)]
enum Lock {
    Held,
    Free,
    Unsupported,
}

fn this_host() -> String {
    format!("{:016x}", hash(process::host_name().as_bytes()))
}

/// Its writer holds a lock on it for as long as it lives, where there are locks.
pub(super) fn create(folder: &Path) -> io::Result<NamedTempFile> {
    sweep(folder);
    let prefix = format!("{PREFIX}{}-{}-", this_host(), std::process::id());
    let created = tempfile::Builder::new().prefix(&prefix).suffix(SUFFIX).tempfile_in(folder);
    // The whole error would name the temporary file.
    let file = created.map_err(|error| error.kind())?;
    platform::output::mark_unfinished(file.path())?;
    let _ = file.as_file().try_lock();
    Ok(file)
}

/// Removes what killed writers left behind.
pub(super) fn sweep(folder: &Path) {
    for path in platform::entries(folder) {
        let Some(writer) = writer_of(&path) else { continue };
        // NFS gives an exclusive lock only on a file that is open for writing.
        let Ok(file) = File::options().read(true).write(true).open(&path) else { continue };
        let lock = match file.try_lock() {
            Ok(()) => Lock::Free,
            Err(TryLockError::WouldBlock) => Lock::Held,
            Err(TryLockError::Error(_)) => Lock::Unsupported,
        };
        let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        drop(file);
        if is_abandoned(writer, lock, age.unwrap_or_default()) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Nothing for any other file.
fn writer_of(path: &Path) -> Option<Writer> {
    let name = path.file_name()?.to_str()?.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?;
    let [host, id, _] = name.split('-').collect::<Vec<_>>()[..] else { return Some(Writer::Unnamed) };
    Some(match id.parse() {
        Err(_) => Writer::Unnamed,
        Ok(_) if host != this_host() => Writer::OnAnotherHost,
        Ok(id) if process::is_running(id) => Writer::Running,
        Ok(_) => Writer::Gone,
    })
}

fn is_abandoned(writer: Writer, lock: Lock, age: Duration) -> bool {
    match (writer, lock) {
        (_, Lock::Held) => false,
        (Writer::Gone, _) | (Writer::Unnamed, Lock::Free) => true,
        // A running process may have inherited the number.
        _ => age > PATIENCE,
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn without_locks_the_writer_or_the_age_decides() {
        let writers = [Writer::Running, Writer::Gone, Writer::OnAnotherHost, Writer::Unnamed];
        assert_eq!(
            writers.map(|writer| is_abandoned(writer, Lock::Unsupported, Duration::ZERO)),
            [false, true, false, false]
        );
        assert_eq!(writers.map(|writer| is_abandoned(writer, Lock::Unsupported, 2 * PATIENCE)), [true; 4]);
        assert_eq!(writers.map(|writer| is_abandoned(writer, Lock::Held, 2 * PATIENCE)), [false; 4]);
    }

    #[test]
    fn empty_leftovers_go_and_files_in_use_stay() {
        let folder = tempfile::tempdir().unwrap();
        let in_use = create(folder.path()).unwrap();
        let put = |name: &str| File::create(folder.path().join(name)).unwrap();
        put("tracelane-aB3xYz.partial");
        put(&format!("tracelane-{}-{}-x.partial", this_host(), i32::MAX));
        put("tracelane-other-7-old.partial").set_modified(SystemTime::now() - 2 * PATIENCE).unwrap();
        put("tracelane-other-7-new.partial");
        put("notes.partial");
        sweep(folder.path());
        let expected = [
            folder.path().join("notes.partial"),
            in_use.path().into(),
            folder.path().join("tracelane-other-7-new.partial"),
        ];
        assert_eq!(platform::entries(folder.path()), expected);
    }
}
