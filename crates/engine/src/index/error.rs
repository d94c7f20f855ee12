//! Why an index cannot be built, found or deleted.

use std::io;
use std::path::{Path, PathBuf};

use model::{Cancelled, Failure};

use crate::recording::ReadError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum IndexError {
    #[error(transparent)]
    Load(ReadError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(
        "The index cannot be written to {folder}: {cause}.\nAn index takes about 12 bytes for each event. Make room, \
         or name another place with `tracelane index --folder`."
    )]
    NotWritten { folder: PathBuf, cause: io::Error },
    #[error(
        "Indexing needs more memory than this process may take.\nRaise its limit (`ulimit -v`, or the job's), \
         or use a machine with more."
    )]
    OutOfMemory,
    #[error(
        "The cache folder {cache}, through which every index is found, cannot be written: {cause}.\n\
         Set XDG_CACHE_HOME to a folder that can."
    )]
    CacheNotWritten { cache: PathBuf, cause: io::ErrorKind },
    #[error("This rank cannot open the index in {folder}: {cause}.\nName a folder that all nodes share with --folder.")]
    NotShared { folder: PathBuf, cause: io::Error },
    #[error("There is no cache folder. Set HOME or XDG_CACHE_HOME.")]
    NoCache,
    #[error("{archive} has no index. `tracelane index --list` shows those that exist.")]
    NotIndexed { archive: PathBuf },
    #[error("{path} cannot be deleted: {cause}.")]
    NotDeleted { path: PathBuf, cause: io::Error },
}

impl IndexError {
    pub(super) fn of_writing(folder: &Path, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::OutOfMemory => IndexError::OutOfMemory,
            _ => IndexError::NotWritten { folder: folder.into(), cause },
        }
    }
}

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Self {
        match error {
            IndexError::Load(error) => error.into(),
            IndexError::Cancelled(_) => Failure::Cancelled,
            IndexError::NotWritten { .. } => Failure::TooLarge { message: error.to_string() },
            _ => Failure::Index { message: error.to_string() },
        }
    }
}
