//! The records that have no column to themselves, kept as they were recorded and linked to those that they pair with.

use bytemuck::{Pod, Zeroable};
use model::{LaneId, RecordRef, Span};
use serde::{Deserialize, Serialize};

use crate::schema::RecordKind;
use crate::site::Site;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// From the record to the one that ends what it starts, if there is one.
    pub span: Span,
    /// An index into its lane's `fields`.
    pub first_field: u64,
    /// What started or ends it. For a one-sided transfer only the lane counts, which is the target's.
    pub partner: RecordRef,
    pub entries: u32,
    pub field_count: u16,
    pub kind_number: u8,
    /// Whether the record that ends it was found.
    pub is_ended: u8,
}

impl Record {
    #[inline]
    pub fn kind(&self) -> RecordKind {
        RecordKind::from_number(self.kind_number)
    }

    pub fn site(&self, lane: LaneId) -> Site {
        Site { time: self.span.start, lane, entries: self.entries }
    }

    pub fn is_transfer(&self) -> bool {
        matches!(self.kind(), RecordKind::RmaPut | RecordKind::RmaGet | RecordKind::RmaAtomic)
    }

    /// Its span, and the time of the record that it pairs with.
    pub fn reach<'a>(&self, record: impl FnOnce(RecordRef) -> &'a Record) -> Span {
        self.partner
            .some()
            .filter(|_| !self.is_transfer())
            .map_or(self.span, |partner| self.span.union(Span::at(record(partner).span.start)))
    }

    /// Whether it and its partner are a thread's start or end, as seen from two threads.
    pub fn links_threads(&self, lane: LaneId) -> bool {
        use RecordKind::{ThreadBegin, ThreadTeamBegin, ThreadTeamEnd, ThreadWait};
        matches!(self.kind(), ThreadTeamBegin | ThreadTeamEnd | ThreadBegin | ThreadWait)
            && self.partner.some().is_some_and(|partner| partner.lane != lane)
    }
}

/// How many records of one type a lane has.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct RecordCount {
    pub kind_number: u32,
    pub count: u32,
}
