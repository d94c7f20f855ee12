//! Reads locations: turns each one's records into its lane's columns.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::calls::{BYTES_PER_PATH, CallBuilder};
use super::comms::Peers;
use super::requests::{Action, Step};
use super::{Context, LoadError, memory};
use crate::limits;
use crate::otf2::{
    Attributes, CollectiveRecord, Envelope, Event, EventSink, FileProblem, Framing, LocationReader, OpenError,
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
    pub traffic: Vec<(CommId, Traffic)>,
    pub undefined_regions: Vec<u32>,
    pub diagnostics: Diagnostics,
}

pub(super) fn read(context: &Context, lanes: Range<u32>) -> Result<Vec<LoadedLane>, LoadError> {
    let mut reader = context.archive.reader(lanes.clone().map(|lane| context.system.locations[LaneId(lane)].id))?;
    let mut open_calls = Vec::new();
    lanes.map(|lane| read_one(context, &mut reader, LaneId(lane), &mut open_calls)).collect()
}

fn read_one(
    context: &Context,
    reader: &mut LocationReader,
    id: LaneId,
    open_calls: &mut Vec<u32>,
) -> Result<LoadedLane, LoadError> {
    let (location, paths) = (&context.system.locations[id], &context.archive.paths);
    let local_problem = reader.apply_local_definitions(location.id).err();
    let (framing, unread) = match reader.frame_events(location.id, &|| !context.progress.is_cancelled()) {
        Ok(framing) => (framing, None),
        Err(problem) => (Framing::default(), Some(problem)),
    };
    context.progress.check()?;
    if framing.records > limits::EVENTS_PER_LOCATION {
        let what = format!("{} events", framing.records);
        return Err(
            OpenError::PastLimit { path: paths.events(location.id), what, limit: limits::EVENTS_PER_LOCATION }.into()
        );
    }
    let (lasting, passing) = memory_needed(&framing);
    context.budget.claim(lasting + passing, context.file_bytes[id])?;
    let mut builder = LaneBuilder::new(context, id, &framing, open_calls);
    let (events, damage) = reader.read_events(location.id, &framing, &mut builder);
    let mut loaded = builder.finish(events)?;
    context.budget.release(passing);

    let last_event = loaded.lane.extent.map(|extent| extent.end);
    let place = |time, path: std::path::PathBuf, problem| Place {
        lane: Some(id),
        time,
        detail: format!("{} {problem}", path.display()),
    };
    if let Some(problem) = unread.or(damage.map(FileProblem::Damaged)) {
        loaded.lane.incomplete = true;
        loaded
            .diagnostics
            .add(Diagnostic::IncompleteLocation, || place(last_event, paths.events(location.id), problem));
    }
    if let Some(problem) = local_problem.filter(|_| context.expects_local_definitions && events > 0) {
        loaded
            .diagnostics
            .add(Diagnostic::LocalDefinitionsLost, || place(None, paths.local_definitions(location.id), problem));
    }
    Ok(loaded)
}

fn log_length(framing: &Framing) -> usize {
    framing.sends() + framing.receives() + 2 * framing.collectives() + framing.request_records()
}

/// The bytes that a lane keeps, and those that it needs only while its batch loads.
fn memory_needed(framing: &Framing) -> (u64, u64) {
    const BYTES_PER_CALL: usize = 27;
    let message_ends = (framing.sends() + framing.receives()) * (size_of::<MessageEnd>() + size_of::<RecordRef>());
    let members = framing.collectives() * (size_of::<CollectiveMember>() + 2 * size_of::<RecordRef>());
    let lasting = size_of::<LoadedLane>() + framing.enters() * BYTES_PER_CALL + message_ends + members;
    (lasting as u64, (log_length(framing) * size_of::<Step>()) as u64)
}

struct LaneBuilder<'a> {
    context: &'a Context<'a>,
    id: LaneId,
    process: ProcessId,
    first_event: Option<Tick>,
    now: Tick,
    calls: CallBuilder<'a>,
    sends: Vec<MessageEnd>,
    receives: Vec<MessageEnd>,
    members: Vec<CollectiveMember>,
    log: Vec<Step>,
    comms: FxHashMap<CommId, (Peers<'a>, Traffic)>,
    interruptions: Vec<Interruption>,
    off_since: Option<Tick>,
    attributes: Vec<Attribute>,
    one_sided: u64,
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
    fn event(&mut self, time: u64, event: Event, attributes: Attributes) -> bool {
        self.advance_to(Tick(time));
        let entry = self.calls.entries();
        match event {
            Event::Enter { region } => {
                self.calls.enter(self.now, region);
                self.keep_attributes(entry, attributes);
                if self.calls.depth() > limits::STACK_DEPTH {
                    return self.refuse_depth();
                }
            }
            Event::Leave { region } => {
                let is_regular = self.calls.leave(self.now, region, &mut self.diagnostics);
                if self.calls.entries() > entry {
                    self.keep_attributes(entry, attributes);
                }
                // One out-of-order Leave can add a whole stack of paths.
                if !is_regular && !self.claim_growth() {
                    return false;
                }
            }
            Event::Send { envelope, request } => self.message_end(Side::Send, envelope, request),
            Event::Receive { envelope, request } => self.message_end(Side::Receive, envelope, request),
            Event::SendCompleted { request } => self.log(Action::SendCompleted, Some(request)),
            Event::ReceivePosted { request } => self.log(Action::ReceivePosted, Some(request)),
            Event::Cancelled { request } => self.log(Action::Cancelled, Some(request)),
            Event::CollectiveBegin { request } => self.log(Action::CollectiveBegin, request),
            Event::CollectiveEnd { record, request } => self.collective_end(record, request),
            Event::BufferFlush { until } => self.interrupt(InterruptionKind::BufferFlush, self.now, Tick(until)),
            Event::Measurement { on: false } => _ = self.off_since.get_or_insert(self.now),
            Event::Measurement { on: true } => self.resume_measurement(),
            Event::OneSided => self.one_sided += 1,
            Event::Other => {}
        }
        self.until_check -= 1;
        self.until_check > 0 || self.check()
    }
}

impl<'a> LaneBuilder<'a> {
    fn new(context: &'a Context, id: LaneId, framing: &Framing, open_calls: &'a mut Vec<u32>) -> Self {
        LaneBuilder {
            context,
            id,
            process: context.system.locations[id].process,
            first_event: None,
            now: Tick(0),
            calls: CallBuilder::new(id, framing.enters(), context.functions, open_calls),
            sends: memory::column(framing.sends()),
            receives: memory::column(framing.receives()),
            members: memory::column(framing.collectives()),
            log: Vec::with_capacity(log_length(framing)),
            comms: FxHashMap::default(),
            interruptions: Vec::new(),
            off_since: None,
            attributes: Vec::new(),
            one_sided: 0,
            diagnostics: Diagnostics::default(),
            until_check: CHECK_INTERVAL,
            bytes_per_check: context.file_bytes[id] / (framing.records / CHECK_INTERVAL + 1),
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

    #[inline(always)]
    fn keep_attributes(&mut self, entry: u32, attributes: Attributes) {
        for (id, value) in attributes.iter() {
            self.attributes.push(Attribute { entry, id, value });
        }
    }

    #[inline]
    fn log(&mut self, action: Action, request: Option<u64>) {
        self.log.push(Step::new(self.now, self.calls.entries(), action, request));
    }

    fn comm(&mut self, comm: CommId) -> &mut (Peers<'a>, Traffic) {
        self.comms.entry(comm).or_insert_with(|| (self.context.comms.peers(comm, self.process), Traffic::default()))
    }

    fn message_end(&mut self, side: Side, Envelope { peer: rank, comm, tag, bytes }: Envelope, request: Option<u64>) {
        let (id, time, comm) = (self.id, self.now, CommId(comm));
        let (peers, traffic) = self.comm(comm);
        let peer = peers.get(rank);
        if peer == MessageEnd::UNKNOWN_PEER {
            self.diagnostics
                .add(Diagnostic::UnresolvedPeer, || Place::at(id, time, format!("rank {rank} of communicator {comm}")));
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

    fn collective_end(&mut self, record: CollectiveRecord, request: Option<u64>) {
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
                rank => peers.get(rank),
            },
            end_entries: entries,
            operation: Operation(record.operation),
            non_blocking: request.is_some().into(),
            padding: [0; 2],
        });
        self.log(Action::CollectiveEnd, request);
    }

    fn interrupt(&mut self, kind: InterruptionKind, start: Tick, end: Tick) {
        let span = Span { start, end: end.max(start) };
        self.interruptions.push(Interruption { span, kind });
        let diagnostic =
            if kind == InterruptionKind::BufferFlush { Diagnostic::BufferFlush } else { Diagnostic::MeasurementOff };
        self.diagnostics.add(diagnostic, || Place::at(self.id, start, String::new()));
    }

    fn resume_measurement(&mut self) {
        if let Some(start) = self.off_since.take() {
            self.interrupt(InterruptionKind::MeasurementOff, start, self.now);
        }
    }

    #[cold]
    fn refuse_depth(&mut self) -> bool {
        let path = self.context.archive.paths.events(self.context.system.locations[self.id].id);
        let (what, limit) = (format!("a call stack {} deep", self.calls.depth()), limits::STACK_DEPTH.into());
        self.failure = Some(OpenError::PastLimit { path, what, limit }.into());
        false
    }

    fn claim_growth(&mut self) -> bool {
        let grown = self.calls.path_count() as u64 * BYTES_PER_PATH
            + (self.attributes.capacity() * size_of::<Attribute>()) as u64;
        if grown > self.claimed_growth && self.failure.is_none() {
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
        self.claim_growth() && !self.context.progress.is_cancelled()
    }

    fn finish(mut self, events: u64) -> Result<LoadedLane, LoadError> {
        self.context.progress.add_bytes(self.unreported_bytes);
        self.context.progress.check()?;
        self.claim_growth();
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        self.resume_measurement();
        self.interruptions.sort_by_key(|interruption| interruption.span.start);
        self.attributes.shrink_to_fit();
        let (calls, undefined_regions) = self.calls.finish(self.now, &mut self.diagnostics);
        let lane = Lane {
            location: self.context.system.locations[self.id].clone(),
            events,
            one_sided: self.one_sided,
            extent: self.first_event.map(|start| Span { start, end: self.now }),
            incomplete: false,
            calls,
            sends: self.sends,
            receives: self.receives,
            send_extents: Extents::default(),
            unmatched_receives: Vec::new(),
            collective_members: self.members,
            interruptions: self.interruptions,
            attributes: self.attributes,
        };
        let traffic = self.comms.into_iter().map(|(comm, (_, traffic))| (comm, traffic)).collect();
        Ok(LoadedLane { lane, log: self.log, traffic, undefined_regions, diagnostics: self.diagnostics })
    }
}
