//! Where an archive's files are.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// They all share the anchor's stem.
#[derive(Clone, Debug, PartialEq)]
pub struct ArchivePaths {
    pub anchor: PathBuf,
}

impl ArchivePaths {
    /// What an anchor holds after its chunk header and byte order.
    pub const ANCHOR_MAGIC: &[u8] = b"OTF2\0";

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
    pub(crate) fn around(path: &Path) -> Vec<Self> {
        let Ok(path) = std::path::absolute(path) else { return Vec::new() };
        let folder = path.parent().unwrap_or(&path);
        let resolved = fs::canonicalize(folder).unwrap_or_else(|_| folder.into());
        let beside = resolved.join(path.with_extension("otf2").file_name().unwrap_or_default());
        let of_thumbnail = anchor_of_thumbnail(&beside);
        let anchors =
            [beside, of_thumbnail, folder.with_added_extension("otf2"), resolved.with_added_extension("otf2")];
        let is_anchor = |anchor: &PathBuf| anchor.is_file() && starts_like_an_anchor(anchor);
        anchors.into_iter().filter(is_anchor).map(|anchor| ArchivePaths { anchor }).collect()
    }

    /// Whether writing to `path` would replace a file of the archive, or add one to its event folder.
    pub fn owns(&self, path: &Path) -> bool {
        let places = [in_resolved_folder(path), fs::canonicalize(path).ok()];
        places.iter().flatten().any(|place| self.has_place(place)) || self.links_to(path)
    }

    fn files_beside_events(&self) -> [PathBuf; 3] {
        [self.anchor.with_extension("otf2"), self.definitions(), self.markers()]
    }

    fn has_place(&self, path: &Path) -> bool {
        let is_in_event_folder = fs::canonicalize(self.event_folder()).is_ok_and(|folder| path.starts_with(folder));
        let is_thumbnail = has_extension(path, &["thumb"]) && anchor_of_thumbnail(path) == self.anchor;
        is_in_event_folder || is_thumbnail || self.files_beside_events().iter().any(|file| file == path)
    }

    /// The archive's files may be links, to anywhere.
    fn links_to(&self, path: &Path) -> bool {
        let Some(target) = FileIdentity::at(path) else { return false };
        let in_folder = fs::read_dir(self.event_folder()).into_iter().flatten().flatten();
        let links = in_folder.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let mut files = links.map(|link| link.path()).chain(self.files_beside_events());
        files.any(|file| FileIdentity::at(&file) == Some(target))
    }
}

/// The same under all of a file's names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FileIdentity {
    device: u64,
    inode: u64,
}

impl FileIdentity {
    pub fn of(file: &fs::Metadata) -> Self {
        FileIdentity { device: file.dev(), inode: file.ino() }
    }

    /// None unless the path leads to a regular file.
    fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| Self::of(&file))
    }
}

/// Thumbnails are named like traces.0.thumb.
fn anchor_of_thumbnail(thumbnail: &Path) -> PathBuf {
    thumbnail.with_extension("").with_extension("otf2")
}

/// The file itself need not exist, and stays a link if it is one.
fn in_resolved_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
}

pub fn starts_like_an_anchor(path: &Path) -> bool {
    let mut head = [0; 2 + ArchivePaths::ANCHOR_MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && head.ends_with(ArchivePaths::ANCHOR_MAGIC)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

/// What a folder holds, in order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    // macOS adds a "._name" beside each file that it copies.
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"._"));
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}
