//! The `desktop` command: makes a double-click on a .otf2 file open this binary, for one user and without root.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::arguments::{Desktop, DesktopChange};
use super::{console, print};
use crate::{output, text};

const ENTRY: &str = "applications/tracelane.desktop";
const ICON: &str = "icons/hicolor/scalable/apps/tracelane.svg";
const FILE_TYPE: &str = "mime/packages/tracelane.xml";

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

fn install(folder: &Path, program: Option<PathBuf>, is_staged: bool) -> Result<(), String> {
    let program = program
        .map_or_else(std::env::current_exe, std::path::absolute)
        .map_err(|error| format!("This program's own path is unknown: {error}."))?;
    if !is_staged && !program.is_file() {
        return Err(format!("There is no program at {}. Give --program its full path.", program.display()));
    }
    let word = program.to_str().filter(|path| !path.contains(char::is_control)).map(exec_word);
    let word = word.ok_or_else(|| {
        format!("A desktop entry cannot name {}. Move it to a path of plain UTF-8.", program.display())
    })?;
    let entry = include_str!("../../assets/tracelane.desktop").replace("Exec=tracelane", &format!("Exec={word}"));
    for (name, contents) in [
        (ENTRY, &*entry),
        (ICON, include_str!("../../assets/tracelane.svg")),
        (FILE_TYPE, include_str!("../../assets/tracelane-mime.xml")),
    ] {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| output::replace(&path, |out| out.write_all(contents.as_bytes())));
        written.map_err(|error| format!("{} cannot be written: {error}.", path.display()))?;
    }
    Ok(())
}

fn remove(folder: &Path) -> Result<(), String> {
    [ENTRY, ICON, FILE_TYPE].into_iter().map(|name| folder.join(name)).try_for_each(|path| {
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(format!("{} cannot be deleted: {error}.", path.display()))
            }
            _ => Ok(()),
        }
    })
}

fn refresh_caches(folder: &Path) {
    for (tool, cache, package) in [
        ("update-mime-database", "mime", "shared-mime-info"),
        ("update-desktop-database", "applications", "desktop-file-utils"),
    ] {
        if folder.join(cache).is_dir()
            && !Command::new(tool).arg(folder.join(cache)).output().is_ok_and(|ended| ended.status.success())
        {
            console::say(&format!(
                "warning: {tool} is missing or failed, so the desktop may not notice. It is in the package {package}."
            ));
        }
    }
}

pub fn run(options: Desktop) -> Result<(), String> {
    if cfg!(target_os = "macos") {
        return Err(
            "macOS ties file types to application bundles, and tracelane has none. Start it from a terminal.".into()
        );
    }
    let folder = options.folder.or_else(dirs::data_dir).ok_or("There is no data folder. Set HOME or XDG_DATA_HOME.")?;
    let done = match options.change {
        DesktopChange::Install => install(&folder, options.program, options.staged)
            .map(|()| "A double-click now opens .otf2 files. The desktop files are in"),
        DesktopChange::Remove => remove(&folder).map(|()| "tracelane's desktop files are gone from"),
    }?;
    if options.staged {
        return Ok(());
    }
    refresh_caches(&folder);
    print(|out| writeln!(out, "{done} {}.", text::printable(&folder.to_string_lossy())))
}
