//! What the pages share.

use std::path::PathBuf;

use eframe::egui::{self, RichText};
use model::query::Access;
use model::text;

use crate::actions::Action;

pub enum Choice {
    Act(Action),
    Open(PathBuf),
    OneOfSeveral(PathBuf),
    /// All the archives in this folder as one run.
    Merged(PathBuf),
    /// The same archive, another way.
    Reopen(Access),
    /// Cancels a load, or leaves a failure.
    Back,
}

/// A column in the middle of the window.
pub fn page(
    ui: &mut egui::Ui,
    heading: &str,
    contents: impl FnOnce(&mut egui::Ui) -> Option<Choice>,
) -> Option<Choice> {
    const WIDTH: f32 = 620.0;
    let shown = egui::CentralPanel::default_margins().show(ui, |ui| {
        let room = ui.max_rect();
        let column = room
            .shrink2(egui::vec2((room.width() - WIDTH).max(0.0) / 2.0, 0.0))
            .with_min_y(room.top() + room.height() * 0.16);
        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(column));
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.spacing_mut().button_padding = egui::vec2(14.0, 6.0);
        ui.label(RichText::new(heading).size(28.0));
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut ui, contents).inner
    });
    shown.inner
}

pub fn open_buttons(ui: &mut egui::Ui) -> Option<Choice> {
    let mut chosen = None;
    for action in [Action::Open, Action::OpenPath, Action::OpenRemote, Action::OpenExample] {
        if ui.button(action.label()).on_hover_text(action.tooltip(ui.ctx())).clicked() {
            chosen = Some(Choice::Act(action));
        }
    }
    chosen
}

/// Returns whether it was clicked.
pub fn path_link(ui: &mut egui::Ui, path: &str) -> bool {
    let words = RichText::new(text::shortened(path, 85)).color(ui.visuals().hyperlink_color);
    let link = egui::Button::new(words).frame(false).wrap_mode(egui::TextWrapMode::Extend);
    ui.add(link).on_hover_text(text::printable(path)).clicked()
}
