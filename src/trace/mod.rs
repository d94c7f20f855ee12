//! The loaded trace: immutable columns and their indices. It knows nothing of files or screens.

mod calls;
mod causal;
mod collectives;
mod column;
mod counters;
mod definitions;
mod diagnostics;
mod extents;
mod functions;
mod ids;
mod messages;
mod records;
mod search;
mod stacks;
mod time;
mod transfers;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use calls::{Call, CallPath, Calls, OutOfOrderLeave};
pub use causal::{Causal, in_causal_order};
pub use collectives::{Collective, CollectiveMember, Collectives, Operation};
pub use column::{Column, ColumnFile, Spillable};
pub use counters::{Counter, CounterMode, Coverage, Levels, Series};
pub use definitions::*;
pub use diagnostics::{Diagnostic, Diagnostics, Place, Severity};
pub use extents::Extents;
pub use functions::{Function, PARADIGMS, ROLES, Region};
pub use ids::*;
pub use messages::{Message, MessageEnd, MessageId, RecordRef, Side, Site};
pub use records::{Attribute, AttributeValue, Record, RecordCount, RecordKind, push_record};
pub use search::{partition_point_near, prefetch};
pub use stacks::Stacks;
pub use time::{Clock, Span, Tick};
pub use transfers::Direction;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Trace {
    pub facts: Facts,
    pub clock: Clock,
    pub nodes: IdVec<NodeId, Node>,
    /// In order of rank.
    pub processes: IdVec<ProcessId, Process>,
    /// Each process's lanes stand together.
    pub lanes: IdVec<LaneId, Lane>,
    pub functions: IdVec<FunctionId, Function>,
    pub regions: IdVec<RegionId, Region>,
    /// In order of id.
    pub comms: Vec<Comm>,
    pub collectives: Collectives,
    pub counters: IdVec<CounterId, Counter>,
    pub windows: FxHashMap<u32, Window>,
    /// In order of time.
    pub markers: Vec<Marker>,
    pub names: Names,
    pub diagnostics: Diagnostics,
    /// If clock repair was asked for.
    #[serde(skip)]
    pub repair: Option<Repair>,
}

/// How many receives clock repair had to move, and by how many ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repair {
    pub receives: u64,
    pub median: u64,
    pub largest: u64,
}

/// What the archive says about itself.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Facts {
    #[serde(skip)]
    pub anchor: PathBuf,
    pub version: String,
    pub creator: String,
    pub machine: String,
    pub description: String,
    pub recorded: Option<std::time::SystemTime>,
}

/// One OTF2 location.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Lane {
    pub location: Location,
    pub events: u64,
    pub record_counts: Vec<RecordCount>,
    /// From its first event to its last.
    pub extent: Option<Span>,
    /// Its event file is missing or damaged, so nothing is known after `extent`.
    pub incomplete: bool,
    pub calls: Calls,
    /// In order of time, as are `receives`.
    pub sends: Column<MessageEnd>,
    pub receives: Column<MessageEnd>,
    pub send_extents: Extents,
    /// Indices into `receives`.
    pub unmatched_receives: Column<u32>,
    pub collective_members: Column<CollectiveMember>,
    pub interruptions: Vec<Interruption>,
    /// In order of time, as are `records`.
    pub attributes: Column<Attribute>,
    pub records: Column<Record>,
    pub fields: Column<u64>,
    /// Each reaches as far as the record's span and its partner.
    pub record_extents: Extents,
    pub series: Vec<Arc<Series>>,
}

/// A span in which the measurement did not watch the program.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Interruption {
    pub span: Span,
    pub kind: InterruptionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum InterruptionKind {
    BufferFlush,
    MeasurementOff,
}

/// A note that a user or a tool added to the archive.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Marker {
    pub span: Span,
    pub title: String,
    pub text: String,
    pub lane: Option<LaneId>,
}

impl Lane {
    pub fn is_thread_with_calls(&self) -> bool {
        self.location.device.is_none() && !self.calls.ticks().is_empty()
    }

    /// Those that grow with the events.
    pub fn columns(&mut self) -> Vec<&mut dyn Spillable> {
        let own: [&mut dyn Spillable; 6] = [
            &mut self.sends,
            &mut self.receives,
            &mut self.collective_members,
            &mut self.attributes,
            &mut self.records,
            &mut self.fields,
        ];
        let series = self.series.iter_mut().filter_map(Arc::get_mut).flat_map(Series::columns);
        own.into_iter().chain(self.calls.columns()).chain(series).collect()
    }
}

impl Trace {
    pub fn comm(&self, id: CommId) -> Option<&Comm> {
        self.comms.binary_search_by_key(&id, |comm| comm.id).ok().map(|index| &self.comms[index])
    }

    pub fn has_records(&self, kinds: &[RecordKind]) -> bool {
        self.lanes.iter().any(|lane| kinds.iter().any(|&kind| lane.count_of(kind) > 0))
    }

    pub fn has_communication(&self) -> bool {
        self.comms.iter().any(|comm| comm.traffic.uses() > 0)
    }

    pub fn process_of(&self, lane: LaneId) -> &Process {
        &self.processes[self.lanes[lane].location.process]
    }

    pub fn main_lane_of(&self, lane: LaneId) -> LaneId {
        LaneId(self.process_of(lane).lanes.start)
    }

    /// The process's name, and the location's too if the process has several.
    pub fn lane_name(&self, lane: LaneId) -> String {
        let process = self.process_of(lane);
        match process.lanes.len() {
            1 => process.name.to_string(),
            _ if process.name == self.lanes[lane].location.name => process.name.to_string(),
            _ => format!("{}, {}", process.name, self.lanes[lane].location.name),
        }
    }

    /// The communicator's name, or else its id and ranks.
    pub fn comm_name(&self, id: CommId) -> String {
        const LONGEST_LIST: usize = 32;
        let Some(comm) = self.comm(id) else { return format!("Comm {id}") };
        if !comm.name.is_empty() {
            return comm.name.to_string();
        }
        let mut ranks = self.rank_list(comm.members.iter().copied());
        if ranks.len() > LONGEST_LIST {
            ranks.replace_range(ranks[..LONGEST_LIST].rfind(',').unwrap_or(LONGEST_LIST).., ",…");
        }
        match (comm.kind, comm.members.len()) {
            (CommKind::OwnProcess, _) => format!("Comm {id} (self)"),
            (_, 0) => format!("Comm {id}"),
            (_, 1) => format!("Comm {id} (rank {ranks})"),
            _ => format!("Comm {id} (ranks {ranks})"),
        }
    }

    /// Such as `0-7,12`.
    pub fn rank_list(&self, processes: impl Iterator<Item = ProcessId>) -> String {
        crate::text::number_ranges(processes.map(|process| self.processes[process].rank))
    }

    /// The name of the archive's folder, which says more than `traces.otf2` does.
    pub fn title(&self) -> String {
        let anchor = &self.facts.anchor;
        let folder = anchor.parent().and_then(|folder| folder.file_name());
        folder.unwrap_or(anchor.as_os_str()).to_string_lossy().into_owned()
    }
}
