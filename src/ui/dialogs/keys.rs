//! The sheet of keys and gestures.

use super::*;

const COLUMN_WIDTH: f32 = 390.0;

fn section(ui: &mut egui::Ui, title: &str, rows: &[(String, &str)]) {
    ui.heading(title);
    egui::Grid::new(title).min_col_width(130.0).spacing([10.0, 1.0]).show(ui, |ui| {
        for (keys, what) in rows {
            ui.colored_label(ui.visuals().hyperlink_color, keys);
            ui.label(*what);
            ui.end_row();
        }
    });
    ui.add_space(8.0);
}

/// Returns whether it stays open.
pub fn keys(context: &egui::Context) -> bool {
    let keys_of = |menus: &[Menu]| {
        let actions =
            Action::ALL.iter().filter(|action| menus.contains(&action.menu()) && !action.shortcuts().is_empty());
        actions.map(|action| (action.keys(context).join("  or  "), action.label())).collect()
    };
    let sections: [(_, Vec<_>); 6] = [
        ("Mouse", GESTURES.map(|(gesture, what)| (gesture.to_owned(), what)).into()),
        ("Files and help", keys_of(&[Menu::File, Menu::Help])),
        ("View", keys_of(&[Menu::View])),
        ("Lanes", keys_of(&[Menu::Lanes])),
        ("Go", keys_of(&[Menu::Go])),
        ("Analysis", keys_of(&[Menu::Analysis])),
    ];
    let room = context.content_rect().size() - egui::vec2(60.0, 90.0);
    let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(1, 3);
    let modal = egui::Modal::new(egui::Id::unique("keys")).show(context, |ui| {
        ui.set_width(columns as f32 * COLUMN_WIDTH + 16.0);
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.columns(columns, |uis| {
                for (ui, own) in uis.iter_mut().zip(sections.chunks(sections.len() / columns)) {
                    own.iter().for_each(|(title, rows)| section(ui, title, rows));
                }
            });
            crate::ui::widgets::scroll_by_keys(ui);
        });
        ui.button("Close").on_hover_text("Close this list (Escape)").clicked()
    });
    !modal.inner && !modal.should_close()
}
