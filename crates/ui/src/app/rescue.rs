//! While the settings cannot be written: says so, offers another place, and asks before bookmarks are lost.

use std::path::PathBuf;

use eframe::egui::{self, ViewportCommand};
use model::text;
use platform::output::SaveError;

use crate::dialogs::{Prompt, PromptLabels, PromptOutcome, typed_path};
use crate::settings::{SettingsStore, save_copy};
use crate::widgets::Prose;
use crate::work::{Job, Jobs};

#[derive(Default)]
pub struct Rescue {
    prompt: Option<Prompt>,
    saving: Option<Job<Result<PathBuf, SaveError>>>,
    problem: Option<SaveError>,
    /// The prompt stands in the way of quitting.
    is_quitting: bool,
    may_quit: bool,
}

impl Rescue {
    fn ask_for_place(&mut self) {
        self.prompt =
            Some(Prompt::new(std::env::temp_dir().join("tracelane-settings.json").to_string_lossy().into_owned()));
        self.problem = None;
    }

    /// Keeps the window open if bookmarks or notes would be lost with it.
    pub fn before_quitting(&mut self, context: &egui::Context, store: &mut SettingsStore) {
        store.flush();
        if !self.may_quit && store.unsaved().is_some_and(|unsaved| unsaved.has_annotations) {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.is_quitting = true;
            self.ask_for_place();
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, store: &SettingsStore, jobs: &Jobs) {
        const SECONDS_BETWEEN_LOOKS: f32 = 2.0;
        if let Some(unsaved) = store.unsaved() {
            egui::Panel::top("unsaved").show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    if ui
                        .button("Save elsewhere…")
                        .on_hover_text("Write the settings and bookmarks to another file")
                        .clicked()
                    {
                        self.is_quitting = false;
                        self.ask_for_place();
                    }
                    ui.vertical(|ui| {
                        ui.warning(&format!(
                            "{} Changes are kept in this window, and saved once that works.",
                            unsaved.message
                        ))
                    });
                });
            });
            ui.ctx().request_repaint_after_secs(SECONDS_BETWEEN_LOOKS);
        }
        match Job::finish(&mut self.saving) {
            Some(Ok(path)) => {
                self.prompt = None;
                jobs.notify(vec![format!("Saved {}.", text::printable(&path.to_string_lossy()))]);
                if self.is_quitting {
                    self.quit(&jobs.context);
                }
            }
            Some(Err(problem)) => self.problem = Some(problem),
            None => {}
        }
        self.show_prompt(store, jobs);
    }

    fn quit(&mut self, context: &egui::Context) {
        self.may_quit = true;
        context.send_viewport_cmd(ViewportCommand::Close);
    }

    fn show_prompt(&mut self, store: &SettingsStore, jobs: &Jobs) {
        let Some(prompt) = &mut self.prompt else { return };
        let title = if self.is_quitting { "Bookmarks or notes are not saved" } else { "Save the settings elsewhere" };
        let mut quits = false;
        let outcome = prompt.ui(&jobs.context, PromptLabels { title, field: "Settings file", accept: "Save" }, |ui| {
            let folder = store.folder.clone().unwrap_or_default();
            ui.prose(&format!(
                "To get them back, copy this file to {} once there is room.",
                folder.join("settings.json").display()
            ));
            if let Some(problem) = &self.problem {
                ui.warning(&problem.to_string());
            }
            quits = self.is_quitting
                && ui.button("Quit without saving").on_hover_text("Close the window and lose them").clicked();
            None
        });
        match outcome {
            PromptOutcome::Accepted => {
                let path = typed_path(&prompt.text);
                let settings = store.settings.clone();
                self.saving.get_or_insert_with(|| jobs.start(move || save_copy(&settings, &path).map(|()| path)));
            }
            PromptOutcome::Cancelled => self.prompt = None,
            PromptOutcome::Waiting if quits => self.quit(&jobs.context),
            PromptOutcome::Waiting => {}
        }
    }
}
