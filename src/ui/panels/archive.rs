//! Facts about the archive, and its machine tree.

use eframe::egui;

use crate::report::info::facts;
use crate::text;
use crate::trace::{LaneId, NodeId, ProcessId, Trace};
use crate::ui::bench::{Bench, Request, Subject};
use crate::ui::job::{Latest, Same};

struct TreeLine {
    depth: usize,
    words: String,
    /// The first lane of the processes directly on this node.
    lane: Option<LaneId>,
}

#[derive(Default)]
pub struct ArchivePanel {
    facts: Latest<Subject, Vec<(&'static str, String)>>,
    tree: Latest<Same<Trace>, Vec<TreeLine>>,
}

fn machine_tree(Same(trace): Same<Trace>) -> Vec<TreeLine> {
    let (mut children, mut hosted) =
        (trace.nodes.map(|_| Vec::<NodeId>::new()), trace.nodes.map(|_| Vec::<ProcessId>::new()));
    let (mut pending, mut lines) = (Vec::new(), Vec::new());
    for (id, node) in trace.nodes.pairs().rev() {
        node.parent.map_or_else(|| pending.push((id, 0)), |parent| children[parent].push(id));
    }
    trace
        .processes
        .pairs()
        .filter_map(|(id, process)| Some((id, process.parent?)))
        .for_each(|(id, node)| hosted[node].push(id));
    while let Some((id, depth)) = pending.pop() {
        let (node, processes) = (&trace.nodes[id], &hosted[id]);
        let class =
            if node.class.is_empty() || node.class == node.name { String::new() } else { format!(" ({})", node.class) };
        let ranks = match processes.len() {
            0 => String::new(),
            count => {
                format!(": rank{} {}", if count > 1 { "s" } else { "" }, trace.rank_list(processes.iter().copied()))
            }
        };
        let lane = processes.iter().flat_map(|&process| trace.processes[process].lane_ids()).next();
        lines.push(TreeLine { depth, words: text::shortened(&format!("{}{class}{ranks}", node.name), 90), lane });
        pending.extend(children[id].iter().map(|&child| (child, depth + 1)));
    }
    lines
}

impl ArchivePanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let [mut left, mut right] = super::split(ui, 0.58);
        let facts =
            bench.ask(&mut self.facts, bench.subject(), |(scope, span)| facts(&scope, span)).unwrap_or_default();
        egui::ScrollArea::both().auto_shrink(false).show(&mut left, |ui| {
            egui::Grid::new("facts").spacing([14.0, 0.0]).show(ui, |ui| {
                for (label, value) in facts.iter() {
                    ui.weak(*label);
                    ui.label(text::shortened(value, 300));
                    ui.end_row();
                }
            });
            crate::ui::widgets::scroll_by_keys(ui);
        });
        let lines = self.tree.ask(bench.jobs, Same(bench.view.trace().clone()), machine_tree).unwrap_or_default();
        right.weak(if lines.is_empty() { "This archive has no machine tree." } else { "Machine tree" });
        right.spacing_mut().item_spacing.y = 0.0;
        let height = right.spacing().interact_size.y;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(&mut right, height, lines.len(), |ui, rows| {
            for line in &lines[rows] {
                ui.horizontal(|ui| {
                    ui.add_space(line.depth.min(12) as f32 * 14.0);
                    match line.lane {
                        Some(lane) if ui.link(&line.words).on_hover_text("Show its first lane").clicked() => {
                            bench.requests.push(Request::Point { lane, time: None })
                        }
                        Some(_) => {}
                        None => _ = ui.label(&line.words),
                    }
                });
            }
        });
    }
}
