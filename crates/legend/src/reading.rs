//! The user's legend files. The front end reads them, since they lie on its machine.

use std::path::Path;

use model::query::LegendText;

use crate::error::LegendError;
use crate::file::LegendFile;

/// The file in the user's configuration folder if there is one, and then `given`. Each is checked.
pub fn read_files(configuration: Option<&Path>, given: Option<&Path>) -> Result<Vec<LegendText>, LegendError> {
    let configured = configuration.map(|folder| folder.join("legend.toml")).filter(|path| path.exists());
    configured.as_deref().into_iter().chain(given).map(read_file).collect()
}

fn read_file(path: &Path) -> Result<LegendText, LegendError> {
    let name = path.display().to_string();
    let text = std::fs::read_to_string(path).map_err(|cause| LegendError::Unreadable { name: name.clone(), cause })?;
    let file = LegendText { name, text };
    LegendFile::new(&file)?;
    Ok(file)
}
