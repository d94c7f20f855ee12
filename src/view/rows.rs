//! Which rows the timeline has, and in what order.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::query::Scope;
use crate::trace::{IdVec, LaneId, NodeId, ProcessId};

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
    /// These show their call stack.
    pub expanded: BTreeSet<LaneId>,
    /// In points. Without one, the lanes fit the height.
    pub lane_height: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowKind {
    Lane,
    /// One level of a lane's call stack, counted from 1.
    Level(u32),
    Process,
    Node,
    /// Neighbouring rows that share a line of pixels.
    Merged,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub kind: RowKind,
    /// Never empty. Several are summed.
    pub lanes: Vec<LaneId>,
    pub is_pinned: bool,
}

impl Row {
    pub fn level(&self) -> Option<u32> {
        if let RowKind::Level(level) = self.kind { Some(level) } else { None }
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
        let row = |kind| Row { kind, lanes: vec![lane], is_pinned };
        match collapsed {
            Some((_, index)) if index < rows.len() => rows[index].lanes.push(lane),
            Some((kind, _)) => rows.push(row(kind)),
            None if arrangement.expanded.contains(&lane) => {
                let levels = scope.levels(&trace.lanes[lane].calls).iter().copied().max().unwrap_or(0);
                rows.extend((1..=levels.clamp(1, MOST_LEVELS)).map(|level| row(RowKind::Level(level))));
            }
            None => rows.push(row(RowKind::Lane)),
        }
    }
    rows.into()
}
