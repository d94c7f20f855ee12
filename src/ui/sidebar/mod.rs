//! Beside the timeline: the inspector for what is selected, above the legend.

mod colour_picker;
mod inspector;
mod legend;

use eframe::egui;

use super::bench::Bench;

#[derive(Default)]
pub struct Sidebar {
    inspector: inspector::Inspector,
    legend: legend::Legend,
}

impl Sidebar {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        ui.add_space(4.0);
        if let Some(item) = bench.view.selected() {
            let room = ui.available_height() * 0.68;
            egui::ScrollArea::vertical().id_salt("inspector").max_height(room).auto_shrink([false, true]).show(
                ui,
                |ui| {
                    self.inspector.ui(ui, bench, item);
                    super::widgets::scroll_by_keys(ui);
                },
            );
            ui.separator();
        }
        self.legend.ui(ui, bench);
    }
}
