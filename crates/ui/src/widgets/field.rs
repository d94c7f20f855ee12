//! A text field that shows a value, and takes a new one on Enter or on leaving it.

use std::error::Error;

use eframe::egui::{self, Key};

use super::prose::Prose;

#[derive(Clone, Copy)]
pub struct FieldLook {
    pub name: &'static str,
    /// What could be typed.
    pub example: &'static str,
    pub width: f32,
}

#[derive(Default)]
pub struct Field {
    /// What is being typed, or was typed and refused.
    draft: Option<String>,
    problem: Option<String>,
    pub wants_focus: bool,
}

impl Field {
    /// Returns a new value. If `parse` refuses what was typed, that stays in the field.
    pub fn ui<T, E: Error>(
        &mut self,
        ui: &mut egui::Ui,
        look: FieldLook,
        current: String,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        let typed = self.edit(ui, look, current)?;
        match parse(&typed) {
            Ok(value) => {
                self.reset();
                Some(value)
            }
            Err(problem) => {
                self.refuse(&problem);
                None
            }
        }
    }

    /// Returns what was typed, once the field is left. It keeps showing that until [`Self::reset`].
    pub fn edit(&mut self, ui: &mut egui::Ui, look: FieldLook, current: String) -> Option<String> {
        let FieldLook { name, example, width } = look;
        let label = ui.label(name);
        let mut text = self.draft.clone().unwrap_or(current);
        let colour = self.problem.as_ref().map(|_| ui.visuals().warn_fg_color);
        let mut edit = egui::TextEdit::singleline(&mut text)
            .desired_width(width)
            .hint_text(format!("such as {example}"))
            .text_color_opt(colour)
            .show(ui);
        let response = (*edit.response).clone().labelled_by(label.id);
        let response = response.on_hover_text(format!("Such as {example}; Enter applies it"));
        if std::mem::take(&mut self.wants_focus) || response.gained_focus() {
            response.request_focus();
            edit.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&edit.galley)));
            edit.state.store(ui.ctx(), response.id);
        }
        if response.changed() {
            self.draft = Some(text);
            self.problem = None;
        }
        if !response.lost_focus() {
            return None;
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.reset();
        }
        self.draft.clone()
    }

    pub fn refuse(&mut self, problem: &dyn Error) {
        self.problem = Some(problem.to_string());
    }

    pub fn reset(&mut self) {
        self.draft = None;
        self.problem = None;
    }

    pub fn reset_if_refused(&mut self) {
        if self.problem.is_some() {
            self.reset();
        }
    }

    pub fn show_problem(&self, ui: &mut egui::Ui) {
        if let Some(problem) = &self.problem {
            ui.warning(problem);
        }
    }
}
