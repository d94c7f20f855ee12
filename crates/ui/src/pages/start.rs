//! The start page.

use eframe::egui;

use super::page::{Choice, open_buttons, page, path_link};
use crate::settings::Settings;

pub fn recent(ui: &mut egui::Ui, settings: &Settings) -> Option<Choice> {
    let mut chosen = None;
    for path in settings.recent() {
        if path_link(ui, path) {
            chosen = Some(Choice::Open(path.into()));
        }
    }
    chosen
}

pub fn start(ui: &mut egui::Ui, settings: &Settings) -> Option<Choice> {
    page(ui, "tracelane", |ui| {
        ui.label("See where an MPI, OpenMP or GPU run spends its time.");
        ui.weak("Open an OTF2 archive from Score-P, EZTrace or another tracer, or drop its .otf2 file or folder here.");
        let chosen = ui.horizontal_wrapped(open_buttons).inner;
        if settings.recent().next().is_some() {
            ui.add_space(10.0);
            ui.heading("Recent");
        }
        ui.spacing_mut().item_spacing.y = 3.0;
        recent(ui, settings).or(chosen)
    })
}
