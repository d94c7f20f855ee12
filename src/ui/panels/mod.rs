//! The panels under the timeline. Each follows the visible or measured range and the filters.

mod archive;
mod call_tree;
mod matrix;
mod messages;
mod profile;

use eframe::egui::{self, Rect};

use super::bench::{Bench, Request};
use super::widgets::table::Report;
use crate::report::tables;
use crate::settings::Tab;
use crate::text;

const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Profile, "Profile", "Calls and time per function"),
    (Tab::CallTree, "Call tree", "Time per call path, with a flame graph"),
    (Tab::Messages, "Messages", "Every message, and a histogram of their sizes"),
    (Tab::Collectives, "Collectives", "Collectives by operation and communicator, and each one"),
    (Tab::Matrix, "Matrix", "Who sends how much to whom"),
    (Tab::Archive, "Archive", "Producer, date, clock and machine"),
];

#[derive(Default)]
pub struct Panels {
    profile: profile::ProfilePanel,
    call_tree: call_tree::CallTreePanel,
    messages: messages::MessagesPanel,
    collective_sums: Report,
    collectives: Report,
    matrix: matrix::MatrixPanel,
    archive: archive::ArchivePanel,
}

/// Two parts of the room left, side by side.
fn split(ui: &mut egui::Ui, left_share: f32) -> [egui::Ui; 2] {
    let room = ui.available_rect_before_wrap();
    let (left, right) = room.split_left_right_at_x((room.left() + room.width() * left_share).round());
    parts(ui, [left.with_max_x(left.right() - 5.0), right.with_min_x(right.left() + 5.0)])
}

fn parts(ui: &mut egui::Ui, rects: [Rect; 2]) -> [egui::Ui; 2] {
    let mut nth = 0..;
    let children = rects.map(|rect| {
        let mut child = ui.new_child(
            egui::UiBuilder::new().id_salt(nth.next()).max_rect(rect).layout(egui::Layout::top_down(egui::Align::Min)),
        );
        child.shrink_clip_rect(rect);
        child
    });
    ui.advance_cursor_after_rect(rects[0].union(rects[1]));
    children
}

impl Panels {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench, tab: &mut Tab) {
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            for (own, label, hint) in TABS {
                ui.selectable_value(tab, own, label).on_hover_text(hint);
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| self.tools(ui, bench, *tab));
        });
        ui.push_id(*tab as u8, |ui| match tab {
            Tab::Profile => self.profile.ui(ui, bench),
            Tab::CallTree => self.call_tree.ui(ui, bench),
            Tab::Messages => self.messages.ui(ui, bench),
            Tab::Collectives => {
                let [mut sums, mut each] = split(ui, 0.42);
                self.collective_sums.ui(
                    &mut sums,
                    bench,
                    tables::collective_sums,
                    "No collective starts in this range and passes the filters.",
                );
                self.collectives.ui(&mut each, bench, tables::collectives, "");
            }
            Tab::Matrix => self.matrix.ui(ui, bench),
            Tab::Archive => self.archive.ui(ui, bench),
        });
    }

    fn tools(&self, ui: &mut egui::Ui, bench: &mut Bench, tab: Tab) {
        let savable = match tab {
            Tab::Profile => vec![("Save CSV…", "profile", self.profile.report.shown.clone())],
            Tab::CallTree => vec![("Save CSV…", "call-tree", self.call_tree.whole.clone())],
            Tab::Messages => vec![("Save CSV…", "messages", self.messages.report.shown.clone())],
            Tab::Collectives => vec![
                ("Save list…", "collectives", self.collectives.shown.clone()),
                ("Save sums…", "collective-sums", self.collective_sums.shown.clone()),
            ],
            Tab::Matrix => vec![("Save CSV…", "matrix", self.matrix.report.shown.clone())],
            Tab::Archive => return,
        };
        let rows = savable[0]
            .2
            .as_ref()
            .map(|table| format!(", {}", text::counted(table.rows() as u64, "row")))
            .unwrap_or_default();
        for (label, name, table) in savable {
            let button = ui
                .add_enabled(table.is_some(), egui::Button::new(label))
                .on_hover_text("Save this table as CSV, unrounded");
            bench.requests.extend(table.filter(|_| button.clicked()).map(|table| Request::SaveTable { name, table }));
        }
        let which = if bench.view.measured().is_some() { "Measured" } else { "Visible" };
        let words = format!("{which} {}{rows}", bench.trace().clock.duration(bench.view.focus().ticks()));
        ui.add(egui::Label::new(egui::RichText::new(words).weak()).truncate());
    }
}
