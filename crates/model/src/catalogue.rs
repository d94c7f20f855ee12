//! What a front end holds of a run. It grows with the definitions, and not with the events.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::*;

#[derive(Debug, Serialize, Deserialize)]
pub struct Catalogue {
    pub facts: Facts,
    pub clock: Clock,
    /// From the last return from MPI_Init to the last call of MPI_Finalize.
    pub after_start_up: Span,
    /// Those that PyTorch's profiler marks, in order of time.
    pub steps: Vec<Span>,
    pub nodes: IndexVec<NodeId, Node>,
    /// In order of rank.
    pub processes: IndexVec<ProcessId, Process>,
    /// Each process's lanes stand together.
    pub lanes: IndexVec<LaneId, LaneEntry>,
    pub functions: IndexVec<FunctionId, Function>,
    pub legend: Legend,
    /// In order of id.
    pub comms: Vec<Comm>,
    /// One for each counter that has samples. Derived tracks get the ids after these.
    pub tracks: IndexVec<TrackId, Arc<Track>>,
    /// In order of time.
    pub markers: Vec<Marker>,
    pub diagnostics: Diagnostics,
    /// Nothing if the clocks are as recorded, and no repair was asked for.
    pub repair: Option<Repair>,
    /// Those that are left, if the clocks were repaired.
    pub contradictions: Contradictions,
    pub contents: Contents,
    pub storage: Storage,
}

/// Where a run's events are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Storage {
    Indexed,
    /// An index would take about so many bytes.
    InMemory {
        index_bytes: u64,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LaneEntry {
    pub location: Location,
    pub events: u64,
    /// From its first event to its last.
    pub extent: Option<Span>,
    /// Its event file is missing or damaged, so nothing is known after `extent`.
    pub incomplete: bool,
    /// Of its deepest call stack. It is 0 if it has no calls.
    pub depth: u32,
    /// Whether it sends, receives or takes part in a collective.
    pub communicates: bool,
    /// The counters that it records.
    pub series: Vec<SeriesId>,
}

/// Which kinds of thing occur anywhere in the run, for legends and for the choice of panels.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    /// In the order of [`LinkKind::ALL`].
    pub links: Vec<LinkKind>,
    /// In the order of [`Mark::ALL`].
    pub marks: Vec<Mark>,
    pub has_collectives: bool,
    /// RMA windows or SHMEM functions.
    pub has_one_sided: bool,
    pub has_counters: bool,
    pub has_io: bool,
    /// Some function has its source file recorded.
    pub has_sources: bool,
    /// The names of the counters whose growth can be given to functions.
    pub synchronous_counters: Vec<Arc<str>>,
    /// Receives and members of collectives, with which the analysis's memory grows.
    pub possible_waits: u64,
}

/// A counter, or a formula of counters, with a series on every lane that has one.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub id: TrackId,
    pub name: Arc<str>,
    /// Of its levels, which are per second for an accumulated counter.
    pub unit: Arc<str>,
    /// Of its values.
    pub recorded_unit: Arc<str>,
    pub description: String,
    pub mode: CounterMode,
    /// The lane that recorded each series, in rising order.
    pub lanes: Vec<LaneId>,
}

/// One track's samples on one lane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeriesId {
    pub track: TrackId,
    /// An index into [`Track::lanes`].
    pub index: u32,
}

impl Track {
    /// A lane may record one counter for several nodes.
    pub fn series_on(&self, lane: LaneId) -> impl Iterator<Item = SeriesId> + use<> {
        let track = self.id;
        let first = self.lanes.partition_point(|&other| other < lane);
        let end = self.lanes.partition_point(|&other| other <= lane);
        (first..end).map(move |index| SeriesId { track, index: index as u32 })
    }
}

/// What joins a moment on one lane to a moment on another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LinkKind {
    Blocking,
    NonBlocking,
    /// The receive's completion was not recorded, so the link goes straight to the receiver's lane.
    Presumed,
    Unmatched,
    /// A one-sided transfer or a GPU copy, the way its data goes.
    Transfer,
    /// A fork or join, or a thread's creation or end.
    Thread,
}

impl LinkKind {
    pub const ALL: [LinkKind; 6] =
        [Self::Blocking, Self::NonBlocking, Self::Presumed, Self::Unmatched, Self::Transfer, Self::Thread];

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocking => "Blocking message",
            Self::NonBlocking => "Non-blocking message",
            Self::Presumed => "Send, receive not recorded",
            Self::Unmatched => "Unmatched end",
            Self::Transfer => "One-sided transfer or copy",
            Self::Thread => "Fork or join",
        }
    }
}

/// A record that is neither a call nor a link. Where two meet, the later in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mark {
    Team,
    Task,
    Lock,
    Io,
    Copy,
    Point,
}

impl Mark {
    pub const ALL: [Mark; 6] = [Mark::Team, Mark::Task, Mark::Lock, Mark::Io, Mark::Copy, Mark::Point];

    pub fn name(self) -> &'static str {
        match self {
            Mark::Team => "In a thread team",
            Mark::Task => "Running task, by colour",
            Mark::Lock => "Lock held",
            Mark::Io => "I/O operation",
            Mark::Copy => "GPU copy",
            Mark::Point => "Other record",
        }
    }
}

impl LaneEntry {
    pub fn has_calls(&self) -> bool {
        self.depth > 0
    }
}

impl Catalogue {
    pub fn events(&self) -> u64 {
        self.lanes.iter().map(|lane| lane.events).sum()
    }

    /// Whether a first look is better without start-up and shut-down.
    pub fn is_mostly_start_up(&self) -> bool {
        (1..self.clock.run.ticks() / 2).contains(&self.after_start_up.ticks())
    }

    pub fn is_partial(&self) -> bool {
        self.diagnostics.count(Diagnostic::PartialLoad) > 0
    }
}

impl Topology for Catalogue {
    fn processes(&self) -> &IndexVec<ProcessId, Process> {
        &self.processes
    }

    fn location(&self, lane: LaneId) -> &Location {
        &self.lanes[lane].location
    }

    fn comms(&self) -> &[Comm] {
        &self.comms
    }
}
