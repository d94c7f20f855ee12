//! Where an archive's files are.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// They all share the anchor's stem.
#[derive(Clone, Debug, PartialEq)]
pub struct ArchivePaths {
    pub anchor: PathBuf,
}

impl ArchivePaths {
    pub fn definitions(&self) -> PathBuf {
        self.anchor.with_extension("def")
    }

    pub fn markers(&self) -> PathBuf {
        self.anchor.with_extension("marker")
    }

    pub fn event_folder(&self) -> PathBuf {
        self.anchor.with_extension("")
    }

    pub fn events(&self, location: u64) -> PathBuf {
        self.event_folder().join(format!("{location}.evt"))
    }

    pub fn local_definitions(&self, location: u64) -> PathBuf {
        self.event_folder().join(format!("{location}.def"))
    }

    /// The locations that have a file with this extension, whether or not they are defined.
    pub fn locations_with(&self, extension: &str) -> Vec<u64> {
        let files = entries(&self.event_folder()).into_iter().filter(|file| has_extension(file, &[extension]));
        files.filter_map(|file| file.file_stem()?.to_str()?.parse().ok()).collect()
    }

    /// The archives that `path` may be a file of, going by its name.
    pub fn around(path: &Path) -> Vec<Self> {
        let Ok(path) = std::path::absolute(path) else { return Vec::new() };
        let (folder, beside) = (path.parent().unwrap_or(&path), path.with_extension("otf2"));
        let resolved = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
        let beside = resolved.join(beside.file_name().unwrap_or_default());
        let of_thumbnail = beside.with_extension("").with_extension("otf2");
        let anchors =
            [beside, of_thumbnail, folder.with_added_extension("otf2"), resolved.with_added_extension("otf2")];
        let is_anchor = |anchor: &PathBuf| anchor.is_file() && super::anchor::starts_like_an_anchor(anchor);
        anchors.into_iter().filter(is_anchor).map(|anchor| ArchivePaths { anchor }).collect()
    }

    /// Whether writing to `path` would replace a file of the archive, or add one to its event folder.
    pub fn owns(&self, path: &Path) -> bool {
        let resolved = |path: &Path| fs::canonicalize(path).ok();
        let in_place =
            std::path::absolute(path).ok().and_then(|path| Some(resolved(path.parent()?)?.join(path.file_name()?)));
        let own = ["otf2", "def", "marker"].map(|extension| self.anchor.with_extension(extension));
        // Thumbnails are named like traces.0.thumb.
        let is_thumbnail = |path: &Path| {
            has_extension(path, &["thumb"]) && path.with_extension("").with_extension("otf2") == self.anchor
        };
        let is_in_event_folder =
            |path: &Path| resolved(&self.event_folder()).is_some_and(|folder| path.starts_with(folder));
        // The archive's files may be links, to anywhere.
        let identity =
            |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
        let is_linked = |target| {
            let in_folder = fs::read_dir(self.event_folder()).into_iter().flatten().flatten();
            let links = in_folder.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            links.map(|link| link.path()).chain(own.clone()).any(|file| identity(&file) == Some(target))
        };
        let has_its_place = |path: PathBuf| is_in_event_folder(&path) || is_thumbnail(&path) || own.contains(&path);
        [in_place, resolved(path)].into_iter().flatten().any(has_its_place) || identity(path).is_some_and(is_linked)
    }
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    // macOS adds a "._name" beside each file that it copies.
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"._"));
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}
