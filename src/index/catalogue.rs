//! The index files in the cache folder. One that was written elsewhere has a link there.

use super::*;

const PARTIAL: &str = "partial";

pub struct Entry {
    /// In the cache folder.
    pub path: PathBuf,
    pub archive: Option<PathBuf>,
    pub bytes: u64,
    pub flaw: Option<Flaw>,
}

impl Entry {
    /// `given` is an anchor, or a folder that held one, itself or one level down.
    pub fn is_of(&self, given: &Path) -> bool {
        self.path.parent().is_some_and(|cache| self.path == path_in(cache, given))
            || self.archive.as_ref().is_some_and(|own| own.ancestors().take(3).any(|place| place == given))
    }
}

fn files_ending(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// Removes what killed writers left behind. A live writer holds a lock on its file.
fn sweep(folder: &Path) {
    let is_ours =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"tracelane-"));
    // An empty file may be one whose writer is about to lock it.
    let is_abandoned = |file: File| file.metadata().is_ok_and(|own| own.len() > 0) && file.try_lock().is_ok();
    for path in files_ending(folder, PARTIAL)
        .into_iter()
        .filter(is_ours)
        .filter(|path| File::open(path).is_ok_and(is_abandoned))
    {
        _ = fs::remove_file(path);
    }
}

pub(super) fn partial_file(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    sweep(folder);
    let file = tempfile::Builder::new()
        .prefix("tracelane-")
        .suffix(&format!(".{PARTIAL}"))
        .tempfile_in(folder)
        .map_err(|error| error.kind())?;
    crate::output::mark_unfinished(file.path())?;
    // Where the file system has no locks, nothing is swept either.
    _ = file.as_file().lock();
    Ok(file)
}

/// Deletes the index that `in_cache` links to, which nothing would lead to once it is replaced by `target`.
pub(super) fn delete_superseded(in_cache: &Path, target: &Path) {
    let is_index = |path: &PathBuf| File::open(path).ok().as_ref().and_then(anchor_of).is_some();
    let old = fs::read_link(in_cache).ok().filter(|old| old != target).filter(is_index);
    old.into_iter().for_each(|old| _ = fs::remove_file(old));
}

pub(super) fn link(in_cache: &Path, target: &Path) -> io::Result<()> {
    if fs::canonicalize(in_cache).ok() == Some(fs::canonicalize(target)?) {
        return Ok(());
    }
    let link = tempfile::Builder::new()
        .make_in(in_cache.parent().unwrap_or(in_cache), |path| std::os::unix::fs::symlink(target, path))?;
    Ok(link.persist(in_cache).map(drop)?)
}

pub fn list(cache: &Path) -> Vec<Entry> {
    sweep(cache);
    let entry = |path: PathBuf| {
        let file = File::open(&path).ok();
        let archive = file.as_ref().and_then(anchor_of).map(|(_, anchor)| anchor);
        let checked = file
            .as_ref()
            .zip(archive.clone())
            .map_or(Err(if path.exists() { Flaw::Damaged } else { Flaw::Deleted }), |(file, anchor)| {
                check(file, &ArchivePaths { anchor })
            });
        Entry { bytes: fs::metadata(&path).map_or(0, |own| own.len()), path, archive, flaw: checked.err() }
    };
    let mut entries: Vec<_> = files_ending(cache, "index").into_iter().map(entry).collect();
    entries.sort_by(|a, b| a.archive.cmp(&b.archive));
    entries
}

pub fn delete(entry: &Entry) -> io::Result<()> {
    // Only a file that is seen to be an index is deleted through a link.
    if entry.path.is_symlink() && entry.archive.is_some() {
        fs::remove_file(fs::canonicalize(&entry.path)?)?;
    }
    fs::remove_file(&entry.path)
}
