//! The settings file: read at start, written atomically, and never overwritten when it cannot be understood.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Settings, VERSION};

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

pub struct Store {
    /// None where there is no configuration folder, or the file must be left alone.
    path: Option<PathBuf>,
    /// Where the user's own legend is too.
    pub folder: Option<PathBuf>,
    pub settings: Settings,
    saved: Settings,
    /// For the user, who takes them.
    pub notices: Vec<String>,
}

/// The settings in `bytes`, or a word for the copy's name and the reason.
fn parse(bytes: &[u8]) -> Result<Settings, (&'static str, String)> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let damaged = |error| ("damaged", format!("is damaged ({error})"));
    match serde_json::from_slice::<Header>(bytes).map_err(damaged)?.version {
        0..=VERSION => serde_json::from_slice(bytes).map_err(damaged),
        version => Err(("newer", format!("is from a newer tracelane (format {version})"))),
    }
}

impl Store {
    pub fn of_user() -> Self {
        Self::open(crate::opening::configuration_folder())
    }

    pub fn open(folder: Option<PathBuf>) -> Self {
        let path = folder.as_ref().map(|folder| folder.join("settings.json"));
        let mut store = Store {
            folder,
            path: None,
            settings: Settings::default(),
            saved: Settings::default(),
            notices: Vec::new(),
        };
        match path.as_ref().map(|path| (path, store.read(path))) {
            Some((_, Ok(settings))) => (store.settings, store.saved, store.path) = (settings.clone(), settings, path),
            Some((path, Err(error))) => store
                .notices
                .push(format!("{} cannot be read, so nothing will be remembered: {error}.", path.display())),
            None => {}
        }
        store
    }

    fn read(&mut self, path: &Path) -> io::Result<Settings> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Settings::default()),
            other => other?,
        };
        parse(&bytes).or_else(|(word, reason)| {
            let mut names = (1..).map(|number| path.with_file_name(format!("settings.{word}-{number}.json")));
            let aside = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
            fs::rename(path, &aside)?;
            self.notices.push(format!("The settings file {reason}. It was set aside as {}.", aside.display()));
            Ok(Settings::default())
        })
    }

    pub fn has_changes(&self) -> bool {
        self.path.is_some() && self.settings != self.saved
    }

    pub fn save(&mut self) {
        let Some(path) = self.path.clone().filter(|_| self.has_changes()) else { return };
        if let Err(error) = self.merge_into(&path) {
            self.notices
                .push(format!("{} cannot be written, so changes will not be remembered: {error}.", path.display()));
            self.path = None;
        }
        self.saved = self.settings.clone();
    }

    fn merge_into(&mut self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let lock = File::create(path.with_extension("lock"))?;
        // Some network file systems have no locks. The write is still atomic there.
        _ = lock.lock();
        let mut settings = self.read(path)?;
        let before = if path.exists() { &self.saved } else { &Settings::default() };
        settings.take_changes(before, &self.settings);
        crate::output::replace(path, |out| {
            Ok(serde_json::to_writer_pretty(out, &Versioned { version: VERSION, settings: &settings })?)
        })
    }
}
