//! Point-to-point messages are stored as their two ends.

use bytemuck::{Pod, Zeroable};
use model::{CommId, LaneId, ProcessId, RecordRef, Tick};

use crate::site::Site;

/// An MpiSend, MpiIsend, MpiRecv or MpiIrecv record.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MessageEnd {
    pub time: Tick,
    pub bytes: u64,
    /// Where a send completed, or where a receive was posted.
    pub request: Site,
    /// The other end, or [`RecordRef::NONE`].
    pub partner: RecordRef,
    pub entries: u32,
    pub comm: CommId,
    pub tag: u32,
    /// Or [`MessageEnd::UNKNOWN_PEER`].
    pub peer: ProcessId,
}

impl MessageEnd {
    pub const UNKNOWN_PEER: ProcessId = ProcessId(u32::MAX);

    #[inline]
    pub fn known_peer(&self) -> Option<ProcessId> {
        (self.peer != Self::UNKNOWN_PEER).then_some(self.peer)
    }

    #[inline]
    pub fn is_blocking(&self) -> bool {
        self.request == Site::BLOCKING
    }

    pub fn site(&self, lane: LaneId) -> Site {
        Site { time: self.time, lane, entries: self.entries }
    }

    /// Where the send completed or the receive was posted, if that was recorded.
    pub fn request_site(&self, lane: LaneId) -> Option<Site> {
        if self.is_blocking() {
            Some(self.site(lane))
        } else {
            (self.request != Site::UNRECORDED).then_some(self.request)
        }
    }
}
