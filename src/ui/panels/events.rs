//! Every record of one lane.

use eframe::egui;

use crate::query::Item;
use crate::report::record_tables;
use crate::text;
use crate::trace::LaneId;
use crate::ui::bench::Bench;
use crate::ui::widgets::table::Report;

#[derive(Default)]
pub struct EventsPanel {
    pub report: Report<Option<LaneId>>,
    /// An index into the shown lanes.
    listed: usize,
    followed: Option<Item>,
}

impl EventsPanel {
    /// Lists the lane of whatever was selected last, unless the user has stepped to another since.
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let (lanes, selected) = (&bench.view.scope().lanes, bench.view.selected());
        if std::mem::replace(&mut self.followed, selected) != selected && !matches!(selected, Some(Item::Message(_))) {
            let place = selected.and_then(|item| lanes.binary_search(&item.lane(bench.trace())?).ok());
            self.listed = place.unwrap_or(self.listed);
        }
        ui.horizontal(|ui| {
            let label = ui.label("Lane");
            let number = egui::DragValue::new(&mut self.listed).range(0..=lanes.len().saturating_sub(1)).speed(0.1);
            ui.add(number)
                .labelled_by(label.id)
                .on_hover_text("Drag or type its number, or click a call in the timeline");
            if let Some(&lane) = lanes.get(self.listed) {
                ui.label(text::shortened(&bench.trace().lane_name(lane), 100));
            }
        });
        let lane = lanes.get(self.listed).copied();
        self.report.ui_with(ui, bench, (lane, record_tables::events), "This lane has no record in this range.");
    }
}
