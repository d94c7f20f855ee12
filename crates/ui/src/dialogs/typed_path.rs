//! Paths as people type them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// A path as people paste it: perhaps quoted, from `~`, or as a file URL.
pub fn typed_path(typed: &str) -> PathBuf {
    let typed = typed.trim();
    let typed = ['"', '\''].iter().find_map(|&quote| typed.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(typed);
    if let Some(encoded) = typed.strip_prefix("file://") {
        return OsStr::from_bytes(&percent_encoding::percent_decode_str(encoded).collect::<Vec<_>>()).into();
    }
    if let Ok(rest) = Path::new(typed).strip_prefix("~")
        && let Some(home) = dirs::home_dir()
    {
        return home.join(rest);
    }
    typed.into()
}

/// The folders, and the files with one of these `endings`, that `typed` may be the start of.
pub fn completions(typed: &str, endings: &[&str]) -> Vec<PathBuf> {
    let typed = typed.trim();
    let start = typed.rsplit(MAIN_SEPARATOR).next().unwrap_or(typed);
    let folder = typed.strip_suffix(start).filter(|folder| !folder.is_empty()).unwrap_or(".");
    let fits = |name: &str| {
        name.to_lowercase().starts_with(&start.to_lowercase()) && (!name.starts_with('.') || start.starts_with('.'))
    };
    let entries = std::fs::read_dir(typed_path(folder)).into_iter().flatten().flatten();
    let mut paths = Vec::new();
    for entry in entries.filter(|entry| fits(&entry.file_name().to_string_lossy())) {
        let path = entry.path();
        if path.is_dir() {
            paths.push(path.join(""));
        } else if path.extension().is_some_and(|extension| endings.iter().any(|ending| extension == *ending)) {
            paths.push(path);
        }
    }
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_and_a_tilde_are_understood() {
        assert_eq!(typed_path("file:///a%20b/%C3%A4.otf2\n"), Path::new("/a b/ä.otf2"));
        assert_eq!(typed_path("~/run"), dirs::home_dir().unwrap().join("run"));
    }
}
