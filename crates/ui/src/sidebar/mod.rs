//! Beside the timeline: the inspector for what is selected, above the legend.

mod colour_picker;
mod inspector;
mod legend;
mod legend_rows;

use eframe::egui;
use scene::StripScale;

use self::inspector::Inspector;
use self::legend::LegendList;
use crate::frame::FrameContext;
use crate::widgets::scroll_by_keys;

#[derive(Default)]
pub struct Sidebar {
    inspector: Inspector,
    legend: LegendList,
}

impl Sidebar {
    /// `strips` are those of the picture on screen.
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, strips: &[StripScale]) {
        ui.add_space(4.0);
        if let Some(selection) = frame.view.selection() {
            let room = ui.available_height() * 0.68;
            let scrolled =
                egui::ScrollArea::vertical().id_salt("inspector").max_height(room).auto_shrink([false, true]);
            scrolled.show(ui, |ui| {
                self.inspector.ui(ui, frame, selection);
                scroll_by_keys(ui);
            });
            ui.separator();
        }
        self.legend.ui(ui, frame, strips);
    }
}
