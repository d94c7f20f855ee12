//! The reader's errors, as a front end tells them apart.

use model::Failure;
use otf2::{LoadError, OpenError};
use store::build::BuildError;

pub(crate) fn load_failure(error: impl Into<LoadError>) -> Failure {
    let error = error.into();
    let message = error.to_string();
    match error {
        LoadError::Open(OpenError::Several { folder, anchors }) => Failure::SeveralArchives {
            folder: folder.into(),
            anchors: anchors.into_iter().map(Into::into).collect(),
            message,
        },
        LoadError::Build(BuildError::OutOfMemory { .. }) => Failure::TooLarge { message },
        LoadError::Build(BuildError::Cancelled) => Failure::Cancelled,
        _ => Failure::CannotOpen { message },
    }
}
