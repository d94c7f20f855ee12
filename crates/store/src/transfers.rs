//! One-sided transfers and GPU copies: a view of RmaPut, RmaGet and RmaAtomic records.

use model::{CommId, LaneId, RecordRef};

use crate::records::Record;
use crate::schema::{AnyFields, RecordKind, RmaAtomic, RmaGet, RmaPut};
use crate::trace::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    BetweenRanks,
    ToDevice,
    ToHost,
    OnDevice,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Direction::BetweenRanks => "between ranks",
            Direction::ToDevice => "host to device",
            Direction::ToHost => "device to host",
            Direction::OnDevice => "device to device",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub id: RecordRef,
    pub record: &'a Record,
    pub comm: Option<CommId>,
    /// An atomic's are those sent plus those received.
    pub bytes: u64,
    /// Where the data comes from and goes to. One is the recording lane; the other may be unknown.
    pub source: Option<LaneId>,
    pub destination: Option<LaneId>,
    pub direction: Direction,
}

/// What the fields of all three kinds of record say.
struct Access {
    window: u32,
    bytes: u64,
}

impl Access {
    fn of(fields: AnyFields) -> Option<Access> {
        match fields {
            AnyFields::RmaPut(RmaPut { window, bytes, .. }) | AnyFields::RmaGet(RmaGet { window, bytes, .. }) => {
                Some(Access { window, bytes })
            }
            AnyFields::RmaAtomic(RmaAtomic { window, bytes_sent, bytes_received, .. }) => {
                Some(Access { window, bytes: bytes_sent.saturating_add(bytes_received) })
            }
            _ => None,
        }
    }
}

impl Trace {
    pub fn transfer(&self, id: RecordRef) -> Option<Transfer<'_>> {
        let record = self.record(id);
        if !record.is_transfer() {
            return None;
        }
        let Access { window, bytes } = Access::of(self.lanes[id.lane].any_fields(record)?)?;
        let origin = Some(id.lane);
        let target = record.partner.some().map(|target| target.lane);
        let is_get = record.kind() == RecordKind::RmaGet;
        let source = if is_get { target } else { origin };
        let destination = if is_get { origin } else { target };
        let defined = self.windows.get(&window);
        let on_device = |lane: Option<LaneId>| lane.is_some_and(|lane| self.lanes[lane].location.device.is_some());
        let direction = match (on_device(source), on_device(destination)) {
            _ if defined.is_some_and(|window| window.joins_processes) => Direction::BetweenRanks,
            (false, false) => Direction::BetweenRanks,
            (false, true) => Direction::ToDevice,
            (true, false) => Direction::ToHost,
            (true, true) => Direction::OnDevice,
        };
        Some(Transfer { id, record, comm: defined.map(|window| window.comm), bytes, source, destination, direction })
    }
}

impl Transfer<'_> {
    pub fn operation(&self) -> &'static str {
        match self.record.kind() {
            RecordKind::RmaPut => "put",
            RecordKind::RmaGet => "get",
            _ => "atomic",
        }
    }
}
