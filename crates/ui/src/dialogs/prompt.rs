//! A modal with one text field.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Key};

use crate::widgets::Explained;

pub struct Prompt {
    pub text: String,
    wants_focus: bool,
}

#[derive(Clone, Copy)]
pub struct PromptLabels {
    pub title: &'static str,
    pub field: &'static str,
    /// On the button that accepts.
    pub accept: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PromptOutcome {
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
        labels: PromptLabels,
        extra: impl FnOnce(&mut egui::Ui) -> Option<String>,
    ) -> PromptOutcome {
        let modal = egui::Modal::new(egui::Id::unique(labels.title)).show(context, |ui| {
            ui.set_width(540f32.min(context.content_rect().width() - 60.0));
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading(labels.title);
            let is_entered = self.field(ui, labels.field);
            if let Some(text) = extra(ui) {
                *self = Prompt::new(text);
            }
            let clicked = ui.horizontal(|ui| self.buttons(ui, labels)).inner;
            if is_entered && self.is_filled() { PromptOutcome::Accepted } else { clicked }
        });
        if modal.should_close() { PromptOutcome::Cancelled } else { modal.inner }
    }

    fn is_filled(&self) -> bool {
        !self.text.trim().is_empty()
    }

    /// Returns whether Enter was pressed in it.
    fn field(&mut self, ui: &mut egui::Ui, name: &str) -> bool {
        let label = ui.label(name);
        let mut edit = egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
        let response = (*edit.response).clone().labelled_by(label.id);
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            response.request_focus();
            let end = CCursor::new(self.text.chars().count());
            edit.state.cursor.set_char_range(Some(CCursorRange::one(end)));
            edit.state.store(ui.ctx(), response.id);
        }
        let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        self.wants_focus |= is_entered;
        is_entered
    }

    fn buttons(&self, ui: &mut egui::Ui, labels: PromptLabels) -> PromptOutcome {
        let accept = ui.add_enabled(self.is_filled(), egui::Button::new(labels.accept));
        let accept = accept.explained(&format!("{} (Enter)", labels.title));
        let cancel = ui.button("Cancel").on_hover_text("Close this dialog (Escape)");
        if accept.clicked() {
            PromptOutcome::Accepted
        } else if cancel.clicked() {
            PromptOutcome::Cancelled
        } else {
            PromptOutcome::Waiting
        }
    }
}
