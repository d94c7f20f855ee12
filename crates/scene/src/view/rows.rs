//! Which rows the timeline has, and in what order.

use std::collections::BTreeSet;
use std::sync::Arc;

use model::query::{MOST_LEVELS, RowKind};
use model::{Catalogue, LaneId, MapItems, NodeId, ProcessId, SeriesId, Shown, Topology, Track};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Order {
    /// Nodes by their lowest rank, and ranks within each.
    #[default]
    Node,
    Rank,
    /// These lanes first, as sorted or dragged by the user.
    Listed(Vec<LaneId>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    pub order: Order,
    pub collapsed_nodes: BTreeSet<NodeId>,
    pub collapsed_processes: BTreeSet<ProcessId>,
    /// These stay at the top while the others scroll.
    pub pinned: BTreeSet<LaneId>,
    /// These show their call stack and all their counters.
    pub expanded: BTreeSet<LaneId>,
    /// Each gets a row under every lane that records it.
    pub plotted: Vec<Arc<Track>>,
    /// In points. Without one, the lanes fit the height.
    pub lane_height: Option<f32>,
}

#[derive(Clone)]
pub struct Row {
    pub kind: RowKind,
    /// Never empty. Several are summed.
    pub lanes: Vec<LaneId>,
    pub is_pinned: bool,
    /// What is drawn in place of calls.
    pub plot: Option<Plot>,
}

#[derive(Clone)]
pub struct Plot {
    pub track: Arc<Track>,
    pub series: SeriesId,
}

impl Row {
    pub fn level(&self) -> Option<u32> {
        self.kind.level()
    }

    /// Whether it is a level of a call stack, and not the first.
    pub(crate) fn continues_a_stack(&self) -> bool {
        self.level().is_some_and(|level| level > 1)
    }

    /// Its lane, unless it sums several.
    pub fn lane(&self) -> Option<LaneId> {
        (self.lanes.len() == 1).then(|| self.lanes[0])
    }
}

/// What has one row for all its lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Collapsed {
    Node(NodeId),
    Process(ProcessId),
}

impl Collapsed {
    /// A pinned lane always keeps its row.
    fn holding(lane: LaneId, catalogue: &Catalogue, arrangement: &Arrangement) -> Option<Self> {
        if arrangement.pinned.contains(&lane) {
            return None;
        }
        let process = catalogue.location(lane).process;
        match catalogue.processes[process].node {
            Some(node) if arrangement.collapsed_nodes.contains(&node) => Some(Collapsed::Node(node)),
            _ => arrangement.collapsed_processes.contains(&process).then_some(Collapsed::Process(process)),
        }
    }

    fn empty_row(self) -> Row {
        let kind = match self {
            Collapsed::Node(_) => RowKind::Node,
            Collapsed::Process(_) => RowKind::Process,
        };
        Row { kind, lanes: Vec::new(), is_pinned: false, plot: None }
    }
}

/// All of the run's lanes, shown or not.
pub fn ordered_lanes(catalogue: &Catalogue, order: &Order) -> Vec<LaneId> {
    let mut lanes: Vec<_> = catalogue.lanes.indices().collect();
    match order {
        Order::Rank => {}
        Order::Node => {
            let first_on: FxHashMap<_, _> =
                catalogue.processes.iter_enumerated().rev().map(|(id, process)| (process.node, id)).collect();
            lanes.sort_by_cached_key(|&lane| first_on[&catalogue.process_of(lane).node]);
        }
        Order::Listed(listed) => {
            let mut place = catalogue.lanes.map(|_| usize::MAX);
            for (index, &lane) in listed.iter().enumerate() {
                place[lane] = index;
            }
            lanes.sort_by_key(|&lane| place[lane]);
        }
    }
    lanes
}

/// `depth_of` gives the levels of an expanded lane's call stack.
pub fn arrange(
    catalogue: &Catalogue,
    shown: &Shown,
    arrangement: &Arrangement,
    depth_of: impl Fn(LaneId) -> u32,
) -> Arc<[Row]> {
    let mut lanes = ordered_lanes(catalogue, &arrangement.order);
    lanes.retain(|&lane| shown.has_lane[lane]);
    lanes.sort_by_key(|lane| !arrangement.pinned.contains(lane));
    let mut rows = Vec::new();
    let mut row_of_collapsed = FxHashMap::default();
    for lane in lanes {
        let Some(collapsed) = Collapsed::holding(lane, catalogue, arrangement) else {
            add_lane(&mut rows, catalogue, arrangement, lane, depth_of(lane));
            continue;
        };
        let index = *row_of_collapsed.entry(collapsed).or_insert(rows.len());
        if index == rows.len() {
            rows.push(collapsed.empty_row());
        }
        rows[index].lanes.push(lane);
    }
    rows.into()
}

/// Adds a row for the lane or for each level of its stack, and the plots under it.
fn add_lane(rows: &mut Vec<Row>, catalogue: &Catalogue, arrangement: &Arrangement, lane: LaneId, depth: u32) {
    let entry = &catalogue.lanes[lane];
    let is_pinned = arrangement.pinned.contains(&lane);
    let is_expanded = arrangement.expanded.contains(&lane);
    let row = |kind, plot| Row { kind, lanes: vec![lane], is_pinned, plot };
    let mut recorded =
        entry.series.iter().map(|&series| Plot { track: catalogue.tracks[series.track].clone(), series });
    if !entry.has_calls() {
        // A lane with no calls shows its first counter.
        rows.push(row(RowKind::Lane, recorded.next()));
    } else if is_expanded {
        rows.extend((1..=depth.clamp(1, MOST_LEVELS)).map(|level| row(RowKind::Level(level), None)));
    } else {
        rows.push(row(RowKind::Lane, None));
    }
    if is_expanded {
        rows.extend(recorded.map(|plot| row(RowKind::Counter, Some(plot))));
    }
    for track in &arrangement.plotted {
        for series in track.series_on(lane) {
            let has_a_row = is_expanded && entry.series.contains(&series);
            if !has_a_row {
                rows.push(row(RowKind::Counter, Some(Plot { track: track.clone(), series })));
            }
        }
    }
}
