//! What the dialogs share: a prompt with one field, typed paths, and the desktop's file dialog.

mod keys;
mod open;
mod save;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{self, Key};

pub use keys::keys;
pub use open::OpenDialog;
pub use save::SaveDialog;

use super::actions::{Action, GESTURES, Menu};
use super::job::{Job, Jobs, Latest};
use super::widgets::Explained;
use crate::text;

/// A path as people paste it: perhaps quoted, from `~`, or as a file URL.
pub fn typed_path(typed: &str) -> PathBuf {
    let typed = typed.trim();
    let typed = ['"', '\''].iter().find_map(|&quote| typed.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(typed);
    if let Some(encoded) = typed.strip_prefix("file://") {
        return OsStr::from_bytes(&percent_encoding::percent_decode_str(encoded).collect::<Vec<_>>()).into();
    }
    Path::new(typed)
        .strip_prefix("~")
        .ok()
        .zip(dirs::home_dir())
        .map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

/// A modal with one text field.
pub struct Prompt {
    pub text: String,
    wants_focus: bool,
}

pub enum Reply {
    Waiting,
    Accepted,
    Cancelled,
}

impl Prompt {
    pub fn new(text: String) -> Self {
        Prompt { text, wants_focus: true }
    }

    /// `extra` goes between the field and the buttons, and may replace the text.
    pub fn ui(
        &mut self,
        context: &egui::Context,
        [title, field, accept]: [&str; 3],
        extra: impl FnOnce(&mut egui::Ui) -> Option<String>,
    ) -> Reply {
        let modal = egui::Modal::new(egui::Id::unique(title)).show(context, |ui| {
            ui.set_width(540f32.min(context.content_rect().width() - 60.0));
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading(title);
            let label = ui.label(field);
            let mut edit = egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
            let response = (*edit.response).clone().labelled_by(label.id);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                response.request_focus();
                edit.state.cursor.set_char_range(Some(egui::text::CCursorRange::one(egui::text::CCursor::new(
                    self.text.chars().count(),
                ))));
                edit.state.store(context, response.id);
            }
            let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            self.wants_focus |= entered;
            if let Some(text) = extra(ui) {
                (self.text, self.wants_focus) = (text, true);
            }
            let is_filled = !self.text.trim().is_empty();
            let buttons = ui.horizontal(|ui| {
                let accepting =
                    ui.add_enabled(is_filled, egui::Button::new(accept)).explained(&format!("{title} (Enter)"));
                (accepting.clicked(), ui.button("Cancel").on_hover_text("Close this dialog (Escape)").clicked())
            });
            match buttons.inner {
                (clicked, _) if is_filled && (clicked || entered) => Reply::Accepted,
                (_, true) => Reply::Cancelled,
                _ => Reply::Waiting,
            }
        });
        if modal.should_close() { Reply::Cancelled } else { modal.inner }
    }
}

/// What came of the desktop's file dialog.
enum Browsed {
    Chosen(PathBuf),
    Cancelled,
    Unavailable,
}

const NO_FILE_DIALOG: &str = "This desktop has no file dialog (neither a portal nor zenity), so type the path.";

fn browse(jobs: &Jobs, show: impl FnOnce(rfd::FileDialog) -> Option<PathBuf> + Send + 'static) -> Job<Browsed> {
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
