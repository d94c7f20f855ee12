//! What can be wrong with one of an archive's files.

use std::io;
use std::path::Path;

/// How a file goes wrong, and at which byte.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Damage {
    #[error("empty")]
    Empty,
    #[error("cut short after {0} bytes")]
    Cut(u64),
    #[error("filled with zeros from byte {0}")]
    Zeroed(u64),
    #[error("damaged at byte {0}")]
    Garbled(u64),
    /// Well framed, but libotf2 stopped after this many records.
    #[error("damaged after record {0}")]
    Undecodable(u64),
}

impl Damage {
    pub(crate) fn cut_after(bytes: u64) -> Self {
        if bytes == 0 { Damage::Empty } else { Damage::Cut(bytes) }
    }
}

/// Why a file gave less than everything.
#[derive(Debug, thiserror::Error)]
pub enum FileProblem {
    #[error("is missing")]
    Missing,
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("is {0}")]
    Damaged(Damage),
}

impl FileProblem {
    pub fn describe(&self, file: &Path) -> String {
        format!("{} {self}", file.display())
    }
}

impl From<io::Error> for FileProblem {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { FileProblem::Missing } else { FileProblem::Unreadable(error) }
    }
}
