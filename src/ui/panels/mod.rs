//! The panels under the timeline. Each follows the visible or measured range and the filters.

mod archive;
mod call_tree;
mod counters;
mod efficiency;
mod events;
mod findings;
mod matrix;
mod messages;
mod profile;
mod tools;

use eframe::egui::{self, Rect};

use super::analyst::Analyst;
use super::bench::{Bench, Subject};
use super::widgets::table::Report;
use crate::report::why_empty;
use crate::report::{analysis_tables, record_tables, tables};
use crate::settings::Tab;
use crate::trace::{Function, RecordKind, Trace};

const TABS: [(Tab, &str, &str); 16] = [
    (Tab::Findings, "Findings", "Why the run is slow, in words"),
    (Tab::Changes, "Changes", "What differs most between the two runs"),
    (Tab::Waiting, "Waiting", "Who waits where, and what causes it"),
    (Tab::CriticalPath, "Critical path", "The work that decides how long the run takes"),
    (Tab::Efficiency, "Efficiency", "Load balance and communication efficiency, also over time"),
    (Tab::Profile, "Profile", "Calls and time per function"),
    (Tab::CallTree, "Call tree", "Time per call path, with a flame graph"),
    (Tab::Messages, "Messages", "Every message, and a histogram of their sizes"),
    (Tab::Collectives, "Collectives", "Collectives by operation and communicator, and each one"),
    (Tab::Matrix, "Matrix", "Who sends how much to whom"),
    (Tab::Transfers, "Transfers", "One-sided operations and GPU copies, by calling function"),
    (Tab::Gpus, "GPUs", "Kernels, copies and idle time for each device"),
    (Tab::Counters, "Counters", "Plot, derive and choose counters"),
    (Tab::Io, "I/O", "Reads and writes by file"),
    (Tab::Events, "Events", "Every record of one lane"),
    (Tab::Archive, "Archive", "Producer, date, clock and machine"),
];

#[derive(Default)]
pub struct Panels {
    changes: Report<Option<Subject>>,
    waits: Report<bool>,
    causes: Report,
    critical_path: Report,
    efficiency: efficiency::EfficiencyPanel,
    profile: profile::ProfilePanel,
    call_tree: call_tree::CallTreePanel,
    messages: messages::MessagesPanel,
    collective_sums: Report,
    collectives: Report,
    matrix: matrix::MatrixPanel,
    transfers: Report<bool>,
    per_rank: bool,
    devices: Report,
    counters: counters::CountersPanel,
    files: Report,
    events: events::EventsPanel,
    archive: archive::ArchivePanel,
    /// The tabs for which this trace has nothing.
    absent: Vec<Tab>,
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
    pub fn new(trace: &Trace) -> Self {
        let is_one_sided = |function: &Function| function.name.contains("shmem");
        let optional = [
            (Tab::Transfers, !trace.windows.is_empty() || trace.functions.iter().any(is_one_sided)),
            (Tab::Gpus, trace.lanes.iter().any(|lane| lane.location.device.is_some())),
            (Tab::Counters, trace.has_records(&[RecordKind::Metric])),
            (Tab::Io, trace.has_records(&[RecordKind::IoOperationBegin])),
        ];
        let absent = optional.into_iter().filter(|(_, has_data)| !has_data).map(|(tab, _)| tab).collect();
        Panels { absent, counters: counters::CountersPanel::new(trace), ..Panels::default() }
    }

    fn offered(&self, is_comparing: bool) -> Vec<(Tab, &'static str, &'static str)> {
        TABS.into_iter()
            .filter(|(tab, ..)| !self.absent.contains(tab) && (*tab != Tab::Changes || is_comparing))
            .collect()
    }

    /// The tab after or before `tab`, round the ends.
    pub fn beside(&self, tab: Tab, forwards: bool, is_comparing: bool) -> Tab {
        let offered = self.offered(is_comparing);
        let place = offered.iter().position(|(own, ..)| *own == tab).unwrap_or(0);
        offered[(place + if forwards { 1 } else { offered.len() - 1 }) % offered.len()].0
    }

    /// `second` is the run that this one is compared with.
    pub fn ui(
        &mut self,
        ui: &mut egui::Ui,
        bench: &mut Bench,
        tab: &mut Tab,
        (analyst, second): (&Analyst, Option<Subject>),
    ) {
        const ROOM_FOR_TOOLS: f32 = 200.0;
        let offered = self.offered(second.is_some());
        *tab = if offered.iter().any(|(own, ..)| own == tab) { *tab } else { Tab::Findings };
        // A panel would otherwise shrink to its contents.
        ui.set_min_height(ui.available_height());
        ui.add_space(2.0);
        ui.horizontal_top(|ui| {
            let room =
                egui::vec2((ui.available_width() - ROOM_FOR_TOOLS).max(ROOM_FOR_TOOLS), ui.spacing().interact_size.y);
            ui.allocate_ui_with_layout(
                room,
                egui::Layout::left_to_right(egui::Align::Center).with_main_wrap(true),
                |ui| {
                    (ui.spacing_mut().item_spacing.x, ui.style_mut().wrap_mode) =
                        (1.0, Some(egui::TextWrapMode::Extend));
                    offered
                        .into_iter()
                        .for_each(|(own, label, hint)| _ = ui.selectable_value(tab, own, label).on_hover_text(hint));
                },
            );
            ui.allocate_ui_with_layout(
                egui::vec2(ui.available_width(), room.y),
                egui::Layout::right_to_left(egui::Align::Center),
                |ui| self.tools(ui, bench, *tab, analyst),
            );
        });
        ui.push_id(*tab as u8, |ui| match tab {
            Tab::Findings => match &analyst.findings {
                Some(found) => findings::ui(ui, bench, found),
                None => analyst.placeholder(ui, bench),
            },
            Tab::Waiting | Tab::CriticalPath if bench.view.scope().analysis.is_none() => analyst.placeholder(ui, bench),
            Tab::Waiting => {
                let [mut waits, mut causes] = split(ui, 0.46);
                self.waits.ui_with(&mut waits, bench, (self.per_rank, analysis_tables::waits), why_empty::WAITS);
                self.causes.ui(&mut causes, bench, analysis_tables::causes, "");
            }
            Tab::CriticalPath => self.critical_path.ui(ui, bench, analysis_tables::critical_path, why_empty::PATH),
            Tab::Efficiency => self.efficiency.ui(ui, bench),
            Tab::Changes => {
                let build = |scope: &_, span, second: Option<Subject>| {
                    let (other, other_span) = second.unwrap_or((std::sync::Arc::clone(scope), span));
                    analysis_tables::comparison((scope, span), (&other, other_span))
                };
                self.changes.ui_with(ui, bench, (second, build), why_empty::CHANGES);
            }
            Tab::Profile => self.profile.ui(ui, bench),
            Tab::CallTree => self.call_tree.ui(ui, bench),
            Tab::Messages => self.messages.ui(ui, bench),
            Tab::Collectives => {
                let [mut sums, mut each] = split(ui, 0.42);
                self.collective_sums.ui(&mut sums, bench, tables::collective_sums, why_empty::COLLECTIVES);
                self.collectives.ui(&mut each, bench, tables::collectives, "");
            }
            Tab::Matrix => self.matrix.ui(ui, bench),
            Tab::Transfers => {
                self.transfers.ui_with(ui, bench, (self.per_rank, record_tables::transfers), why_empty::TRANSFERS)
            }
            Tab::Gpus => self.devices.ui(ui, bench, record_tables::devices, why_empty::DEVICES),
            Tab::Counters => self.counters.ui(ui, bench),
            Tab::Io => self.files.ui(ui, bench, record_tables::files, why_empty::IO),
            Tab::Events => self.events.ui(ui, bench),
            Tab::Archive => self.archive.ui(ui, bench),
        });
    }
}
