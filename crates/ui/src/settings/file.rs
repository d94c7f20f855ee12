//! The settings file: written atomically, and never overwritten when it cannot be understood.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use platform::output::SaveError;
use serde::{Deserialize, Serialize};

use super::values::Settings;

const VERSION: u64 = 1;

#[derive(Serialize)]
struct Versioned<'a> {
    version: u64,
    #[serde(flatten)]
    settings: &'a Settings,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Debug, thiserror::Error)]
enum FormatError {
    #[error("is damaged ({0})")]
    Damaged(#[from] serde_json::Error),
    #[error("is from a newer tracelane (format {0})")]
    Newer(u64),
}

fn parse(bytes: &[u8]) -> Result<Settings, FormatError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match serde_json::from_slice::<Header>(bytes)?.version {
        0..=VERSION => Ok(serde_json::from_slice(bytes)?),
        version => Err(FormatError::Newer(version)),
    }
}

pub struct SettingsFile {
    pub path: PathBuf,
    /// For the user.
    pub notices: mpsc::Sender<String>,
}

impl SettingsFile {
    /// One that cannot be read is left alone for as long as that lasts, since each write reads it first.
    pub fn load(&self) -> Settings {
        let path = self.path.display();
        let tell = |error: &_| self.tell(format!("{path} cannot be read, so nothing is remembered: {error}."));
        self.read().inspect_err(tell).unwrap_or_default()
    }

    fn tell(&self, notice: String) {
        // Once the window has closed, there is nobody to tell.
        _ = self.notices.send(notice);
    }

    fn read(&self) -> io::Result<Settings> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Settings::default()),
            other => other?,
        };
        parse(&bytes).or_else(|error| self.set_aside(&error).map(|()| Settings::default()))
    }

    fn set_aside(&self, error: &FormatError) -> io::Result<()> {
        let word = match error {
            FormatError::Damaged(_) => "damaged",
            FormatError::Newer(_) => "newer",
        };
        let mut names = (1..).map(|number| self.path.with_file_name(format!("settings.{word}-{number}.json")));
        let backup = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(&self.path, &backup)?;
        self.tell(format!("The settings file {error}. It was set aside as {}.", backup.display()));
        Ok(())
    }

    /// Repeats in the file what changed from `before` to `after`.
    pub fn merge(&self, before: &Settings, after: &Settings) -> io::Result<()> {
        let path = &self.path;
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let lock = File::create(path.with_extension("lock"))?;
        // Some network file systems have no locks. The write is still atomic there.
        _ = lock.lock();
        let mut settings = self.read()?;
        let before = if path.exists() { before } else { &Settings::default() };
        settings.take_changes(before, after);
        platform::output::replace(path, |out| write(&settings, out))
    }
}

fn write(settings: &Settings, out: &mut dyn io::Write) -> io::Result<()> {
    Ok(serde_json::to_writer_pretty(out, &Versioned { version: VERSION, settings })?)
}

/// A whole settings file, in a place of the user's choice.
pub fn save_copy(settings: &Settings, path: &Path) -> Result<(), SaveError> {
    if path.exists() {
        return Err(SaveError::Unwritable { path: path.into(), error: io::Error::other("it exists already") });
    }
    platform::output::save(Path::new(""), path, |out| write(settings, out))
}
