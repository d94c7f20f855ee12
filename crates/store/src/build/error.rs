//! Why a trace cannot be built. Each message names the cause, then what to do.

use std::io;
use std::path::PathBuf;

use model::{Cancelled, text};

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// Whoever knows which limit it is adds the advice.
    #[error("{anchor} needs about {} of memory, and {} is available.", text::bytes(*needed), text::bytes(*available))]
    OutOfMemory { anchor: PathBuf, needed: u64, available: u64 },
    #[error(transparent)]
    PastLimit(#[from] PastLimit),
    /// Whoever asked for the spill knows the file, and what to advise.
    #[error(transparent)]
    SpillFailed(io::Error),
    #[error("Loading was cancelled.")]
    Cancelled,
}

impl From<Cancelled> for BuildError {
    fn from(_: Cancelled) -> Self {
        BuildError::Cancelled
    }
}

/// A file exceeds one of [`model::limits`].
#[derive(Debug, thiserror::Error)]
#[error(
    "{path} has {what}, and tracelane's limit is {limit}.\nIf the run was not that large, the file is damaged: copy it \
     again."
)]
pub struct PastLimit {
    pub path: PathBuf,
    pub what: String,
    pub limit: u64,
}
