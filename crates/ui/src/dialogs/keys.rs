//! The sheet of keys and gestures.

use eframe::egui;

use crate::actions::{Action, Menu};
use crate::widgets::scroll_by_keys;

const COLUMN_WIDTH: f32 = 390.0;

struct Binding {
    input: String,
    effect: &'static str,
}

struct Section {
    title: &'static str,
    bindings: Vec<Binding>,
}

impl Section {
    fn of_mouse() -> Self {
        let gesture = |input: &str, effect| Binding { input: input.into(), effect };
        let bindings = vec![
            gesture("Drag", "Zoom to the range"),
            gesture("Shift + drag", "Measure, snapping to call edges"),
            gesture("Right or middle drag", "Pan"),
            gesture("Ctrl + wheel, pinch", "Zoom at the pointer"),
            gesture("Wheel", "Scroll lanes, or zoom if all fit"),
            gesture("Click", "Inspect a call, an arrow or a band's edge"),
            gesture("Double-click", "Zoom to it"),
            gesture("Right-click", "Hide, highlight, sort, pin"),
            gesture("Drag a lane's name", "Move the lane"),
            gesture("Ctrl + wheel on names", "Change the lanes' height"),
        ];
        Section { title: "Mouse", bindings }
    }

    fn of_menus(context: &egui::Context, title: &'static str, menus: &[Menu]) -> Self {
        let is_listed = |action: &&Action| menus.contains(&action.menu()) && !action.shortcuts().is_empty();
        let binding = |action: &Action| Binding { input: action.keys(context).join("  or  "), effect: action.label() };
        Section { title, bindings: Action::ALL.iter().filter(is_listed).map(binding).collect() }
    }

    fn ui(&self, ui: &mut egui::Ui) {
        ui.heading(self.title);
        egui::Grid::new(self.title).min_col_width(130.0).spacing([10.0, 1.0]).show(ui, |ui| {
            for binding in &self.bindings {
                ui.colored_label(ui.visuals().hyperlink_color, &binding.input);
                ui.label(binding.effect);
                ui.end_row();
            }
        });
        ui.add_space(8.0);
    }
}

fn in_columns(ui: &mut egui::Ui, sections: &[Section], columns: usize) {
    ui.columns(columns, |uis| {
        for (ui, sections) in uis.iter_mut().zip(sections.chunks(sections.len() / columns)) {
            for section in sections {
                section.ui(ui);
            }
        }
    });
}

/// Returns whether it stays open.
pub fn keys(context: &egui::Context) -> bool {
    let sections = [
        Section::of_mouse(),
        Section::of_menus(context, "Files and help", &[Menu::File, Menu::Help]),
        Section::of_menus(context, "View", &[Menu::View]),
        Section::of_menus(context, "Lanes", &[Menu::Lanes]),
        Section::of_menus(context, "Go", &[Menu::Go]),
        Section::of_menus(context, "Analysis", &[Menu::Analysis]),
    ];
    let room = context.content_rect().size() - egui::vec2(60.0, 90.0);
    let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(1, 3);
    let modal = egui::Modal::new(egui::Id::unique("keys")).show(context, |ui| {
        ui.set_width(columns as f32 * COLUMN_WIDTH + 16.0);
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            in_columns(ui, &sections, columns);
            scroll_by_keys(ui);
        });
        ui.button("Close").on_hover_text("Close this list (Escape)").clicked()
    });
    !modal.inner && !modal.should_close()
}
