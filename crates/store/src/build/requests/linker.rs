//! Replays the logs of a process's lanes in order of time.

use std::mem;

use model::{Diagnostic, Diagnostics, LaneId, Place, RecordRef};
use rustc_hash::FxHashMap;

use super::order::ProcessOrder;
use super::queue::{Pending, Queue};
use super::steps::{Step, Steps};
use crate::Site;
use crate::build::built_lane::{BuiltLane, ProcessLanes, Unlinked, push_record};
use crate::build::channels::Channel;
use crate::build::collectives::Sequence;
use crate::build::grouped::Grouped;
use crate::build::request_log::{Action, LogEntry};
use crate::schema::{
    AnyFields, MpiCollectiveBegin, MpiImrecvRequest, MpiIrecvRequest, MpiIsend, MpiIsendComplete,
    NonBlockingCollectiveRequest,
};

const SEND: &str = "a send";
const RECEIVE: &str = "a receive";
const COLLECTIVE: &str = "a collective";

/// Where a lane's next records stand in its columns.
#[derive(Clone, Default)]
struct Cursor {
    sends: u32,
    receives: u32,
    members: u32,
    probes: usize,
    begun_collectives: Vec<Pending>,
    cancelled_sends: Vec<u32>,
}

/// A message that a probe has taken out of its channel.
struct Probed {
    pending: Pending,
    channel: Channel,
}

struct Linker<'a> {
    process: ProcessLanes<'a>,
    steps: &'a Steps,
    cursors: Vec<Cursor>,
    sends: Queue,
    receives: Queue,
    collectives: Queue,
    probed_by_message: FxHashMap<u64, Probed>,
    /// Those whose receive is posted.
    probed_by_request: FxHashMap<u64, Probed>,
    completed_receive_requests: bool,
}

pub fn link(process: ProcessLanes) -> ProcessOrder {
    let steps = Steps::take_from(process.lanes);
    let queue_for = |count: fn(&Unlinked) -> usize| {
        Queue::with_capacity(process.lanes.iter().map(|built| count(&built.unlinked)).sum())
    };
    let mut linker = Linker {
        cursors: vec![Cursor::default(); process.lanes.len()],
        sends: queue_for(|lane| lane.sends.len()),
        receives: queue_for(|lane| lane.receives.len()),
        collectives: queue_for(|lane| lane.members.len()),
        process,
        steps: &steps,
        probed_by_message: FxHashMap::default(),
        probed_by_request: FxHashMap::default(),
        completed_receive_requests: false,
    };
    for (number, entry) in steps.entries.iter().enumerate() {
        linker.take(steps.at(number), entry);
    }
    linker.finish()
}

/// The record that `position` points at, which then moves on.
#[inline]
fn advance(position: &mut u32, lane: LaneId) -> RecordRef {
    let index = *position;
    *position += 1;
    RecordRef { lane, index }
}

impl Linker<'_> {
    #[inline]
    fn cursor(&mut self, lane: LaneId) -> &mut Cursor {
        &mut self.cursors[self.process.thread_of(lane)]
    }

    #[inline(always)]
    fn take(&mut self, step: Step, entry: &LogEntry) {
        let site = step.site;
        let lane = site.lane;
        match entry.action {
            Action::Send => {
                let send = advance(&mut self.cursor(lane).sends, lane);
                let pending = self.sends.reserve(send, step);
                if entry.has_request {
                    self.sends.start(pending, step);
                }
            }
            Action::SendCompleted => self.complete_send(step),
            Action::ReceivePosted => {
                let pending = self.receives.reserve(RecordRef::NONE, step);
                self.receives.start(pending, step);
            }
            Action::Receive if entry.has_request => self.complete_receive(step),
            Action::Receive => {
                let receive = advance(&mut self.cursor(lane).receives, lane);
                self.receives.complete(None, receive);
            }
            Action::Cancelled => self.cancel(step.request),
            Action::Probed => self.probe(step),
            Action::MatchedReceivePosted => self.post_matched_receive(lane, step.request as usize),
            Action::MatchedReceive => {
                let probed = self.probed_by_message.remove(&step.request);
                self.complete_matched_receive(site, probed);
            }
            Action::MatchedReceiveCompleted => {
                let probed = self.probed_by_request.remove(&step.request);
                self.complete_matched_receive(site, probed);
            }
            Action::CollectiveBegin => {
                let pending = self.collectives.reserve(RecordRef::NONE, step);
                if entry.has_request {
                    self.collectives.start(pending, step);
                } else {
                    self.cursor(lane).begun_collectives.push(pending);
                }
            }
            Action::CollectiveEnd => {
                let begun = if entry.has_request {
                    self.collectives.take(step)
                } else {
                    self.cursor(lane).begun_collectives.pop()
                };
                self.end_collective(site, begun);
            }
        }
    }

    #[inline(always)]
    fn complete_send(&mut self, step: Step) {
        if let Some(pending) = self.sends.take(step) {
            let send = self.sends.order[pending.slot];
            self.process[send.lane].unlinked.sends[send.index as usize].request = step.site;
        } else {
            self.keep(step.site, MpiIsendComplete { request: step.request }.into());
            self.report_unstarted(step.site, SEND);
        }
    }

    #[inline(always)]
    fn complete_receive(&mut self, step: Step) {
        let lane = step.site.lane;
        let receive = advance(&mut self.cursor(lane).receives, lane);
        let posted = self.receives.take(step);
        self.receives.complete(posted, receive);
        self.completed_receive_requests = true;
        match posted {
            Some(posted) => {
                self.process[lane].unlinked.receives[receive.index as usize].request = self.steps.at(posted.start).site
            }
            None => self.report_unstarted(step.site, RECEIVE),
        }
    }

    fn probe(&mut self, step: Step) {
        let lane = step.site.lane;
        let cursor = &mut self.cursors[self.process.thread_of(lane)];
        let channel = self.process[lane].probed[cursor.probes];
        cursor.probes += 1;
        let pending = self.receives.reserve(RecordRef::NONE, step);
        self.probed_by_message.insert(step.request, Probed { pending, channel });
    }

    fn post_matched_receive(&mut self, lane: LaneId, record: usize) {
        let lane = &self.process[lane].lane;
        if let Some(MpiImrecvRequest { message, request }) = lane.fields_as(&lane.records[record])
            && let Some(probed) = self.probed_by_message.remove(&message)
        {
            self.probed_by_request.insert(request, probed);
        }
    }

    fn complete_matched_receive(&mut self, site: Site, probed: Option<Probed>) {
        let record = advance(&mut self.cursor(site.lane).receives, site.lane);
        self.receives.complete(probed.as_ref().map(|probed| probed.pending), record);
        let Some(Probed { pending, channel }) = probed else { return self.report_unstarted(site, RECEIVE) };
        let receive = &mut self.process[site.lane].unlinked.receives[record.index as usize];
        receive.peer = channel.peer;
        receive.comm = channel.comm;
        receive.tag = channel.tag;
        if !receive.is_blocking() {
            receive.request = self.steps.at(pending.start).site;
        }
    }

    #[inline(always)]
    fn end_collective(&mut self, site: Site, begun: Option<Pending>) {
        let member = advance(&mut self.cursor(site.lane).members, site.lane);
        self.collectives.complete(begun, member);
        match begun {
            Some(begun) => {
                self.process[site.lane].unlinked.members[member.index as usize].begin = self.steps.at(begun.start).site;
            }
            None => self.report_unstarted(site, COLLECTIVE),
        }
    }

    #[cold]
    fn report_unstarted(&mut self, site: Site, what: &str) {
        let place = || Place::at(site.lane, site.time, what.into());
        self.process[site.lane].diagnostics.add(Diagnostic::CompletionWithoutStart, place);
    }

    /// Ids are reused, so a send whose completion was lost may share this one. The later start is the one meant.
    #[cold]
    fn cancel(&mut self, request: u64) {
        let started = |queue: &Queue| queue.pending.get(request).map(|pending| pending.start);
        if started(&self.receives) > started(&self.sends) {
            if let Some(pending) = self.receives.pending.remove(request) {
                self.keep(self.steps.at(pending.start).site, MpiIrecvRequest { request }.into());
            }
        } else if let Some(pending) = self.sends.pending.remove(request) {
            self.keep(self.steps.at(pending.start).site, MpiIsend { request }.into());
            let send = mem::replace(&mut self.sends.order[pending.slot], RecordRef::NONE);
            self.cursor(send.lane).cancelled_sends.push(send.index);
        }
    }

    /// Keeps a record that no message or collective stands for, so that the event table still lists it.
    #[cold]
    fn keep(&mut self, site: Site, fields: AnyFields) {
        let lane = &mut self.process[site.lane].lane;
        push_record(lane.records.in_memory(), lane.fields.in_memory(), site, fields, &[]);
    }

    fn drop_cancelled_sends(&mut self) {
        if self.cursors.iter().all(|cursor| cursor.cancelled_sends.is_empty()) {
            return;
        }
        for (built, cursor) in self.process.lanes.iter_mut().zip(&mut self.cursors) {
            cursor.cancelled_sends.sort_unstable();
            remove_sends(built, &cursor.cancelled_sends);
        }
        for send in self.sends.order.iter_mut().filter(|send| send.some().is_some()) {
            let cancelled = &self.cursors[self.process.thread_of(send.lane)].cancelled_sends;
            send.index -= cancelled.partition_point(|&index| index < send.index) as u32;
        }
    }

    fn finish(mut self) -> ProcessOrder {
        self.drop_cancelled_sends();
        let sends = mem::take(&mut self.sends).finish();
        let receives = mem::take(&mut self.receives).finish();
        let collectives = mem::take(&mut self.collectives).finish();
        let starts =
            |operations: &[Pending]| Vec::from_iter(operations.iter().map(|pending| self.steps.at(pending.start)));
        let never_sent = starts(&sends.never_completed);
        let never_received = starts(&receives.never_completed);
        let never_waited_for = starts(&collectives.never_completed);
        let never_ended: Vec<_> = self.cursors.iter().flat_map(|cursor| starts(&cursor.begun_collectives)).collect();
        for start in &never_received {
            self.keep(start.site, MpiIrecvRequest { request: start.request }.into());
        }
        for start in &never_waited_for {
            self.keep(start.site, NonBlockingCollectiveRequest { request: start.request }.into());
        }
        for start in &never_ended {
            self.keep(start.site, MpiCollectiveBegin {}.into());
        }
        if let Some(first) = self.process.lanes.first_mut() {
            let mut unfinished_collectives = never_completed(&never_waited_for, COLLECTIVE);
            unfinished_collectives.merge(never_completed(&never_ended, COLLECTIVE));
            first.diagnostics.merge(never_completed(&never_sent, SEND));
            first.diagnostics.merge(unfinished_collectives);
        }
        let lane_of = |record: RecordRef| &self.process[record.lane].unlinked;
        let group_ends = || {
            rayon::join(
                || Grouped::new(&sends.order, |send| Channel::of(&lane_of(send).sends[send.index as usize])),
                || Grouped::new(&receives.order, |end| Channel::of(&lane_of(end).receives[end.index as usize])),
            )
        };
        let sequence_of = |member: RecordRef| Sequence::of(&lane_of(member).members[member.index as usize]);
        let ((sends, receives), collectives) =
            rayon::join(group_ends, || Grouped::new(&collectives.order, sequence_of));
        ProcessOrder {
            sends,
            receives,
            collectives,
            completed_receive_requests: self.completed_receive_requests,
            unfinished_receives: never_completed(&never_received, RECEIVE),
        }
    }
}

/// A cancelled send is no message, so it leaves its column and the traffic. `cancelled` is sorted.
fn remove_sends(built: &mut BuiltLane, cancelled: &[u32]) {
    let mut traffic: FxHashMap<_, _> = built.traffic.iter_mut().map(|used| (used.comm, &mut used.traffic)).collect();
    let sends = &mut built.unlinked.sends;
    for send in cancelled.iter().map(|&index| &sends[index as usize]).filter(|send| send.known_peer().is_some()) {
        if let Some(traffic) = traffic.get_mut(&send.comm) {
            traffic.sends -= 1;
            traffic.bytes -= u128::from(send.bytes);
        }
    }
    let mut indices = 0..;
    sends.retain(|_| indices.next().is_some_and(|index| cancelled.binary_search(&index).is_err()));
}

fn never_completed(starts: &[Step], what: &str) -> Diagnostics {
    let mut diagnostics = Diagnostics::default();
    for start in starts {
        diagnostics.add(Diagnostic::RequestNeverCompleted, || Place::at(start.site.lane, start.site.time, what.into()));
    }
    diagnostics
}
