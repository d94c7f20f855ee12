//! The lane tree beside the timeline: a column each for nodes, processes and locations.

use super::scene::{Align, Area, Pen, Scene, Shape, point};
use super::{Geometry, Theme, font};
use crate::text;
use crate::trace::{LaneId, NodeId, ProcessId, Trace};
use crate::view::{Row, RowKind};

const TEXT_SIZE: f32 = 12.0;
/// The room before a name, for the mark that opens or closes it.
const INDENT: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Branch {
    Node(NodeId),
    Process(ProcessId),
    Lane(LaneId),
}

/// The widths of the three columns. One that would say nothing has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Columns([f32; 3]);

impl Columns {
    pub fn new(trace: &Trace) -> Self {
        let widest = |names: &mut dyn Iterator<Item = &str>, most: f32| {
            let longest = names.max_by_key(|name| name.len());
            longest.map_or(0.0, |name| {
                (font::width(&text::shortened(name, 60), TEXT_SIZE) + INDENT + 10.0).min(most).ceil()
            })
        };
        let has_threads = trace.processes.iter().any(|process| process.lanes.len() > 1);
        Columns([
            widest(&mut trace.processes.iter().filter_map(|process| Some(&*trace.nodes[process.node?].name)), 104.0),
            widest(&mut trace.processes.iter().map(|process| &*process.name), 150.0).max(96.0),
            widest(&mut trace.lanes.iter().filter(|_| has_threads).map(|lane| &*lane.location.name), 160.0),
        ])
    }

    pub fn width(&self) -> f32 {
        self.0.iter().sum()
    }

    /// Widened to at least `width`.
    pub fn at_least(mut self, width: f32) -> Self {
        self.0[1] += (width - self.width()).max(0.0);
        self
    }

    /// Narrowed in proportion, if need be.
    pub fn within(self, most: f32) -> Self {
        Columns(self.0.map(|width| (width * (most / self.width()).min(1.0)).floor()))
    }

    fn left(&self, column: usize) -> f32 {
        self.0[..column].iter().sum()
    }

    /// What stands for `row` in a column. Without a column of locations, a process's name stands for its one lane.
    fn branch(&self, trace: &Trace, row: &Row, column: usize) -> Option<Branch> {
        let (lane, process) = (row.lanes[0], trace.lanes[row.lanes[0]].location.process);
        match (column, row.kind) {
            _ if self.0[column] == 0.0 => None,
            (0, _) => trace.processes[process].node.map(Branch::Node),
            (_, RowKind::Node) | (2, RowKind::Process) => None,
            (1, _) if self.0[2] > 0.0 => Some(Branch::Process(process)),
            _ => Some(Branch::Lane(lane)),
        }
    }

    /// The branch at `x` in a row.
    pub fn branch_at(&self, trace: &Trace, row: &Row, x: f32) -> Option<Branch> {
        (0..3).rev().filter(|&column| self.left(column) <= x).find_map(|column| self.branch(trace, row, column))
    }

    pub fn scene(&self, trace: &Trace, geometry: &Geometry, theme: &Theme, with_marks: bool) -> Scene {
        let (layout, mut scene) = (&geometry.layout, Scene::default());
        let rows: Vec<_> = layout
            .visible_rows(geometry.scroll)
            .map(|row| (&layout.rows[row].row, layout.visible_extent(row, geometry.scroll)))
            .collect();
        for column in 0..3 {
            let identity = |row: &Row| (self.branch(trace, row, column), row.is_pinned);
            let mut free_from = 0.0;
            for run in rows.chunk_by(|(a, _), (b, _)| identity(a) == identity(b)) {
                let (row, ys) = (run[0].0, run[0].1.start..run[run.len() - 1].1.end);
                let Some(branch) = identity(row).0 else { continue };
                let cell = Area::new(self.left(column)..self.left(column + 1), ys);
                if cell.height() >= 14.0 {
                    scene.line(
                        point(cell.left, cell.top.round() - 0.5),
                        point(self.width(), cell.top.round() - 0.5),
                        Pen::solid(theme.rule, 1.0),
                    );
                }
                // Where rows are too thin for a name each, every few get one.
                let size = if cell.height() < 9.0 { 10.5 } else { cell.height().clamp(9.5, TEXT_SIZE) };
                let y = cell.top + (run[0].1.end - cell.top).clamp(cell.height().min(16.0), cell.height()) / 2.0;
                if y - size / 2.0 < free_from - 1.0 || y + size / 2.0 > geometry.height() + 1.0 {
                    continue;
                }
                free_from = y + size / 2.0 + if cell.height() < 9.0 { 3.0 } else { 0.0 };
                self.label(trace, (row, branch, column), (y, size), theme, &mut scene);
                if with_marks && cell.height() >= 9.0 {
                    let is_open = match branch {
                        Branch::Node(_) => row.kind != RowKind::Node,
                        Branch::Process(_) => row.kind != RowKind::Process,
                        Branch::Lane(_) => row.level().is_some(),
                    };
                    let corners = if is_open {
                        [(-3.5, -2.0), (3.5, -2.0), (0.0, 2.5)]
                    } else {
                        [(-2.0, -3.5), (2.5, 0.0), (-2.0, 3.5)]
                    };
                    scene.add(Shape::Triangle(
                        corners.map(|(dx, dy)| point(cell.left + 8.5 + dx, y + dy)),
                        theme.weak_text.mixed(theme.panel, 0.35),
                    ));
                }
            }
        }
        if layout.pinned_height() > 0.0 {
            scene.fill(Area::new(0.0..3.0, 0.0..layout.pinned_height()), theme.accent);
        }
        scene
    }

    fn label(
        &self,
        trace: &Trace,
        (row, branch, column): (&Row, Branch, usize),
        (y, size): (f32, f32),
        theme: &Theme,
        scene: &mut Scene,
    ) {
        let (name, colour) = match branch {
            Branch::Node(node) => (&trace.nodes[node].name, theme.weak_text),
            Branch::Process(process) => (&trace.processes[process].name, theme.text),
            Branch::Lane(lane) => {
                let name = if column == 2 { &trace.lanes[lane].location.name } else { &trace.process_of(lane).name };
                (
                    name,
                    if trace.lanes[lane].incomplete {
                        theme.warning
                    } else if column == 2 {
                        theme.weak_text
                    } else {
                        theme.text
                    },
                )
            }
        };
        let mut put = |column: usize, name: &str, colour| {
            if let Some(label) = font::fitted(name, size, self.0[column] - INDENT - 3.0) {
                scene.text(point(self.left(column) + INDENT, y), Align::Left, label, size, colour);
            }
        };
        put(column, name, colour);
        if matches!((branch, row.kind), (Branch::Node(_), RowKind::Node) | (Branch::Process(_), RowKind::Process)) {
            put(column + 1, &text::counted(row.lanes.len() as u64, "lane"), theme.weak_text);
        }
    }
}
