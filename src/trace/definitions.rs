//! The things that records refer to.

use std::ops::Range;
use std::sync::Arc;

use super::{CommId, LaneId, NodeId, ProcessId};

/// A node of the system tree: a machine, a rack, a host or a socket. The tree has no cycles.
pub struct Node {
    pub name: Arc<str>,
    pub class: Arc<str>,
    pub parent: Option<NodeId>,
}

/// A location group, with the accelerator groups that it created.
pub struct Process {
    pub name: Arc<str>,
    pub rank: u32,
    /// The node that the definitions place it under.
    pub parent: Option<NodeId>,
    /// The host: `parent`, or its ancestor of class "node".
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

#[derive(Clone)]
pub struct Location {
    /// OTF2's id.
    pub id: u64,
    pub name: Arc<str>,
    pub is_accelerator: bool,
    pub process: ProcessId,
}

pub struct Function {
    pub name: Arc<str>,
    pub description: Arc<str>,
    /// OTF2's numbers, from the first region of this name.
    pub paradigm: u8,
    pub role: u8,
    /// Some accelerator location calls it.
    pub on_accelerator: bool,
}

pub struct Region {
    pub file: Arc<str>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommKind {
    Intra,
    Inter,
    /// Like MPI_COMM_SELF: it stands for whichever process uses it.
    OwnProcess,
}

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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traffic {
    pub sends: u64,
    pub bytes: u128,
    pub collectives: u64,
}
