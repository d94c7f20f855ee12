//! The things that records refer to.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{CommId, LaneId, NodeId, ProcessId, SourcePath, Span};

/// A node of the system tree: a machine, a rack, a host or a socket. The tree has no cycles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub name: Arc<str>,
    pub class: Arc<str>,
    pub parent: Option<NodeId>,
}

/// A location group, with the accelerator groups that it created.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

    pub fn main_lane(&self) -> Option<LaneId> {
        self.lane_ids().next()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    /// The archive's own id.
    pub id: u64,
    pub name: Arc<str>,
    /// For an accelerator's stream, the device's name, which no other device of its process has.
    pub device: Option<Arc<str>>,
    pub process: ProcessId,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CommKind {
    Intra,
    Inter,
    /// Like MPI_COMM_SELF: it stands for whichever process uses it.
    OwnProcess,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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

/// A note that a user or a tool added to the archive.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marker {
    pub span: Span,
    pub title: String,
    pub text: String,
    pub lane: Option<LaneId>,
}

/// What the archive says about itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Facts {
    /// An OTF2 anchor, a file of another format, or the folder that holds several.
    pub anchor: SourcePath,
    /// Whether several OTF2 archives were made one run.
    pub is_merged: bool,
    /// Of the format.
    pub version: String,
    pub creator: String,
    pub machine: String,
    pub description: String,
    pub recorded: Option<std::time::SystemTime>,
}

impl Facts {
    /// An OTF2 archive's folder says more than `traces.otf2` does.
    pub fn title(&self) -> String {
        let is_otf2 = self.anchor.extension().is_some_and(|ending| ending == "otf2");
        let named = if is_otf2 { self.anchor.parent() } else { Some(&*self.anchor) };
        named.and_then(|path| path.file_name()).unwrap_or(self.anchor.as_os_str()).to_string_lossy().into_owned()
    }
}

/// OTF2's number for what a value means, and for which stretch of time it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CounterMode(pub u8);

impl CounterMode {
    /// An absolute value that holds until the next.
    pub const HELD: CounterMode = CounterMode(0x31);

    pub fn is_accumulated(self) -> bool {
        self.0 & 0xf == 0
    }

    pub fn looks_back(self) -> bool {
        self.0 >> 4 == 2
    }

    pub fn looks_ahead(self) -> bool {
        self.0 >> 4 == 3
    }

    /// Each value is the total so far.
    pub fn is_running_total(self) -> bool {
        self.is_accumulated() && !self.looks_back() && !self.looks_ahead()
    }

    pub fn name(self) -> String {
        let value = ["accumulated", "absolute", "relative"].get(usize::from(self.0 & 0xf)).unwrap_or(&"unknown");
        let timings = ["since the start", "at a point", "since the last", "until the next"];
        format!("{value} {}", timings[usize::from(self.0 >> 4 & 3)])
    }
}
