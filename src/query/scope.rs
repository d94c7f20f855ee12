//! What the user's filters keep of one trace.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Filter, Kind};
use crate::analysis::Analysis;
use crate::legend::Legend;
use crate::trace::*;

/// A trace seen through a filter.
#[derive(Clone)]
pub struct Scope {
    pub trace: Arc<Trace>,
    pub legend: Arc<Legend>,
    /// Once it is done.
    pub analysis: Option<Arc<Analysis>>,
    pub filter: Filter,
    pub lanes: Vec<LaneId>,
    pub shows_lane: IdVec<LaneId, bool>,
    pub shows_function: IdVec<FunctionId, bool>,
    /// The processes that have a lane shown.
    pub processes: Vec<ProcessId>,
    /// Messages and MPI's collectives go with the group MPI, whichever call holds their records.
    pub shows_mpi: bool,
    pub shows_kernels: bool,
    shows_copies: bool,
}

/// Scopes are compared to see whether an answer is still current, so identity is enough.
impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Scope {
    pub fn new(trace: Arc<Trace>, legend: Arc<Legend>, filter: Filter) -> Arc<Self> {
        let mut is_member = trace.processes.map(|_| filter.comms.is_empty());
        for &member in filter.comms.iter().filter_map(|&id| trace.comm(id)).flat_map(|comm| comm.members.iter()) {
            is_member[member] = true;
        }
        let keeps = |process| {
            is_member[process]
                && filter.ranks.as_ref().is_none_or(|ranks| ranks.contains(trace.processes[process].rank))
        };
        let shows_lane: IdVec<LaneId, bool> = trace
            .lanes
            .pairs()
            .map(|(id, lane)| keeps(lane.location.process) && !filter.hidden_lanes.contains(&id))
            .collect();
        let lanes: Vec<_> = shows_lane.ids().filter(|&lane| shows_lane[lane]).collect();
        let mut processes: Vec<_> = lanes.iter().map(|&lane| trace.lanes[lane].location.process).collect();
        processes.dedup();
        let is_hidden = |id, group| filter.hidden_functions.contains(&id) || filter.hidden_groups.contains(group);
        let shows_function = legend.group_of.pairs().map(|(id, group)| !is_hidden(id, group)).collect();
        let [shows_mpi, shows_kernels, shows_copies] = ["MPI", "GPU kernels", "GPU copies"]
            .map(|name| !legend.find_group(name).is_ok_and(|group| filter.hidden_groups.contains(&group)));
        Arc::new(Scope {
            shows_mpi,
            shows_kernels,
            shows_copies,
            trace,
            legend,
            analysis: None,
            filter,
            lanes,
            shows_lane,
            shows_function,
            processes,
        })
    }

    pub fn changed(&self, change: impl FnOnce(&mut Scope)) -> Arc<Self> {
        let mut scope = self.clone();
        change(&mut scope);
        Arc::new(scope)
    }

    pub fn filtered(&self, filter: Filter) -> Arc<Self> {
        Scope::new(self.trace.clone(), self.legend.clone(), filter)
            .changed(|scope| scope.analysis = self.analysis.clone())
    }

    pub fn lanes_of(&self, process: ProcessId) -> impl Iterator<Item = LaneId> {
        self.trace.processes[process].lane_ids().filter(|&lane| self.shows_lane[lane])
    }

    #[inline]
    pub fn keeps_comm(&self, comm: CommId) -> bool {
        self.filter.comms.is_empty() || self.filter.comms.contains(&comm)
    }

    #[inline]
    fn keeps_size(&self, bytes: u64) -> bool {
        (self.filter.least_bytes.unwrap_or(0)..=self.filter.most_bytes.unwrap_or(u64::MAX)).contains(&bytes)
    }

    fn shows_group_at(&self, lane: LaneId, entries: u32) -> bool {
        let function = self.trace.lanes[lane].calls.function_after(entries);
        function.is_none_or(|function| !self.filter.hidden_groups.contains(&self.legend.group_of[function]))
    }

    /// Whether a plain record passes the filters on kind, communicator, size and its call's group.
    pub fn keeps_record(&self, id: RecordRef) -> bool {
        let (lane, record, transfer) = (&self.trace.lanes[id.lane], self.trace.record(id), self.trace.transfer(id));
        let is_on_window = record.kind().field_names().any(|name| name == "window");
        let window = is_on_window.then(|| self.trace.windows.get(&(lane.field(record, "window") as u32)));
        let kind = match transfer {
            Some(transfer) if transfer.direction != Direction::BetweenRanks => Kind::GpuCopy,
            _ if is_on_window => Kind::OneSided,
            _ => Kind::OtherRecord,
        };
        !self.filter.hidden_kinds.contains(&kind)
            && (if kind == Kind::GpuCopy { self.shows_copies } else { self.shows_group_at(id.lane, record.entries) })
            && window.is_none_or(|window| self.keeps_comm(window.map_or(CommId(u32::MAX), |window| window.comm)))
            && transfer.is_none_or(|transfer| self.keeps_size(transfer.bytes))
    }

    /// The kept plain records that start within `span`: those on shown lanes, and transfers that target one.
    pub fn records(&self, span: Span) -> impl Iterator<Item = (RecordRef, &Record)> {
        let of_lane = move |lane: LaneId| {
            self.trace.lanes[lane].records_in(span).map(move |(index, record)| (RecordRef { lane, index }, record))
        };
        let is_shown = |id: RecordRef, record: &Record| {
            self.shows_lane[id.lane]
                || (record.is_transfer() && record.partner.some().is_some_and(|target| self.shows_lane[target.lane]))
        };
        self.trace
            .lanes
            .ids()
            .flat_map(of_lane)
            .filter(move |&(id, record)| is_shown(id, record) && self.keeps_record(id))
    }

    /// Whether a message passes the filters on communicator, tag, size and kind.
    #[inline]
    pub fn admits(&self, message: &Message) -> bool {
        let (filter, end) = (&self.filter, message.first);
        self.shows_mpi
            && self.keeps_comm(end.comm)
            && filter.tags.as_ref().is_none_or(|tags| tags.contains(end.tag))
            && self.keeps_size(end.bytes)
            && (filter.hidden_kinds.is_empty() || !filter.hidden_kinds.contains(&Kind::of_message(message)))
    }

    /// Whether every message passes [`Self::admits`].
    pub fn admits_all(&self) -> bool {
        let Filter { comms, hidden_kinds, tags, least_bytes, most_bytes, .. } = &self.filter;
        self.shows_mpi
            && comms.is_empty()
            && hidden_kinds.is_empty()
            && tags.is_none()
            && least_bytes.or(*most_bytes).is_none()
    }

    /// The lane at a message's far end: its partner's, or else the main thread of its peer.
    #[inline]
    pub fn far_lane(&self, end: &MessageEnd) -> Option<LaneId> {
        let peers_lane = || self.trace.processes[end.known_peer()?].lane_ids().next();
        end.partner.some().map(|partner| partner.lane).or_else(peers_lane)
    }

    /// A message stays if either of its ends is on a shown lane.
    #[inline]
    fn keeps(&self, message: &Message) -> bool {
        let is_shown = self.shows_lane[message.id.record.lane]
            || self.far_lane(message.first).is_some_and(|lane| self.shows_lane[lane]);
        is_shown && self.admits(message)
    }

    /// The kept messages that start on `lane` within `span`: its sends, and then its unmatched receives.
    pub fn messages_from(&self, lane: LaneId, span: Span) -> impl Iterator<Item = Message<'_>> {
        let sends = &self.trace.lanes[lane].sends;
        let inside =
            sends.partition_point(|send| send.time < span.start)..sends.partition_point(|send| send.time <= span.end);
        let sends = inside.map(move |index| {
            self.trace.message(MessageId { record: RecordRef { lane, index: index as u32 }, side: Side::Send })
        });
        sends.chain(self.unmatched_receives(lane, span)).filter(|message| self.keeps(message))
    }

    /// Unfiltered.
    pub fn unmatched_receives(&self, lane: LaneId, span: Span) -> impl Iterator<Item = Message<'_>> {
        let Lane { unmatched_receives, receives, .. } = &self.trace.lanes[lane];
        let first = unmatched_receives.partition_point(|&index| receives[index as usize].time < span.start);
        let later = unmatched_receives[first..]
            .iter()
            .map(move |&index| MessageId { record: RecordRef { lane, index }, side: Side::Receive });
        later.map(|id| self.trace.message(id)).take_while(move |message| message.first.time <= span.end)
    }

    /// The kept messages that start within `span`, in no order.
    pub fn messages(&self, span: Span) -> impl ParallelIterator<Item = Message<'_>> {
        (0..self.trace.lanes.len())
            .into_par_iter()
            .flat_map_iter(move |lane| self.messages_from(LaneId::at(lane), span))
    }

    /// A collective stays if any of its members is on a shown lane.
    pub fn keeps_collective(&self, collective: &Collective) -> bool {
        self.keeps_comm(collective.comm)
            && !self.filter.hidden_kinds.contains(&Kind::of_collective(collective))
            && self
                .trace
                .members(collective)
                .any(|(lane, member)| self.shows_lane[lane] && self.shows_group_of(lane, member))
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
        let inside = all.partition_point(|own| own.span.start < span.start)
            ..all.partition_point(|own| own.span.start <= span.end);
        inside
            .map(CollectiveId::at)
            .map(move |id| (id, &all[id]))
            .filter(|(_, collective)| self.keeps_collective(collective))
    }

    /// For each of a lane's paths, how many of its calls are of shown functions.
    pub fn levels(&self, calls: &Calls) -> IdVec<PathId, u32> {
        let mut levels = calls.paths.map(|_| 0);
        for (id, path) in calls.paths.pairs().skip(1) {
            levels[id] = levels[path.parent] + u32::from(self.shows_function[path.function]);
        }
        levels
    }
}
