//! The sheet of keys and gestures.

use super::*;

/// Returns whether it stays open.
pub fn keys(context: &egui::Context) -> bool {
    let section = |ui: &mut egui::Ui, title: &str, rows: Vec<(String, &str)>| {
        ui.heading(title);
        egui::Grid::new(title).min_col_width(120.0).spacing([10.0, 1.0]).show(ui, |ui| {
            for (keys, what) in rows {
                ui.colored_label(ui.visuals().hyperlink_color, keys);
                ui.label(what);
                ui.end_row();
            }
        });
        ui.add_space(8.0);
    };
    let keys_of = |menus: &[Menu]| {
        let actions =
            Action::ALL.iter().filter(|action| menus.contains(&action.menu()) && !action.shortcuts().is_empty());
        actions.map(|action| (action.keys(context).join("  or  "), action.label())).collect()
    };
    let modal = egui::Modal::new(egui::Id::unique("keys")).show(context, |ui| {
        let room = context.content_rect().size() - egui::vec2(60.0, 90.0);
        egui::ScrollArea::both().max_width(room.x).max_height(room.y).min_scrolled_height(room.y.min(460.0)).show(
            ui,
            |ui| {
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = 28.0;
                    ui.vertical(|ui| {
                        section(ui, "Mouse", GESTURES.map(|(gesture, what)| (gesture.to_owned(), what)).into());
                        section(ui, "Files and help", keys_of(&[Menu::File, Menu::Help]));
                    });
                    ui.vertical(|ui| {
                        section(ui, "Time", keys_of(&[Menu::View]));
                        section(ui, "Rows", keys_of(&[Menu::Lanes]));
                    });
                    ui.vertical(|ui| {
                        section(ui, "Finding", keys_of(&[Menu::Go]));
                        section(ui, "Analysis", keys_of(&[Menu::Analysis]));
                    });
                });
            },
        );
        ui.button("Close").clicked()
    });
    !modal.inner && !modal.should_close()
}
