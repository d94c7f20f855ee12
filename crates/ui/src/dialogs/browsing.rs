//! The desktop's file dialog.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::work::{Job, Jobs};

pub const NO_FILE_DIALOG: &str = "This desktop has no file dialog (neither a portal nor zenity), so type the path.";

/// Whether the desktop's dialog is worth trying.
#[derive(Clone, Copy, PartialEq)]
pub enum FileDialogs {
    Native,
    TypedOnly,
}

pub enum Browsed {
    Chosen(PathBuf),
    Cancelled,
    Unavailable,
}

pub fn browse(jobs: &Jobs, show: impl FnOnce(rfd::FileDialog) -> Option<PathBuf> + Send + 'static) -> Job<Browsed> {
    jobs.start(|| {
        let started = Instant::now();
        // rfd gives the same answer for no dialog as for a cancelled one, but nobody cancels this fast.
        match show(rfd::FileDialog::new()) {
            Some(path) => Browsed::Chosen(path),
            None if started.elapsed() < Duration::from_millis(700) => Browsed::Unavailable,
            None => Browsed::Cancelled,
        }
    })
}
