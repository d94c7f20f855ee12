//! Why a command could not be done. Each ends the program with status 1.

use std::io;
use std::path::PathBuf;

use model::{Failure, OptionError, SourcePath};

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
    Delay(#[from] BadDelay),
}
