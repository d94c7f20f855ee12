//! The `index` command.

use std::path::{Path, PathBuf};

use super::arguments::Index;
use super::{console, print};
use crate::index::{self, Entry};
use crate::load::{LoadError, Progress};
use crate::opening::Failure;
use crate::{otf2, output, text};

fn describe(entry: &Entry) -> String {
    let (archive, state) =
        (entry.archive.as_ref().unwrap_or(&entry.path), entry.flaw.map_or("current", |flaw| flaw.describe()));
    format!("{:>9}  {state:<22}  {}", text::bytes(entry.bytes), text::printable(&archive.to_string_lossy()))
}

pub fn run(options: &Index) -> Result<(), Failure> {
    let cache = index::cache_folder().ok_or("There is no cache folder. Set HOME or XDG_CACHE_HOME.".to_owned())?;
    match &options.archive {
        _ if options.list => {
            Ok(print(|out| index::list(&cache).iter().try_for_each(|entry| writeln!(out, "{}", describe(entry))))?)
        }
        Some(archive) if !options.delete => build(archive, &cache, options),
        archive => delete(archive.as_ref(), &cache),
    }
}

fn build(archive: &Path, cache: &Path, options: &Index) -> Result<(), Failure> {
    let (paths, progress) = (otf2::locate(archive).map_err(LoadError::from)?, Progress::default());
    output::tidy_up_on_signal();
    let (trace, path) =
        console::with_progress_bar(&progress, || index::build(&paths, cache, options.folder.as_deref(), &progress))?;
    console::warn(&trace, false);
    if options.timings {
        console::timings(&progress, &trace, None);
    }
    let size = text::bytes(path.metadata().map_or(0, |file| file.len()));
    Ok(print(|out| writeln!(out, "Wrote {} ({size})", text::printable(&path.to_string_lossy())))?)
}

/// The path of an archive that is gone, resolved as far as it still exists.
fn former_place(given: &Path) -> PathBuf {
    let path = std::path::absolute(given).unwrap_or_default();
    let resolved = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolved).unwrap_or_default()
}

/// Without an archive, all of them.
fn delete(archive: Option<&PathBuf>, cache: &Path) -> Result<(), Failure> {
    let anchor_or_place = |given: &PathBuf| match otf2::locate(given) {
        Ok(paths) => Ok(paths.anchor),
        Err(several @ otf2::OpenError::Several { .. }) => Err(LoadError::from(several)),
        Err(_) => Ok(former_place(given)),
    };
    let (wanted, mut entries) = (archive.map(anchor_or_place).transpose()?, index::list(cache));
    entries.retain(|entry| wanted.as_ref().is_none_or(|wanted| entry.is_of(wanted)));
    if let Some(wanted) = wanted.filter(|_| entries.is_empty()) {
        return Err(
            format!("{} has no index. `tracelane index --list` shows those that exist.", wanted.display()).into()
        );
    }
    for entry in entries {
        index::delete(&entry).map_err(|error| format!("{} cannot be deleted: {error}.", entry.path.display()))?;
        print(|out| writeln!(out, "Deleted {}", describe(&entry).trim_start()))?;
    }
    Ok(())
}
