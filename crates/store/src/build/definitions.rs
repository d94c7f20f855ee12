//! What a reader declares before the events.

use model::query::Part;
use model::{Diagnostics, Facts, IndexVec, LaneId, Location, Marker, Node, NodeId, Process, ProcessId};
use rustc_hash::FxHashMap;

use super::tables::{CommTable, ContextTable, CounterTable, FunctionTable};
use crate::{Memberships, Names, Window};

pub struct Definitions {
    pub facts: Facts,
    /// Never zero.
    pub ticks_per_second: u64,
    pub nodes: IndexVec<NodeId, Node>,
    /// In order of rank.
    pub processes: IndexVec<ProcessId, Process>,
    /// In the order of their processes. One without a name is named after its first counter.
    pub locations: IndexVec<LaneId, Location>,
    pub functions: FunctionTable,
    pub contexts: ContextTable,
    pub comms: CommTable,
    pub windows: FxHashMap<u32, Window>,
    pub counters: CounterTable,
    pub names: Names,
    pub memberships: Memberships,
    /// In order of time.
    pub markers: Vec<Marker>,
    /// What the reader found wrong with all this.
    pub diagnostics: Diagnostics,
}

impl Definitions {
    pub(super) fn is_in_part(&self, lane: LaneId, part: &Part) -> bool {
        part.has_rank(self.processes[self.locations[lane].process].rank)
    }
}
