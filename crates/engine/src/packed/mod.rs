//! A run as it is sent around: in a .tar, .tar.gz, .tgz or .zip file. It is unpacked for as long as it is read.

mod entries;
mod unpacking;

use std::path::{Component, Path, PathBuf};

use model::{Phase, Progress};
use otf2::OpenError;
use platform::{TemporaryFolder, has_extension};
use store::Trace;
use store::build::{BuildError, Options};

use crate::recording::{ReadError, Recording};
use entries::Format;
pub(crate) use unpacking::PackError;

pub(crate) struct Pack {
    pub file: PathBuf,
    /// The file, or a path that goes on inside it to pick one of several archives.
    pub anchor: PathBuf,
    format: Format,
    pub merges: bool,
}

impl Pack {
    /// It reads nothing, so one that has an index is never unpacked.
    pub fn at(given: &Path, merges: bool) -> Option<Pack> {
        let (named, format) =
            given.ancestors().find_map(|path| Some((path, Format::of(path).filter(|_| path.is_file())?)))?;
        let file = named.canonicalize().ok()?;
        let mut anchor = file.clone();
        anchor.extend(given.strip_prefix(named).ok()?.components().filter(|part| matches!(part, Component::Normal(_))));
        Some(Pack { file, anchor, format, merges })
    }

    pub fn read(&self, progress: &Progress, options: &Options) -> Result<Trace, ReadError> {
        progress.begin(Phase::Unpacking).map_err(BuildError::from)?;
        let folder = TemporaryFolder::new().map_err(PackError::NotWritten)?;
        let files = unpacking::unpack(&self.file, self.format, &folder, progress)?;
        let renaming = Renaming { temporary: folder.path(), pack: &self.file };
        let mut start = folder.path().to_path_buf();
        start.extend(self.anchor.strip_prefix(&self.file).into_iter().flatten());
        let read = self.locate(&start, files).and_then(|recording| recording.read(progress, options));
        let mut trace = read.map_err(|error| renaming.error(error))?;
        for place in trace.diagnostics.places_mut() {
            place.detail = renaming.text(&place.detail);
        }
        Ok(trace)
    }

    /// At any depth, since a pack often holds the whole path from where it was made.
    fn locate(&self, start: &Path, mut files: Vec<PathBuf>) -> Result<Recording, ReadError> {
        files.retain(|file| file.starts_with(start));
        let mut anchors: Vec<_> = files.iter().filter(|file| has_extension(file, &["otf2"])).cloned().collect();
        anchors.sort();
        anchors.dedup();
        match &anchors[..] {
            [] => {
                let mut around_first =
                    files.first().into_iter().flat_map(|first| first.ancestors().skip(usize::from(first != start)));
                let around_all = around_first.find(|folder| files.iter().all(|file| file.starts_with(folder)));
                Recording::locate_unpacked(around_all.unwrap_or(start), self.merges)
            }
            [only] => Recording::locate_unpacked(only, false),
            _ if self.merges => Recording::merged(start.into(), anchors),
            _ => Err(OpenError::Several { folder: start.into(), anchors }.into()),
        }
    }
}

/// Names files by their place in the pack, since the temporary folder is gone when the user reads of them.
struct Renaming<'a> {
    temporary: &'a Path,
    pack: &'a Path,
}

impl Renaming<'_> {
    fn text(&self, text: &str) -> String {
        text.replace(&*self.temporary.to_string_lossy(), &self.pack.to_string_lossy())
    }

    fn path(&self, path: &Path) -> PathBuf {
        self.pack.iter().chain(path.strip_prefix(self.temporary).unwrap_or(path)).collect()
    }

    fn error(&self, error: ReadError) -> ReadError {
        match error {
            ReadError::Otf2(OpenError::Several { folder, anchors }) => OpenError::Several {
                folder: self.path(&folder),
                anchors: anchors.iter().map(|anchor| self.path(anchor)).collect(),
            }
            .into(),
            ReadError::Build(BuildError::OutOfMemory { needed, available, .. }) => {
                BuildError::OutOfMemory { anchor: self.pack.into(), needed, available }.into()
            }
            ReadError::Build(BuildError::Cancelled | BuildError::SpillFailed(_)) => error,
            _ => PackError::Inside(self.text(&error.to_string())).into(),
        }
    }
}
