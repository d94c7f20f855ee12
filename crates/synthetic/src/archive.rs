//! An archive as plain values. Nothing is checked, so tests can describe archives that break the rules.

use std::ops::Range;

use otf2_sys as sys;

pub const UNDEFINED: u32 = sys::OTF2_UNDEFINED_UINT32;
/// The communicator that [`Archive::mpi`] defines.
pub const WORLD: u32 = 0;

pub const MPI: u8 = sys::OTF2_PARADIGM_MPI as u8;
pub const OPENMP: u8 = sys::OTF2_PARADIGM_OPENMP as u8;
pub const COMPILER: u8 = sys::OTF2_PARADIGM_COMPILER as u8;

pub const HIP: u8 = sys::OTF2_PARADIGM_HIP as u8;

/// Some of rocprofv3's.
pub const CATEGORIES: [&str; 6] =
    ["hip_api", "kernel_dispatch", "memory_copy", "rccl_api", "marker_api", "memory_allocation"];

pub const BARRIER: u8 = sys::OTF2_COLLECTIVE_OP_BARRIER as u8;
pub const BCAST: u8 = sys::OTF2_COLLECTIVE_OP_BCAST as u8;
pub const GATHER: u8 = sys::OTF2_COLLECTIVE_OP_GATHER as u8;
pub const ALLREDUCE: u8 = sys::OTF2_COLLECTIVE_OP_ALLREDUCE as u8;

pub const COMM_LOCATIONS: u8 = sys::OTF2_GROUP_TYPE_COMM_LOCATIONS as u8;
pub const COMM_GROUP: u8 = sys::OTF2_GROUP_TYPE_COMM_GROUP as u8;
pub const COMM_SELF: u8 = sys::OTF2_GROUP_TYPE_COMM_SELF as u8;

/// One end of a message. `peer` is a rank in `comm`.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub peer: u32,
    pub comm: u32,
    pub tag: u32,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Collective {
    pub operation: u8,
    pub comm: u32,
    pub root: u32,
    pub bytes: u64,
}

/// An OTF2 event record. A trailing `u64` is a request id.
#[derive(Clone, Copy, Debug)]
pub enum Record {
    Enter(u32),
    /// An Enter with a value for attribute 0, `size`.
    EnterWithSize(u32, u64),
    /// An Enter with a `category` attribute, which is an index into [`CATEGORIES`].
    EnterAs(u32, u32),
    Leave(u32),
    /// A value for the counter with this index.
    Metric(u32, f64),
    WholeMetric(u32, u64),
    Put {
        window: u32,
        target: u32,
        bytes: u64,
        id: u64,
    },
    Get {
        window: u32,
        target: u32,
        bytes: u64,
        id: u64,
    },
    TransferComplete {
        window: u32,
        id: u64,
    },
    RemoteComplete {
        window: u32,
        id: u64,
    },
    WindowBegin,
    ReleaseWindow {
        window: u32,
        target: u32,
        lock: u64,
    },
    TeamBegin {
        team: u32,
    },
    TeamEnd {
        team: u32,
    },
    TaskCreate {
        team: u32,
        creator: u32,
        generation: u32,
    },
    TaskSwitch {
        team: u32,
        creator: u32,
        generation: u32,
    },
    ThreadCreate {
        contingent: u32,
        sequence: u64,
    },
    ThreadBegin {
        contingent: u32,
        sequence: u64,
    },
    ContextEnter {
        context: u32,
        distance: u32,
    },
    ContextLeave {
        context: u32,
    },
    IoComplete {
        handle: u32,
        bytes: u64,
        id: u64,
    },
    Parameter {
        parameter: u32,
        value: i64,
    },
    ProgramEnd {
        status: i64,
    },
    Atomic {
        window: u32,
        target: u32,
        sent: u64,
        received: u64,
        id: u64,
    },
    WindowBarrier {
        window: u32,
    },
    /// A [`Record::WindowBarrier`] that synchronises processes.
    Fence {
        window: u32,
    },
    GroupSync {
        window: u32,
        group: u32,
    },
    LockWindow {
        window: u32,
        target: u32,
        lock: u64,
    },
    Fork {
        threads: u32,
    },
    Join,
    Acquire {
        lock: u32,
    },
    Release {
        lock: u32,
    },
    Sample {
        context: u32,
        distance: u32,
    },
    IoBegin {
        handle: u32,
        mode: u8,
        bytes: u64,
        id: u64,
    },
    Send(Envelope),
    Isend(Envelope, u64),
    IsendComplete(u64),
    Recv(Envelope),
    IrecvRequest(u64),
    Irecv(Envelope, u64),
    Cancelled(u64),
    CollectiveBegin,
    CollectiveEnd(Collective),
    CollectiveRequest(u64),
    CollectiveComplete(Collective, u64),
    BufferFlush {
        until: u64,
    },
    Measurement {
        on: bool,
    },
    ProgramBegin {
        arguments: u32,
    },
}

#[derive(Clone, Debug)]
pub struct Node {
    pub id: u32,
    pub name: String,
    pub parent: u32,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub id: u32,
    pub name: String,
    pub node: u32,
    /// The process that an accelerator's location group belongs to.
    pub creator: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    pub id: u64,
    pub name: String,
    pub process: u32,
    pub accelerator: bool,
    pub records: Vec<(u64, Record)>,
    /// For the local definitions.
    pub clock_offsets: Vec<ClockOffset>,
    /// The global region of each local one, for the local definitions.
    pub region_mapping: Vec<u32>,
    /// The same for the other kinds of id, by the number of their table.
    pub other_mappings: std::collections::BTreeMap<u8, Vec<u32>>,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub id: u32,
    pub name: Vec<u8>,
    pub paradigm: u8,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub id: u32,
    pub kind: u8,
    pub paradigm: u8,
    pub global_members: bool,
    pub members: Vec<u64>,
}

#[derive(Clone, Debug)]
pub struct Comm {
    pub id: u32,
    pub name: String,
    pub group: u32,
    /// The second group of an inter-communicator.
    pub remote_group: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Counter {
    pub name: String,
    pub unit: String,
    /// OTF2's number.
    pub mode: u8,
    /// Of ten.
    pub exponent: i64,
    /// The node that it measures. Without one it is read at Enters and Leaves.
    pub node: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct ClockOffset {
    pub time: u64,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct CallingContext {
    pub id: u32,
    pub region: u32,
    pub parent: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct File {
    pub name: &'static str,
    pub io_paradigm: &'static str,
}

#[derive(Clone, Debug)]
pub struct Marker {
    pub time: u64,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Archive {
    pub creator: String,
    pub ticks_per_second: Option<u64>,
    pub nodes: Vec<Node>,
    pub processes: Vec<Process>,
    pub locations: Vec<Location>,
    pub regions: Vec<Region>,
    pub groups: Vec<Group>,
    pub comms: Vec<Comm>,
    pub calling_contexts: Vec<CallingContext>,
    /// Each window's communicator. Here and below, an index is also the id.
    pub windows: Vec<u32>,
    /// Each has one handle.
    pub files: Vec<File>,
    pub counters: Vec<Counter>,
    pub markers: Vec<Marker>,
}

impl Archive {
    /// A nanosecond clock, [`WORLD`], and one location per rank, with the rank as its id.
    pub fn mpi(ranks: u32, ranks_per_node: u32) -> Self {
        let mut archive = Archive {
            creator: "tracelane (synthetic)".into(),
            ticks_per_second: Some(1_000_000_000),
            ..Self::default()
        };
        archive.nodes.push(Node { id: 0, name: "cluster".into(), parent: UNDEFINED });
        for id in 1..=ranks.div_ceil(ranks_per_node) {
            archive.nodes.push(Node { id, name: format!("node{id:02}"), parent: 0 });
        }
        for id in 0..ranks {
            let node = 1 + id / ranks_per_node;
            archive.processes.push(Process { id, name: format!("MPI Rank {id}"), node, creator: None });
            archive.add_thread(id, "Master thread");
        }
        let everyone: Vec<u64> = (0..ranks.into()).collect();
        archive.add_group(COMM_LOCATIONS, &everyone);
        archive.add_comm("MPI_COMM_WORLD", &everyone);
        archive
    }

    /// Returns the new location's index, which is also its id.
    pub fn add_thread(&mut self, process: u32, name: &str) -> usize {
        let index = self.locations.len();
        self.locations.push(Location { id: index as u64, name: name.into(), process, ..Location::default() });
        index
    }

    pub fn add_group(&mut self, kind: u8, members: &[u64]) -> u32 {
        let id = self.groups.len() as u32;
        self.groups.push(Group { id, kind, paradigm: MPI, global_members: false, members: members.into() });
        id
    }

    pub fn add_comm(&mut self, name: &str, world_ranks: &[u64]) -> u32 {
        let group = self.add_group(COMM_GROUP, world_ranks);
        self.add_comm_on(name, group, None)
    }

    pub fn add_comm_on(&mut self, name: &str, group: u32, remote_group: Option<u32>) -> u32 {
        let id = self.comms.len() as u32;
        self.comms.push(Comm { id, name: name.into(), group, remote_group });
        id
    }

    /// The region of this name, defined on first use. The name decides its paradigm.
    pub fn region(&mut self, name: &str) -> u32 {
        if let Some(region) = self.regions.iter().find(|region| region.name == name.as_bytes()) {
            return region.id;
        }
        let id = self.regions.len() as u32;
        let (paradigm, file, line) = match name {
            _ if name.starts_with("MPI_") => (MPI, "", 0),
            _ if name.starts_with("!$omp") => (OPENMP, "solver.c", 12 + 23 * id),
            _ => (COMPILER, "solver.c", 12 + 23 * id),
        };
        self.regions.push(Region { id, name: name.into(), paradigm, file: file.into(), line });
        id
    }

    pub fn record(&mut self, location: usize, time: u64, record: Record) {
        self.locations[location].records.push((time, record));
    }

    pub fn enter(&mut self, location: usize, time: u64, name: &str) {
        let region = self.region(name);
        self.record(location, time, Record::Enter(region));
    }

    pub fn leave(&mut self, location: usize, time: u64, name: &str) {
        let region = self.region(name);
        self.record(location, time, Record::Leave(region));
    }

    /// A whole call, with the records inside it.
    pub fn call(&mut self, location: usize, name: &str, time: Range<u64>, inside: &[(u64, Record)]) {
        self.enter(location, time.start, name);
        self.locations[location].records.extend(inside);
        self.leave(location, time.end, name);
    }
}
