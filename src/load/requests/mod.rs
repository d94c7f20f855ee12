//! Follows one process's requests across its threads, to put its sends, receives and collectives in the order they started.

mod queue;

use rustc_hash::FxHashMap;

use super::lane::LoadedLane;
use super::matching::Channels;
use crate::trace::*;
use queue::{Pending, Queue};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Send,
    SendCompleted,
    ReceivePosted,
    Receive,
    Cancelled,
    /// With a message id, as is `MatchedReceive`.
    Probed,
    MatchedReceive,
    /// With the index of its record, which holds a message id and a request id.
    MatchedReceivePosted,
    MatchedReceiveCompleted,
    CollectiveBegin,
    CollectiveEnd,
}

/// A communication record, as far as ordering needs it.
#[derive(Clone, Copy)]
pub struct Step {
    time: Tick,
    request: u64,
    entries: u32,
    action: Action,
    has_request: bool,
}

impl Step {
    #[inline]
    pub fn new(time: Tick, entries: u32, action: Action, request: Option<u64>) -> Self {
        Step { time, request: request.unwrap_or(0), entries, action, has_request: request.is_some() }
    }
}

pub struct ProcessOrder {
    pub sends: Channels,
    pub receives: Channels,
    pub collectives: Vec<RecordRef>,
    completed_receive_requests: bool,
    unfinished_receives: Diagnostics,
}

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
    envelope: (ProcessId, CommId, u32),
}

struct Linker<'a> {
    first_lane: LaneId,
    lanes: &'a mut [LoadedLane],
    cursors: Vec<Cursor>,
    sends: Queue,
    receives: Queue,
    collectives: Queue,
    /// Probed messages by their id, and by their request once that is posted.
    probed: [FxHashMap<u64, Probed>; 2],
    completed_receive_requests: bool,
}

const SEND: &str = "a send";
const RECEIVE: &str = "a receive";
const COLLECTIVE: &str = "a collective";

/// Links the lanes of one process, the first of which is `first_lane`.
pub fn link(first_lane: LaneId, lanes: &mut [LoadedLane]) -> ProcessOrder {
    let mut logs: Vec<_> = lanes.iter_mut().map(|loaded| std::mem::take(&mut loaded.log)).enumerate().collect();
    logs.retain(|(_, log)| !log.is_empty());
    let (cursors, (sends, receives, collectives)) = (vec![Cursor::default(); lanes.len()], Default::default());
    let mut linker = Linker {
        first_lane,
        lanes,
        cursors,
        sends,
        receives,
        collectives,
        probed: Default::default(),
        completed_receive_requests: false,
    };
    if let [(thread, log)] = logs.as_slice() {
        log.iter().enumerate().for_each(|(number, step)| linker.take(*thread, number, step));
    } else {
        let mut merged: Vec<_> =
            logs.iter().flat_map(|(thread, log)| log.iter().map(move |step| (*thread, step))).collect();
        merged.sort_by_key(|(_, step)| step.time);
        merged.into_iter().enumerate().for_each(|(number, (thread, step))| linker.take(thread, number, step));
    }
    drop(logs);
    linker.finish()
}

impl Linker<'_> {
    fn thread_of(&self, record: RecordRef) -> usize {
        record.lane.index() - self.first_lane.index()
    }

    fn take(&mut self, thread: usize, number: usize, step: &Step) {
        let site = Site { time: step.time, lane: LaneId::at(self.first_lane.index() + thread), entries: step.entries };
        let next = |count: &mut u32| RecordRef { lane: site.lane, index: std::mem::replace(count, *count + 1) };
        let (cursor, request) = (&mut self.cursors[thread], step.request);
        match step.action {
            Action::Send => {
                let pending = self.sends.reserve(next(&mut cursor.sends), site, number, request);
                if step.has_request {
                    self.sends.start(pending);
                }
            }
            Action::SendCompleted => match self.sends.take(request, site) {
                Some(pending) => {
                    let send = self.sends.order[pending.slot];
                    self.lanes[self.thread_of(send)].lane.sends[send.index as usize].request = site;
                }
                None => {
                    self.keep(site, RecordKind::MpiIsendComplete, request);
                    self.report_unstarted(thread, site, SEND);
                }
            },
            Action::ReceivePosted => {
                let pending = self.receives.reserve(RecordRef::NONE, site, number, request);
                self.receives.start(pending);
            }
            Action::Receive => {
                let (record, posted) =
                    (next(&mut cursor.receives), step.has_request.then(|| self.receives.take(request, site)));
                self.receives.complete(posted.flatten(), record);
                self.completed_receive_requests |= step.has_request;
                match posted {
                    Some(Some(pending)) => {
                        self.lanes[thread].lane.receives[record.index as usize].request = pending.site
                    }
                    Some(None) => self.report_unstarted(thread, site, RECEIVE),
                    None => {}
                }
            }
            Action::Cancelled => self.cancel(request),
            Action::Probed => {
                let envelope = self.lanes[thread].probed[cursor.probes];
                cursor.probes += 1;
                self.probed[0].insert(
                    request,
                    Probed { pending: self.receives.reserve(RecordRef::NONE, site, number, request), envelope },
                );
            }
            Action::MatchedReceivePosted => {
                let lane = &self.lanes[thread].lane;
                let [message, request] =
                    ["message", "request"].map(|name| lane.field(&lane.records[request as usize], name));
                let probed = self.probed[0].remove(&message);
                self.probed[1].extend(probed.map(|probed| (request, probed)));
            }
            Action::MatchedReceive | Action::MatchedReceiveCompleted => {
                let (record, probed) = (
                    next(&mut cursor.receives),
                    self.probed[usize::from(step.action != Action::MatchedReceive)].remove(&request),
                );
                self.receives.complete(probed.as_ref().map(|probed| probed.pending), record);
                let Some(Probed { pending, envelope }) = probed else {
                    return self.report_unstarted(thread, site, RECEIVE);
                };
                let receive = &mut self.lanes[thread].lane.receives[record.index as usize];
                (receive.peer, receive.comm, receive.tag) = envelope;
                if !receive.is_blocking() {
                    receive.request = pending.site;
                }
            }
            Action::CollectiveBegin => {
                let pending = self.collectives.reserve(RecordRef::NONE, site, number, request);
                if step.has_request { self.collectives.start(pending) } else { cursor.begun_collectives.push(pending) }
            }
            Action::CollectiveEnd => {
                let record = next(&mut cursor.members);
                let begun = if step.has_request {
                    self.collectives.take(request, site)
                } else {
                    cursor.begun_collectives.pop()
                };
                self.collectives.complete(begun, record);
                match begun {
                    Some(pending) => {
                        self.lanes[thread].lane.collective_members[record.index as usize].begin = pending.site
                    }
                    None => self.report_unstarted(thread, site, COLLECTIVE),
                }
            }
        }
    }

    fn report_unstarted(&mut self, thread: usize, site: Site, what: &str) {
        self.lanes[thread]
            .diagnostics
            .add(Diagnostic::CompletionWithoutStart, || Place::at(site.lane, site.time, what.into()));
    }

    /// Ids are reused, so a send whose completion was lost may share this one. The later start is the one meant.
    fn cancel(&mut self, request: u64) {
        let started = |queue: &Queue| queue.pending.get(&request).map(|pending| pending.step);
        if started(&self.receives) > started(&self.sends) {
            self.receives
                .pending
                .remove(&request)
                .into_iter()
                .for_each(|pending| self.keep(pending.site, RecordKind::MpiIrecvRequest, request));
        } else if let Some(pending) = self.sends.pending.remove(&request) {
            self.keep(pending.site, RecordKind::MpiIsend, request);
            let send = std::mem::replace(&mut self.sends.order[pending.slot], RecordRef::NONE);
            let thread = self.thread_of(send);
            self.cursors[thread].cancelled_sends.push(send.index);
        }
    }

    /// A cancelled send is no message, so it leaves its column and the traffic.
    fn drop_cancelled_sends(&mut self) {
        if self.cursors.iter().all(|cursor| cursor.cancelled_sends.is_empty()) {
            return;
        }
        for (loaded, Cursor { cancelled_sends, .. }) in self.lanes.iter_mut().zip(&mut self.cursors) {
            cancelled_sends.sort_unstable();
            let mut traffic: FxHashMap<_, _> =
                loaded.traffic.iter_mut().map(|(comm, traffic)| (*comm, traffic)).collect();
            let mut indices = 0..;
            loaded.lane.sends.in_memory().retain(|send| {
                let is_cancelled = indices.next().is_some_and(|index| cancelled_sends.binary_search(&index).is_ok());
                if let Some(traffic) =
                    traffic.get_mut(&send.comm).filter(|_| is_cancelled && send.known_peer().is_some())
                {
                    traffic.sends -= 1;
                    traffic.bytes -= u128::from(send.bytes);
                }
                !is_cancelled
            });
        }
        for send in self.sends.order.iter_mut().filter(|send| send.some().is_some()) {
            let cancelled = &self.cursors[send.lane.index() - self.first_lane.index()].cancelled_sends;
            send.index -= cancelled.partition_point(|&index| index < send.index) as u32;
        }
    }

    /// Keeps a record that no message or collective stands for, so that the event table still lists it.
    fn keep(&mut self, site: Site, kind: RecordKind, request: u64) {
        let lane = &mut self.lanes[site.lane.index() - self.first_lane.index()].lane;
        push_record(
            lane.records.in_memory(),
            lane.fields.in_memory(),
            site,
            kind,
            &[request][..kind.field_names().count()],
        );
    }

    fn give_up(&mut self, unfinished: Vec<Pending>, what: &str, kept_as: Option<RecordKind>) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        for Pending { site, request, .. } in unfinished {
            diagnostics.add(Diagnostic::RequestNeverCompleted, || Place::at(site.lane, site.time, what.into()));
            kept_as.into_iter().for_each(|kind| self.keep(site, kind, request));
        }
        diagnostics
    }

    fn finish(mut self) -> ProcessOrder {
        self.drop_cancelled_sends();
        let (sends, unfinished) = std::mem::take(&mut self.sends).finish();
        let unfinished_sends = self.give_up(unfinished, SEND, None);
        let (receives, unfinished) = std::mem::take(&mut self.receives).finish();
        let unfinished_receives = self.give_up(unfinished, RECEIVE, Some(RecordKind::MpiIrecvRequest));
        let (collectives, unfinished) = std::mem::take(&mut self.collectives).finish();
        let mut unfinished_collectives =
            self.give_up(unfinished, COLLECTIVE, Some(RecordKind::NonBlockingCollectiveRequest));
        let never_ended = self.cursors.iter().flat_map(|cursor| cursor.begun_collectives.iter().copied()).collect();
        unfinished_collectives.merge(self.give_up(never_ended, COLLECTIVE, Some(RecordKind::MpiCollectiveBegin)));
        if let Some(first) = self.lanes.first_mut() {
            first.diagnostics.merge(unfinished_sends);
            first.diagnostics.merge(unfinished_collectives);
        }
        let lane_of = |record: RecordRef| &self.lanes[record.lane.index() - self.first_lane.index()].lane;
        ProcessOrder {
            sends: Channels::new(&sends, |send| &lane_of(send).sends[send.index as usize]),
            receives: Channels::new(&receives, |receive| &lane_of(receive).receives[receive.index as usize]),
            collectives,
            completed_receive_requests: self.completed_receive_requests,
            unfinished_receives,
        }
    }
}

/// Reports receives that never completed. If none at all did in a whole archive and sends are left over, the producer does not record that.
pub fn report_unfinished(
    orders: &[ProcessOrder],
    processes: &mut IdVec<ProcessId, Process>,
    lanes: &IdVec<LaneId, Lane>,
    diagnostics: &mut Diagnostics,
) {
    let total = |count: fn(&Lane) -> usize| lanes.iter().map(count).sum::<usize>();
    let is_producers_habit = total(|lane| lane.sends.len()) > total(|lane| lane.receives.len())
        && !orders.iter().any(|order| order.completed_receive_requests);
    for (order, process) in orders.iter().zip(processes.iter_mut()) {
        process.has_unfinished_receives = order.unfinished_receives.count(Diagnostic::RequestNeverCompleted) > 0;
        let is_whole = process.lane_ids().all(|lane| !lanes[lane].incomplete);
        let kind = if is_producers_habit && is_whole {
            Diagnostic::ReceivesNotRecorded
        } else {
            Diagnostic::RequestNeverCompleted
        };
        diagnostics.merge_as(kind, order.unfinished_receives.clone());
    }
}
