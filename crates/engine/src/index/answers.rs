//! The questions about indices. None needs an open archive.

use std::path::{Path, PathBuf};

use model::query::{BuildIndex, DeleteIndices, IndexEntry};
use model::{Failure, Progress};

use super::error::IndexError;
use super::writing::Built;
use super::{cache, writing};
use crate::recording::Recording;

pub(crate) fn build(question: &BuildIndex, cache: Option<&Path>, progress: &Progress) -> Result<Built, Failure> {
    let cache = cache.ok_or(IndexError::NoCache)?;
    let recording = Recording::locate(&question.archive, question.merges)?;
    Ok(writing::build(&recording, cache, question.folder.as_deref(), progress)?)
}

pub(crate) fn list(cache: Option<&Path>) -> Result<Vec<IndexEntry>, Failure> {
    Ok(cache::list(cache.ok_or(IndexError::NoCache)?))
}

pub(crate) fn delete(
    question: &DeleteIndices,
    cache: Option<&Path>,
    on_deleted: &mut dyn FnMut(IndexEntry),
) -> Result<(), Failure> {
    let cache = cache.ok_or(IndexError::NoCache)?;
    let entries = match &question.archive {
        Some(archive) => indices_of(archive, cache)?,
        None => cache::list(cache),
    };
    for entry in entries {
        cache::delete(&entry).map_err(|cause| IndexError::NotDeleted { path: entry.path.to_path_buf(), cause })?;
        on_deleted(entry);
    }
    Ok(())
}

/// At least one. The archive need not exist any more.
fn indices_of(given: &Path, cache: &Path) -> Result<Vec<IndexEntry>, Failure> {
    let located = Recording::locate(given, false).map(|recording| recording.anchor().to_path_buf());
    let archive = match located.map_err(Failure::from) {
        Ok(anchor) => anchor,
        Err(Failure::SeveralArchives { folder, .. }) if super::hashes::path_in(cache, &folder).exists() => {
            let merged = super::hashes::path_in(cache, &folder);
            return Ok(cache::list(cache).into_iter().filter(|entry| *entry.path == *merged).collect());
        }
        Err(several @ Failure::SeveralArchives { .. }) => return Err(several),
        Err(_) => former_place(given),
    };
    let mut entries = cache::list(cache);
    entries.retain(|entry| cache::is_index_of(entry, &archive));
    if entries.is_empty() {
        return Err(IndexError::NotIndexed { archive }.into());
    }
    Ok(entries)
}

/// The path of an archive that is gone, resolved as far as it still exists.
fn former_place(given: &Path) -> PathBuf {
    let path = std::path::absolute(given).unwrap_or_default();
    let resolved = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolved).unwrap_or_default()
}
