//! One run's filters and colours in the terms of another.

use std::collections::BTreeMap;

use model::{Catalogue, Colour, CommId, Filter, FunctionId, LaneId, Topology};
use rustc_hash::{FxHashMap, FxHashSet};

use super::paint::Colouring;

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

/// The colours that functions of the same name have in the run `from`, where they differ.
pub fn borrowed_colours(from: &Catalogue, to: &Catalogue) -> BTreeMap<FunctionId, Colour> {
    let by_name: FxHashMap<_, _> =
        from.functions.iter().map(|function| &function.name).zip(&from.legend.colour_of).collect();
    let borrowed =
        to.functions.iter_enumerated().filter_map(|(id, function)| Some((id, **by_name.get(&function.name)?)));
    borrowed.filter(|&(id, colour)| colour != to.legend.colour_of[id]).collect()
}

/// `kept` gives what is the run's own: its counter, and its borrowed colours.
pub fn carried_colouring(colouring: &Colouring, from: &Catalogue, to: &Catalogue, kept: &Colouring) -> Colouring {
    let names: FxHashSet<_> = colouring.highlighted.iter().map(|&id| &from.functions[id].name).collect();
    Colouring {
        highlighted: to.functions.indices().filter(|&id| names.contains(&to.functions[id].name)).collect(),
        shading: kept.shading.clone(),
        borrowed: kept.borrowed.clone(),
        ..colouring.clone()
    }
}
