//! The menus, from the table of actions.

use eframe::egui;

use super::actions::{Action, Menu};
use super::pages::{self, Choice};
use super::style;
use super::workbench::Workbench;
use crate::settings::{Preferences, Settings, ThemeChoice};

pub fn menus(ui: &mut egui::Ui, workbench: Option<&Workbench>, settings: &mut Settings) -> Vec<Choice> {
    let mut choices = Vec::new();
    egui::containers::menu::menu_style(ui.style_mut());
    for (menu, name) in Menu::ALL {
        let entries = |ui: &mut egui::Ui| {
            for &action in Action::ALL.iter().filter(|action| action.menu() == menu) {
                let is_enabled = workbench.map_or(!action.needs_trace(), |workbench| workbench.allows(action));
                choices.extend(action.entry(ui, is_enabled).then_some(Choice::Act(action)));
                if action == Action::OpenPath && settings.recent().next().is_some() {
                    ui.menu_button("Open recent", |ui| choices.extend(pages::recent(ui, settings)));
                }
            }
            if menu == Menu::View {
                ui.separator();
                appearance(ui, &mut settings.preferences);
            }
        };
        // At a large scale the longest menu is taller than a laptop's screen.
        let room = ui.ctx().content_rect().height() - 50.0;
        ui.menu_button(name, |ui| {
            egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, entries)
        });
    }
    choices
}

fn appearance(ui: &mut egui::Ui, preferences: &mut Preferences) {
    let themes = [
        (ThemeChoice::System, "System theme", "Light or dark, as the desktop is"),
        (ThemeChoice::Light, "Light theme", "Dark text on a light ground, as for print"),
        (ThemeChoice::Dark, "Dark theme", "Light text on a dark ground"),
    ];
    for (choice, label, hint) in themes {
        if ui.radio_value(&mut preferences.theme, choice, label).on_hover_text(hint).clicked() {
            style::apply_theme(ui.ctx(), choice);
        }
    }
    ui.menu_button("Scale", |ui| {
        for scale in [0.8, 1.0, 1.25, 1.5, 2.0] {
            if ui
                .radio(ui.ctx().zoom_factor() == scale, format!("{:.0}%", scale * 100.0))
                .on_hover_text("The size of text and controls; also Ctrl and + or -")
                .clicked()
            {
                ui.ctx().set_zoom_factor(scale);
            }
        }
    });
}
