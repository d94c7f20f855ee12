//! Why a source could not answer.

use serde::{Deserialize, Serialize};

use crate::{Cancelled, SourcePath};

/// Its variants are those that a front end tells apart. A `message` names the cause, and on a second line what to try.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum Failure {
    #[error("It was cancelled.")]
    Cancelled,
    #[error("{message}")]
    SeveralArchives { folder: SourcePath, anchors: Vec<SourcePath>, message: String },
    /// Memory or disk is short, so an index or a part of the archive may still work.
    #[error("{message}")]
    TooLarge { message: String },
    #[error("{message}")]
    CannotOpen { message: String },
    /// An index cannot be built, found or deleted.
    #[error("{message}")]
    Index { message: String },
    #[error("{message}")]
    Formula { message: String },
    /// The source is on another machine. A later query tries to reach it again, which `may_pass` without a person's help.
    #[error("{message}")]
    Disconnected { message: String, may_pass: bool },
    /// No query is answered until the archive is opened again.
    #[error("{message}")]
    IndexLost { message: String },
    #[error("No archive is open, which is a bug in tracelane.")]
    NotOpen,
    #[error(
        "The other machine's replies do not fit together.\nInstall the same tracelane on both. If that is so, this is a bug in it."
    )]
    UnfitReply,
    #[error("A query or its reply was lost on the way, which is a bug in tracelane.")]
    Protocol,
}

impl From<Cancelled> for Failure {
    fn from(_: Cancelled) -> Self {
        Failure::Cancelled
    }
}
