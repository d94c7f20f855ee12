//! Facts about the archive, and its machine tree.

use eframe::egui;
use model::query::Summarise;
use model::{Catalogue, LaneId, MapItems, NodeId, ProcessId, Topology, text};
use report::info::facts;

use crate::frame::{FrameContext, Request};
use crate::widgets::{Split, scroll_by_keys};
use crate::work::{Computed, Latest};

struct TreeLine {
    depth: usize,
    words: String,
    /// The first lane of the processes directly on this node.
    lane: Option<LaneId>,
}

impl TreeLine {
    fn new(catalogue: &Catalogue, Visit { node, depth }: Visit, hosted: &[ProcessId]) -> Self {
        let node = &catalogue.nodes[node];
        let mut words = node.name.to_string();
        if !node.class.is_empty() && node.class != node.name {
            words += &format!(" ({})", node.class);
        }
        if !hosted.is_empty() {
            let noun = if hosted.len() > 1 { "ranks" } else { "rank" };
            words += &format!(": {noun} {}", catalogue.rank_list(hosted.iter().copied()));
        }
        let lane = hosted.iter().find_map(|&process| catalogue.processes[process].main_lane());
        TreeLine { depth, words: text::shortened(&words, 90), lane }
    }

    fn ui(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        ui.add_space(self.depth.min(12) as f32 * 14.0);
        let Some(lane) = self.lane else {
            ui.label(&self.words);
            return;
        };
        if ui.link(&self.words).on_hover_text("Show its first lane").clicked() {
            frame.request(Request::Point { lane, time: None });
        }
    }
}

#[derive(Clone, Copy)]
struct Visit {
    node: NodeId,
    depth: usize,
}

fn machine_tree(catalogue: &Catalogue) -> Vec<TreeLine> {
    let mut hosted = catalogue.nodes.map(|_| Vec::new());
    for (id, process) in catalogue.processes.iter_enumerated() {
        if let Some(parent) = process.parent {
            hosted[parent].push(id);
        }
    }
    // Backwards, so that the stack gives them in order.
    let mut children = catalogue.nodes.map(|_| Vec::new());
    let mut pending = Vec::new();
    for (id, node) in catalogue.nodes.iter_enumerated().rev() {
        match node.parent {
            Some(parent) => children[parent].push(id),
            None => pending.push(Visit { node: id, depth: 0 }),
        }
    }
    let mut lines = Vec::new();
    while let Some(visit) = pending.pop() {
        lines.push(TreeLine::new(catalogue, visit, &hosted[visit.node]));
        pending.extend(children[visit.node].iter().map(|&node| Visit { node, depth: visit.depth + 1 }));
    }
    lines
}

#[derive(Default)]
pub struct ArchivePanel {
    summary: Latest<Summarise>,
    tree: Computed<Vec<TreeLine>>,
}

impl ArchivePanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let mut split = Split::side_by_side(ui, 0.58);
        self.show_facts(&mut split.first, frame);
        self.show_tree(&mut split.second, frame);
    }

    fn show_facts(&mut self, ui: &mut egui::Ui, frame: &FrameContext) {
        let last = frame.ask(&mut self.summary, Summarise { subject: frame.subject() });
        let facts = last.map(|last| facts(frame.catalogue(), last.question.subject.span, &last.answer));
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            egui::Grid::new("facts").spacing([14.0, 0.0]).show(ui, |ui| {
                for fact in facts.unwrap_or_default() {
                    ui.weak(fact.label);
                    ui.label(text::shortened(&fact.value, 300));
                    ui.end_row();
                }
            });
            scroll_by_keys(ui);
        });
    }

    fn show_tree(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let lines = self.tree.get(frame.connection.jobs(), frame.catalogue(), machine_tree);
        ui.weak(if lines.is_empty() { "This archive has no machine tree." } else { "Machine tree" });
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.spacing().interact_size.y;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, lines.len(), |ui, rows| {
            for line in &lines[rows] {
                ui.horizontal(|ui| line.ui(ui, frame));
            }
        });
    }
}
