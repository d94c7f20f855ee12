//! Which rows the timeline has, and in what order.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::query::Scope;
use crate::query::counters::Track;
use crate::trace::{IdVec, LaneId, NodeId, ProcessId, Series};

/// An expanded lane shows no deeper calls than these.
const MOST_LEVELS: u32 = 64;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowKind {
    Lane,
    /// One level of a lane's call stack, counted from 1.
    Level(u32),
    /// A plot under its lane.
    Counter,
    Process,
    Node,
    /// Neighbouring rows that share a line of pixels.
    Merged,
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
    pub name: Arc<str>,
    pub unit: Arc<str>,
    pub series: Arc<Series>,
}

impl Row {
    pub fn level(&self) -> Option<u32> {
        if let RowKind::Level(level) = self.kind { Some(level) } else { None }
    }

    /// Whether the strip of tasks, locks and other records runs along it.
    pub fn has_marks(&self) -> bool {
        matches!(self.kind, RowKind::Lane | RowKind::Level(1))
    }

    /// Its lane, unless it sums several.
    pub fn lane(&self) -> Option<LaneId> {
        (self.lanes.len() == 1).then(|| self.lanes[0])
    }
}

/// All of the trace's lanes, shown or not.
pub(super) fn ordered_lanes(scope: &Scope, order: &Order) -> Vec<LaneId> {
    let trace = &scope.trace;
    let mut lanes: Vec<_> = trace.lanes.ids().collect();
    match order {
        Order::Rank => {}
        Order::Node => {
            let first_on: FxHashMap<_, _> =
                trace.processes.pairs().rev().map(|(id, process)| (process.node, id)).collect();
            lanes.sort_by_cached_key(|&lane| first_on[&trace.process_of(lane).node]);
        }
        Order::Listed(listed) => {
            let mut place: IdVec<LaneId, usize> = trace.lanes.map(|_| usize::MAX);
            listed.iter().enumerate().for_each(|(index, &lane)| place[lane] = index);
            lanes.sort_by_key(|&lane| place[lane]);
        }
    }
    lanes
}

pub(super) fn arrange(scope: &Scope, arrangement: &Arrangement) -> Arc<[Row]> {
    let trace = &scope.trace;
    let mut lanes = ordered_lanes(scope, &arrangement.order);
    lanes.retain(|&lane| scope.shows_lane[lane]);
    lanes.sort_by_key(|lane| !arrangement.pinned.contains(lane));
    let (mut rows, mut node_rows, mut process_rows) = (Vec::<Row>::new(), FxHashMap::default(), FxHashMap::default());
    for lane in lanes {
        let (process, is_pinned) = (trace.lanes[lane].location.process, arrangement.pinned.contains(&lane));
        let collapsed = match trace.processes[process].node {
            _ if is_pinned => None,
            Some(node) if arrangement.collapsed_nodes.contains(&node) => {
                Some((RowKind::Node, *node_rows.entry(node).or_insert(rows.len())))
            }
            _ if arrangement.collapsed_processes.contains(&process) => {
                Some((RowKind::Process, *process_rows.entry(process).or_insert(rows.len())))
            }
            _ => None,
        };
        let (own, is_expanded) = (&trace.lanes[lane], arrangement.expanded.contains(&lane));
        let row = |kind, plot| Row { kind, lanes: vec![lane], is_pinned, plot };
        let mut plots = own.series.iter().map(|series| {
            let counter = &trace.counters[series.counter];
            Plot { name: counter.name.clone(), unit: counter.level_unit().into(), series: series.clone() }
        });
        match collapsed {
            Some((_, index)) if index < rows.len() => rows[index].lanes.push(lane),
            Some((kind, _)) => rows.push(row(kind, None)),
            // A lane with no calls shows its first counter.
            None if own.calls.ticks().is_empty() => rows.push(row(RowKind::Lane, plots.next())),
            None if is_expanded => {
                let levels = scope.levels(&own.calls).iter().copied().max().unwrap_or(0);
                rows.extend((1..=levels.clamp(1, MOST_LEVELS)).map(|level| row(RowKind::Level(level), None)));
            }
            None => rows.push(row(RowKind::Lane, None)),
        }
        let plot = |track: &Arc<Track>, series: &Arc<Series>| Plot {
            name: track.name.clone(),
            unit: track.unit.clone(),
            series: series.clone(),
        };
        let chosen = arrangement.plotted.iter().flat_map(|track| track.on(lane).map(move |series| plot(track, series)));
        let is_new = |plot: &Plot| !is_expanded || !own.series.iter().any(|series| Arc::ptr_eq(series, &plot.series));
        let below = plots.filter(|_| is_expanded).chain(chosen.filter(is_new)).filter(|_| collapsed.is_none());
        rows.extend(below.map(|plot| row(RowKind::Counter, Some(plot))));
    }
    rows.into()
}
