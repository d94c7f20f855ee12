//! Point-to-point messages are stored as their two ends.

use std::ops::Range;

use model::{CommId, LaneId, ProcessId, RecordRef, Tick};
use serde::{Deserialize, Serialize};

use crate::column::Spillable;
use crate::rows::{Row, Rows, id_from_number, id_to_number};
use crate::site::Site;

/// An MpiSend, MpiIsend, MpiRecv or MpiIrecv record.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// Without its partner, which is known only once all lanes are read.
impl Row for MessageEnd {
    type Numbers = [u64; 9];

    #[inline(always)]
    fn to_numbers(&self) -> Self::Numbers {
        let &MessageEnd { time, bytes, request, entries, comm, tag, peer, partner: _ } = self;
        let [request_lane, request_ticks, request_entries] = request.numbers_from(time, entries);
        let peer = id_to_number(peer.0);
        [time.0, entries.into(), request_lane, request_ticks, request_entries, bytes, comm.0.into(), tag.into(), peer]
    }

    #[inline(always)]
    fn from_numbers(numbers: Self::Numbers) -> Self {
        let [time, entries, request @ .., bytes, comm, tag, peer] = numbers;
        MessageEnd {
            time: Tick(time),
            bytes,
            request: Site::at_numbers_from(Tick(time), entries as u32, request),
            partner: RecordRef::NONE,
            entries: entries as u32,
            comm: CommId(comm as u32),
            tag: tag as u32,
            peer: ProcessId(id_from_number(peer)),
        }
    }
}

/// A lane's sends, or its receives, in order of time.
#[derive(Default, Serialize, Deserialize)]
pub struct MessageEnds {
    pub(crate) unpaired: Rows<MessageEnd>,
    /// Empty until they are paired.
    pub(crate) partners: Rows<RecordRef>,
}

impl MessageEnds {
    #[inline]
    pub fn len(&self) -> usize {
        self.unpaired.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.unpaired.is_empty()
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> MessageEnd {
        MessageEnd { partner: self.partners.get(index).unwrap_or(RecordRef::NONE), ..self.unpaired.at(index) }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<MessageEnd> {
        if index < self.len() { Some(self.at(index)) } else { None }
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = MessageEnd> + Clone {
        self.range(0..self.len())
    }

    #[inline]
    pub fn range(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = MessageEnd> + Clone {
        range.map(
            #[inline(always)]
            |index| self.at(index),
        )
    }

    /// For searches, which go by time or by entries.
    #[inline]
    pub fn without_partners(&self) -> &Rows<MessageEnd> {
        &self.unpaired
    }

    /// Starts to load what it takes to read the first few.
    #[inline]
    pub fn prefetch_first(&self, count: usize) {
        self.unpaired.prefetch_first(count);
        self.partners.prefetch_first(count);
    }

    pub(crate) fn columns(&mut self) -> [&mut dyn Spillable; 2] {
        [self.unpaired.column(), self.partners.column()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_come_back_with_any_request_and_the_largest_values() {
        let usual = MessageEnd {
            time: Tick(1000),
            bytes: 8,
            request: Site::BLOCKING,
            partner: RecordRef::NONE,
            entries: 20,
            comm: CommId(0),
            tag: 1,
            peer: ProcessId(3),
        };
        let on = |lane, time, entries| Site { time: Tick(time), lane: LaneId(lane), entries };
        let requests = [Site::BLOCKING, Site::UNRECORDED, on(0, 0, 0), on(7, 1001, 19), on(2, u64::MAX, u32::MAX)];
        let largest = MessageEnd {
            time: Tick(u64::MAX),
            bytes: u64::MAX,
            entries: u32::MAX,
            comm: CommId(u32::MAX),
            tag: u32::MAX,
            peer: MessageEnd::UNKNOWN_PEER,
            ..usual
        };
        let all = [usual, largest].map(|end| requests.map(|request| MessageEnd { request, ..end })).concat();
        for some in (1..=all.len()).flat_map(|count| all.windows(count)) {
            assert_eq!(Vec::from_iter(Rows::new(some).iter()), some);
        }
    }
}
