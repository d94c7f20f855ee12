//! A run's definitions.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use model::{CommId, CounterMode, Facts, Idx, IndexVec, LaneId, Location, Marker, Node, ProcessId, Span};
use rustc_hash::FxHashMap;
use store::build::{CommDeclaration, Definitions, FunctionTable, MetricDeclaration, MetricMember, Peer, RankGroup};
use store::{Counter, Names};

use super::{BYTES, CORRELATION, Feeder, PreparedLane, ProcessIds, STREAM};
use crate::run::Run;
use crate::staged::{Lane, Membership, Process, Region};

fn facts(run: &Run, anchor: &Path, zero: i64) -> Facts {
    /// Times from before 2001 count from something else than 1970.
    const FIRST_DATE: u64 = 1_000_000_000_000_000_000;
    let date = u64::try_from(run.origin.saturating_add(zero)).ok().filter(|&date| date > FIRST_DATE);
    Facts {
        is_merged: false,
        anchor: anchor.into(),
        version: String::new(),
        creator: run.producer.into(),
        machine: String::new(),
        description: String::new(),
        recorded: date.map(|nanoseconds| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanoseconds)),
    }
}

pub fn declare(run: Run, anchor: &Path) -> (Definitions, Feeder) {
    let zero = run.processes.iter().filter_map(Process::times).map(|times| times.start).min().unwrap_or(0);
    let facts = facts(&run, anchor, zero);
    let mut functions = FunctionTable::default();
    for (number, Region { function, line }) in (0..).zip(run.functions.all) {
        functions.declare(number, function, line);
    }
    let attributes = [(CORRELATION, "correlation"), (BYTES, "bytes"), (STREAM, "stream")];
    let attributes = attributes.into_iter().map(|(id, name)| (id, name.into())).collect();
    let definitions = Definitions {
        facts,
        ticks_per_second: 1_000_000_000,
        nodes: IndexVec::new(),
        processes: IndexVec::new(),
        locations: IndexVec::new(),
        functions,
        contexts: Default::default(),
        comms: Default::default(),
        windows: Default::default(),
        counters: Default::default(),
        names: Names { attributes, location_attributes: vec![STREAM], ..Names::default() },
        memberships: Default::default(),
        markers: Vec::new(),
        diagnostics: run.diagnostics,
    };
    let feeder = Feeder { anchor: anchor.into(), zero, lanes: IndexVec::new(), processes: IndexVec::new() };
    let mut declarer = Declarer { definitions, feeder, comm_ids: FxHashMap::default(), comms: Vec::new() };
    for process in run.processes {
        declarer.add_process(process);
    }
    let Declarer { mut definitions, feeder, comms, .. } = declarer;
    for (id, Members { name, mut by_rank }) in (0..).zip(comms) {
        by_rank.shrink_to_fit();
        definitions
            .comms
            .declare(CommId(id), CommDeclaration { name, local: RankGroup::new(by_rank.into()), remote: None });
    }
    for note in run.notes.into_iter().filter(|note| note.time >= zero) {
        definitions.markers.push(Marker {
            span: Span::at(feeder.tick(note.time)),
            title: note.text,
            text: String::new(),
            lane: None,
        });
    }
    definitions.markers.sort_by_key(|marker| marker.span.start);
    (definitions, feeder)
}

struct Members {
    name: Arc<str>,
    by_rank: Vec<Peer>,
}

struct Declarer {
    definitions: Definitions,
    feeder: Feeder,
    comm_ids: FxHashMap<String, CommId>,
    comms: Vec<Members>,
}

impl Declarer {
    fn add_process(&mut self, mut process: Process) {
        let id = self.definitions.processes.next_idx();
        let first_lane = self.definitions.locations.next_idx();
        // The main thread, the other threads as they start, the streams, and the counters.
        process.lanes.sort_by_key(|lane| {
            let start =
                lane.times.filter(|_| lane.device.is_none() && lane.samples.is_empty()).map(|times| times.start);
            (!lane.is_main, !lane.samples.is_empty(), lane.device.clone(), start, lane.key.len(), lane.key.clone())
        });
        let locations: FxHashMap<_, _> =
            process.lanes.iter().map(|lane| lane.key.clone()).zip(u64::from(first_lane.0)..).collect();
        let awaited = process.awaited_streams.iter().filter_map(|(&call, key)| Some((call, *locations.get(key)?)));
        let peer = Peer { process: id, lane: Some(first_lane) };
        let comms = process.memberships.into_iter().map(|membership| self.add_member(membership, peer)).collect();
        self.feeder.processes.push(ProcessIds { comms, awaited_streams: awaited.collect() });
        for lane in process.lanes {
            self.add_lane(lane, id);
        }
        let nodes = &mut self.definitions.nodes;
        let node = process.host.map(|host| {
            let known = nodes.position(|node| *node.name == host);
            known.unwrap_or_else(|| nodes.push(Node { name: host.into(), class: "node".into(), parent: None }))
        });
        let rank = process.rank.unwrap_or(0);
        self.definitions.processes.push(model::Process {
            name: process.name.unwrap_or_else(|| format!("Rank {rank}")).into(),
            rank,
            parent: node,
            node,
            lanes: first_lane.0..self.definitions.locations.len() as u32,
            has_unfinished_receives: false,
        });
    }

    fn add_member(&mut self, Membership { key, name, rank, is_of_flows }: Membership, peer: Peer) -> CommId {
        let id = *self.comm_ids.entry(key).or_insert_with(|| {
            let id = CommId(self.comms.len() as u32);
            self.comms.push(Members { name: name.into(), by_rank: Vec::new() });
            self.definitions.memberships.flows.extend(is_of_flows.then_some(id));
            id
        });
        let by_rank = &mut self.comms[id.0 as usize].by_rank;
        by_rank.resize(by_rank.len().max(rank as usize + 1), Peer::UNKNOWN);
        by_rank[rank as usize] = peer;
        id
    }

    fn add_lane(&mut self, lane: Lane, process: ProcessId) {
        let id: LaneId = self.definitions.locations.next_idx();
        let name = Arc::<str>::from(lane.name.as_str());
        if !lane.samples.is_empty() {
            let counters = &mut self.definitions.counters;
            let counter =
                Counter { name: name.clone(), description: "".into(), unit: "".into(), mode: CounterMode::HELD };
            let members = Arc::new([Some(MetricMember { counter: counters.declare_counter(counter), factor: 1.0 })]);
            counters.declare_metric(id.0, MetricDeclaration { members, is_synchronous: false, coverage: None });
        }
        self.definitions.locations.push(Location { id: id.index() as u64, name, device: lane.device.clone(), process });
        self.feeder.lanes.push(PreparedLane {
            events: (2 * lane.calls.len() + lane.inside.len() + lane.points.len() + lane.samples.len()) as u64,
            first_event: lane.times.map(|times| self.feeder.tick(times.start)),
            staged: Mutex::new(lane),
        });
    }
}
