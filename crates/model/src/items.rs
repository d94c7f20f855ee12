//! Names for the things on the timeline. Only the source that gave one out can look it up.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::{CollectiveId, LaneId, PathId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The stack that its Enter made.
    pub path: PathId,
    /// Indices into its lane's entries.
    pub enter: u32,
    pub leave: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaneCall {
    pub lane: LaneId,
    pub call: Call,
}

/// An item in one of a lane's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct RecordRef {
    pub lane: LaneId,
    pub index: u32,
}

impl RecordRef {
    pub const NONE: RecordRef = RecordRef { lane: LaneId(u32::MAX), index: 0 };

    #[inline]
    pub fn some(self) -> Option<RecordRef> {
        (self.lane != Self::NONE.lane).then_some(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Side {
    Send,
    Receive,
}

/// A message is named by its send, or by its receive if it has no send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MessageId {
    pub record: RecordRef,
    pub side: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct WaitRef {
    pub lane: LaneId,
    pub index: u32,
}

/// Why the measurement did not watch the program for a while.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum InterruptionKind {
    BufferFlush,
    MeasurementOff,
}

/// One thing that can be selected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Item {
    Call(LaneCall),
    Message(MessageId),
    Collective(CollectiveId),
    Record(RecordRef),
    /// An index into the catalogue's markers.
    Marker(usize),
}

impl Item {
    pub fn call(lane: LaneId, call: Call) -> Item {
        Item::Call(LaneCall { lane, call })
    }
}
