//! The thread that writes the settings. What it cannot write it keeps, and tries again.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use eframe::egui::mutex::Mutex;
use platform::fatal::UnfinishedSave;

use super::file::SettingsFile;
use super::values::Settings;

const BETWEEN_ATTEMPTS: Duration = Duration::from_secs(5);

/// Why the file is behind.
#[derive(Clone, Debug)]
pub struct Unsaved {
    pub message: String,
    /// Whether bookmarks or notes are among what it lacks.
    pub has_annotations: bool,
}

struct Version {
    settings: Settings,
    /// Dropped after the first attempt to write it, as is `_unfinished`.
    _tried: Sender<()>,
    _unfinished: UnfinishedSave,
}

pub struct Writer {
    versions: Sender<Version>,
    thread: JoinHandle<()>,
}

impl Writer {
    pub fn start(file: SettingsFile, loaded: Settings, unsaved: Arc<Mutex<Option<Unsaved>>>) -> Self {
        let (versions, to_write) = mpsc::channel();
        Writer { versions, thread: std::thread::spawn(move || keep_up(&file, loaded, &to_write, &unsaved)) }
    }

    /// The receiver ends once the write has been tried.
    pub fn write(&self, settings: Settings) -> Receiver<()> {
        let (tried, ended) = mpsc::channel();
        // It fails only after a panic, which has been reported.
        _ = self.versions.send(Version { settings, _tried: tried, _unfinished: UnfinishedSave::begin() });
        ended
    }

    pub fn close(self) {
        drop(self.versions);
        _ = self.thread.join();
    }
}

fn keep_up(file: &SettingsFile, mut stored: Settings, versions: &Receiver<Version>, unsaved: &Mutex<Option<Unsaved>>) {
    let mut wanted = stored.clone();
    loop {
        let next = versions.recv_timeout(BETWEEN_ATTEMPTS);
        if let Ok(version) = &next {
            wanted.clone_from(&version.settings);
        }
        let outcome =
            if wanted == stored { Ok(()) } else { file.merge(&stored, &wanted).map(|()| stored.clone_from(&wanted)) };
        *unsaved.lock() = outcome.err().map(|error| Unsaved {
            message: format!("{} cannot be written: {error}.", file.path.display()),
            has_annotations: wanted.has_annotations_beyond(&stored),
        });
        if matches!(next, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
    }
}
