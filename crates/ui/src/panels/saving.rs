//! The buttons that save a panel's tables.

use eframe::egui;
use model::query::Table;

use crate::frame::{FrameContext, Request};
use crate::widgets::Explained;

pub struct SaveButton {
    pub label: &'static str,
    /// The end of the file's name.
    pub name: &'static str,
    /// Once it is on screen.
    pub table: Option<Table>,
}

impl SaveButton {
    fn ui(self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let button = ui.add_enabled(self.table.is_some(), egui::Button::new(self.label));
        if button.explained("Save this table as CSV, unrounded").clicked()
            && let Some(table) = self.table
        {
            frame.request(Request::SaveTable { name: self.name, table });
        }
    }
}

/// Several go in a menu.
pub fn save_buttons(ui: &mut egui::Ui, frame: &mut FrameContext, buttons: Vec<SaveButton>) {
    let has_several = buttons.len() > 1;
    let show = |ui: &mut egui::Ui| {
        for button in buttons {
            button.ui(ui, frame);
        }
    };
    if has_several {
        ui.menu_button("Save CSV ▾", show).response.on_hover_text("Save one of these tables");
    } else {
        show(ui);
    }
}
