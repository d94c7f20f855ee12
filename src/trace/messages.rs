//! Point-to-point messages, stored as their two ends.

use bytemuck::{Pod, Zeroable};

use super::{CommId, LaneId, ProcessId, Span, Tick, Trace};

/// Where a record stands: its time, and the number of its lane's call entries that precede it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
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

/// An item in one of a lane's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Send,
    Receive,
}

/// A message is named by its send, or by its receive if it has no send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MessageId {
    pub record: RecordRef,
    pub side: Side,
}

/// A pair, or an end that found no partner.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub id: MessageId,
    /// The end that `id` names.
    pub first: &'a MessageEnd,
    trace: &'a Trace,
}

impl Trace {
    /// The message that has this end.
    pub fn message_with(&self, end: RecordRef, side: Side) -> MessageId {
        let send =
            (side == Side::Receive).then(|| self.lanes[end.lane].receives[end.index as usize].partner.some()).flatten();
        send.map_or(MessageId { record: end, side }, |record| MessageId { record, side: Side::Send })
    }

    #[inline]
    pub fn message(&self, id: MessageId) -> Message<'_> {
        let lane = &self.lanes[id.record.lane];
        let column = if id.side == Side::Send { &lane.sends } else { &lane.receives };
        Message { id, first: &column[id.record.index as usize], trace: self }
    }
}

impl<'a> Message<'a> {
    #[inline]
    pub fn end(&self, side: Side) -> Option<(LaneId, &'a MessageEnd)> {
        if side == self.id.side {
            return Some((self.id.record.lane, self.first));
        }
        let receive = self.first.partner.some()?;
        Some((receive.lane, &self.trace.lanes[receive.lane].receives[receive.index as usize]))
    }

    /// The process at that side, which may be known even where the end was not recorded.
    #[inline]
    pub fn process(&self, side: Side) -> Option<ProcessId> {
        if side == self.id.side {
            Some(self.trace.lanes[self.id.record.lane].location.process)
        } else {
            self.first.known_peer()
        }
    }

    #[inline]
    pub fn is_paired(&self) -> bool {
        self.first.partner.some().is_some()
    }

    /// Whether every recorded end is a blocking call.
    pub fn is_blocking(&self) -> bool {
        self.first.is_blocking() && self.end(Side::Receive).is_none_or(|(_, receive)| receive.is_blocking())
    }

    #[inline]
    pub fn span(&self) -> Span {
        Span::between(self.first.time, self.end(Side::Receive).map_or(self.first.time, |(_, receive)| receive.time))
    }

    /// From send to receive. It is negative if the clocks disagree.
    pub fn seconds(&self) -> Option<f64> {
        let (send, receive) = (self.end(Side::Send)?.1, self.end(Side::Receive)?.1);
        Some(receive.time.offset_from(send.time) / self.trace.clock.ticks_per_second as f64)
    }

    pub fn bytes_per_second(&self) -> Option<f64> {
        self.seconds().filter(|&seconds| seconds > 0.0).map(|seconds| self.first.bytes as f64 / seconds)
    }

    pub fn kind_name(&self) -> &'static str {
        match self.id.side {
            Side::Receive => "unmatched receive",
            Side::Send if !self.is_paired() => "unmatched send",
            Side::Send if self.is_blocking() => "blocking",
            Side::Send => "non-blocking",
        }
    }
}
