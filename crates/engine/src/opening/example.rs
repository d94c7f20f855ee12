//! The built-in example, written to a folder that lasts as long as it is needed.

use std::io;
use std::path::PathBuf;

use model::Failure;

const NAME: &str = "synthetic example";

pub(super) struct Example {
    pub anchor: PathBuf,
    _folder: tempfile::TempDir,
}

#[derive(Debug, thiserror::Error)]
#[error("The example cannot be written to a temporary folder: {0}.\nSet TMPDIR to a writable one.")]
pub(super) struct ExampleNotWritten(#[from] io::Error);

impl From<ExampleNotWritten> for Failure {
    fn from(error: ExampleNotWritten) -> Self {
        Failure::CannotOpen { message: error.to_string() }
    }
}

impl Example {
    pub fn write() -> Result<Self, ExampleNotWritten> {
        let folder = tempfile::Builder::new().prefix("tracelane-").tempdir()?;
        let anchor = synthetic::example().write(&folder.path().join(NAME))?;
        Ok(Example { anchor, _folder: folder })
    }
}
