//! A small window for ssh's questions, where there is no terminal to ask them on.

use eframe::egui::{self, Key, ViewportCommand};
use model::text;

use crate::settings::Preferences;
use crate::style;

struct Question<'a> {
    prompt: &'a str,
    typed: String,
    answer: &'a mut Option<String>,
}

impl eframe::App for Question<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| {
            egui::ScrollArea::vertical().max_height(ui.available_height() - 60.0).show(ui, |ui| {
                for line in self.prompt.lines() {
                    ui.label(text::printable(line));
                }
            });
            let is_secret = !self.prompt.contains("(yes/no");
            ui.add(egui::TextEdit::singleline(&mut self.typed).password(is_secret).desired_width(f32::INFINITY))
                .request_focus();
            ui.horizontal(|ui| {
                let pressed = |ui: &egui::Ui, key| ui.input(|input| input.key_pressed(key));
                if ui.button("OK").clicked() || pressed(ui, Key::Enter) {
                    self.answer.get_or_insert_with(|| self.typed.clone());
                }
                if ui.button("Cancel").clicked() || pressed(ui, Key::Escape) || self.answer.is_some() {
                    ui.ctx().send_viewport_cmd(ViewportCommand::Close);
                }
            });
        });
    }
}

/// Nothing if it is cancelled, or cannot be shown.
pub fn ask_for_ssh(prompt: &str) -> Option<String> {
    let mut answer = None;
    let viewport =
        egui::ViewportBuilder::default().with_app_id("tracelane").with_inner_size([520.0, 190.0]).with_always_on_top();
    let question = Question { prompt, typed: String::new(), answer: &mut answer };
    eframe::run_native(
        "ssh asks",
        eframe::NativeOptions { viewport, ..Default::default() },
        Box::new(|creation| {
            style::install(&creation.egui_ctx, &Preferences::default());
            Ok(Box::new(question))
        }),
    )
    .ok()?;
    answer
}
