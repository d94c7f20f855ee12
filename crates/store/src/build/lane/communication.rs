//! A lane's message ends and parts in collectives, and the log by which their requests are linked.

use model::{CommId, Diagnostic, Diagnostics, LaneId, Place, ProcessId, RecordRef, Side, Traffic};
use rustc_hash::FxHashMap;

use super::forecast::{Forecast, communication_bytes};
use crate::build::built_lane::{CommTraffic, Unlinked};
use crate::build::channels::Channel;
use crate::build::definitions::Definitions;
use crate::build::event::{CollectivePart, Envelope, Root};
use crate::build::request_log::{Action, LogEntry};
use crate::build::tables::{Peer, Peers};
use crate::schema::MpiProbe;
use crate::{CollectiveMember, MessageEnd, Site};

const UNKNOWN_COMM: CommId = CommId(u32::MAX);

struct UsedComm<'a> {
    id: CommId,
    peers: Peers<'a>,
    traffic: Traffic,
}

pub struct CommunicationBuilder<'a> {
    definitions: &'a Definitions,
    recorder: Peer,
    comms: Vec<UsedComm<'a>>,
    /// Indices into `comms`, as is `latest_comm`.
    comms_by_id: FxHashMap<CommId, usize>,
    latest_comm: usize,
    pub unlinked: Unlinked,
    pub log: Vec<LogEntry>,
    pub probed: Vec<Channel>,
}

impl<'a> CommunicationBuilder<'a> {
    pub fn new(definitions: &'a Definitions, lane: LaneId, forecast: &Forecast) -> Self {
        CommunicationBuilder {
            definitions,
            recorder: Peer { process: definitions.locations[lane].process, lane: Some(lane) },
            comms: Vec::new(),
            comms_by_id: FxHashMap::default(),
            latest_comm: 0,
            unlinked: Unlinked {
                sends: Vec::with_capacity(forecast.sends),
                receives: Vec::with_capacity(forecast.receives),
                members: Vec::with_capacity(forecast.collectives),
            },
            log: Vec::with_capacity(forecast.log_length()),
            probed: Vec::new(),
        }
    }

    pub fn used_bytes(&self) -> usize {
        let Unlinked { sends, receives, members } = &self.unlinked;
        communication_bytes(sends.len() + receives.len(), members.len())
    }

    pub fn traffic(&self) -> Vec<CommTraffic> {
        self.comms.iter().map(|used| CommTraffic { comm: used.id, traffic: used.traffic }).collect()
    }

    #[inline(always)]
    pub fn log(&mut self, site: Site, action: Action, request: Option<u64>) {
        self.log.push(LogEntry::new(site, action, request));
    }

    #[inline(always)]
    fn comm(&mut self, comm: CommId) -> &mut UsedComm<'a> {
        if self.comms.get(self.latest_comm).is_none_or(|latest| latest.id != comm) {
            self.turn_to(comm);
        }
        &mut self.comms[self.latest_comm]
    }

    #[inline(never)]
    fn turn_to(&mut self, id: CommId) {
        self.latest_comm = *self.comms_by_id.entry(id).or_insert_with(|| {
            let peers = self.definitions.comms.peers(id, self.recorder);
            self.comms.push(UsedComm { id, peers, traffic: Traffic::default() });
            self.comms.len() - 1
        });
    }

    fn comm_of_window(&self, window: u32) -> CommId {
        self.definitions.windows.get(&window).map_or(UNKNOWN_COMM, |window| window.comm)
    }

    fn resolve(&mut self, site: Site, comm: CommId, rank: u32, diagnostics: &mut Diagnostics) -> Peer {
        let peer = self.comm(comm).peers.get(rank);
        if peer.process == MessageEnd::UNKNOWN_PEER {
            report_unresolved(site, comm, rank, diagnostics);
        }
        peer
    }

    #[inline(always)]
    pub fn message_end(
        &mut self,
        site: Site,
        side: Side,
        envelope: Envelope,
        request: Option<u64>,
        diagnostics: &mut Diagnostics,
    ) {
        let Envelope { peer: rank, comm, tag, bytes } = envelope;
        let used = self.comm(comm);
        let peer = used.peers.get(rank).process;
        if peer == MessageEnd::UNKNOWN_PEER {
            report_unresolved(site, comm, rank, diagnostics);
        } else if side == Side::Send {
            used.traffic.sends += 1;
            used.traffic.bytes += u128::from(bytes);
        }
        let other_record = if request.is_some() { Site::UNRECORDED } else { Site::BLOCKING };
        let end = unpaired_end(site, Channel { peer, comm, tag }, bytes, other_record);
        match side {
            Side::Send => {
                self.unlinked.sends.push(end);
                self.log(site, Action::Send, request);
            }
            Side::Receive => {
                self.unlinked.receives.push(end);
                self.log(site, Action::Receive, request);
            }
        }
    }

    pub fn probe(&mut self, site: Site, probe: MpiProbe, diagnostics: &mut Diagnostics) {
        // A plain probe has no message id, and takes nothing out of the channel.
        if probe.message == u64::MAX {
            return;
        }
        let peer = self.resolve(site, probe.communicator, probe.sender, diagnostics).process;
        self.probed.push(Channel { peer, comm: probe.communicator, tag: probe.tag });
        self.log(site, Action::Probed, Some(probe.message));
    }

    /// The receive of a probed message. Its channel is the probe's, which linking fills in.
    pub fn matched_receive(&mut self, site: Site, action: Action, id: u64, bytes: u64) {
        let other_record = if action == Action::MatchedReceive { Site::BLOCKING } else { Site::UNRECORDED };
        let channel = Channel { peer: MessageEnd::UNKNOWN_PEER, comm: UNKNOWN_COMM, tag: 0 };
        self.unlinked.receives.push(unpaired_end(site, channel, bytes, other_record));
        self.log(site, action, Some(id));
    }

    /// Counts a one-sided transfer, and returns the lane that it targets.
    pub fn transfer(&mut self, site: Site, window: u32, target: u32, diagnostics: &mut Diagnostics) -> Option<LaneId> {
        let comm = self.comm_of_window(window);
        self.comm(comm).traffic.one_sided += 1;
        self.resolve(site, comm, target, diagnostics).lane
    }

    pub fn collective_end(&mut self, site: Site, comm: CommId, part: CollectivePart, request: Option<u64>) {
        self.add_member(site, comm, CollectiveMember::NO_WINDOW, part, request);
    }

    pub fn window_collective_end(
        &mut self,
        site: Site,
        window: u32,
        part: CollectivePart,
        synchronises_processes: bool,
    ) {
        let comm = self.comm_of_window(window);
        self.add_member(site, comm, window.min(CollectiveMember::NO_WINDOW - 1), part, None);
        if let Some(member) = self.unlinked.members.last_mut() {
            member.is_local = !synchronises_processes;
        }
    }

    #[inline(always)]
    fn add_member(&mut self, site: Site, comm: CommId, window: u32, part: CollectivePart, request: Option<u64>) {
        let root = self.root(comm, part.root);
        self.unlinked.members.push(CollectiveMember {
            begin: site,
            end: site.time,
            sent: part.sent,
            received: part.received,
            comm,
            root,
            end_entries: site.entries,
            window,
            operation: part.operation,
            is_blocking: request.is_none(),
            is_local: false,
        });
        self.log(site, Action::CollectiveEnd, request);
    }

    /// With a root or without, the lane counts as a user of `comm` from here on.
    fn root(&mut self, comm: CommId, root: Root) -> ProcessId {
        let peers = self.comm(comm).peers;
        match root {
            Root::Rank(rank) => peers.get(rank).process,
            Root::ThisProcess => self.recorder.process,
            Root::None => CollectiveMember::NO_ROOT,
        }
    }
}

#[inline]
fn unpaired_end(site: Site, channel: Channel, bytes: u64, request: Site) -> MessageEnd {
    let Channel { peer, comm, tag } = channel;
    MessageEnd { time: site.time, bytes, request, partner: RecordRef::NONE, entries: site.entries, comm, tag, peer }
}

#[cold]
fn report_unresolved(site: Site, comm: CommId, rank: u32, diagnostics: &mut Diagnostics) {
    let place = || Place::at(site.lane, site.time, format!("rank {rank} of communicator {comm}"));
    diagnostics.add(Diagnostic::UnresolvedPeer, place);
}
