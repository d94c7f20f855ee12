//! The lane tree beside the timeline: a tier each for nodes, processes and locations, from the left.

use std::ops::Range;

use model::query::RowKind;
use model::{Catalogue, Colour, LaneId, NodeId, ProcessId, Topology, text};

use crate::font;
use crate::geometry::Geometry;
use crate::shapes::{Align, Area, Pen, Point, Scene, Shape, point};
use crate::theme::Theme;
use crate::view::Row;

const TEXT_SIZE: f32 = 12.0;
/// The room before a name, for its expander.
const INDENT: f32 = 16.0;
const NARROWEST_NAMED: f32 = INDENT + 40.0;
/// Where rows are thinner, only every few get a name.
const THINNEST_NAMED: f32 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Branch {
    Node(NodeId),
    Process(ProcessId),
    Lane(LaneId),
}

impl Branch {
    fn is_open(self, row: &Row) -> bool {
        match self {
            Branch::Node(_) => row.kind != RowKind::Node,
            Branch::Process(_) => row.kind != RowKind::Process,
            Branch::Lane(_) => row.level().is_some(),
        }
    }
}

/// The triangles that open and close a branch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expanders {
    Shown,
    Hidden,
}

#[derive(Clone, Copy, PartialEq)]
enum Tier {
    Nodes,
    Processes,
    Locations,
}

impl Tier {
    const ALL: [Tier; 3] = [Tier::Nodes, Tier::Processes, Tier::Locations];
}

/// The widths of the three tiers. One that would say nothing has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LaneNames {
    nodes: f32,
    processes: f32,
    locations: f32,
}

fn room_for<'a>(names: impl Iterator<Item = &'a str>, most: f32) -> f32 {
    let Some(longest) = names.max_by_key(|name| name.len()) else { return 0.0 };
    (font::width(&text::shortened(longest, 60), TEXT_SIZE) + INDENT + 5.0).min(most).ceil()
}

impl LaneNames {
    pub fn new(catalogue: &Catalogue) -> Self {
        let Catalogue { nodes, processes, lanes, .. } = catalogue;
        let has_nodes = processes.iter().any(|process| process.node != processes[0].node);
        let node_names = processes.iter().filter(|_| has_nodes).filter_map(|process| Some(&*nodes[process.node?].name));
        let location_names = lanes.indices().map(|lane| catalogue.name_within_process(lane));
        let has_threads = processes.iter().any(|process| process.lanes.len() > 1);
        LaneNames {
            nodes: room_for(node_names, 104.0),
            processes: room_for(processes.iter().map(|process| &*process.name), 150.0).max(if has_threads {
                0.0
            } else {
                96.0
            }),
            locations: if has_threads { room_for(location_names, 160.0) } else { 0.0 },
        }
    }

    pub fn width(&self) -> f32 {
        self.nodes + self.processes + self.locations
    }

    /// Widened to at least `width`.
    pub fn at_least(self, width: f32) -> Self {
        LaneNames { processes: self.processes + (width - self.width()).max(0.0), ..self }
    }

    /// Narrowed to a fifth of the window or page. The nodes give way first, and keep only their expanders where no name would fit.
    pub fn beside_lanes_in(mut self, whole_width: f32) -> Self {
        let most = whole_width / 5.0;
        let room = most - self.processes - self.locations;
        self.nodes = self.nodes.min(if room < NARROWEST_NAMED { INDENT } else { room });
        let narrowed = |width: f32| (width * (most / self.width()).min(1.0)).floor();
        LaneNames {
            nodes: narrowed(self.nodes),
            processes: narrowed(self.processes),
            locations: narrowed(self.locations),
        }
    }

    fn left_of(&self, tier: Tier) -> f32 {
        match tier {
            Tier::Nodes => 0.0,
            Tier::Processes => self.nodes,
            Tier::Locations => self.nodes + self.processes,
        }
    }

    fn width_of(&self, tier: Tier) -> f32 {
        match tier {
            Tier::Nodes => self.nodes,
            Tier::Processes => self.processes,
            Tier::Locations => self.locations,
        }
    }

    /// What stands for `row` in a tier. Without a tier of locations, a process's name stands for its one lane.
    fn branch(&self, catalogue: &Catalogue, row: &Row, tier: Tier) -> Option<Branch> {
        let lane = row.lanes[0];
        match tier {
            _ if self.width_of(tier) == 0.0 => None,
            Tier::Nodes => catalogue.process_of(lane).node.map(Branch::Node),
            _ if row.kind == RowKind::Node => None,
            Tier::Locations if row.kind == RowKind::Process => None,
            Tier::Processes if self.locations > 0.0 => Some(Branch::Process(catalogue.location(lane).process)),
            _ => Some(Branch::Lane(lane)),
        }
    }

    /// The branch at `x` in a row.
    pub fn branch_at(&self, catalogue: &Catalogue, row: &Row, x: f32) -> Option<Branch> {
        let begun = Tier::ALL.into_iter().filter(|&tier| self.left_of(tier) <= x);
        begun.rev().find_map(|tier| self.branch(catalogue, row, tier))
    }

    pub fn scene(&self, catalogue: &Catalogue, geometry: &Geometry, theme: &Theme, expanders: Expanders) -> Scene {
        let mut painter = TreePainter { names: self, catalogue, geometry, theme, expanders, scene: Scene::default() };
        let rows: Vec<_> = geometry.visible_rows().collect();
        for tier in Tier::ALL {
            painter.draw_tier(tier, &rows);
        }
        let pinned_height = geometry.layout.pinned_height();
        if pinned_height > 0.0 {
            painter.scene.fill(Area::new(0.0..3.0, 0.0..pinned_height), theme.accent);
        }
        painter.scene
    }
}

/// `Rank 3` and `OMP 1` say more than `MPI … 3` and `OMP t…d 1`.
fn without_filler(name: &str) -> String {
    let words: Vec<_> = name.split(' ').filter(|word| !["MPI", "thread"].contains(word)).collect();
    if words.iter().any(|word| word.contains(char::is_alphabetic)) { words.join(" ") } else { name.into() }
}

/// Where a name stands, and how large it is.
#[derive(Clone, Copy)]
struct NameLine {
    middle: f32,
    size: f32,
}

impl NameLine {
    /// Level with a branch's first row, which ends at `first_bottom`, unless that is too thin to hold it.
    fn within(ys: &Range<f32>, first_bottom: f32) -> Self {
        let height = ys.end - ys.start;
        NameLine {
            middle: ys.start + (first_bottom - ys.start).clamp(height.min(16.0), height) / 2.0,
            size: if height < THINNEST_NAMED { 10.5 } else { height.clamp(9.5, TEXT_SIZE) },
        }
    }

    fn top(self) -> f32 {
        self.middle - self.size / 2.0
    }

    fn bottom(self) -> f32 {
        self.middle + self.size / 2.0
    }
}

struct TreePainter<'a> {
    names: &'a LaneNames,
    catalogue: &'a Catalogue,
    geometry: &'a Geometry,
    theme: &'a Theme,
    expanders: Expanders,
    scene: Scene,
}

impl TreePainter<'_> {
    fn draw_tier(&mut self, tier: Tier, rows: &[usize]) {
        let TreePainter { names, catalogue, geometry, theme, .. } = *self;
        let branch_of = |row: usize| names.branch(catalogue, geometry.row(row), tier);
        let share_a_name = |&upper: &usize, &lower: &usize| {
            branch_of(upper) == branch_of(lower) && geometry.row(upper).is_pinned == geometry.row(lower).is_pinned
        };
        let left = names.left_of(tier);
        let mut free_from = 0.0;
        for rows in rows.chunk_by(share_a_name) {
            let Some(branch) = branch_of(rows[0]) else { continue };
            let first = geometry.visible_extent(rows[0]);
            let ys = first.start..geometry.visible_extent(rows[rows.len() - 1]).end;
            let height = ys.end - ys.start;
            if height >= 14.0 {
                let y = ys.start.round() - 0.5;
                self.scene.line(point(left, y), point(names.width(), y), Pen::solid(theme.rule, 1.0));
            }
            let line = NameLine::within(&ys, first.end);
            if line.top() < free_from - 1.0 || line.bottom() > geometry.height() + 1.0 {
                continue;
            }
            free_from = line.bottom() + if height < THINNEST_NAMED { 3.0 } else { 0.0 };
            let row = geometry.row(rows[0]);
            self.draw_name(tier, branch, row, line);
            if self.expanders == Expanders::Shown && height >= THINNEST_NAMED {
                self.draw_expander(branch, row, point(left + 8.5, line.middle));
            }
        }
    }

    /// A collapsed branch also says, in the next tier, how many lanes it has.
    fn draw_name(&mut self, tier: Tier, branch: Branch, row: &Row, line: NameLine) {
        let TreePainter { catalogue, theme, .. } = *self;
        let name = match branch {
            Branch::Node(node) => &*catalogue.nodes[node].name,
            Branch::Process(process) => &catalogue.processes[process].name,
            Branch::Lane(lane) if tier == Tier::Locations => catalogue.name_within_process(lane),
            Branch::Lane(lane) => &catalogue.process_of(lane).name,
        };
        let colour = match branch {
            Branch::Lane(lane) if catalogue.lanes[lane].incomplete => theme.warning,
            _ if tier == Tier::Processes => theme.text,
            _ => theme.weak_text,
        };
        self.draw_text(tier, line, name, colour);

        let next_tier = match branch {
            Branch::Node(_) if row.kind == RowKind::Node => Tier::Processes,
            Branch::Process(_) if row.kind == RowKind::Process => Tier::Locations,
            _ => return,
        };
        self.draw_text(next_tier, line, &text::counted(row.lanes.len() as u64, "lane"), theme.weak_text);
    }

    fn draw_text(&mut self, tier: Tier, line: NameLine, text: &str, colour: Colour) {
        let indent = if self.expanders == Expanders::Shown { INDENT } else { 4.0 };
        let room = self.names.width_of(tier) - indent - 3.0;
        let text = if font::width(text, line.size) > room { without_filler(text) } else { text.into() };
        if let Some(label) = font::fitted_with_end(&text, line.size, room) {
            let at = point(self.names.left_of(tier) + indent, line.middle);
            self.scene.text(at, Align::Left, label, line.size, colour);
        }
    }

    fn draw_expander(&mut self, branch: Branch, row: &Row, centre: Point) {
        let corner = |dx: f32, dy: f32| point(centre.x + dx, centre.y + dy);
        let corners = if branch.is_open(row) {
            [corner(-3.5, -2.0), corner(3.5, -2.0), corner(0.0, 2.5)]
        } else {
            [corner(-2.0, -3.5), corner(2.5, 0.0), corner(-2.0, 3.5)]
        };
        self.scene.add(Shape::Triangle(corners, self.theme.weak_text.mixed(self.theme.panel, 0.35)));
    }
}
