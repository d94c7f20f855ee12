//! Turns a location's records into its lane's columns.

mod plain;
mod reading;

use reading::log_length;
pub(super) use reading::read;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::calls::{BYTES_PER_ENTRY, CallBuilder};
use super::comms::Peers;
use super::counters::Samples;
use super::requests::{Action, Step};
use super::system::Member;
use super::{Context, LoadError};
use crate::limits;
use crate::otf2::{
    self, Attributes, CollectiveRecord, Envelope, Event, EventSink, FileProblem, Framing, LocationReader, MetricValues,
    OpenError,
};
use crate::trace::*;

/// Events between two looks at the cancel flag, the progress and the memory budget.
const CHECK_INTERVAL: u64 = 1 << 14;
/// Collective roots that are not ranks.
const ROOT_SELF: u32 = u32::MAX - 1;
const ROOT_THIS_GROUP: u32 = u32::MAX - 2;

/// A lane whose records are read, but not yet linked to other lanes'.
pub struct LoadedLane {
    pub lane: Lane,
    /// Its communication records in order, until its process is linked.
    pub log: Vec<Step>,
    /// The peer, communicator and tag of each matched probe, as long as `log` is kept.
    pub probed: Vec<(ProcessId, CommId, u32)>,
    /// What the budget holds for it.
    pub claimed: u64,
    pub traffic: Vec<(CommId, Traffic)>,
    pub undefined_regions: Vec<u32>,
    pub diagnostics: Diagnostics,
}

struct LaneBuilder<'a> {
    context: &'a Context<'a>,
    id: LaneId,
    process: ProcessId,
    first_event: Option<Tick>,
    now: Tick,
    /// Where the range that is to be loaded starts, and after that where it ends.
    next_boundary: Tick,
    has_attributes: bool,
    calls: CallBuilder<'a>,
    sends: Vec<MessageEnd>,
    receives: Vec<MessageEnd>,
    members: Vec<CollectiveMember>,
    log: Vec<Step>,
    comms: FxHashMap<CommId, (Peers<'a>, Traffic)>,
    interruptions: Vec<Interruption>,
    off_since: Option<Tick>,
    attributes: Vec<Attribute>,
    records: Vec<Record>,
    fields: Vec<u64>,
    record_counts: [u32; RecordKind::ALL.len()],
    samples: Samples,
    probed: Vec<(ProcessId, CommId, u32)>,
    diagnostics: Diagnostics,
    until_check: u64,
    bytes_per_check: u64,
    unreported_bytes: u64,
    /// Memory that the framing could not foresee, as far as it is claimed.
    claimed_growth: u64,
    failure: Option<LoadError>,
}

impl EventSink for LaneBuilder<'_> {
    #[inline(always)]
    fn event(&mut self, time: u64, kind: RecordKind, event: Event, attributes: Attributes) -> bool {
        self.advance_to(Tick(time));
        if self.now >= self.next_boundary && !self.cross_boundary() {
            return false;
        }
        self.record_counts[kind as usize] += 1;
        if attributes.may_hold_any() && self.has_attributes && self.calls.is_recording() {
            self.keep_attributes(kind, attributes);
        }
        match event {
            Event::Enter { region } => {
                self.calls.enter(self.now, region);
                if self.calls.depth() > limits::STACK_DEPTH {
                    return self.check();
                }
            }
            // One out-of-order Leave can add a whole stack of paths, as can one calling context.
            Event::Leave { region } => {
                let was_empty = self.calls.depth() == 0;
                if !self.calls.leave(self.now, region, &mut self.diagnostics) {
                    was_empty.then(|| self.keep(kind, &[region.into()]));
                    return self.is_within_limits();
                }
            }
            Event::ContextEnter { context, unwind_distance } => return self.unwind(context, unwind_distance.max(2)),
            Event::ContextLeave { context } if self.calls.depth() == 0 => {
                self.keep(kind, &[context.into()]);
                self.diagnostics.add(Diagnostic::LeaveWithoutEnter, || {
                    Place::at(self.id, self.now, format!("calling context {context}"))
                });
            }
            Event::ContextLeave { context } => {
                self.unwind(context, 1);
                self.calls.close_down_to(self.now, self.calls.depth().saturating_sub(1));
            }
            Event::Send { envelope, request } => self.message_end(Side::Send, envelope, request),
            Event::Receive { envelope, request } => self.message_end(Side::Receive, envelope, request),
            Event::SendCompleted { request } => self.log(Action::SendCompleted, Some(request)),
            Event::ReceivePosted { request } => self.log(Action::ReceivePosted, Some(request)),
            Event::CollectiveBegin { request } => self.log(Action::CollectiveBegin, request),
            Event::CollectiveEnd { record, request } => {
                self.collective_end(record, CollectiveMember::NO_WINDOW, request)
            }
            Event::WindowCollectiveEnd(record) => {
                let comm = self.comm_of_window(record.comm).0;
                self.collective_end(
                    CollectiveRecord { comm, ..record },
                    record.comm.min(CollectiveMember::NO_WINDOW - 1),
                    None,
                );
            }
            Event::Metric { .. } if !self.calls.is_recording() => {}
            Event::Metric { metric, values } => self.metric(metric, values),
            Event::Plain(fields) => self.plain(kind, fields),
        }
        self.until_check -= 1;
        self.until_check > 0 || self.check()
    }
}

impl<'a> LaneBuilder<'a> {
    fn new(context: &'a Context, id: LaneId, framing: &Framing, open_calls: &'a mut Vec<u32>) -> Self {
        // How much of a file lies in a range is not known, so its columns grow as they must.
        let (whole, nothing) = (framing, Framing::default());
        let framing = if context.range.is_some() { &nothing } else { whole };
        LaneBuilder {
            context,
            id,
            process: context.system.locations[id].process,
            first_event: None,
            now: Tick(0),
            next_boundary: context.range.map_or(Tick(u64::MAX), |range| range.start),
            has_attributes: whole.has_attributes,
            calls: CallBuilder::new(id, framing.enters(), context.functions, open_calls, context.range.is_none()),
            sends: Vec::with_capacity(framing.sends()),
            receives: Vec::with_capacity(framing.receives()),
            members: Vec::with_capacity(framing.collectives()),
            log: Vec::with_capacity(log_length(framing)),
            comms: FxHashMap::default(),
            interruptions: Vec::new(),
            off_since: None,
            attributes: Vec::new(),
            records: Vec::new(),
            fields: Vec::new(),
            record_counts: [0; _],
            samples: Samples::default(),
            probed: Vec::new(),
            diagnostics: Diagnostics::default(),
            until_check: CHECK_INTERVAL,
            bytes_per_check: context.file_bytes[id] / (whole.records / CHECK_INTERVAL + 1),
            unreported_bytes: context.file_bytes[id],
            claimed_growth: 0,
            failure: None,
        }
    }

    #[inline(always)]
    fn advance_to(&mut self, time: Tick) {
        self.first_event.get_or_insert(time);
        if time < self.now {
            let (id, now) = (self.id, self.now);
            self.diagnostics
                .add(Diagnostic::TimeWentBackwards, || Place::at(id, now, format!("{} ticks early", now.since(time))));
        } else {
            self.now = time;
        }
    }

    #[inline(never)]
    fn keep_attributes(&mut self, kind: RecordKind, attributes: Attributes) {
        let (time, before) = (self.now, (self.calls.entries(), self.fields.len()));
        self.attributes.extend(attributes.iter().map(|attribute| Attribute::new(time, before, kind, attribute)));
    }

    /// Enters the range that is to be loaded, or leaves it. Returns whether to go on.
    #[cold]
    fn cross_boundary(&mut self) -> bool {
        let Some(range) = self.context.range else { return true };
        self.calls.start_recording(range.start);
        self.next_boundary = range.end.plus(1);
        if self.now > range.end {
            (self.now, self.first_event) = (range.end, self.first_event.filter(|&first| first <= range.end));
            self.calls.close_down_to(range.end, 0);
            return false;
        }
        true
    }

    #[inline]
    fn resolve(&mut self, comm: CommId, rank: u32) -> Member {
        let member = self.comm(comm).0.get(rank);
        if member.process == MessageEnd::UNKNOWN_PEER {
            self.diagnostics.add(Diagnostic::UnresolvedPeer, || {
                Place::at(self.id, self.now, format!("rank {rank} of communicator {comm}"))
            });
        }
        member
    }

    #[inline]
    fn log(&mut self, action: Action, request: Option<u64>) {
        self.log.push(Step::new(self.now, self.calls.entries(), action, request));
    }

    fn comm(&mut self, comm: CommId) -> &mut (Peers<'a>, Traffic) {
        let own = Member { process: self.process, lane: Some(self.id) };
        self.comms.entry(comm).or_insert_with(|| (self.context.comms.peers(comm, own), Traffic::default()))
    }

    fn message_end(&mut self, side: Side, Envelope { peer: rank, comm, tag, bytes }: Envelope, request: Option<u64>) {
        let (time, comm) = (self.now, CommId(comm));
        let (peers, traffic) = self.comm(comm);
        let peer = peers.get(rank).process;
        if peer == MessageEnd::UNKNOWN_PEER {
            self.resolve(comm, rank);
        } else if side == Side::Send {
            traffic.sends += 1;
            traffic.bytes += u128::from(bytes);
        }
        let (column, action) =
            if side == Side::Send { (&mut self.sends, Action::Send) } else { (&mut self.receives, Action::Receive) };
        let (other_record, entries) =
            (if request.is_some() { Site::UNRECORDED } else { Site::BLOCKING }, self.calls.entries());
        column.push(MessageEnd {
            time,
            bytes,
            request: other_record,
            partner: RecordRef::NONE,
            entries,
            comm,
            tag,
            peer,
        });
        self.log(action, request);
    }

    fn collective_end(&mut self, record: CollectiveRecord, window: u32, request: Option<u64>) {
        let (comm, entries) = (CommId(record.comm), self.calls.entries());
        let peers = self.comm(comm).0;
        self.members.push(CollectiveMember {
            begin: Site { time: self.now, lane: self.id, entries },
            end: self.now,
            sent: record.sent,
            received: record.received,
            comm,
            root: match record.root {
                ROOT_SELF => self.process,
                ROOT_THIS_GROUP.. => CollectiveMember::NO_ROOT,
                rank => peers.get(rank).process,
            },
            end_entries: entries,
            window,
            operation: Operation(record.operation),
            non_blocking: request.is_some().into(),
            padding: [0; 6],
        });
        self.log(Action::CollectiveEnd, request);
    }

    /// Claims the memory that the framing could not foresee, and checks the stack's depth.
    fn is_within_limits(&mut self) -> bool {
        let columns = size_of_val(&*self.attributes) + size_of_val(&*self.records) + size_of_val(&*self.fields);
        let messages = size_of_val(&*self.sends) + size_of_val(&*self.receives) + size_of_val(&*self.members);
        let columns = columns + if self.context.range.is_some() { messages } else { 0 };
        let grown = self.calls.grown_bytes() + self.samples.values * Samples::BYTES_PER_VALUE + columns as u64 * 3 / 2;
        let past_limit =
            |what, limit| Some(OpenError::PastLimit { path: self.context.events_path(self.id), what, limit }.into());
        if self.failure.is_some() {
            return false;
        } else if self.calls.depth() > limits::STACK_DEPTH {
            self.failure = past_limit(format!("a call stack {} deep", self.calls.depth()), limits::STACK_DEPTH.into());
        } else if u64::from(self.calls.entries()) > 2 * limits::EVENTS_PER_LOCATION {
            self.failure = past_limit("too many calls".into(), limits::EVENTS_PER_LOCATION);
        } else if grown > self.claimed_growth {
            self.failure = self.context.budget.claim(grown - self.claimed_growth, 0).err();
            self.claimed_growth = grown;
        }
        self.failure.is_none()
    }

    #[cold]
    fn check(&mut self) -> bool {
        self.until_check = CHECK_INTERVAL;
        self.unreported_bytes = self.unreported_bytes.saturating_sub(self.bytes_per_check);
        self.context.progress.add_bytes(self.bytes_per_check);
        self.is_within_limits() && !self.context.progress.is_cancelled()
    }

    fn finish(mut self, events: u64) -> Result<LoadedLane, LoadError> {
        self.context.progress.add_bytes(self.unreported_bytes);
        self.context.progress.check()?;
        self.is_within_limits();
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        self.resume_measurement();
        self.interruptions.sort_by_key(|interruption| interruption.span.start);
        self.attributes.shrink_to_fit();
        // Sampled frames are never left by a record, so their being open at the end is no flaw.
        if self.record_counts[RecordKind::CallingContextSample as usize] > 0 {
            self.calls.close_down_to(self.now, 0);
        }
        let started = std::time::Instant::now();
        let (calls, undefined_regions) = self.calls.finish(self.now, &mut self.diagnostics);
        self.context.progress.add_checkpoint_time(started.elapsed());
        let lane = Lane {
            location: self.context.system.locations[self.id].clone(),
            events,
            record_counts: (0..)
                .zip(self.record_counts)
                .filter(|(_, count)| *count > 0)
                .map(|(kind_number, count)| RecordCount { kind_number, count })
                .collect(),
            extent: self.first_event.map(|start| Span { start, end: self.now }),
            incomplete: false,
            calls,
            sends: self.sends.into(),
            receives: self.receives.into(),
            send_extents: Extents::default(),
            unmatched_receives: Column::default(),
            collective_members: self.members.into(),
            interruptions: self.interruptions,
            attributes: self.attributes.into(),
            records: self.records.into(),
            fields: self.fields.into(),
            record_extents: Extents::default(),
            series: self.samples.finish(self.context.counters),
        };
        let traffic = self.comms.into_iter().map(|(comm, (_, traffic))| (comm, traffic)).collect();
        Ok(LoadedLane {
            lane,
            claimed: self.claimed_growth,
            log: self.log,
            probed: self.probed,
            traffic,
            undefined_regions,
            diagnostics: self.diagnostics,
        })
    }
}
