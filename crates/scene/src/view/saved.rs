//! A view in terms that outlast a load: OTF2's ids, ranks and names.
//!
//! Settings and view files of every release hold it: give a new field a default, and never rename one.

use std::collections::BTreeSet;
use std::sync::Arc;

use model::{
    Asker, Catalogue, Clock, CommId, CommunicationKind, Failure, Filter, Idx, IndexVec, LaneId, NumberList, Span,
    Topology, Track,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::command::{Bookmark, Command};
use super::derived::{Recipe, tracks_with};
use super::paint::{Blend, ColourBy, Colouring, Search, ShadedTrack};
use super::rows::{Arrangement, Order};
use super::state::View;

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
    measured: Option<[u64; 2]>,
    formulas: Vec<Recipe>,
    /// Tracks by name.
    plotted: Vec<String>,
    shading: Option<String>,
    shading_is_heat: bool,
    pub colour_by: Option<ColourBy>,
    blend: Blend,
    pub critical_path: bool,
    highlighted_functions: BTreeSet<String>,
    search: String,
    search_is_regex: bool,
}

/// What brings a view back.
#[derive(Default)]
pub struct Restoration {
    pub commands: Vec<Command>,
    /// What could not be brought back, in words.
    pub problems: Vec<String>,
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

fn track_named(tracks: &[Arc<Track>], name: &str) -> Option<Arc<Track>> {
    tracks.iter().find(|track| *track.name == *name).cloned()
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
        let colouring = view.colouring();
        let after_zero = |span: Span| [span.start, span.end].map(|tick| tick.since(catalogue.clock.run.start));
        SavedView {
            run: run_of(catalogue),
            range: after_zero(view.span()),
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
            measured: view.measured().map(after_zero),
            formulas: view.derived().iter().map(|derived| derived.recipe.clone()).collect(),
            plotted: arrangement.plotted.iter().map(|track| track.name.to_string()).collect(),
            shading: colouring.shading.as_ref().map(|shading| shading.track.name.to_string()),
            shading_is_heat: colouring.shading.as_ref().is_some_and(|shading| shading.is_heat),
            colour_by: Some(colouring.by),
            blend: colouring.blend,
            critical_path: colouring.shows_critical_path,
            highlighted_functions: colouring.highlighted.iter().map(|&id| functions[id].name.to_string()).collect(),
            search: colouring.search.text.clone(),
            search_is_regex: colouring.search.is_regex,
        }
    }

    /// Whether it is of this very recording, wherever that lies now.
    pub fn is_of(&self, catalogue: &Catalogue) -> bool {
        self.run == run_of(catalogue)
    }

    /// It asks for the derived tracks. The picked colours stay those of `colouring`.
    pub fn restoration(
        &self,
        asker: &Asker,
        catalogue: &Catalogue,
        colouring: &Colouring,
    ) -> Result<Restoration, Failure> {
        let mut problems = Vec::new();
        let mut derived = Vec::new();
        for recipe in &self.formulas {
            match recipe.clone().derive(asker, &tracks_with(&derived, catalogue)) {
                Ok(track) => derived.push(track),
                Err(Failure::Formula { message }) => {
                    problems.push(format!("A formula of the view is left out. {message}"))
                }
                Err(failure) => return Err(failure),
            }
        }
        let tracks = tracks_with(&derived, catalogue);
        let lanes = LanesByLocation::new(catalogue);
        let zero = catalogue.clock.run.start;
        let span = |[from, to]: [u64; 2]| Span::between(zero.plus(from), zero.plus(to));
        let plotted = self.plotted.iter().filter_map(|name| track_named(&tracks, name)).collect();
        let mut commands: Vec<_> = derived.into_iter().map(Command::Derived).collect();
        commands.extend([
            Command::Filter(self.filter(catalogue, &lanes)),
            Command::Arrange(self.arrangement(catalogue, &lanes, plotted)),
            Command::Colour(self.colouring(catalogue, &tracks, colouring)),
            Command::Show(Some(span(self.range)).filter(|span| span.ticks() > 0).unwrap_or(catalogue.clock.run)),
            Command::Measure(self.measured.map(span)),
        ]);
        Ok(Restoration { commands, problems })
    }

    fn colouring(&self, catalogue: &Catalogue, tracks: &[Arc<Track>], base: &Colouring) -> Colouring {
        let shaded = self.shading.as_ref().and_then(|name| track_named(tracks, name));
        Colouring {
            by: self.colour_by.unwrap_or(base.by),
            highlighted: ids_where(&catalogue.functions, |function| {
                self.highlighted_functions.contains(&*function.name)
            }),
            search: Search { text: self.search.clone(), is_regex: self.search_is_regex },
            blend: self.blend,
            shading: shaded.map(|track| ShadedTrack { track, is_heat: self.shading_is_heat }),
            shows_critical_path: self.critical_path,
            ..base.clone()
        }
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

    fn arrangement(&self, catalogue: &Catalogue, lanes: &LanesByLocation, plotted: Vec<Arc<Track>>) -> Arrangement {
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
            plotted,
            lane_height: self.lane_height,
        }
    }
}
