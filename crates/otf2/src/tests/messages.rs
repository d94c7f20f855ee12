use std::fs;

use model::{Diagnostic, LaneId, MessageId, Progress, RecordRef, Side, Tick};
use store::build::Options;
use store::schema::RecordKind;
use store::{LaneEnd, Trace};
use synthetic::Record::{self, Cancelled, Irecv, IrecvRequest, Isend, IsendComplete, Recv, Send, ThreadCreate};
use synthetic::{Archive, Envelope, tangle};

use super::helpers::{diagnostics, loaded, records_of, with_peer};
use crate::events::tag_of;
use crate::load;

/// The world rank that `rank` stands for in one of the tangle's communicators.
fn peer_in_tangle(comm: u32, recorder: u32, rank: u32) -> Option<u32> {
    match comm {
        0 | 4 => Some(rank),
        1 => [3, 1].get(rank as usize).copied(),
        2 => (rank < 2).then_some(if recorder < 2 { 2 + rank } else { rank }),
        _ => Some(recorder),
    }
}

/// Whether `records[at]`, a cancellation, means the send and not the receive with its id.
fn cancels_send(records: &[(u64, Record)], at: usize, id: u64) -> bool {
    open_send(records, at, id) > open_post(records, at, id)
}

/// The Isend with this id that is still under way just before `records[at]`.
fn open_send(records: &[(u64, Record)], at: usize, id: u64) -> Option<usize> {
    let start = records[..at].iter().rposition(|&(_, record)| matches!(record, Isend(_, request) if request == id))?;
    let ends = |&(_, record): &(u64, Record), later| match record {
        IsendComplete(request) => request == id,
        Cancelled(request) => request == id && cancels_send(records, later, id),
        _ => false,
    };
    (!(start..at).any(|later| ends(&records[later], later))).then_some(start)
}

fn open_post(records: &[(u64, Record)], at: usize, id: u64) -> Option<usize> {
    let start =
        records[..at].iter().rposition(|&(_, record)| matches!(record, IrecvRequest(request) if request == id))?;
    let ends = |&(_, record): &(u64, Record), later| match record {
        Irecv(_, request) => request == id,
        Cancelled(request) => request == id && !cancels_send(records, later, id),
        _ => false,
    };
    (!(start..at).any(|later| ends(&records[later], later))).then_some(start)
}

fn cancelled_sends(records: &[(u64, Record)]) -> Vec<usize> {
    let cancelled = records.iter().enumerate().filter_map(|(at, &(_, record))| match record {
        Cancelled(id) if cancels_send(records, at, id) => open_send(records, at, id),
        _ => None,
    });
    cancelled.collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    comm: u32,
    sender: u32,
    receiver: u32,
    tag: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NaiveEnd {
    /// Where it stands in the order of pairing.
    started: u64,
    time: u64,
    route: Option<Route>,
}

/// The sends or the receives of all ranks, in the order they started.
fn naive_ends(archive: &Archive, side: Side) -> Vec<NaiveEnd> {
    let mut ends = Vec::new();
    for process in 0..4 {
        let records = records_of(archive, process);
        let cancelled = cancelled_sends(&records);
        let route = |Envelope { peer, comm, tag, .. }| {
            peer_in_tangle(comm, process, peer).map(|peer| match side {
                Side::Send => Route { comm, sender: process, receiver: peer, tag },
                Side::Receive => Route { comm, sender: peer, receiver: process, tag },
            })
        };
        for (at, &(time, record)) in records.iter().enumerate() {
            match (side, record) {
                (Side::Send, Send(envelope) | Isend(envelope, _)) | (Side::Receive, Recv(envelope))
                    if !cancelled.contains(&at) =>
                {
                    ends.push(NaiveEnd { started: time, time, route: route(envelope) });
                }
                (Side::Receive, Irecv(envelope, id)) => {
                    let (started, _) = records[open_post(&records, at, id).unwrap_or(at)];
                    ends.push(NaiveEnd { started, time, route: route(envelope) });
                }
                _ => {}
            }
        }
    }
    ends.sort();
    ends
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Times {
    sent: Option<Tick>,
    received: Option<Tick>,
}

fn naive_pairs(sends: &[NaiveEnd], mut receives: Vec<NaiveEnd>) -> Vec<Times> {
    let mut pairs = Vec::new();
    for send in sends {
        let first = receives.iter().position(|receive| send.route.is_some() && receive.route == send.route);
        pairs.push(Times {
            sent: Some(Tick(send.time)),
            received: first.map(|first| Tick(receives.remove(first).time)),
        });
    }
    pairs.extend(receives.into_iter().map(|receive| Times { sent: None, received: Some(Tick(receive.time)) }));
    pairs.sort();
    pairs
}

fn loaded_pairs(trace: &Trace) -> Vec<Times> {
    let mut pairs = Vec::new();
    for (id, lane) in trace.lanes.iter_enumerated() {
        let named = |index, side| MessageId { record: RecordRef { lane: id, index }, side };
        let sends = (0..lane.sends.len() as u32).map(|index| named(index, Side::Send));
        for message in sends.chain(lane.unmatched_receives.iter().map(|&index| named(index, Side::Receive))) {
            let time = |side| trace.message(message).end(side).map(|found| found.end.time);
            pairs.push(Times { sent: time(Side::Send), received: time(Side::Receive) });
        }
    }
    pairs.sort();
    pairs
}

#[test]
fn matching_agrees_with_a_naive_matcher() {
    for seed in 0..40 {
        let archive = tangle(seed, 2500);
        let trace = loaded(&archive);
        let sends = naive_ends(&archive, Side::Send);
        let expected = naive_pairs(&sends, naive_ends(&archive, Side::Receive));
        assert_eq!(loaded_pairs(&trace), expected, "seed {seed}");

        let count = |holds: fn(&Times) -> bool| expected.iter().filter(|pair| holds(pair)).count() as u64;
        assert!(count(|pair| pair.sent.is_some() && pair.received.is_some()) > 50);
        assert_eq!(trace.diagnostics.count(Diagnostic::UnmatchedSend), count(|pair| pair.received.is_none()));
        assert_eq!(trace.diagnostics.count(Diagnostic::UnmatchedReceive), count(|pair| pair.sent.is_none()));
        let backwards = count(|pair| pair.received.is_some() && pair.received < pair.sent);
        assert_eq!(trace.diagnostics.count(Diagnostic::ReceiveBeforeSend), backwards);
        let addressed = sends.iter().filter(|send| send.route.is_some()).count() as u64;
        assert_eq!(trace.comms.iter().map(|comm| comm.traffic.sends).sum::<u64>(), addressed);
    }
}

/// Rank 0 sends to rank 1 at ticks 1 and 2.
fn two_sends() -> Archive {
    let mut archive = Archive::mpi(2, 2);
    archive.locations[0].records = vec![(1, Send(with_peer(1))), (2, Send(with_peer(1)))];
    archive
}

#[test]
fn receives_pair_in_the_order_they_were_posted_on_any_thread() {
    let mut archive = two_sends();
    let worker = archive.add_thread(1, "worker");
    archive.locations[1].records = vec![(3, IrecvRequest(7)), (3, IrecvRequest(8)), (5, Irecv(with_peer(0), 8))];
    archive.locations[worker].records = vec![(9, Irecv(with_peer(0), 7))];
    let trace = loaded(&archive);
    let first = trace.message(MessageId { record: RecordRef { lane: LaneId(0), index: 0 }, side: Side::Send });
    let LaneEnd { lane, end: receive } = first.end(Side::Receive).unwrap();
    assert_eq!(lane, LaneId(2));
    assert_eq!(receive.time, Tick(9));
    assert_eq!(receive.request.lane, LaneId(1));
    assert_eq!(receive.request.time, Tick(3));
}

#[test]
fn a_receive_that_nobody_sent_to_is_not_the_producers_fault() {
    let mut archive = Archive::mpi(2, 2);
    archive.locations[0].records = vec![(1, Send(with_peer(1)))];
    archive.locations[1].records = vec![(2, Recv(with_peer(0))), (3, IrecvRequest(7))];
    assert_eq!(diagnostics(&loaded(&archive)), [("request_never_completed", 1)]);
}

#[test]
fn a_producer_that_records_no_completions_is_recognised() {
    let mut archive = two_sends();
    archive.locations[1].records = vec![(1, IrecvRequest(7)), (2, IrecvRequest(7))];
    assert_eq!(diagnostics(&loaded(&archive)), [("receives_not_recorded", 2), ("unmatched_send", 2)]);
    archive.record(1, 3, Irecv(with_peer(0), 7));
    assert_eq!(diagnostics(&loaded(&archive)), [("unmatched_send", 1), ("request_never_completed", 1)]);
}

#[test]
fn an_id_reused_by_one_thread_in_the_tick_that_another_completes_it_keeps_its_order() {
    let mut archive = two_sends();
    let worker = archive.add_thread(1, "worker");
    archive.locations[1].records = vec![(5, IrecvRequest(7)), (9, Irecv(with_peer(0), 7))];
    archive.locations[worker].records = vec![(3, IrecvRequest(7)), (5, Irecv(with_peer(0), 7))];
    let trace = loaded(&archive);
    assert_eq!(trace.lanes[LaneId(0)].sends.at(0).partner.lane, LaneId(2));
    assert_eq!(diagnostics(&trace), []);
}

/// libotf2 3.0 cannot write matched probes, so records of the same layout are written, and then given their tags.
#[test]
fn matched_probes_pair_in_the_order_of_the_probes() {
    const FIRST_TICK: u64 = 1001;
    let sized = |peer, bytes| Envelope { bytes, ..with_peer(peer) };
    let probe = |message| Recv(sized(0, message));
    let two_numbers = |contingent, sequence| ThreadCreate { contingent, sequence };
    let retagged = [
        (RecordKind::MpiProbe, probe(u64::MAX)),
        (RecordKind::MpiProbe, probe(7)),
        (RecordKind::MpiProbe, probe(8)),
        (RecordKind::MpiRecv, Recv(sized(0, 30))),
        (RecordKind::MpiImrecvRequest, two_numbers(7, 5)),
        (RecordKind::MpiMrecv, two_numbers(8, 20)),
        (RecordKind::MpiImrecv, two_numbers(5, 10)),
    ];
    let mut archive = Archive::mpi(2, 2);
    archive.locations[0].records = vec![(1, Send(sized(1, 10))), (2, Send(sized(1, 20))), (3, Send(sized(1, 30)))];
    archive.locations[1].records = (FIRST_TICK..).zip(retagged.map(|(_, record)| record)).collect();
    let folder = tempfile::tempdir().unwrap();
    let anchor = archive.write(folder.path()).unwrap();
    let file = folder.path().join("traces/1.evt");
    let mut bytes = fs::read(&file).unwrap();
    for (time, (kind, _)) in (FIRST_TICK..).zip(retagged) {
        let at = bytes.windows(8).position(|window| window == time.to_ne_bytes()).unwrap();
        bytes[at + 8] = tag_of(kind);
    }
    fs::write(file, bytes).unwrap();

    let trace = load(&anchor, &Progress::default(), &Options::default()).unwrap();
    let receives = &trace.lanes[LaneId(1)].receives;
    let received = trace.lanes[LaneId(0)].sends.iter().map(|send| receives.at(send.partner.index as usize).time);
    assert_eq!(received.collect::<Vec<_>>(), [1007, 1006, 1004].map(Tick));
    assert_eq!(diagnostics(&trace), []);
}
