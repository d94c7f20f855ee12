//! Why a command could not be done.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use model::{Failure, OptionError, SourcePath, text};
use report::comparison::Lengths;

use crate::connect::BadDelay;
use crate::console::PrintError;
use crate::desktop::DesktopError;
use crate::window::NoWindow;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Source(#[from] Failure),
    #[error(transparent)]
    Legend(#[from] legend::LegendError),
    #[error(transparent)]
    ViewFile(#[from] scene::ViewFileError),
    #[error("The limit of {} is exceeded. {}", text::percent(*limit), lengths.describe())]
    Exceeded { limit: f64, lengths: Lengths },
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error("In {anchor}: {error}")]
    OptionInOneRun { anchor: SourcePath, error: OptionError },
    #[error(transparent)]
    Print(#[from] PrintError),
    #[error(transparent)]
    Save(#[from] platform::output::SaveError),
    #[error("{folder} cannot be written to: {error}.")]
    ManPages { folder: PathBuf, error: io::Error },
    #[error(transparent)]
    Desktop(#[from] DesktopError),
    #[error(transparent)]
    Window(#[from] NoWindow),
    #[error(transparent)]
    Serving(#[from] crate::serving::BadRequest),
    #[error(transparent)]
    Delay(#[from] BadDelay),
}

impl Error {
    pub fn status(&self) -> ExitCode {
        if matches!(self, Error::Exceeded { .. }) { ExitCode::from(3) } else { ExitCode::FAILURE }
    }
}
