//! Every record of one lane.

use eframe::egui;
use model::query::TableKind;
use model::{Item, Topology, text};
use scene::View;

use crate::frame::FrameContext;
use crate::table::PagedTable;

#[derive(Default)]
pub struct EventsPanel {
    pub table: PagedTable,
    /// An index into the shown lanes.
    listed: usize,
    followed: Option<Item>,
}

impl EventsPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        self.follow_selection(frame.view);
        let lanes = &frame.view.shown().lanes;
        ui.horizontal(|ui| {
            let label = ui.label("Lane");
            let number = egui::DragValue::new(&mut self.listed).range(0..=lanes.len().saturating_sub(1)).speed(0.1);
            ui.add(number)
                .labelled_by(label.id)
                .on_hover_text("Drag or type its number, or click a call in the timeline");
            if let Some(&lane) = lanes.get(self.listed) {
                ui.label(text::shortened(&frame.catalogue().lane_name(lane), 100));
            }
        });
        let kind = TableKind::Events { lane: lanes.get(self.listed).copied() };
        self.table.ui(ui, frame, kind, "This lane has no record in this range.");
    }

    /// Lists the lane of whatever was selected last, unless the user has stepped to another since.
    fn follow_selection(&mut self, view: &View) {
        let selected = view.selected();
        let is_new = std::mem::replace(&mut self.followed, selected) != selected;
        if is_new
            && !matches!(selected, Some(Item::Message(_)))
            && let Some(lane) = view.selected_lane()
            && let Ok(place) = view.shown().lanes.binary_search(&lane)
        {
            self.listed = place;
        }
    }
}
