//! The built-in example, written to a folder that lasts as long as it is needed.

use std::io;
use std::path::PathBuf;

pub struct Example {
    pub anchor: PathBuf,
    _folder: tempfile::TempDir,
}

const NAME: &str = "synthetic example";

impl Example {
    pub fn write() -> Result<Self, String> {
        let write = || -> io::Result<Self> {
            let folder = tempfile::Builder::new().prefix("tracelane-").tempdir()?;
            Ok(Example { anchor: synthetic::example().write(&folder.path().join(NAME))?, _folder: folder })
        };
        write().map_err(|error| {
            format!("The example cannot be written to a temporary folder: {error}.\nSet TMPDIR to a writable one.")
        })
    }
}
