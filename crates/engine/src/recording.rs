//! The files of one run, whatever their format.

use std::path::{Path, PathBuf};

use imports::{FileSet, ImportError};
use model::{Failure, Progress};
use otf2::{LoadError, OpenError};
use platform::{ArchivePaths, entries};
use store::Trace;
use store::build::{BuildError, Options};

use crate::packed::{Pack, PackError};

pub(crate) enum Recording {
    Otf2(ArchivePaths),
    Merged { folder: PathBuf, archives: Vec<ArchivePaths> },
    Imported(FileSet),
    Packed(Pack),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error(transparent)]
    Otf2(#[from] OpenError),
    #[error(transparent)]
    Import(ImportError),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Pack(#[from] PackError),
}

impl From<LoadError> for ReadError {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Open(error) => ReadError::Otf2(error),
            LoadError::Build(error) => ReadError::Build(error),
        }
    }
}

impl From<ImportError> for ReadError {
    fn from(error: ImportError) -> Self {
        if let ImportError::Build(error) = error { ReadError::Build(error) } else { ReadError::Import(error) }
    }
}

fn memory_advice() -> &'static str {
    if platform::memory::is_address_space_scarcest() {
        "Raise `ulimit -v`, or load only some ranks or a time range in the window. An index counts against that limit too."
    } else {
        "Index it with `tracelane index`, which needs far less, or load only some ranks or a time range in the window."
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        let message = error.to_string();
        match error {
            ReadError::Otf2(OpenError::Several { folder, anchors }) => Failure::SeveralArchives {
                folder: folder.into(),
                anchors: anchors.into_iter().map(Into::into).collect(),
                message,
            },
            ReadError::Build(BuildError::OutOfMemory { .. }) => {
                Failure::TooLarge { message: format!("{message}\n{}", memory_advice()) }
            }
            ReadError::Build(BuildError::Cancelled) | ReadError::Pack(PackError::Cancelled) => Failure::Cancelled,
            _ => Failure::CannotOpen { message },
        }
    }
}

impl Recording {
    pub fn locate(given: &Path, merges: bool) -> Result<Recording, ReadError> {
        Pack::at(given, merges)
            .map_or_else(|| Recording::locate_unpacked(given, merges), |pack| Ok(Recording::Packed(pack)))
    }

    /// OTF2 comes first.
    pub fn locate_unpacked(given: &Path, merges: bool) -> Result<Recording, ReadError> {
        match otf2::locate(given) {
            Ok(paths) => Ok(Recording::Otf2(paths)),
            Err(OpenError::Several { folder, anchors }) if merges => Recording::merged(folder, anchors),
            Err(error @ (OpenError::NoArchive(_) | OpenError::NotAnAnchor(_) | OpenError::Packed(_))) => {
                Ok(Recording::Imported(imports::locate(given)?.ok_or(error)?))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub fn merged(folder: PathBuf, mut anchors: Vec<PathBuf>) -> Result<Recording, ReadError> {
        // So that out_2 comes before out_10.
        anchors.sort_by_key(|anchor| anchor.as_os_str().len());
        Ok(Recording::Merged {
            folder,
            archives: anchors.iter().map(|anchor| otf2::locate(anchor)).collect::<Result<_, _>>()?,
        })
    }

    /// What [`Self::anchor`] once was. Its files may be gone.
    pub fn at_anchor(anchor: &Path) -> Recording {
        Recording::locate(anchor, true).unwrap_or_else(|_| Recording::Otf2(ArchivePaths { anchor: anchor.into() }))
    }

    pub fn anchor(&self) -> &Path {
        match self {
            Recording::Otf2(paths) => &paths.anchor,
            Recording::Merged { folder, .. } => folder,
            Recording::Imported(set) => &set.anchor,
            Recording::Packed(pack) => &pack.anchor,
        }
    }

    /// A pack has one anchor, and so one index, whether or not its archives are merged.
    pub fn may_be_merged(&self) -> bool {
        if let Recording::Packed(pack) = self { pack.merges } else { matches!(self, Recording::Merged { .. }) }
    }

    pub fn archives(&self) -> &[ArchivePaths] {
        match self {
            Recording::Otf2(paths) => std::slice::from_ref(paths),
            Recording::Merged { archives, .. } => archives,
            Recording::Imported(_) | Recording::Packed(_) => &[],
        }
    }

    /// All that a load may read.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for paths in self.archives() {
            files.extend(entries(&paths.event_folder()));
            files.extend([paths.anchor.clone(), paths.definitions(), paths.markers()]);
        }
        match self {
            Recording::Imported(set) => files.extend(set.paths().map(PathBuf::from)),
            Recording::Packed(pack) => files.push(pack.file.clone()),
            Recording::Otf2(_) | Recording::Merged { .. } => {}
        }
        files
    }

    pub fn read(&self, progress: &Progress, options: &Options) -> Result<Trace, ReadError> {
        let loaded = match self {
            Recording::Imported(set) => imports::load(set, progress, options).map_err(ReadError::from),
            Recording::Packed(pack) => pack.read(progress, options),
            _ => otf2::load_merged(self.archives(), progress, options).map_err(ReadError::from),
        };
        // A read that was stopped half way can look like damage.
        progress.check().map_err(|cancelled| ReadError::Build(cancelled.into()))?;
        let mut trace = loaded?;
        trace.facts.anchor = self.anchor().into();
        trace.facts.is_merged |= matches!(self, Recording::Merged { .. });
        Ok(trace)
    }
}
