//! The hashes that name an index, and tell whether it still fits this program and its archive.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use platform::ArchivePaths;
use rayon::prelude::*;

pub(super) const EXTENSION: &str = "index";

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn path_in(folder: &Path, anchor: &Path) -> PathBuf {
    folder.join(format!("{:016x}.{EXTENSION}", hash(anchor)))
}

/// build.rs hashes the sources that decide what an index holds, so no one has to remember to count versions.
pub(super) fn version() -> u64 {
    hash((env!("INDEX_SOURCES_HASH"), otf2::library_version(), std::env::consts::ARCH))
}

/// Of the names, sizes and times of the archive's files, in any order.
pub(super) fn fingerprint(paths: &ArchivePaths) -> u64 {
    let in_event_folder = fs::read_dir(paths.event_folder()).into_iter().flatten().flatten();
    let mut files: Vec<_> = in_event_folder.map(|entry| entry.path()).collect();
    files.extend([paths.anchor.clone(), paths.definitions(), paths.markers()]);
    files.par_iter().map(|file| stamp(file)).reduce(|| 0, u64::wrapping_add)
}

fn stamp(path: &Path) -> u64 {
    match fs::metadata(path) {
        Ok(file) => hash((path, file.len(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())),
        Err(_) => hash(path),
    }
}
