//! The `desktop` command: makes a double-click on a .otf2 file open this binary, for one user and without root.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use model::text;
use platform::output;

use crate::arguments::{Desktop, DesktopChange};
use crate::console;

const ENTRY: &str = "applications/tracelane.desktop";
const ICON: &str = "icons/hicolor/scalable/apps/tracelane.svg";
const FILE_TYPE: &str = "mime/packages/tracelane.xml";

#[derive(Debug, thiserror::Error)]
pub enum DesktopError {
    #[error("macOS ties file types to application bundles, and tracelane has none. Start it from a terminal.")]
    MacOs,
    #[error("There is no data folder. Set HOME or XDG_DATA_HOME.")]
    NoDataFolder,
    #[error("This program's own path is unknown: {0}.")]
    UnknownProgram(io::Error),
    #[error("There is no program at {0}. Give --program its full path.")]
    NoProgram(PathBuf),
    #[error("A desktop entry cannot name {0}. Move it to a path of plain UTF-8.")]
    UnnameableProgram(PathBuf),
    #[error("{0} cannot be written: {1}.")]
    NotWritten(PathBuf, io::Error),
    #[error("{0} cannot be deleted: {1}.")]
    NotDeleted(PathBuf, io::Error),
    #[error(transparent)]
    Print(#[from] console::PrintError),
}

/// A path as the `Exec` key takes it. It is quoted only where it must be, since older versions of xdg-open don't understand quotes.
fn exec_word(program: &str) -> String {
    if program.chars().all(|c| c.is_alphanumeric() || "/._+-".contains(c)) {
        return program.into();
    }
    let escaped = |character| match character {
        '\\' => r"\\\\".into(),
        '"' | '`' | '$' => format!(r"\\{character}"),
        '%' => "%%".into(),
        other => other.to_string(),
    };
    format!("\"{}\"", program.chars().map(escaped).collect::<String>())
}

fn install(folder: &Path, options: &Desktop) -> Result<(), DesktopError> {
    let program = options.program.as_ref().map_or_else(std::env::current_exe, std::path::absolute);
    let program = program.map_err(DesktopError::UnknownProgram)?;
    if !options.staged && !program.is_file() {
        return Err(DesktopError::NoProgram(program));
    }
    let Some(word) = program.to_str().filter(|path| !path.contains(char::is_control)).map(exec_word) else {
        return Err(DesktopError::UnnameableProgram(program));
    };
    let entry = include_str!("../assets/tracelane.desktop").replace("Exec=tracelane", &format!("Exec={word}"));
    write(folder.join(ENTRY), &entry)?;
    write(folder.join(ICON), include_str!("../assets/tracelane.svg"))?;
    write(folder.join(FILE_TYPE), include_str!("../assets/tracelane-mime.xml"))
}

fn write(path: PathBuf, contents: &str) -> Result<(), DesktopError> {
    fs::create_dir_all(path.parent().unwrap_or(&path))
        .and_then(|()| output::replace(&path, |out| out.write_all(contents.as_bytes())))
        .map_err(|error| DesktopError::NotWritten(path, error))
}

fn remove(folder: &Path) -> Result<(), DesktopError> {
    for name in [ENTRY, ICON, FILE_TYPE] {
        let path = folder.join(name);
        if let Err(error) = fs::remove_file(&path)
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(DesktopError::NotDeleted(path, error));
        }
    }
    Ok(())
}

fn refresh_cache(cache: &Path, tool: &str, package: &str) {
    if cache.is_dir() && !Command::new(tool).arg(cache).output().is_ok_and(|ended| ended.status.success()) {
        console::say(&format!(
            "warning: {tool} is missing or failed, so the desktop may not notice. It is in the package {package}."
        ));
    }
}

pub fn run(options: &Desktop) -> Result<(), DesktopError> {
    if cfg!(target_os = "macos") {
        return Err(DesktopError::MacOs);
    }
    let folder = options.folder.clone().or_else(dirs::data_dir).ok_or(DesktopError::NoDataFolder)?;
    let done = match options.change {
        DesktopChange::Install => {
            install(&folder, options)?;
            "A double-click now opens .otf2 files. The desktop files are in"
        }
        DesktopChange::Remove => {
            remove(&folder)?;
            "tracelane's desktop files are gone from"
        }
    };
    if options.staged {
        return Ok(());
    }
    refresh_cache(&folder.join("mime"), "update-mime-database", "shared-mime-info");
    refresh_cache(&folder.join("applications"), "update-desktop-database", "desktop-file-utils");
    Ok(console::print_line(&format!("{done} {}.", text::printable(&folder.to_string_lossy())))?)
}
