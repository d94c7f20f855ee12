//! The window's copy of the settings: read before the window opens, and written by another thread.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread::JoinHandle;

use super::file::SettingsFile;
use super::values::Settings;

struct Writer {
    versions: mpsc::Sender<Settings>,
    thread: JoinHandle<()>,
}

impl Writer {
    fn start(file: SettingsFile, loaded: Settings) -> Self {
        let (versions, to_write) = mpsc::channel();
        Writer { versions, thread: std::thread::spawn(move || file.keep_up_with(loaded, to_write)) }
    }
}

pub struct SettingsStore {
    /// Where the user's own legend is too.
    pub folder: Option<PathBuf>,
    pub settings: Settings,
    saved: Settings,
    /// None where there is no configuration folder, or the file must be left alone.
    writer: Option<Writer>,
    notices: mpsc::Receiver<String>,
}

impl SettingsStore {
    pub fn open(folder: Option<PathBuf>) -> Self {
        let (sender, notices) = mpsc::channel();
        let file = folder.as_ref().map(|folder| SettingsFile { path: folder.join("settings.json"), notices: sender });
        let loaded = file.as_ref().and_then(SettingsFile::load);
        let settings = loaded.clone().unwrap_or_default();
        let writer = file.zip(loaded).map(|(file, loaded)| Writer::start(file, loaded));
        SettingsStore { folder, saved: settings.clone(), settings, writer, notices }
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.notices.try_iter().collect()
    }

    /// Returns at once. Changes reach the file in the order in which they were saved.
    pub fn save(&mut self) {
        if let Some(writer) = &self.writer
            && self.settings != self.saved
        {
            self.saved = self.settings.clone();
            // A writer that has given up has said so.
            _ = writer.versions.send(self.settings.clone());
        }
    }

    /// Waits until all that was saved is in the file. Nothing is saved afterwards.
    pub fn close(&mut self) {
        if let Some(Writer { versions, thread }) = self.writer.take() {
            drop(versions);
            // A panic has been reported already.
            _ = thread.join();
        }
    }
}

impl Drop for SettingsStore {
    fn drop(&mut self) {
        self.close();
    }
}
