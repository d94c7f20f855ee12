//! tracelane's folders among the user's.

use std::path::PathBuf;

const NAME: &str = "tracelane";

pub fn configuration() -> Option<PathBuf> {
    dirs::config_dir().map(|folder| folder.join(NAME))
}

pub fn cache() -> Option<PathBuf> {
    dirs::cache_dir().map(|folder| folder.join(NAME))
}
