//! The hashes that name an index, and tell whether it still fits its archive. They are the same in every build.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::recording::Recording;
use rayon::prelude::*;
pub(super) use xxhash_rust::xxh3::{xxh3_64 as hash, xxh3_64_with_seed as hash_after};

pub(super) const EXTENSION: &str = "index";

pub(super) fn path_in(folder: &Path, anchor: &Path) -> PathBuf {
    folder.join(format!("{:016x}.{EXTENSION}", hash_of_path(anchor)))
}

fn hash_of_path(path: &Path) -> u64 {
    hash(path.as_os_str().as_encoded_bytes())
}

/// Of the names, sizes and times of the archive's files, in any order.
pub(super) fn fingerprint(recording: &Recording) -> u64 {
    recording.files().par_iter().map(|file| stamp(file)).reduce(|| 0, u64::wrapping_add)
}

fn stamp(path: &Path) -> u64 {
    let Ok(file) = fs::metadata(path) else { return hash_of_path(path) };
    let facts = [file.len() as i64, file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
    hash_after(bytemuck::bytes_of(&facts), hash_of_path(path))
}
