//! A view in terms that outlast a load: OTF2's ids, ranks and names.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::query::parse::NumberList;
use crate::query::{Filter, Kind};
use crate::trace::{Clock, CommId, LaneId, Span, Trace};
use crate::view::{Arrangement, Bookmark, Command, Order, View};

/// In seconds after time zero, so that it still means something in a new recording of the same run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedBookmark {
    pub name: String,
    pub from_s: f64,
    pub to_s: f64,
}

impl SavedBookmark {
    pub fn of(Bookmark { name, span }: &Bookmark, clock: &Clock) -> Self {
        SavedBookmark { name: name.clone(), from_s: clock.seconds_at(span.start), to_s: clock.seconds_at(span.end) }
    }

    pub fn restore(&self, clock: &Clock) -> Bookmark {
        Bookmark { name: self.name.clone(), span: Span::between(clock.tick_at(self.from_s), clock.tick_at(self.to_s)) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedView {
    /// The first and last tick of the recording. Another recording at the same path starts afresh.
    run: [u64; 2],
    /// In ticks after time zero.
    range: [u64; 2],
    comms: Vec<u32>,
    ranks: Option<String>,
    tags: Option<String>,
    least_bytes: Option<u64>,
    most_bytes: Option<u64>,
    hidden_locations: Vec<u64>,
    hidden_functions: BTreeSet<String>,
    hidden_groups: BTreeSet<String>,
    hidden_kinds: BTreeSet<Kind>,
    by_rank: bool,
    location_order: Vec<u64>,
    collapsed_nodes: BTreeSet<String>,
    collapsed_ranks: BTreeSet<u32>,
    pinned_locations: Vec<u64>,
    expanded_locations: Vec<u64>,
    lane_height: Option<f32>,
}

fn run_of(trace: &Trace) -> [u64; 2] {
    [trace.clock.run.start.0, trace.clock.run.end.0]
}

impl SavedView {
    pub fn of(view: &View) -> Self {
        let (trace, filter, arrangement) = (view.trace(), view.filter(), view.arrangement());
        let locations =
            |lanes: &mut dyn Iterator<Item = &LaneId>| lanes.map(|&lane| trace.lanes[lane].location.id).collect();
        SavedView {
            run: run_of(trace),
            range: [view.span().start, view.span().end].map(|tick| tick.since(trace.clock.run.start)),
            comms: filter.comms.iter().map(|comm| comm.0).collect(),
            ranks: filter.ranks.as_ref().map(NumberList::to_string),
            tags: filter.tags.as_ref().map(NumberList::to_string),
            least_bytes: filter.least_bytes,
            most_bytes: filter.most_bytes,
            hidden_locations: locations(&mut filter.hidden_lanes.iter()),
            hidden_functions: filter.hidden_functions.iter().map(|&id| trace.functions[id].name.to_string()).collect(),
            hidden_groups: filter
                .hidden_groups
                .iter()
                .map(|&id| view.scope().legend.groups[id].name.to_string())
                .collect(),
            hidden_kinds: filter.hidden_kinds.clone(),
            by_rank: arrangement.order == Order::Rank,
            location_order: if let Order::Listed(lanes) = &arrangement.order {
                locations(&mut lanes.iter())
            } else {
                Vec::new()
            },
            collapsed_nodes: arrangement.collapsed_nodes.iter().map(|&id| trace.nodes[id].name.to_string()).collect(),
            collapsed_ranks: arrangement.collapsed_processes.iter().map(|&id| trace.processes[id].rank).collect(),
            pinned_locations: locations(&mut arrangement.pinned.iter()),
            expanded_locations: locations(&mut arrangement.expanded.iter()),
            lane_height: arrangement.lane_height,
        }
    }

    pub fn restore(&self, view: &mut View) {
        let scope = view.scope().clone();
        let trace = &scope.trace;
        if self.run != run_of(trace) {
            return;
        }
        let lane_of: FxHashMap<_, _> = trace.lanes.pairs().map(|(id, lane)| (lane.location.id, id)).collect();
        let lanes = |locations: &[u64]| locations.iter().filter_map(|id| lane_of.get(id).copied()).collect::<Vec<_>>();
        let list = |saved: &Option<String>| NumberList::parse(saved.as_ref()?).ok();
        view.apply(Command::Filter(Filter {
            comms: self.comms.iter().map(|&id| CommId(id)).filter(|&id| trace.comm(id).is_some()).collect(),
            ranks: list(&self.ranks),
            hidden_lanes: lanes(&self.hidden_locations).into_iter().collect(),
            hidden_functions: trace
                .functions
                .ids()
                .filter(|&id| self.hidden_functions.contains(&*trace.functions[id].name))
                .collect(),
            hidden_groups: scope
                .legend
                .groups
                .ids()
                .filter(|&id| self.hidden_groups.contains(&scope.legend.groups[id].name))
                .collect(),
            hidden_kinds: self.hidden_kinds.clone(),
            tags: list(&self.tags),
            least_bytes: self.least_bytes,
            most_bytes: self.most_bytes,
        }));
        view.apply(Command::Arrange(Arrangement {
            order: match self.location_order.as_slice() {
                [] if self.by_rank => Order::Rank,
                [] => Order::Node,
                listed => Order::Listed(lanes(listed)),
            },
            collapsed_nodes: trace
                .nodes
                .ids()
                .filter(|&id| self.collapsed_nodes.contains(&*trace.nodes[id].name))
                .collect(),
            collapsed_processes: trace
                .processes
                .ids()
                .filter(|&id| self.collapsed_ranks.contains(&trace.processes[id].rank))
                .collect(),
            pinned: lanes(&self.pinned_locations).into_iter().collect(),
            expanded: lanes(&self.expanded_locations).into_iter().collect(),
            plotted: Vec::new(),
            lane_height: self.lane_height,
        }));
        let [from, to] = self.range.map(|ticks| trace.clock.run.start.plus(ticks));
        view.apply(Command::Show(Span::between(from, to)));
    }
}
