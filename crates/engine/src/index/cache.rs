//! The index files in the cache folder. One that was written elsewhere has a link there.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use model::query::{IndexEntry, IndexFlaw};

use super::format::Header;
use super::hashes::{EXTENSION, path_in};
use super::partial;
use super::reading::sections_of;
use crate::recording::Recording;

/// In order of archive.
pub(super) fn list(cache: &Path) -> Vec<IndexEntry> {
    partial::sweep(cache);
    let mut entries: Vec<_> = index_files(cache).map(examine).collect();
    // As paths, which compare by their components.
    entries.sort_by(|a, b| a.archive.as_deref().cmp(&b.archive.as_deref()));
    entries
}

fn index_files(cache: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(cache).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
}

fn examine(path: PathBuf) -> IndexEntry {
    let bytes = fs::metadata(&path).map_or(0, |file| file.len());
    if let Ok(file) = File::open(&path)
        && let Some(header) = Header::read(&file)
    {
        let flaw = sections_of(&header, &file, &Recording::at_anchor(&header.anchor)).err();
        return IndexEntry { path: path.into(), archive: Some(header.anchor.into()), bytes, flaw };
    }
    let flaw = if path.exists() { IndexFlaw::Damaged } else { IndexFlaw::Deleted };
    IndexEntry { path: path.into(), archive: None, bytes, flaw: Some(flaw) }
}

/// `given` is an anchor, or a folder that held one, itself or one level down.
pub(super) fn is_index_of(entry: &IndexEntry, given: &Path) -> bool {
    entry.path.parent().is_some_and(|cache| *entry.path == path_in(cache, given))
        || entry.archive.as_ref().is_some_and(|anchor| anchor.ancestors().take(3).any(|place| place == given))
}

pub(super) fn delete(entry: &IndexEntry) -> io::Result<()> {
    let path: &Path = &entry.path;
    // Only a file that is seen to be an index is deleted through a link.
    if path.is_symlink() && entry.archive.is_some() {
        fs::remove_file(fs::canonicalize(path)?)?;
    }
    fs::remove_file(path)
}

/// Deletes the index that `in_cache` links to, which nothing would lead to once it is replaced by `target`.
pub(super) fn delete_superseded(in_cache: &Path, target: &Path) {
    if let Ok(linked) = fs::read_link(in_cache)
        && linked != target
        && File::open(&linked).is_ok_and(|file| Header::read(&file).is_some())
    {
        let _ = fs::remove_file(linked);
    }
}

/// Earlier versions gave an archive's index another name, under which nothing would replace it.
pub(super) fn delete_under_other_names(in_cache: &Path, anchor: &Path) {
    let is_of_archive = |path: &PathBuf| {
        File::open(path).is_ok_and(|file| Header::read(&file).is_some_and(|header| header.anchor == anchor))
    };
    let others = index_files(in_cache.parent().unwrap_or(in_cache)).filter(|path| path != in_cache);
    for path in others.filter(is_of_archive) {
        let _ = delete(&examine(path));
    }
}

pub(super) fn link(in_cache: &Path, target: &Path) -> io::Result<()> {
    if fs::canonicalize(in_cache).ok() == Some(fs::canonicalize(target)?) {
        return Ok(());
    }
    let cache = in_cache.parent().unwrap_or(in_cache);
    let link = tempfile::Builder::new().make_in(cache, |path| symlink(target, path))?;
    link.persist(in_cache)?;
    Ok(())
}
