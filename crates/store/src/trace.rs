//! The loaded trace: immutable columns and their indices. It knows nothing of files or screens.

use model::{
    Clock, Comm, Contradictions, CounterId, Diagnostics, Facts, Function, FunctionId, IndexVec, LaneId, Location,
    Marker, Node, NodeId, Process, ProcessId, RecordRef, RegionId, Repair, Topology,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::collectives::{Collective, CollectiveMember, Collectives};
use crate::counters::Counter;
use crate::definitions::{Memberships, Names, Region, Window};
use crate::lane::Lane;
use crate::records::Record;
use crate::schema::RecordKind;
use crate::search::prefetch_ahead;

#[derive(Serialize, Deserialize)]
pub struct Trace {
    pub facts: Facts,
    pub clock: Clock,
    pub nodes: IndexVec<NodeId, Node>,
    /// In order of rank.
    pub processes: IndexVec<ProcessId, Process>,
    /// Each process's lanes stand together.
    pub lanes: IndexVec<LaneId, Lane>,
    pub functions: IndexVec<FunctionId, Function>,
    pub regions: IndexVec<RegionId, Region>,
    /// In order of id.
    pub comms: Vec<Comm>,
    pub collectives: Collectives,
    pub counters: IndexVec<CounterId, Counter>,
    pub windows: FxHashMap<u32, Window>,
    /// In order of time.
    pub markers: Vec<Marker>,
    pub names: Names,
    pub memberships: Memberships,
    pub diagnostics: Diagnostics,
    pub(crate) contradictions: Contradictions,
    /// Nothing if the clocks are as recorded, and no repair was asked for.
    pub repair: Option<Repair>,
}

/// A process's part in a collective, and the lane that recorded its end.
#[derive(Clone, Copy)]
pub struct LaneMember<'a> {
    pub lane: LaneId,
    pub member: &'a CollectiveMember,
}

impl Trace {
    /// Those that are left, if the clocks were repaired.
    pub fn contradictions(&self) -> Contradictions {
        self.contradictions
    }

    pub fn has_records(&self, kinds: &[RecordKind]) -> bool {
        self.lanes.iter().any(|lane| kinds.iter().any(|&kind| lane.count_of(kind) > 0))
    }

    #[inline]
    pub fn record(&self, id: RecordRef) -> &Record {
        &self.lanes[id.lane].records[id.index as usize]
    }

    /// In order of rank.
    #[inline]
    pub fn members(&self, collective: &Collective) -> impl Iterator<Item = LaneMember<'_>> {
        let members = &self.collectives.members[collective.first_member as usize..][..collective.members as usize];
        members.iter().map(|&RecordRef { lane, index }| {
            let of_lane = &self.lanes[lane].collective_members;
            prefetch_ahead(of_lane, index as usize);
            LaneMember { lane, member: &of_lane[index as usize] }
        })
    }
}

impl Topology for Trace {
    #[inline]
    fn processes(&self) -> &IndexVec<ProcessId, Process> {
        &self.processes
    }

    #[inline]
    fn location(&self, lane: LaneId) -> &Location {
        &self.lanes[lane].location
    }

    #[inline]
    fn comms(&self) -> &[Comm] {
        &self.comms
    }
}
