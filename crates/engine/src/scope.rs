//! What the user's filters keep of one trace.

use std::sync::{Arc, OnceLock};

use analysis::Analysis;
use model::{
    Cancel, Catalogue, CollectiveId, CommId, CommunicationKind, CounterSets, Filter, FunctionId, Idx, IndexVec, LaneId,
    Legend, MapItems, MessageId, PathId, ProcessId, RecordRef, Shown, Side, Span,
};
use rayon::prelude::*;
use store::{
    Calls, Collective, CollectiveMember, Direction, IndexedRecord, Lane, LaneMember, Message, MessageEnd, Record, Trace,
};

use crate::cancellable::Cancellable;

/// A trace as one query sees it. After a cancel its iterators over kept things end early, so check `cancel` after them.
#[derive(Clone)]
pub struct Scope {
    pub trace: Arc<Trace>,
    pub catalogue: Arc<Catalogue>,
    /// If the query takes waits into account.
    pub analysis: Option<Arc<Analysis>>,
    pub filter: Arc<Filter>,
    pub shown: Arc<Shown>,
    pub counter_sets: Arc<CounterSets>,
    pub cancel: Cancel,
    /// Messages and MPI's collectives go with the group MPI, whichever call holds their records.
    pub shows_mpi: bool,
    pub shows_kernels: bool,
    shows_copies: bool,
    pub shows_all_functions: bool,
    communicates: Arc<OnceLock<IndexVec<FunctionId, bool>>>,
}

pub fn kind_of_message(message: &Message) -> CommunicationKind {
    if !message.is_paired() {
        CommunicationKind::UnmatchedEnd
    } else if message.is_blocking() {
        CommunicationKind::BlockingMessage
    } else {
        CommunicationKind::NonBlockingMessage
    }
}

fn kind_of_collective(collective: &Collective) -> CommunicationKind {
    if collective.is_on_window() {
        CommunicationKind::OneSided
    } else if collective.is_blocking() {
        CommunicationKind::BlockingCollective
    } else {
        CommunicationKind::NonBlockingCollective
    }
}

impl Scope {
    /// It has no analysis, the legend's counter sets, and a cancel that nobody sets.
    pub fn new(trace: Arc<Trace>, catalogue: Arc<Catalogue>, filter: Arc<Filter>) -> Self {
        let legend = &catalogue.legend;
        let shows_group = |name| !legend.find_group(name).is_ok_and(|group| filter.hidden_groups.contains(&group));
        let shown = Shown::new(&catalogue, &filter);
        Scope {
            shows_mpi: shows_group("MPI"),
            shows_kernels: shows_group("GPU kernels"),
            shows_copies: shows_group("GPU copies"),
            shows_all_functions: !shown.has_function.raw.contains(&false),
            shown: Arc::new(shown),
            counter_sets: Arc::new(legend.counter_sets.clone()),
            communicates: Arc::default(),
            analysis: None,
            cancel: Cancel::default(),
            trace,
            catalogue,
            filter,
        }
    }

    /// The same for one query.
    pub fn for_query(self, analysis: Option<Arc<Analysis>>, counter_sets: Arc<CounterSets>, cancel: Cancel) -> Self {
        Scope { analysis, counter_sets, cancel, ..self }
    }

    #[inline]
    pub fn legend(&self) -> &Legend {
        &self.catalogue.legend
    }

    /// Whether each function is MPI's or SHMEM's.
    pub fn communicates(&self) -> &IndexVec<FunctionId, bool> {
        self.communicates.get_or_init(|| self.trace.functions.map(|function| function.is_mpi() || function.is_shmem()))
    }

    pub fn lanes_of(&self, process: ProcessId) -> impl Iterator<Item = LaneId> {
        self.trace.processes[process].lane_ids().filter(|&lane| self.shown.has_lane[lane])
    }

    /// For each of a lane's paths, how many of its calls are of shown functions.
    pub fn levels(&self, calls: &Calls) -> IndexVec<PathId, u32> {
        let mut levels = calls.paths.map(|_| 0);
        for (id, path) in calls.paths.iter_enumerated().skip(1) {
            levels[id] = levels[path.parent] + u32::from(self.shown.has_function[path.function]);
        }
        levels
    }

    #[inline]
    pub fn keeps_comm(&self, comm: CommId) -> bool {
        self.filter.comms.is_empty() || self.filter.comms.contains(&comm)
    }

    #[inline]
    fn keeps_size(&self, bytes: u64) -> bool {
        (self.filter.least_bytes.unwrap_or(0)..=self.filter.most_bytes.unwrap_or(u64::MAX)).contains(&bytes)
    }

    fn keeps_window(&self, window: u32) -> bool {
        const NO_COMM: CommId = CommId(u32::MAX);
        self.keeps_comm(self.trace.windows.get(&window).map_or(NO_COMM, |window| window.comm))
    }

    fn shows_group_at(&self, lane: LaneId, entries: u32) -> bool {
        let function = self.trace.lanes[lane].calls.function_after(entries);
        function.is_none_or(|function| !self.filter.hidden_groups.contains(&self.legend().group_of[function]))
    }

    /// Whether a plain record passes the filters on kind, communicator, size and its call's group.
    pub fn keeps_record(&self, id: RecordRef) -> bool {
        let record = self.trace.record(id);
        let transfer = self.trace.transfer(id);
        let window = record.kind().window_in(self.trace.lanes[id.lane].fields_of(record));
        let kind = match transfer {
            Some(transfer) if transfer.direction != Direction::BetweenRanks => CommunicationKind::GpuCopy,
            _ if window.is_some() => CommunicationKind::OneSided,
            _ => CommunicationKind::OtherRecord,
        };
        let shows_group = || match kind {
            CommunicationKind::GpuCopy => self.shows_copies,
            _ => self.shows_group_at(id.lane, record.entries),
        };
        !self.filter.hidden_kinds.contains(&kind)
            && shows_group()
            && window.is_none_or(|window| self.keeps_window(window))
            && transfer.is_none_or(|transfer| self.keeps_size(transfer.bytes))
    }

    /// The kept plain records that start within `span`: those on shown lanes, and transfers that target one.
    pub fn records(&self, span: Span) -> impl Iterator<Item = (RecordRef, &Record)> {
        let of_lane = move |lane: LaneId| {
            let inside = self.trace.lanes[lane].records_in(span);
            inside.map(move |IndexedRecord { index, record }| (RecordRef { lane, index }, record))
        };
        let has_lane = &self.shown.has_lane;
        let is_shown = |id: RecordRef, record: &Record| {
            has_lane[id.lane]
                || (record.is_transfer() && record.partner.some().is_some_and(|target| has_lane[target.lane]))
        };
        let all = self.trace.lanes.indices().flat_map(of_lane).until_cancelled(&self.cancel);
        all.filter(move |&(id, record)| is_shown(id, record) && self.keeps_record(id))
    }

    /// Whether a message passes the filters on communicator, tag, size and kind.
    #[inline]
    pub fn admits(&self, message: &Message) -> bool {
        let Filter { tags, hidden_kinds, .. } = &*self.filter;
        let end = &message.first;
        self.shows_mpi
            && self.keeps_comm(end.comm)
            && tags.as_ref().is_none_or(|tags| tags.contains(end.tag))
            && self.keeps_size(end.bytes)
            && (hidden_kinds.is_empty() || !hidden_kinds.contains(&kind_of_message(message)))
    }

    /// Whether every message passes [`Self::admits`].
    pub fn admits_all(&self) -> bool {
        let Filter { comms, hidden_kinds, tags, least_bytes, most_bytes, .. } = &*self.filter;
        self.shows_mpi
            && comms.is_empty()
            && hidden_kinds.is_empty()
            && tags.is_none()
            && least_bytes.is_none()
            && most_bytes.is_none()
    }

    /// The lane at a message's far end: its partner's, or else the main thread of its peer.
    #[inline]
    pub fn far_lane(&self, end: &MessageEnd) -> Option<LaneId> {
        let peers_lane = || self.trace.processes[end.known_peer()?].main_lane();
        end.partner.some().map(|partner| partner.lane).or_else(peers_lane)
    }

    /// A message stays if either of its ends is on a shown lane.
    #[inline]
    fn keeps_message(&self, message: &Message) -> bool {
        let is_shown = self.shown.has_lane[message.id.record.lane]
            || self.far_lane(&message.first).is_some_and(|lane| self.shown.has_lane[lane]);
        is_shown && self.admits(message)
    }

    /// The kept messages that start on `lane` within `span`: its sends, and then its unmatched receives.
    pub fn messages_from(&self, lane: LaneId, span: Span) -> impl Iterator<Item = Message<'_>> {
        let sends = self.trace.lanes[lane].sends.without_partners();
        let first = sends.partition_point(|send| send.time < span.start);
        let end = sends.partition_point(|send| send.time <= span.end);
        let sent = (first..end).map(move |index| self.sent_message(lane, index));
        let all = sent.chain(self.unmatched_receives(lane, span)).until_cancelled(&self.cancel);
        all.filter(|message| self.keeps_message(message))
    }

    /// The message of one of a lane's sends. Unfiltered.
    #[inline]
    pub fn sent_message(&self, lane: LaneId, index: usize) -> Message<'_> {
        self.trace.message(MessageId { record: RecordRef { lane, index: index as u32 }, side: Side::Send })
    }

    /// Unfiltered.
    pub fn unmatched_receives(&self, lane: LaneId, span: Span) -> impl Iterator<Item = Message<'_>> {
        let Lane { unmatched_receives, receives, .. } = &self.trace.lanes[lane];
        let first = unmatched_receives.partition_point(|&index| receives.at(index as usize).time < span.start);
        let message =
            move |&index| self.trace.message(MessageId { record: RecordRef { lane, index }, side: Side::Receive });
        unmatched_receives[first..].iter().map(message).take_while(move |message| message.first.time <= span.end)
    }

    /// The kept messages that start within `span`, in no order.
    pub fn messages(&self, span: Span) -> impl ParallelIterator<Item = Message<'_>> {
        let lanes = (0..self.trace.lanes.len()).into_par_iter().map(LaneId::from_usize);
        lanes.flat_map_iter(move |lane| self.messages_from(lane, span))
    }

    /// A collective stays if any of its members is on a shown lane.
    pub fn keeps_collective(&self, collective: &Collective) -> bool {
        let is_shown = |LaneMember { lane, member }| self.shown.has_lane[lane] && self.shows_group_of(lane, &member);
        self.keeps_comm(collective.comm)
            && !self.filter.hidden_kinds.contains(&kind_of_collective(collective))
            && self.trace.members(collective).any(is_shown)
    }

    pub fn shows_group_of(&self, lane: LaneId, member: &CollectiveMember) -> bool {
        if member.is_on_window() { self.shows_group_at(lane, member.end_entries) } else { self.shows_mpi }
    }

    /// The kept MPI collectives that start within `span`, in order of start.
    pub fn collectives(&self, span: Span) -> impl Iterator<Item = (CollectiveId, &Collective)> {
        self.all_collectives(span).filter(|(_, collective)| !collective.is_on_window())
    }

    /// With those on RMA windows.
    pub fn all_collectives(&self, span: Span) -> impl Iterator<Item = (CollectiveId, &Collective)> {
        let all = &self.trace.collectives.operations;
        let first = all.raw.partition_point(|collective| collective.span.start < span.start);
        let end = all.raw.partition_point(|collective| collective.span.start <= span.end);
        let inside = (first..end).map(CollectiveId::from_usize).map(move |id| (id, &all[id]));
        inside.until_cancelled(&self.cancel).filter(|(_, collective)| self.keeps_collective(collective))
    }
}
