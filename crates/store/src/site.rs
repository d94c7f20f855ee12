//! Where a record stands among the calls of its lane.

use bytemuck::{Pod, Zeroable};
use model::{LaneId, Tick};
use serde::{Deserialize, Serialize};

/// Where a record stands: its time, and the number of its lane's call entries that precede it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Site {
    pub time: Tick,
    pub lane: LaneId,
    pub entries: u32,
}

impl Site {
    /// In place of the other record of a request: there is no request.
    pub const BLOCKING: Site = Site { time: Tick(0), lane: LaneId(u32::MAX), entries: 0 };
    /// In place of the other record of a request: it was not recorded.
    pub const UNRECORDED: Site = Site { entries: 1, ..Site::BLOCKING };
}
