//! The menu that a right-click on the lanes opens.

use eframe::egui::{self, Pos2, SetOpenCommand};
use model::query::Found;
use model::{FunctionId, LaneId, Priority, text};
use scene::Hit;

use super::lane_tree::lane_menu;
use crate::actions::Action;
use crate::frame::FrameContext;
use crate::work::Job;

/// It opens once it is known what was clicked, so that its entries never move under the pointer.
#[derive(Default)]
pub struct ContextMenu {
    position: Pos2,
    lanes: Vec<LaneId>,
    function: Option<FunctionId>,
    finding: Option<Job<Option<Found>>>,
    is_due: bool,
}

impl ContextMenu {
    pub fn for_click(frame: &FrameContext, position: Pos2, lanes: Vec<LaneId>, hit: Option<Hit>) -> Self {
        let subject = frame.whole_run();
        let finding = hit.map(|hit| frame.connection.start(Priority::Normal, move |asker| hit.find(asker, &subject)));
        ContextMenu { position, lanes, function: None, finding, is_due: true }
    }

    /// Gives up a menu that has not opened yet.
    pub fn cancel(&mut self) {
        self.finding = None;
        self.is_due = false;
    }

    pub fn ui(&mut self, frame: &mut FrameContext, response: &egui::Response) {
        if !response.secondary_clicked() && response.ctx.input(|input| input.pointer.any_pressed()) {
            self.cancel();
        }
        if let Some(found) = Job::finish(&mut self.finding).flatten() {
            self.function = found.selection.function;
        }
        let command = if self.finding.is_none() && std::mem::take(&mut self.is_due) {
            Some(SetOpenCommand::Bool(true))
        } else if self.is_due || response.clicked() {
            Some(SetOpenCommand::Bool(false))
        } else {
            None
        };
        egui::Popup::menu(response).open_memory(command).at_position(self.position).show(|ui| self.entries(ui, frame));
    }

    fn entries(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        if let Some(function) = self.function {
            ui.weak(text::shortened(frame.catalogue().functions[function].label(), 40));
            frame.function_menu(ui, function);
            ui.separator();
        }
        if !self.lanes.is_empty() {
            lane_menu(ui, frame, &self.lanes);
            ui.separator();
        }
        for action in [Action::UndoZoom, Action::ShowAll] {
            if action.entry(ui, action.is_possible(frame.view)) {
                frame.act(action);
            }
        }
    }
}
