//! One run's filters in the terms of another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Filter;
use crate::trace::*;

/// A lane's rank, and its place among that rank's lanes.
fn place(trace: &Trace, lane: LaneId) -> (u32, u32) {
    let process = trace.process_of(lane);
    (process.rank, lane.0 - process.lanes.start)
}

/// Functions are matched by name, lanes by place, and communicators by name and, where that is not enough, by id.
pub fn carried_filter(filter: &Filter, from: &Trace, to: &Trace) -> Filter {
    let names: FxHashSet<_> = filter.hidden_functions.iter().map(|&id| &from.functions[id].name).collect();
    let places: FxHashSet<_> = filter.hidden_lanes.iter().map(|&lane| place(from, lane)).collect();
    let by_name: FxHashMap<_, _> = to.comms.iter().rev().map(|comm| (&comm.name, comm.id)).collect();
    let counterpart = |&id: &CommId| {
        let name = &from.comm(id)?.name;
        let same_id = to.comm(id).filter(|comm| comm.name == *name).map(|_| id);
        same_id.or(by_name.get(name).copied().filter(|_| !name.is_empty()))
    };
    Filter {
        comms: filter.comms.iter().filter_map(counterpart).collect(),
        hidden_lanes: to.lanes.ids().filter(|&lane| places.contains(&place(to, lane))).collect(),
        hidden_functions: to.functions.ids().filter(|&id| names.contains(&to.functions[id].name)).collect(),
        ..filter.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::loaded;

    #[test]
    fn communicators_are_matched_by_name_whatever_their_ids() {
        let [a, b] = [["row", "only in a"], ["column", "row"]].map(|names| {
            let mut archive = synthetic::Archive::mpi(2, 2);
            (names.map(|name| CommId(archive.add_comm(name, &[0]))), loaded(&archive))
        });
        let filter = Filter { comms: a.0.into(), ..Filter::default() };
        assert_eq!(carried_filter(&filter, &a.1, &b.1).comms, [b.0[1]].into());
    }
}
