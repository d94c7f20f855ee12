//! A view in terms that outlast a load: OTF2's ids, ranks and names.

use std::collections::BTreeSet;

use model::{Catalogue, Clock, CommId, CommunicationKind, Filter, Idx, IndexVec, LaneId, NumberList, Span, Topology};
use rustc_hash::FxHashMap;
use scene::{Arrangement, Bookmark, Command, Order, View};
use serde::{Deserialize, Serialize};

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
    hidden_kinds: BTreeSet<CommunicationKind>,
    by_rank: bool,
    location_order: Vec<u64>,
    collapsed_nodes: BTreeSet<String>,
    collapsed_ranks: BTreeSet<u32>,
    pinned_locations: Vec<u64>,
    expanded_locations: Vec<u64>,
    lane_height: Option<f32>,
}

fn run_of(catalogue: &Catalogue) -> [u64; 2] {
    [catalogue.clock.run.start.0, catalogue.clock.run.end.0]
}

fn locations<'a>(catalogue: &Catalogue, lanes: impl IntoIterator<Item = &'a LaneId>) -> Vec<u64> {
    lanes.into_iter().map(|&lane| catalogue.location(lane).id).collect()
}

fn ids_where<I: Idx, T>(all: &IndexVec<I, T>, test: impl Fn(&T) -> bool) -> BTreeSet<I> {
    all.indices().filter(|&id| test(&all[id])).collect()
}

struct LanesByLocation(FxHashMap<u64, LaneId>);

impl LanesByLocation {
    fn new(catalogue: &Catalogue) -> Self {
        LanesByLocation(catalogue.lanes.iter_enumerated().map(|(id, lane)| (lane.location.id, id)).collect())
    }

    fn find<Lanes: FromIterator<LaneId>>(&self, locations: &[u64]) -> Lanes {
        locations.iter().filter_map(|location| self.0.get(location).copied()).collect()
    }
}

impl SavedView {
    pub fn of(view: &View) -> Self {
        let catalogue = view.catalogue();
        let Catalogue { functions, legend, nodes, processes, .. } = &**catalogue;
        let filter = view.filter();
        let arrangement = view.arrangement();
        SavedView {
            run: run_of(catalogue),
            range: [view.span().start, view.span().end].map(|tick| tick.since(catalogue.clock.run.start)),
            comms: filter.comms.iter().map(|comm| comm.0).collect(),
            ranks: filter.ranks.as_ref().map(NumberList::to_string),
            tags: filter.tags.as_ref().map(NumberList::to_string),
            least_bytes: filter.least_bytes,
            most_bytes: filter.most_bytes,
            hidden_locations: locations(catalogue, &filter.hidden_lanes),
            hidden_functions: filter.hidden_functions.iter().map(|&id| functions[id].name.to_string()).collect(),
            hidden_groups: filter.hidden_groups.iter().map(|&id| legend.groups[id].name.clone()).collect(),
            hidden_kinds: filter.hidden_kinds.clone(),
            by_rank: arrangement.order == Order::Rank,
            location_order: match &arrangement.order {
                Order::Listed(lanes) => locations(catalogue, lanes),
                Order::Node | Order::Rank => Vec::new(),
            },
            collapsed_nodes: arrangement.collapsed_nodes.iter().map(|&id| nodes[id].name.to_string()).collect(),
            collapsed_ranks: arrangement.collapsed_processes.iter().map(|&id| processes[id].rank).collect(),
            pinned_locations: locations(catalogue, &arrangement.pinned),
            expanded_locations: locations(catalogue, &arrangement.expanded),
            lane_height: arrangement.lane_height,
        }
    }

    pub fn restore(&self, view: &mut View) {
        let catalogue = view.catalogue().clone();
        if self.run != run_of(&catalogue) {
            return;
        }
        let lanes = LanesByLocation::new(&catalogue);
        view.apply(Command::Filter(self.filter(&catalogue, &lanes)));
        view.apply(Command::Arrange(self.arrangement(&catalogue, &lanes)));
        let zero = catalogue.clock.run.start;
        let [from, to] = self.range;
        view.apply(Command::Show(Span::between(zero.plus(from), zero.plus(to))));
    }

    fn filter(&self, catalogue: &Catalogue, lanes: &LanesByLocation) -> Filter {
        let list = |saved: &Option<String>| NumberList::parse(saved.as_ref()?).ok();
        Filter {
            comms: self.comms.iter().map(|&id| CommId(id)).filter(|&id| catalogue.comm(id).is_some()).collect(),
            ranks: list(&self.ranks),
            hidden_lanes: lanes.find(&self.hidden_locations),
            hidden_functions: ids_where(&catalogue.functions, |function| {
                self.hidden_functions.contains(&*function.name)
            }),
            hidden_groups: ids_where(&catalogue.legend.groups, |group| self.hidden_groups.contains(&group.name)),
            hidden_kinds: self.hidden_kinds.clone(),
            tags: list(&self.tags),
            least_bytes: self.least_bytes,
            most_bytes: self.most_bytes,
        }
    }

    fn arrangement(&self, catalogue: &Catalogue, lanes: &LanesByLocation) -> Arrangement {
        let Catalogue { nodes, processes, .. } = catalogue;
        Arrangement {
            order: match self.location_order.as_slice() {
                [] if self.by_rank => Order::Rank,
                [] => Order::Node,
                listed => Order::Listed(lanes.find(listed)),
            },
            collapsed_nodes: ids_where(nodes, |node| self.collapsed_nodes.contains(&*node.name)),
            collapsed_processes: ids_where(processes, |process| self.collapsed_ranks.contains(&process.rank)),
            pinned: lanes.find(&self.pinned_locations),
            expanded: lanes.find(&self.expanded_locations),
            plotted: Vec::new(),
            lane_height: self.lane_height,
        }
    }
}
