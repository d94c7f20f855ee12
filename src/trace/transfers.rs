//! One-sided transfers and GPU copies: a view of RmaPut, RmaGet and RmaAtomic records.

use super::{CommId, LaneId, Record, RecordKind, RecordRef, Trace};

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

impl Trace {
    pub fn transfer(&self, id: RecordRef) -> Option<Transfer<'_>> {
        let record = self.record(id);
        let (own, target) = (Some(id.lane), record.partner.some().map(|target| target.lane));
        let (window, bytes, source, destination) = match (record.kind(), self.lanes[id.lane].fields_of(record)) {
            (RecordKind::RmaPut, &[window, _, bytes, _]) => (window as u32, bytes, own, target),
            (RecordKind::RmaGet, &[window, _, bytes, _]) => (window as u32, bytes, target, own),
            (RecordKind::RmaAtomic, &[window, _, _, sent, received, _]) => {
                (window as u32, sent.saturating_add(received), own, target)
            }
            _ => return None,
        };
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
