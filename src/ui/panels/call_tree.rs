//! The call tree as a table, and as a flame graph.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{self, Align2, FontId, Rangef, Rect, Sense, vec2};

use crate::query::call_tree::{TreeNode, call_tree};
use crate::render::{font, lanes};
use crate::report::call_tree::{TreeRow, tree_rows, tree_table};
use crate::report::why_empty;
use crate::report::{Sort, Sorted, Table, Target};
use crate::text;
use crate::ui::bench::{Bench, LEAD_HINT, Subject, toggle};
use crate::ui::job::Latest;
use crate::ui::style::rgba;
use crate::ui::widgets::table::{Prefix, TableView};
use crate::ui::widgets::{name_area, placeholder};

/// Call paths start out open down to this depth.
const OPEN_DEPTH: usize = 3;

struct Answer {
    tree: Arc<[TreeNode]>,
    whole: Arc<dyn Table>,
    /// The rows that show, and the same as a table.
    rows: Vec<TreeRow>,
    table: Box<dyn Table>,
}

type Question = (Subject, BTreeSet<u64>, Option<Sort>);

#[derive(Default)]
pub struct CallTreePanel {
    answer: Latest<Question, Answer>,
    /// The keys of the nodes that the user opened or closed.
    toggled: BTreeSet<u64>,
    view: TableView,
    /// Every node, open or not, for saving.
    pub whole: Option<Arc<dyn Table>>,
}

fn is_open(row: &TreeRow, toggled: &BTreeSet<u64>) -> bool {
    (row.depth < OPEN_DEPTH) != toggled.contains(&row.own().key)
}

fn answer(((scope, span), toggled, sort): Question) -> Answer {
    let tree: Arc<[TreeNode]> = call_tree(&scope, span).into();
    let all = tree_rows(&tree, |_| true, |_| {});
    let whole: Arc<dyn Table> = tree_table(&scope, all.clone()).into();
    let mut place = vec![0; tree.len()];
    if let Some(sort) = sort {
        Sorted::new(whole.clone(), sort)
            .order
            .into_iter()
            .enumerate()
            .for_each(|(nth, row)| place[all[row].node] = nth);
    }
    let rows = tree_rows(&tree, |row| is_open(row, &toggled), |siblings| siblings.sort_by_key(|&node| place[node]));
    Answer { table: tree_table(&scope, rows.clone()), tree, whole, rows }
}

impl CallTreePanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let Some(answer) = bench.ask(&mut self.answer, (bench.subject(), self.toggled.clone(), self.view.sort), answer)
        else {
            return placeholder(ui, "Counting…");
        };
        self.whole = Some(answer.whole.clone());
        if answer.rows.is_empty() {
            return placeholder(ui, why_empty::CALLS);
        }
        let ([mut table, mut flames], paint) = (super::split(ui, 0.47), bench.view.paint());
        let prefix = |row: usize| {
            let (row, own) = (&answer.rows[row], answer.rows[row].own());
            Prefix {
                colour: Some(paint.colour_of[own.function]),
                indent: row.depth,
                is_open: own.children.first().map(|_| is_open(row, &self.toggled)),
            }
        };
        if let Some(row) = self.view.ui(&mut table, bench, &*answer.table, &prefix) {
            toggle(&mut self.toggled, answer.rows[row].own().key);
            ui.ctx().request_repaint();
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut flames, |ui| flame_graph(ui, bench, &answer.tree));
    }
}

/// Callers above callees, each as wide as its inclusive time.
fn flame_graph(ui: &mut egui::Ui, bench: &mut Bench, tree: &[TreeNode]) {
    const LEVEL_HEIGHT: f32 = 20.0;
    const MOST_LEVELS: usize = 200;
    let (origin, width, trace) = (ui.cursor().min, ui.available_width(), bench.trace());
    let (total, mut boxes) = (tree[0].totals.inclusive.max(1) as f64, Vec::new());
    let mut pending = vec![(0, origin.x, 0)];
    while let Some((parent, mut x, level)) = pending.pop() {
        for &node in tree[parent].children.iter().take_while(|_| level < MOST_LEVELS) {
            let xs = Rangef::new(x, x + (tree[node].totals.inclusive as f64 / total) as f32 * width);
            if xs.span() < 1.0 {
                break;
            }
            boxes.push((
                &tree[node],
                Rect::from_min_size(
                    egui::pos2(x, origin.y + level as f32 * LEVEL_HEIGHT),
                    vec2(xs.span(), LEVEL_HEIGHT),
                ),
            ));
            pending.push((node, x, level + 1));
            x = xs.max;
        }
    }
    let height = boxes.iter().map(|(_, rect)| rect.bottom() - origin.y).fold(0.0, f32::max);
    let (response, painter) = ui.allocate_painter(vec2(width, height), Sense::CLICK);
    name_area(&response, || "Flame graph".into());
    let colour_of = lanes::colours(bench.view.paint(), &bench.theme);
    for (node, rect) in boxes.iter().filter(|(_, rect)| ui.is_rect_visible(*rect)) {
        let colour = colour_of[node.function];
        painter.rect_filled(rect.shrink(0.5), 1.0, rgba(colour));
        if let Some(label) = font::fitted(trace.functions[node.function].label(), 12.0, rect.width() - 6.0) {
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                label,
                FontId::proportional(12.0),
                rgba(colour.legible_ink()),
            );
        }
    }
    if let Some((node, _)) =
        response.hover_pos().and_then(|pointer| boxes.iter().find(|(_, rect)| rect.contains(pointer)))
    {
        let (name, totals) = (text::shortened(trace.functions[node.function].label(), 600), node.totals);
        let (time, share) = (trace.clock.duration(totals.inclusive), text::percent(totals.inclusive as f64 / total));
        bench.lead_to(&response, Target::Path(node.heaviest.1, node.heaviest.2));
        response.on_hover_text_at_pointer(format!(
            "{name}\n{time} inclusive ({share}), {}\n{LEAD_HINT}",
            text::counted(totals.calls, "call")
        ));
    }
}
