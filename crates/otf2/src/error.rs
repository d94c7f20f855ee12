//! Why an archive cannot be opened. Each message names the cause, then what to do.

use std::io;
use std::path::PathBuf;

use store::build::{BuildError, PastLimit};

use crate::damage::Damage;
use crate::ffi::library_version;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Build(#[from] BuildError),
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0} does not exist.\nCheck the path: it should lead to a .otf2 file, or to the folder that holds one.")]
    NotFound(PathBuf),
    #[error("{0} cannot be read: {1}.\nCheck its permissions, and that its file system is mounted.")]
    Unreadable(PathBuf, io::Error),
    #[error("{folder} holds {} archives. Choose one, or make them one run with --merge:{}", anchors.len(), lines(anchors))]
    Several { folder: PathBuf, anchors: Vec<PathBuf> },
    #[error(
        "There is no OTF2 archive in {0} or one level below.\nLook for a file that ends in .otf2, such as traces.otf2, or \
         for a trace of PyTorch, Chrome or Nsight Systems."
    )]
    NoArchive(PathBuf),
    #[error(
        "{0} is not an OTF2 anchor file.\nOpen the small .otf2 file that the tracer wrote beside its .def file and event folder."
    )]
    NotAnAnchor(PathBuf),
    #[error("{0} is an OTF2 anchor, but libotf2 opens only names that end in .otf2.\nGive it back its original name.")]
    AnchorMisnamed(PathBuf),
    #[error(
        "{events} holds event files, but {anchor} and the definitions are missing. A job that is killed leaves this behind, \
         and events mean nothing without definitions.\nRecord again and let the job end normally: raise its time limit, \
         or shorten the run. If this is a copy, copy the missing files too."
    )]
    OnlyEvents { events: PathBuf, anchor: PathBuf },
    #[error(
        "{0} holds a Score-P profile but no trace: tracing was off.\nRun again with SCOREP_ENABLE_TRACING=true, \
         or open the profile with Cube."
    )]
    OnlyProfile(PathBuf),
    #[error(
        "{0} is a packed file.\nIf it ends in .tar, .tar.gz, .tgz or .zip, open that file itself. Unpack any other first."
    )]
    Packed(PathBuf),
    #[error(
        "{0} is a trace in OTF1, the older format that VampirTrace wrote. tracelane reads only OTF2.\n\
         Record the run again with Score-P or another OTF2 producer."
    )]
    Otf1(PathBuf),
    #[error(
        "{0} keeps its events in SIONlib containers, which this libotf2 cannot read.\nBuild tracelane against a libotf2 \
         with SIONlib, or record again with SCOREP_TRACING_USE_SION=false."
    )]
    Sion(PathBuf),
    #[error(
        "The anchor file {0} is missing, though the archive's other files are there.\nCopy it from the original. \
         If there is none, the job ended before the tracer finished: record again."
    )]
    AnchorMissing(PathBuf),
    #[error("The anchor file {0} is damaged: {1}.\nCopy it again from the original.")]
    AnchorDamaged(PathBuf, String),
    #[error(
        "The definitions file {0} is missing.\nCopy the whole archive. The anchor, the .def file and the event folder \
         must share one name, so if the anchor was renamed, rename it back."
    )]
    DefinitionsMissing(PathBuf),
    #[error(
        "The definitions file {0} is {1}, and events mean nothing without it.\nCopy it again. If the original is the same, \
         the disk or quota was full: record again."
    )]
    DefinitionsDamaged(PathBuf, Damage),
    #[error("The event folder {0} is missing.\nCopy the whole archive: the .otf2 file, the .def file and this folder.")]
    EventsMissing(PathBuf),
    #[error("{0} cannot be merged with the others: their ids together are too many.\nOpen it by itself.")]
    NotMerged(PathBuf),
    #[error(transparent)]
    PastLimit(#[from] PastLimit),
    #[error(
        "libotf2 {version} refuses {0}: {1}.\nIf a newer producer wrote it, build tracelane against a newer libotf2.",
        version = library_version()
    )]
    Refused(PathBuf, String),
}

fn lines(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("\n  {}", path.display())).collect()
}

impl OpenError {
    /// The error for a failed read of `path`, with `missing` for one that isn't there.
    pub(crate) fn from_io(path: PathBuf, error: io::Error, missing: fn(PathBuf) -> Self) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => missing(path),
            _ => Self::Unreadable(path, error),
        }
    }
}
