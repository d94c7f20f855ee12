//! Writes a pack's files into a folder, which none of them can leave or overfill.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use model::{Progress, text};
use platform::TemporaryFolder;

use super::entries::{Content, Format, visit_files};

#[derive(Debug, thiserror::Error)]
pub(crate) enum PackError {
    #[error("{pack} cannot be unpacked: {}.\nIf it is cut short or damaged, copy it again. Otherwise unpack it yourself.", text::shortened(&cause.to_string(), 200))]
    Unreadable { pack: PathBuf, cause: io::Error },
    #[error("{pack} is refused: its entry {} leads out of its folder.\nPack the run again, from a folder above it.", text::shortened(&name.to_string_lossy(), 200))]
    Escapes { pack: PathBuf, name: PathBuf },
    #[error(
        "{pack} unpacks to at least {}, and {} has {} free.\nSet TMPDIR to a folder with more room.",
        text::bytes(*needed), std::env::temp_dir().display(), text::bytes(*free)
    )]
    NoRoom { pack: PathBuf, needed: u64, free: u64 },
    #[error("Nothing can be unpacked in {}: {}.\nSet TMPDIR to another folder.", std::env::temp_dir().display(), .0.kind())]
    NotWritten(io::Error),
    /// What is wrong with the run in it.
    #[error("{0}")]
    Inside(String),
    #[error("Unpacking was cancelled.")]
    Cancelled,
}

enum Stop {
    Unreadable(io::Error),
    Other(PackError),
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Stop::Unreadable(cause)
    }
}

/// A name that collides with another, or is too long, is the pack's fault and not the disk's.
fn not_written(cause: io::Error) -> Stop {
    use io::ErrorKind::*;
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge | PermissionDenied | ReadOnlyFilesystem => {
            Stop::Other(PackError::NotWritten(cause))
        }
        _ => Stop::Unreadable(cause),
    }
}

struct Unpacking<'a> {
    pack: &'a Path,
    folder: &'a Path,
    progress: &'a Progress,
    free: u64,
    needed: u64,
}

/// Returns the files. Nothing is written until all are known to fit.
pub fn unpack(
    pack: &Path,
    format: Format,
    folder: &TemporaryFolder,
    progress: &Progress,
) -> Result<Vec<PathBuf>, PackError> {
    let free = folder.free_bytes().map_err(PackError::NotWritten)?;
    let mut unpacking = Unpacking { pack, folder: folder.path(), progress, free, needed: 0 };
    let mut files = Vec::new();
    let outcome =
        visit_files(pack, format, &mut |name, content| unpacking.admit(name, &content).map(drop)).and_then(|()| {
            progress.expect_bytes(std::mem::take(&mut unpacking.needed));
            visit_files(pack, format, &mut |name, content| {
                let Some(path) = unpacking.admit(name, &content)? else { return Ok(()) };
                unpacking.write(&path, content)?;
                files.push(path);
                Ok(())
            })
        });
    match outcome {
        Ok(()) => Ok(files),
        Err(Stop::Unreadable(cause)) => Err(PackError::Unreadable { pack: pack.into(), cause }),
        Err(Stop::Other(error)) => Err(error),
    }
}

impl Unpacking<'_> {
    /// A leading slash is dropped, as tar drops it.
    fn place_of(&self, name: &Path) -> Result<PathBuf, Stop> {
        if name.components().any(|part| part == Component::ParentDir) {
            return Err(Stop::Other(PackError::Escapes { pack: self.pack.into(), name: name.into() }));
        }
        Ok(self
            .folder
            .components()
            .chain(name.components().filter(|part| matches!(part, Component::Normal(_))))
            .collect())
    }

    fn check_cancel(&self) -> Result<(), Stop> {
        self.progress.check().map_err(|_| Stop::Other(PackError::Cancelled))
    }

    /// Where an entry goes, if it is wanted.
    fn admit(&mut self, name: &Path, content: &Content) -> Result<Option<PathBuf>, Stop> {
        const BLOCK: u64 = 4096;
        self.check_cancel()?;
        let path = self.place_of(name)?;
        let size = if let Content::Bytes { size, .. } = content { *size } else { 0 };
        self.needed = self.needed.saturating_add(size.max(BLOCK));
        if self.needed > self.free {
            return Err(Stop::Other(PackError::NoRoom {
                pack: self.pack.into(),
                needed: self.needed,
                free: self.free,
            }));
        }
        // macOS adds one for each file, with the same ending.
        let is_resource_fork = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
        Ok((!is_resource_fork && path != self.folder).then_some(path))
    }

    fn write(&self, path: &Path, content: Content) -> Result<(), Stop> {
        const PIECE: u64 = 1 << 20;
        fs::create_dir_all(path.parent().unwrap_or(self.folder)).map_err(not_written)?;
        let (size, reader) = match content {
            Content::SameAs(_) if path.exists() => return Ok(()),
            Content::SameAs(earlier) => return fs::hard_link(self.place_of(&earlier)?, path).map_err(not_written),
            Content::Bytes { size, reader } => (size, reader),
        };
        let mut file = File::create(path).map_err(not_written)?;
        let mut piece = Vec::new();
        let mut left = size;
        // It reads to the very end, where a zip entry's checksum is compared.
        while reader.take(PIECE).read_to_end(&mut piece)? > 0 {
            self.check_cancel()?;
            left = left
                .checked_sub(piece.len() as u64)
                .ok_or_else(|| io::Error::other("an entry is longer than it says"))?;
            file.write_all(&piece).map_err(not_written)?;
            self.progress.add_bytes(piece.len() as u64);
            piece.clear();
        }
        if left > 0 { Err(io::Error::other("it ends within an entry").into()) } else { Ok(()) }
    }
}
