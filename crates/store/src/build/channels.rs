//! One process's sends, or its receives, grouped by channel.

use bytemuck::{Pod, Zeroable};
use model::{CommId, Idx, ProcessId, RecordRef};

use super::grouped::Grouped;
use crate::MessageEnd;

/// The messages that MPI keeps in order, as one of their two processes sees them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Channel {
    pub peer: ProcessId,
    pub comm: CommId,
    pub tag: u32,
}

impl Channel {
    #[inline]
    pub fn of(&MessageEnd { peer, comm, tag, .. }: &MessageEnd) -> Self {
        Channel { peer, comm, tag }
    }
}

pub type Channels = Grouped<Channel>;

impl Channels {
    /// The search starts where an all-to-all among so many `processes` has the channel.
    pub fn on(&self, channel: Channel, processes: usize) -> &[RecordRef] {
        self.with_key(channel, channel.peer.index(), processes)
    }
}
