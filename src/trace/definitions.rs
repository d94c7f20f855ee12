//! The things that records refer to.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{CommId, LaneId, NodeId, ProcessId};

/// A node of the system tree: a machine, a rack, a host or a socket. The tree has no cycles.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Node {
    pub name: Arc<str>,
    pub class: Arc<str>,
    pub parent: Option<NodeId>,
}

/// A location group, with the accelerator groups that it created.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Process {
    pub name: Arc<str>,
    pub rank: u32,
    /// The node that the definitions place it under.
    pub parent: Option<NodeId>,
    /// The host: `parent`, or the machine that it is a socket or core of.
    pub node: Option<NodeId>,
    pub lanes: Range<u32>,
    /// Whether it posted receives of which no completion was recorded.
    pub has_unfinished_receives: bool,
}

impl Process {
    /// The main thread comes first.
    pub fn lane_ids(&self) -> impl Iterator<Item = LaneId> + use<> {
        self.lanes.clone().map(LaneId)
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Location {
    /// OTF2's id.
    pub id: u64,
    pub name: Arc<str>,
    /// For an accelerator's stream, the device's name.
    pub device: Option<Arc<str>>,
    pub process: ProcessId,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum CommKind {
    Intra,
    Inter,
    /// Like MPI_COMM_SELF: it stands for whichever process uses it.
    OwnProcess,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Comm {
    pub id: CommId,
    /// Often empty.
    pub name: Arc<str>,
    pub kind: CommKind,
    /// Sorted. Both sides of an inter-communicator, and every process that has a record on it.
    pub members: Arc<[ProcessId]>,
    pub traffic: Traffic,
}

/// Over the whole run. It counts every send whose receiver is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Traffic {
    pub sends: u64,
    pub bytes: u128,
    pub collectives: u64,
    /// One-sided transfers and collectives on its windows.
    pub one_sided: u64,
}

impl Traffic {
    pub fn uses(&self) -> u64 {
        self.sends + self.collectives + self.one_sided
    }
}

/// An RMA window.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Window {
    pub name: Arc<str>,
    pub comm: CommId,
    /// It is MPI's or SHMEM's, and not a GPU runtime's stand-in for memory copies.
    pub joins_processes: bool,
}

/// The names that records refer to, by OTF2's ids.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Names {
    pub strings: FxHashMap<u32, Arc<str>>,
    pub attributes: FxHashMap<u32, Arc<str>>,
    pub parameters: FxHashMap<u32, Arc<str>>,
    pub files: FxHashMap<u32, Arc<str>>,
    /// An I/O handle's file, or else its own name.
    pub handles: FxHashMap<u32, Arc<str>>,
    /// An I/O handle's paradigm, such as MPI-IO or POSIX I/O.
    pub handle_layers: FxHashMap<u32, Arc<str>>,
}
