//! From whatever the user pointed at to an archive's anchor file.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use platform::{ArchivePaths, entries, has_extension, starts_like_an_anchor};

use crate::error::OpenError;

const PACKED: &[&str] = &["tar", "gz", "tgz", "bz2", "xz", "zst", "zip", "7z"];

pub fn locate(given: &Path) -> Result<ArchivePaths, OpenError> {
    let resolved = fs::canonicalize(given).map_err(|error| OpenError::from_io(given.into(), error, explain_missing))?;
    let anchor = if let Some(anchor) = beside_linked_events(given) {
        anchor
    } else if resolved.is_dir() {
        in_folder(&resolved)?
    } else {
        of_file(&among_its_archive(given).unwrap_or(resolved))?
    };
    let is_stray_link = anchor.is_symlink() && !anchor.with_extension("def").is_file();
    let anchor = if is_stray_link { fs::canonicalize(&anchor).unwrap_or(anchor) } else { anchor };
    Ok(ArchivePaths { anchor })
}

/// A link among the archive's other files stays where it is: data stores link every file.
fn among_its_archive(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok().filter(|file| file.with_extension("def").is_file())?;
    Some(fs::canonicalize(file.parent()?).ok()?.join(file.file_name()?))
}

/// The anchor of an event folder that is a link to elsewhere, such as scratch space, or of a file in one.
fn beside_linked_events(given: &Path) -> Option<PathBuf> {
    let given = std::path::absolute(given).ok()?;
    let events = if has_extension(&given, &["evt", "def"]) { given.parent()? } else { &given };
    let events = fs::canonicalize(events.parent()?).ok()?.join(events.file_name()?);
    Some(events.with_added_extension("otf2"))
        .filter(|anchor| events.is_symlink() && anchor.is_file() && holds_events(&events))
}

fn anchors_in(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|path| has_extension(path, &["otf2"]) && path.is_file()).collect()
}

fn holds_events(folder: &Path) -> bool {
    entries(folder).iter().any(|path| has_extension(path, &["evt"]))
}

fn explain_missing(path: PathBuf) -> OpenError {
    let events = path.with_extension("");
    if has_extension(&path, &["otf2"]) && holds_events(&events) {
        without_anchor(&events)
    } else {
        OpenError::NotFound(path)
    }
}

fn without_anchor(events: &Path) -> OpenError {
    let anchor = events.with_added_extension("otf2");
    if events.with_added_extension("def").is_file() {
        OpenError::AnchorMissing(anchor)
    } else {
        OpenError::OnlyEvents { events: events.into(), anchor }
    }
}

fn of_file(file: &Path) -> Result<PathBuf, OpenError> {
    if !file.is_file() {
        return Err(OpenError::NotAnAnchor(file.into()));
    }
    if file.extension() == Some(OsStr::new("otf2")) {
        return Ok(file.into());
    }
    if has_extension(file, PACKED) {
        return Err(OpenError::Packed(file.into()));
    }
    if has_extension(file, &["otf"]) {
        return Err(OpenError::Otf1(file.into()));
    }
    if starts_like_an_anchor(file) {
        return Err(OpenError::AnchorMisnamed(file.into()));
    }
    let folder = file.parent().unwrap_or(file);
    let beside = file.with_extension("otf2");
    if has_extension(file, &["def", "marker", "thumb", "evt", "snap", "srm"]) {
        // Thumbnails are named like traces.0.thumb.
        let candidates =
            [beside.clone(), beside.with_extension("").with_extension("otf2"), folder.with_added_extension("otf2")];
        return match candidates.into_iter().find(|anchor| anchor.is_file()) {
            Some(anchor) => Ok(anchor),
            None if holds_events(folder) => Err(without_anchor(folder)),
            None => Err(OpenError::AnchorMissing(beside)),
        };
    }
    let is_score_p_file =
        has_extension(file, &["cubex"]) || file.ends_with("scorep.cfg") || file.ends_with("MANIFEST.md");
    if is_score_p_file { in_folder(folder) } else { Err(OpenError::NotAnAnchor(file.into())) }
}

fn in_folder(folder: &Path) -> Result<PathBuf, OpenError> {
    fs::read_dir(folder).map_err(|error| OpenError::Unreadable(folder.into(), error))?;
    let beside = folder.with_added_extension("otf2");
    let mut anchors = anchors_in(folder);
    if anchors.is_empty() && beside.is_file() {
        return Ok(beside);
    }
    let subfolders: Vec<_> = entries(folder).into_iter().filter(|path| path.is_dir()).collect();
    if anchors.is_empty() {
        anchors = subfolders.iter().flat_map(|subfolder| anchors_in(subfolder)).collect();
    }
    // A link such as "latest" is not a second archive.
    let mut seen = HashSet::new();
    anchors.retain(|anchor| seen.insert(fs::canonicalize(anchor).ok()));
    match anchors.as_slice() {
        [] => Err(explain_folder(folder, &subfolders)),
        [only] => of_file(only),
        _ => Err(OpenError::Several { folder: folder.into(), anchors }),
    }
}

fn explain_folder(folder: &Path, subfolders: &[PathBuf]) -> OpenError {
    let near = || std::iter::once(folder).chain(subfolders.iter().map(PathBuf::as_path));
    let file_ending = |extensions: &[&str]| near().flat_map(entries).find(|file| has_extension(file, extensions));
    let below = subfolders.iter().map(|subfolder| subfolder.join("traces"));
    if let Some(events) = near().map(Path::to_path_buf).chain(below).find(|folder| holds_events(folder)) {
        without_anchor(&events)
    } else if let Some(profile) = file_ending(&["cubex"]) {
        OpenError::OnlyProfile(profile.parent().unwrap_or(folder).into())
    } else if let Some(old) = file_ending(&["otf"]) {
        OpenError::Otf1(old)
    } else if let Some(packed) = entries(folder).into_iter().find(|file| has_extension(file, PACKED)) {
        OpenError::Packed(packed)
    } else {
        OpenError::NoArchive(folder.into())
    }
}
