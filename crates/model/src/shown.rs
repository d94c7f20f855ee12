//! The lanes and functions that a filter keeps.

use crate::{Catalogue, Filter, FunctionId, IndexVec, LaneId, MapItems, ProcessId, Topology};

/// Both sides of the seam work it out from the catalogue, so it never travels.
#[derive(Debug)]
pub struct Shown {
    /// In rising order, as are `processes`.
    pub lanes: Vec<LaneId>,
    /// Those that have a lane shown.
    pub processes: Vec<ProcessId>,
    pub has_lane: IndexVec<LaneId, bool>,
    pub has_function: IndexVec<FunctionId, bool>,
}

impl Shown {
    pub fn new(catalogue: &Catalogue, filter: &Filter) -> Self {
        let mut is_member = catalogue.processes.map(|_| filter.comms.is_empty());
        for comm in filter.comms.iter().filter_map(|&id| catalogue.comm(id)) {
            for &member in comm.members.iter() {
                is_member[member] = true;
            }
        }
        let keeps_lane = |lane: LaneId| {
            let process = catalogue.location(lane).process;
            is_member[process]
                && filter.ranks.as_ref().is_none_or(|ranks| ranks.contains(catalogue.processes[process].rank))
                && !filter.hidden_lanes.contains(&lane)
        };
        let keeps_function = |function: FunctionId| {
            !filter.hidden_functions.contains(&function)
                && !filter.hidden_groups.contains(&catalogue.legend.group_of[function])
        };
        let has_lane: IndexVec<LaneId, bool> = catalogue.lanes.indices().map(keeps_lane).collect();
        let lanes: Vec<_> = has_lane.indices().filter(|&lane| has_lane[lane]).collect();
        let mut processes: Vec<_> = lanes.iter().map(|&lane| catalogue.location(lane).process).collect();
        processes.dedup();
        Shown { lanes, processes, has_lane, has_function: catalogue.functions.indices().map(keeps_function).collect() }
    }
}
