//! Opening a file in the user's editor. No shell sees its path.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

/// A trace can name any file, and a desktop would run some kinds instead of showing them.
const SOURCE_ENDINGS: &str = "c cc cpp cxx c++ h hh hpp hxx inc inl cu cuh hip cl f for f77 f90 f95 f03 f08 rs";

#[derive(Debug, thiserror::Error)]
pub enum EditorError {
    #[error("The editor's command has a quote that is not closed.")]
    OpenQuote,
    #[error("Type your editor's command first, since the desktop might run a file of this kind.")]
    UnknownKind,
    #[error("The file is on another machine, where your editor cannot open it.")]
    Remote,
    #[error("`{program}` cannot be started: {cause}. Type your editor's command.")]
    NotStarted { program: String, cause: io::Error },
}

/// The program and its arguments. `template` may have `{file}` and `{line}`.
fn words(template: &str, file: &Path, line: u32) -> Result<Vec<OsString>, EditorError> {
    let mut typed = shlex::split(template).ok_or(EditorError::OpenQuote)?;
    if typed.is_empty() {
        let ending = file.extension().unwrap_or_default();
        if !SOURCE_ENDINGS.split(' ').any(|known| ending.eq_ignore_ascii_case(known)) {
            return Err(EditorError::UnknownKind);
        }
        typed.push(if cfg!(target_os = "macos") { "open" } else { "xdg-open" }.into());
    }
    if !template.contains("{file}") {
        typed.push("{file}".into());
    }
    let filled = |word: &String| {
        let around_file: Vec<_> =
            word.replace("{line}", &line.max(1).to_string()).split("{file}").map(OsString::from).collect();
        around_file.join(file.as_os_str())
    };
    Ok(typed.iter().map(filled).collect())
}

/// Only an absolute `file` is opened, which cannot be taken for an option.
pub fn open(template: &str, file: &Path, line: u32) -> Result<(), EditorError> {
    if file.is_relative() {
        return Err(EditorError::Remote);
    }
    let words = words(template, file, line)?;
    let started = Command::new(&words[0]).args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).spawn();
    let mut editor =
        started.map_err(|cause| EditorError::NotStarted { program: words[0].display().to_string(), cause })?;
    std::thread::spawn(move || editor.wait());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_whatever_it_holds() {
        let file = Path::new("/a b/$(rm x); {line}.c");
        let typed = words("'my editor' -g {file}:{line}", file, 7).unwrap();
        assert_eq!(typed, ["my editor", "-g", "/a b/$(rm x); {line}.c:7"]);
        assert_eq!(words("gvim +{line}", file, 0).unwrap(), ["gvim".as_ref(), "+1".as_ref(), file.as_os_str()]);
        assert!(matches!(words("", Path::new("/tmp/run.desktop"), 1), Err(EditorError::UnknownKind)));
        assert!(matches!(words("'code", file, 1), Err(EditorError::OpenQuote)));
    }
}
