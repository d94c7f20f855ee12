//! The menus, from the table of actions.

use eframe::egui;

use crate::actions::{Action, Menu};
use crate::pages::{self, Choice};
use crate::session::Session;
use crate::settings::{Preferences, Settings, ThemeChoice};
use crate::style;

pub fn menus(ui: &mut egui::Ui, session: Option<&Session>, settings: &mut Settings) -> Option<Choice> {
    let mut chosen = None;
    egui::containers::menu::menu_style(ui.style_mut());
    // At a large scale the longest menu is taller than a laptop's screen.
    let room = ui.ctx().content_rect().height() - 50.0;
    for menu in Menu::ALL {
        ui.menu_button(menu.name(), |ui| {
            let scrolled = egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room);
            scrolled.show(ui, |ui| entries(ui, menu, session, settings, &mut chosen));
        });
    }
    chosen
}

fn entries(
    ui: &mut egui::Ui,
    menu: Menu,
    session: Option<&Session>,
    settings: &mut Settings,
    chosen: &mut Option<Choice>,
) {
    for &action in Action::ALL.iter().filter(|action| action.menu() == menu) {
        let is_enabled = session.map_or(!action.needs_archive(), |session| session.allows(action));
        if action.entry(ui, is_enabled) {
            *chosen = Some(Choice::Act(action));
        }
        if action == Action::OpenPath
            && settings.recent().next().is_some()
            && let Some(recent) = ui.menu_button("Open recent", |ui| pages::recent(ui, settings)).inner.flatten()
        {
            *chosen = Some(recent);
        }
    }
    if menu == Menu::View {
        ui.separator();
        themes(ui, &mut settings.preferences);
        ui.menu_button("Scale", scales);
    }
}

fn themes(ui: &mut egui::Ui, preferences: &mut Preferences) {
    let mut choice = |theme: ThemeChoice, label: &str, hint: &str| {
        if ui.radio_value(&mut preferences.theme, theme, label).on_hover_text(hint).clicked() {
            style::apply_theme(ui.ctx(), theme);
        }
    };
    choice(ThemeChoice::System, "System theme", "Light or dark, as the desktop is");
    choice(ThemeChoice::Light, "Light theme", "Dark text on a light ground, as for print");
    choice(ThemeChoice::Dark, "Dark theme", "Light text on a dark ground");
}

fn scales(ui: &mut egui::Ui) {
    for scale in [0.8, 1.0, 1.25, 1.5, 2.0] {
        let choice = ui.radio(ui.ctx().zoom_factor() == scale, format!("{:.0}%", scale * 100.0));
        if choice.on_hover_text("The size of text and controls; also Ctrl and + or -").clicked() {
            ui.ctx().set_zoom_factor(scale);
        }
    }
}
