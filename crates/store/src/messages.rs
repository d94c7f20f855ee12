//! A point-to-point message, as a view of its two ends.

use model::{LaneId, MessageId, ProcessId, RecordRef, Side, Span};

use crate::message_end::MessageEnd;
use crate::trace::Trace;

/// A pair, or an end that found no partner.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub id: MessageId,
    /// The end that `id` names.
    pub first: MessageEnd,
    trace: &'a Trace,
}

/// An end of a message, and the lane that recorded it.
#[derive(Clone, Copy)]
pub struct LaneEnd {
    pub lane: LaneId,
    pub end: MessageEnd,
}

impl Trace {
    /// The message that has this end.
    pub fn message_with(&self, end: RecordRef, side: Side) -> MessageId {
        if side == Side::Receive
            && let Some(send) = self.lanes[end.lane].receives.at(end.index as usize).partner.some()
        {
            return MessageId { record: send, side: Side::Send };
        }
        MessageId { record: end, side }
    }

    #[inline(always)]
    pub fn message(&self, id: MessageId) -> Message<'_> {
        Message { id, first: self.lanes[id.record.lane].ends(id.side).at(id.record.index as usize), trace: self }
    }
}

impl Message<'_> {
    #[inline(always)]
    pub fn end(&self, side: Side) -> Option<LaneEnd> {
        if side == self.id.side {
            return Some(LaneEnd { lane: self.id.record.lane, end: self.first });
        }
        let receive = self.first.partner.some()?;
        Some(LaneEnd { lane: receive.lane, end: self.trace.lanes[receive.lane].receives.at(receive.index as usize) })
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
        self.first.is_blocking() && self.end(Side::Receive).is_none_or(|receive| receive.end.is_blocking())
    }

    #[inline]
    pub fn span(&self) -> Span {
        Span::between(self.first.time, self.end(Side::Receive).map_or(self.first.time, |receive| receive.end.time))
    }

    /// From send to receive. It is negative if the clocks disagree.
    pub fn seconds(&self) -> Option<f64> {
        let send = self.end(Side::Send)?.end;
        let receive = self.end(Side::Receive)?.end;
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
