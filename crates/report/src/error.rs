//! Why a report stopped.

use std::io;

use model::Failure;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(transparent)]
    Source(#[from] Failure),
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// The csv crate hides the kind of an I/O error, and a closed pipe must stay recognisable.
impl From<csv::Error> for ReportError {
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => io::Error::other(format!("{other:?}")).into(),
        }
    }
}

impl From<ReportError> for io::Error {
    fn from(error: ReportError) -> Self {
        match error {
            ReportError::Source(failure) => io::Error::other(failure),
            ReportError::Write(error) => error,
        }
    }
}
