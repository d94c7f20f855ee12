//! One run's filters in the terms of another.

use model::{Catalogue, CommId, Filter, LaneId, Topology};
use rustc_hash::{FxHashMap, FxHashSet};

/// What stays the same of a lane from run to run.
#[derive(PartialEq, Eq, Hash)]
struct LanePlace {
    rank: u32,
    /// Among that rank's lanes.
    index: u32,
}

impl LanePlace {
    fn of(catalogue: &Catalogue, lane: LaneId) -> Self {
        let process = catalogue.process_of(lane);
        LanePlace { rank: process.rank, index: lane.0 - process.lanes.start }
    }
}

/// Functions are matched by name, lanes by place, and communicators by name and, where that is not enough, by id.
pub fn carried_filter(filter: &Filter, from: &Catalogue, to: &Catalogue) -> Filter {
    let names: FxHashSet<_> = filter.hidden_functions.iter().map(|&id| &from.functions[id].name).collect();
    let places: FxHashSet<_> = filter.hidden_lanes.iter().map(|&lane| LanePlace::of(from, lane)).collect();
    let by_name: FxHashMap<_, _> = to.comms.iter().rev().map(|comm| (&comm.name, comm.id)).collect();
    let counterpart = |&id: &CommId| {
        let name = &from.comm(id)?.name;
        let same_id = to.comm(id).filter(|comm| comm.name == *name).map(|_| id);
        same_id.or(by_name.get(name).copied().filter(|_| !name.is_empty()))
    };
    Filter {
        comms: filter.comms.iter().filter_map(counterpart).collect(),
        hidden_lanes: to.lanes.indices().filter(|&lane| places.contains(&LanePlace::of(to, lane))).collect(),
        hidden_functions: to.functions.indices().filter(|&id| names.contains(&to.functions[id].name)).collect(),
        ..filter.clone()
    }
}
