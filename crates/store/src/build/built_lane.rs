//! Lanes whose events are read, but not yet linked to other lanes'.

use std::mem;
use std::ops::{Index, IndexMut};

use model::{CommId, Diagnostic, Diagnostics, Idx, LaneId, Place, RecordRef, Span, Traffic};
use serde::{Deserialize, Serialize};

use super::channels::Channel;
use super::request_log::LogEntry;
use crate::schema::AnyFields;
use crate::{CollectiveMember, Lane, MessageEnd, Record, Rows, Site};

#[derive(Serialize, Deserialize)]
pub(super) struct CommTraffic {
    pub comm: CommId,
    pub traffic: Traffic,
}

/// What linking still changes. It is packed into the lane after that.
#[derive(Default)]
pub(super) struct Unlinked {
    pub sends: Vec<MessageEnd>,
    pub receives: Vec<MessageEnd>,
    pub members: Vec<CollectiveMember>,
}

#[derive(Serialize, Deserialize)]
pub struct BuiltLane {
    pub(super) id: LaneId,
    pub(super) lane: Lane,
    #[serde(skip)]
    pub(super) unlinked: Unlinked,
    #[serde(skip)]
    pub(super) log: Vec<LogEntry>,
    /// The channel of each matched probe in `log`.
    #[serde(skip)]
    pub(super) probed: Vec<Channel>,
    /// What the budget holds for it.
    pub(super) claimed: u64,
    pub(super) traffic: Vec<CommTraffic>,
    pub(super) undefined_regions: Vec<u32>,
    pub(super) diagnostics: Diagnostics,
}

impl BuiltLane {
    /// Says that its input is missing or damaged, so that nothing is known after its last event.
    pub fn mark_incomplete(&mut self, detail: String) {
        self.lane.incomplete = true;
        let time = self.lane.extent.map(|extent| extent.end);
        self.diagnostics.add(Diagnostic::IncompleteLocation, || Place { lane: Some(self.id), time, detail });
    }

    pub(super) fn pack_linked(&mut self) {
        let Unlinked { sends, receives, members } = mem::take(&mut self.unlinked);
        let Lane { sends: packed_sends, receives: packed_receives, collective_members, .. } = &mut self.lane;
        let pack_ends = || {
            rayon::join(
                || packed_sends.unpaired = Rows::new(&sends),
                || packed_receives.unpaired = Rows::new(&receives),
            )
        };
        rayon::join(pack_ends, || *collective_members = Rows::new(&members));
    }

    /// Reports a flaw of the lane as a whole.
    pub fn report(&mut self, kind: Diagnostic, detail: String) {
        self.diagnostics.add(kind, || Place { lane: Some(self.id), time: None, detail });
    }
}

/// The lanes of one process.
pub(super) struct ProcessLanes<'a> {
    pub first: LaneId,
    pub lanes: &'a mut [BuiltLane],
}

impl ProcessLanes<'_> {
    /// A lane's place among them.
    #[inline]
    pub fn thread_of(&self, lane: LaneId) -> usize {
        lane.index() - self.first.index()
    }
}

impl Index<LaneId> for ProcessLanes<'_> {
    type Output = BuiltLane;

    #[inline]
    fn index(&self, lane: LaneId) -> &BuiltLane {
        &self.lanes[self.thread_of(lane)]
    }
}

impl IndexMut<LaneId> for ProcessLanes<'_> {
    #[inline]
    fn index_mut(&mut self, lane: LaneId) -> &mut BuiltLane {
        &mut self.lanes[self.thread_of(lane)]
    }
}

/// Appends a record to a lane's two columns. `repeated` are the values of the field that repeats, if it has one.
pub(super) fn push_record(
    records: &mut Vec<Record>,
    stored: &mut Vec<u64>,
    site: Site,
    fields: AnyFields,
    repeated: &[u32],
) {
    let first_field = stored.len();
    fields.append_to(stored);
    let room = usize::from(u16::MAX) - (stored.len() - first_field);
    stored.extend(repeated.iter().take(room).map(|&value| u64::from(value)));
    records.push(Record {
        span: Span::at(site.time),
        first_field: first_field as u64,
        partner: RecordRef::NONE,
        entries: site.entries,
        field_count: (stored.len() - first_field) as u16,
        kind_number: fields.kind() as u8,
        is_ended: 0,
    });
}
