//! The call tree as a table, beside its flame graph.

use std::collections::BTreeSet;

use eframe::egui;
use model::query::{CallPathKey, Table, TableKind, TreeDirection, Unfolded};
use report::why_empty;

use super::flame_graph::FlameChart;
use crate::edit::toggle;
use crate::frame::FrameContext;
use crate::table::PagedTable;
use crate::widgets::Split;
use crate::work::Latest;

/// From the top, call paths start out open down to this depth.
const OPEN_DEPTH: usize = 3;

#[derive(Default)]
pub struct CallTreePanel {
    table: PagedTable,
    direction: TreeDirection,
    /// The call paths that the user opened or closed.
    toggled: BTreeSet<CallPathKey>,
    /// No rows, only how many there are when all are open.
    count: Latest<Table>,
    flames: FlameChart,
}

impl CallTreePanel {
    /// Every call path, open or not, for saving.
    pub fn whole(&self) -> Option<Table> {
        Some(Table::whole(
            self.table.whole()?.subject,
            TableKind::CallTree { direction: self.direction, unfolded: Unfolded::All },
        ))
    }

    pub fn total_rows(&self) -> Option<usize> {
        Some(self.count.last()?.answer.total_rows)
    }

    pub fn switch(&mut self, ui: &mut egui::Ui) {
        let mut is_bottom_up = self.direction == TreeDirection::BottomUp;
        let hint = "Start from each function's own time, and split that by its callers";
        if ui.checkbox(&mut is_bottom_up, "Bottom up").on_hover_text(hint).changed() {
            self.direction = if is_bottom_up { TreeDirection::BottomUp } else { TreeDirection::TopDown };
            self.toggled.clear();
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let depth = if self.direction == TreeDirection::TopDown { OPEN_DEPTH } else { 1 };
        let unfolded = Unfolded::Above { depth, toggled: self.toggled.clone() };
        self.table.ask(frame, TableKind::CallTree { direction: self.direction, unfolded });
        if let Some(whole) = self.whole() {
            frame.ask(&mut self.count, Table { rows: 0..0, ..whole });
        }
        if self.table.page().is_none_or(|page| page.total_rows == 0) {
            self.table.show(ui, frame, why_empty::CALLS);
            return;
        }
        let mut split = Split::side_by_side(ui, 0.74);
        if let Some(key) = self.table.show(&mut split.first, frame, why_empty::CALLS).toggled {
            toggle(&mut self.toggled, key);
            ui.ctx().request_repaint();
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut split.second, |ui| self.flames.ui(ui, frame));
    }
}
