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
pub struct LaneMember {
    pub lane: LaneId,
    pub member: CollectiveMember,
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
    pub fn members(&self, collective: &Collective) -> impl Iterator<Item = LaneMember> {
        self.collectives.member_ids(collective).iter().map(
            #[inline(always)]
            |&id| LaneMember { lane: id.lane, member: self.member(id) },
        )
    }

    /// An operation's members lie on many lanes, so it also starts to load this lane's next ones.
    #[inline(always)]
    pub fn member(&self, id: RecordRef) -> CollectiveMember {
        let of_lane = &self.lanes[id.lane].collective_members;
        of_lane.prefetch_ahead(id.index as usize);
        of_lane.at(id.index as usize)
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
