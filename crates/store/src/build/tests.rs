//! A whole trace from a reader that knows no file format.

use std::sync::Arc;

use model::query::Part;
use model::{
    CommId, CounterId, CounterMode, Diagnostic, Diagnostics, Facts, Function, Idx, IndexVec, LaneId, Location,
    MessageId, Node, NodeId, Process, ProcessId, Progress, RecordRef, Side, SourcePath, Span, Tick, Topology,
};

use super::{
    BuildError, BuiltLane, CollectivePart, CommDeclaration, CommTable, ContextTable, CounterTable, Definitions,
    Envelope, Event, EventSource, Forecast, FunctionTable, LaneReader, MetricDeclaration, MetricMember, Options, Peer,
    PendingLane, RankGroup, Root, build,
};
use crate::schema::{IoOperationBegin, IoOperationComplete};
use crate::{Counter, Names, Operation, Trace};

const MAIN: u32 = 0;
const EXCHANGE: u32 = 1;
const WORLD: CommId = CommId(0);
const POWER: u32 = 0;
const BARRIER: Operation = Operation(0);

/// Each lane's events, by their ticks. A location's id is its lane's.
struct Script(Vec<Vec<(u64, Event<'static>)>>);

impl EventSource for Script {
    type Error = BuildError;

    const LANES_PER_READER: usize = 1;

    fn input_bytes(&self, lane: LaneId) -> u64 {
        self.0[lane.index()].len() as u64
    }

    fn reader(&self, _: &[&Location]) -> Result<impl LaneReader<Error = BuildError>, BuildError> {
        Ok(self)
    }
}

impl LaneReader for &Script {
    type Error = BuildError;

    fn first_event(&mut self, location: &Location) -> Option<Tick> {
        self.0[location.id as usize].first().map(|&(time, _)| Tick(time))
    }

    fn read(&mut self, lane: PendingLane) -> Result<BuiltLane, BuildError> {
        let events = if lane.is_wanted() { &self.0[lane.location().id as usize][..] } else { &[] };
        let mut builder = lane.begin(Forecast::default(), "script".into())?;
        let mut read = 0;
        for &(time, event) in events {
            read += 1;
            if !builder.add(Tick(time), event) {
                break;
            }
        }
        builder.finish(read)
    }
}

fn functions() -> FunctionTable {
    let function = |name: &str| Function::named(name);
    let mut table = FunctionTable::default();
    table.declare(MAIN, function("main"), 0);
    table.declare(EXCHANGE, function("exchange"), 0);
    table
}

fn counters() -> CounterTable {
    let mut table = CounterTable::default();
    let power = Counter { name: "power".into(), description: "".into(), unit: "W".into(), mode: CounterMode::HELD };
    let member = MetricMember { counter: table.declare_counter(power), factor: 10.0 };
    table.declare_metric(
        POWER,
        MetricDeclaration { members: Arc::new([Some(member)]), is_synchronous: false, coverage: None },
    );
    table
}

/// Two ranks of one lane each.
fn definitions() -> Definitions {
    let process = |rank: u32| Process {
        name: format!("Rank {rank}").into(),
        rank,
        parent: Some(NodeId(0)),
        node: Some(NodeId(0)),
        lanes: rank..rank + 1,
        has_unfinished_receives: false,
    };
    let location =
        |rank: u32| Location { id: rank.into(), name: "Main".into(), device: None, process: ProcessId(rank) };
    let world =
        RankGroup::new((0..2).map(|rank| Peer { process: ProcessId(rank), lane: Some(LaneId(rank)) }).collect());
    let mut comms = CommTable::default();
    comms.declare(WORLD, CommDeclaration { name: "world".into(), local: world, remote: None });
    Definitions {
        facts: Facts {
            is_merged: false,
            anchor: SourcePath::default(),
            version: String::new(),
            creator: "a script".into(),
            machine: String::new(),
            description: String::new(),
            recorded: None,
        },
        ticks_per_second: 1,
        nodes: IndexVec::from(vec![Node { name: "host".into(), class: "node".into(), parent: None }]),
        processes: (0..2).map(process).collect(),
        locations: (0..2).map(location).collect(),
        functions: functions(),
        contexts: ContextTable::default(),
        comms,
        windows: Default::default(),
        counters: counters(),
        names: Names::default(),
        memberships: Default::default(),
        markers: Vec::new(),
        diagnostics: Diagnostics::default(),
    }
}

fn script() -> Script {
    let envelope = |peer| Envelope { peer, comm: WORLD, tag: 5, bytes: 64 };
    let part = CollectivePart { operation: BARRIER, root: Root::None, sent: 0, received: 0 };
    let write = IoOperationBegin { handle: 3, io_mode: 1, flags: 0, bytes_requested: 512, id: 9 };
    let sender = vec![
        (0, Event::Enter { region: MAIN }),
        (5, Event::Metric { metric: POWER, values: &[crate::Reading::Real(7.0)] }),
        (10, Event::Enter { region: EXCHANGE }),
        (11, Event::Send { envelope: envelope(1), request: None }),
        (12, Event::Leave { region: EXCHANGE }),
        (30, Event::CollectiveBegin { request: None }),
        (41, Event::CollectiveEnd { comm: WORLD, part, request: None }),
        (50, Event::Leave { region: MAIN }),
    ];
    let receiver = vec![
        (1, Event::Enter { region: MAIN }),
        (2, Event::ReceivePosted { request: 8 }),
        (20, Event::Receive { envelope: envelope(0), request: Some(8) }),
        (22, Event::Record(write.into())),
        (28, Event::Record(IoOperationComplete { handle: 3, bytes: 512, id: 9 }.into())),
        (40, Event::CollectiveBegin { request: None }),
        (42, Event::CollectiveEnd { comm: WORLD, part, request: None }),
        (60, Event::Leave { region: MAIN }),
    ];
    Script(vec![sender, receiver])
}

fn built(options: &Options) -> Result<Trace, BuildError> {
    build(definitions(), &script(), &Progress::default(), options, || u64::MAX)
}

fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

#[test]
fn events_become_calls_and_counters() {
    let trace = built(&Options::default()).unwrap();
    assert!(trace.diagnostics.is_empty(), "{:?}", trace.diagnostics);
    assert_eq!(trace.clock.run, span(0, 60));
    assert_eq!(trace.lane_name(LaneId(1)), "Rank 1");

    let lane = &trace.lanes[LaneId(0)];
    let call = lane.calls.call_entered_at(1);
    assert_eq!(call.span, span(10, 12));
    assert_eq!(&*trace.functions[lane.calls.paths[call.path].function].name, "exchange");
    assert_eq!(lane.series[0].counter, CounterId(0));
    assert_eq!(lane.series[0].level_at(Tick(6)), 70.0);
}

#[test]
fn messages_collectives_and_records_are_linked() {
    let trace = built(&Options::default()).unwrap();
    let message = trace.message(MessageId { record: RecordRef { lane: LaneId(0), index: 0 }, side: Side::Send });
    assert_eq!(message.span(), span(11, 20));
    assert_eq!(message.end(Side::Receive).unwrap().end.request.time, Tick(2));

    let [barrier] = &trace.collectives.operations.raw[..] else { panic!("there is one collective") };
    let parts: Vec<_> = trace.members(barrier).map(|part| part.member.span()).collect();
    assert_eq!(parts, [span(30, 41), span(40, 42)]);
    let traffic = trace.comm(WORLD).unwrap().traffic;
    assert_eq!(traffic.bytes, 64);
    assert_eq!(traffic.collectives, 1);

    let lane = &trace.lanes[LaneId(1)];
    let write = &lane.records[0];
    assert_eq!(write.span, span(22, 28));
    assert_eq!(lane.fields_as::<IoOperationBegin>(write).unwrap().bytes_requested, 512);
    assert_eq!(lane.fields_as::<IoOperationComplete>(write), None);
}

#[test]
fn a_part_leaves_out_ranks_and_cuts_calls() {
    let part = Part { ranks: Some(0.into()), from: Some(11.0), to: Some(25.0) };
    let trace = built(&Options { part, ..Options::default() }).unwrap();
    assert_eq!(Vec::from_iter(trace.lanes[LaneId(0)].calls.ticks().iter()), [11, 11, 12, 25].map(Tick));
    assert_eq!(trace.lanes[LaneId(1)].extent, None);
    assert_eq!(trace.diagnostics.count(Diagnostic::PartialLoad), 1);
}

#[test]
fn the_memory_budget_holds() {
    let refused = built(&Options { memory: Some(100), ..Options::default() });
    assert!(matches!(refused, Err(BuildError::OutOfMemory { available: 100, .. })));
}
