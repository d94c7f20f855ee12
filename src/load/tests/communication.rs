use std::collections::BTreeMap;

use synthetic::Record::*;
use synthetic::{ALLREDUCE, Archive, BCAST, Collective, Envelope, Record, WORLD, tangle};

use super::diagnostics;
use crate::testing::*;
use crate::trace::*;

/// The world rank that `rank` stands for in one of the tangle's communicators.
fn peer_in_tangle(comm: u32, recorder: u32, rank: u32) -> Option<u32> {
    match comm {
        0 | 4 => Some(rank),
        1 => [3, 1].get(rank as usize).copied(),
        2 => (rank < 2).then_some(if recorder < 2 { 2 + rank } else { rank }),
        _ => Some(recorder),
    }
}

/// A process's records, from all its threads, in order of time.
fn records_of(archive: &Archive, process: u32) -> Vec<(u64, Record)> {
    let mut records: Vec<_> =
        archive.locations.iter().filter(|own| own.process == process).flat_map(|own| own.records.clone()).collect();
    records.sort_by_key(|(time, _)| *time);
    records
}

/// Whether `records[at]`, a cancellation, means the send and not the receive with its id.
fn cancels_send(records: &[(u64, Record)], at: usize, id: u64) -> bool {
    open_send(records, at, id) > open_post(records, at, id)
}

/// The Isend with this id that is still under way just before `records[at]`.
fn open_send(records: &[(u64, Record)], at: usize, id: u64) -> Option<usize> {
    let start = records[..at].iter().rposition(|(_, record)| matches!(record, Isend(_, own) if *own == id))?;
    let ends = |later: usize| match records[later].1 {
        IsendComplete(own) => own == id,
        Cancelled(own) => own == id && cancels_send(records, later, id),
        _ => false,
    };
    (!(start..at).any(ends)).then_some(start)
}

fn open_post(records: &[(u64, Record)], at: usize, id: u64) -> Option<usize> {
    let start = records[..at].iter().rposition(|(_, record)| matches!(record, IrecvRequest(own) if *own == id))?;
    let ends = |later: usize| match records[later].1 {
        Irecv(_, own) => own == id,
        Cancelled(own) => own == id && !cancels_send(records, later, id),
        _ => false,
    };
    (!(start..at).any(ends)).then_some(start)
}

/// The times of each send and its receive, where either may be missing.
fn naive_pairs(archive: &Archive) -> Vec<(Option<u64>, Option<u64>)> {
    let (mut sends, mut receives) = (Vec::new(), Vec::new());
    for process in 0..4 {
        let records = records_of(archive, process);
        let cancelled: Vec<_> = (records.iter().enumerate())
            .filter_map(|(at, (_, record))| {
                if let Cancelled(id) = *record {
                    open_send(&records, at, id).filter(|_| cancels_send(&records, at, id))
                } else {
                    None
                }
            })
            .collect();
        for (at, &(time, record)) in records.iter().enumerate() {
            let peer = |e: Envelope| peer_in_tangle(e.comm, process, e.peer);
            match record {
                Send(e) | Isend(e, _) if !cancelled.contains(&at) => {
                    sends.push((time, peer(e).map(|peer| (e.comm, process, peer, e.tag))))
                }
                Recv(e) => receives.push((time, time, peer(e).map(|peer| (e.comm, peer, process, e.tag)))),
                Irecv(e, id) => {
                    let posted = records[open_post(&records, at, id).unwrap_or(at)].0;
                    receives.push((posted, time, peer(e).map(|peer| (e.comm, peer, process, e.tag))));
                }
                _ => {}
            }
        }
    }
    sends.sort();
    receives.sort();
    let mut pairs = Vec::new();
    for (sent, channel) in sends {
        let first = receives.iter().position(|receive| channel.is_some() && receive.2 == channel);
        pairs.push((Some(sent), first.map(|first| receives.remove(first).1)));
    }
    pairs.extend(receives.into_iter().map(|(_, time, _)| (None, Some(time))));
    pairs.sort();
    pairs
}

#[test]
fn matching_agrees_with_a_naive_matcher() {
    for seed in 0..40 {
        let archive = tangle(seed, 2500);
        let (scope, expected) = (scope_of(&archive), naive_pairs(&archive));
        let times = |id| {
            [Side::Send, Side::Receive].map(|side| scope.trace.message(id).end(side).map(|(_, end)| end.time.0)).into()
        };
        let mut pairs: Vec<(Option<u64>, Option<u64>)> =
            crate::query::traffic::messages(&scope, scope.trace.clock.run, true).into_iter().map(times).collect();
        pairs.sort();
        assert_eq!(pairs, expected, "seed {seed}");
        let count = |holds: fn(&&(Option<u64>, Option<u64>)) -> bool| expected.iter().filter(holds).count() as u64;
        assert!(count(|(send, receive)| send.and(*receive).is_some()) > 50);
        assert_eq!(scope.trace.diagnostics.count(Diagnostic::UnmatchedSend), count(|pair| pair.1.is_none()));
        assert_eq!(scope.trace.diagnostics.count(Diagnostic::UnmatchedReceive), count(|pair| pair.0.is_none()));
        assert_eq!(
            scope.trace.diagnostics.count(Diagnostic::ReceiveBeforeSend),
            count(|pair| pair.1.is_some() && pair.1 < pair.0)
        );
        let in_matrix: u64 =
            crate::query::traffic::matrix(&scope, scope.trace.clock.run).iter().map(|cell| cell.flow.messages).sum();
        assert_eq!(scope.trace.comms.iter().map(|comm| comm.traffic.sends).sum::<u64>(), in_matrix);
    }
}

#[test]
fn collectives_agree_with_counting_by_hand() {
    for seed in 0..40 {
        let (archive, mut operations) = (tangle(seed, 2500), BTreeMap::<_, Vec<_>>::new());
        for process in 0..4 {
            let (mut requests, mut own) = (BTreeMap::new(), Vec::new());
            for (time, record) in records_of(&archive, process) {
                match record {
                    CollectiveEnd(collective) => own.push((collective.comm, time - 1, time)),
                    CollectiveRequest(id) => _ = requests.insert(id, time),
                    CollectiveComplete(collective, id) => {
                        own.push((collective.comm, requests.remove(&id).unwrap_or(time), time))
                    }
                    _ => {}
                }
            }
            own.sort();
            for (nth, &(comm, begin, end)) in
                own.chunk_by(|a, b| a.0 == b.0).flat_map(|on_one| on_one.iter().enumerate())
            {
                operations.entry((comm, nth, if comm == 3 { process } else { 0 })).or_default().push(span(begin, end));
            }
        }
        let mut expected: Vec<_> = operations.into_values().collect();
        expected.sort_by_key(|members| members.iter().map(|member| member.start).min());
        let trace = loaded(&archive);
        let members = |collective| trace.members(collective).map(|(_, member)| member.span()).collect::<Vec<_>>();
        assert_eq!(trace.collectives.operations.iter().map(members).collect::<Vec<_>>(), expected, "seed {seed}");
    }
}

fn to(peer: u32) -> Envelope {
    Envelope { peer, comm: WORLD, tag: 0, bytes: 8 }
}

#[test]
fn receives_pair_in_the_order_they_were_posted_on_any_thread() {
    let mut archive = Archive::mpi(2, 2);
    let worker = archive.add_thread(1, "worker");
    archive.locations[0].records = vec![(1, Send(to(1))), (2, Send(to(1)))];
    archive.locations[1].records = vec![(3, IrecvRequest(7)), (3, IrecvRequest(8)), (5, Irecv(to(0), 8))];
    archive.locations[worker].records = vec![(9, Irecv(to(0), 7))];
    let trace = loaded(&archive);
    let first = trace.message(MessageId { record: RecordRef { lane: LaneId(0), index: 0 }, side: Side::Send });
    let (lane, receive) = first.end(Side::Receive).unwrap();
    assert_eq!(
        (lane, receive.time, receive.request.lane, receive.request.time),
        (LaneId(2), Tick(9), LaneId(1), Tick(3))
    );
}

#[test]
fn a_receive_that_nobody_sent_to_is_not_the_producers_fault() {
    let mut archive = Archive::mpi(2, 2);
    archive.locations[0].records = vec![(1, Send(to(1)))];
    archive.locations[1].records = vec![(2, Recv(to(0))), (3, IrecvRequest(7))];
    assert_eq!(diagnostics(&loaded(&archive)), [("request_never_completed", 1)]);
}

#[test]
fn a_producer_that_records_no_completions_is_recognised() {
    let mut archive = Archive::mpi(2, 2);
    archive.locations[0].records = vec![(1, Send(to(1))), (2, Send(to(1)))];
    archive.locations[1].records = vec![(1, IrecvRequest(7)), (2, IrecvRequest(7))];
    assert_eq!(diagnostics(&loaded(&archive)), [("receives_not_recorded", 2), ("unmatched_send", 2)]);
    archive.record(1, 3, Irecv(to(0), 7));
    assert_eq!(diagnostics(&loaded(&archive)), [("unmatched_send", 1), ("request_never_completed", 1)]);
}

#[test]
fn members_that_disagree_or_stay_away_are_reported() {
    let mut archive = Archive::mpi(3, 3);
    for (rank, operation) in [ALLREDUCE, BCAST].into_iter().enumerate() {
        archive.locations[rank].records =
            vec![(1, CollectiveBegin), (2, CollectiveEnd(Collective { operation, comm: WORLD, root: 0, bytes: 8 }))];
    }
    let trace = loaded(&archive);
    assert_eq!(diagnostics(&trace), [("collective_mismatch", 1), ("collective_incomplete", 1)]);
    assert_eq!(
        trace.collectives.operations.iter().map(|own| own.operation.to_string()).collect::<Vec<_>>(),
        ["allreduce"]
    );
}

#[test]
fn members_are_both_sides_and_whoever_has_a_record() {
    let mut archive = tangle(0, 0);
    archive.record(0, 1, Send(Envelope { comm: 1, ..to(0) }));
    archive.record(2, 1, Send(Envelope { comm: 3, ..to(0) }));
    let trace = loaded(&archive);
    let members: Vec<_> = trace.comms.iter().map(|comm| trace.rank_list(comm.members.iter().copied())).collect();
    assert_eq!(
        (members, trace.comm_name(CommId(4))),
        (["0-3", "0-1,3", "0-3", "2", "0,2"].map(String::from).into(), "Comm 4 (ranks 0,2)".into())
    );
}

#[test]
fn an_id_reused_by_one_thread_in_the_tick_that_another_completes_it_keeps_its_order() {
    let mut archive = Archive::mpi(2, 2);
    let worker = archive.add_thread(1, "worker");
    archive.locations[0].records = vec![(1, Send(to(1))), (2, Send(to(1)))];
    archive.locations[1].records = vec![(5, IrecvRequest(7)), (9, Irecv(to(0), 7))];
    archive.locations[worker].records = vec![(3, IrecvRequest(7)), (5, Irecv(to(0), 7))];
    let trace = loaded(&archive);
    assert_eq!((trace.lanes[LaneId(0)].sends[0].partner.lane, diagnostics(&trace)), (LaneId(2), vec![]));
}

#[test]
fn leaving_a_collective_before_the_others_come_shows_that_clocks_disagree() {
    let reported = |operation, bytes, second_begins| {
        let (mut archive, end) = (Archive::mpi(2, 2), Collective { operation, comm: WORLD, root: 0, bytes });
        for (rank, begin) in [(0, 10), (1, second_begins)] {
            archive.locations[rank].records = vec![(begin, CollectiveBegin), (begin + 5, CollectiveEnd(end))];
        }
        diagnostics(&loaded(&archive))
    };
    assert_eq!(reported(ALLREDUCE, 8, 16), [("collective_left_early", 1)]);
    assert_eq!([reported(ALLREDUCE, 8, 15), reported(ALLREDUCE, 0, 16), reported(BCAST, 8, 16)], [[]; 3]);
}
