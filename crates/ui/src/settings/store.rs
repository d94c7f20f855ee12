//! The window's copy of the settings: read before the window opens, and written by another thread.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use eframe::egui::mutex::Mutex;

use super::file::SettingsFile;
use super::values::Settings;
use super::writer::{Unsaved, Writer};

/// Holds the message with which the last window had to end.
const NOTE: &str = "last-stop.txt";

pub struct SettingsStore {
    /// Where the user's own legend is too.
    pub folder: Option<PathBuf>,
    pub settings: Settings,
    saved: Settings,
    /// None where there is no configuration folder.
    writer: Option<Writer>,
    unsaved: Arc<Mutex<Option<Unsaved>>>,
    notices: mpsc::Receiver<String>,
}

impl SettingsStore {
    pub fn open(folder: Option<PathBuf>) -> Self {
        let (sender, notices) = mpsc::channel();
        if let Some(note) = folder.as_ref().map(|folder| folder.join(NOTE))
            && let Ok(message) = fs::read_to_string(&note)
        {
            _ = sender.send(format!("The last window had to close. {}", message.replace('\n', " ")));
            _ = fs::remove_file(note);
        }
        let file = folder.as_ref().map(|folder| SettingsFile { path: folder.join("settings.json"), notices: sender });
        let settings = file.as_ref().map(SettingsFile::load).unwrap_or_default();
        let unsaved = Arc::<Mutex<_>>::default();
        let writer = file.map(|file| Writer::start(file, settings.clone(), unsaved.clone()));
        SettingsStore { folder, saved: settings.clone(), settings, writer, unsaved, notices }
    }

    pub(crate) fn note_for_next_window(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(NOTE))
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.notices.try_iter().collect()
    }

    /// As of the last attempt to write.
    pub fn unsaved(&self) -> Option<Unsaved> {
        self.unsaved.lock().clone()
    }

    /// Returns at once, with whether there was a change. Changes reach the file in the order in which they were saved.
    pub fn save(&mut self) -> bool {
        let Some(writer) = self.writer.as_ref().filter(|_| self.settings != self.saved) else { return false };
        self.saved = self.settings.clone();
        writer.write(self.settings.clone());
        true
    }

    /// Tries now, and waits for the outcome.
    pub fn flush(&mut self) {
        if let Some(writer) = &self.writer {
            _ = writer.write(self.settings.clone()).recv();
        }
    }

    /// Waits for a last attempt to write all that was saved. Nothing is saved afterwards.
    pub fn close(&mut self) {
        if let Some(writer) = self.writer.take() {
            writer.close();
        }
    }
}

impl Drop for SettingsStore {
    fn drop(&mut self) {
        self.close();
    }
}
