use std::collections::BTreeMap;

use model::{CommId, Span, Topology};
use synthetic::Record::{CollectiveBegin, CollectiveComplete, CollectiveEnd, CollectiveRequest, Send};
use synthetic::{ALLREDUCE, Archive, BCAST, Collective, Envelope, WORLD, tangle};

use super::helpers::{diagnostics, loaded, records_of, span, with_peer};

/// In the tangle, each process has this communicator to itself.
const SELF_COMM: u32 = 3;

/// A process's parts in collectives, by communicator and in order of their start.
fn parts_of(archive: &Archive, process: u32) -> BTreeMap<u32, Vec<Span>> {
    let mut requests = BTreeMap::new();
    let mut by_comm = BTreeMap::<_, Vec<_>>::new();
    for (time, record) in records_of(archive, process) {
        match record {
            CollectiveEnd(collective) => by_comm.entry(collective.comm).or_default().push(span(time - 1, time)),
            CollectiveRequest(id) => {
                requests.insert(id, time);
            }
            CollectiveComplete(collective, id) => {
                by_comm.entry(collective.comm).or_default().push(span(requests.remove(&id).unwrap_or(time), time));
            }
            _ => {}
        }
    }
    for parts in by_comm.values_mut() {
        parts.sort_by_key(|part| (part.start, part.end));
    }
    by_comm
}

#[test]
fn collectives_agree_with_counting_by_hand() {
    for seed in 0..40 {
        let archive = tangle(seed, 2500);
        let mut operations = BTreeMap::<_, Vec<_>>::new();
        for process in 0..4 {
            for (comm, parts) in parts_of(&archive, process) {
                for (nth, part) in parts.into_iter().enumerate() {
                    operations.entry((comm, nth, (comm == SELF_COMM).then_some(process))).or_default().push(part);
                }
            }
        }
        let mut expected: Vec<_> = operations.into_values().collect();
        expected.sort_by_key(|members| members.iter().map(|member| member.start).min());
        let trace = loaded(&archive);
        let members = |collective| trace.members(collective).map(|part| part.member.span()).collect::<Vec<_>>();
        assert_eq!(trace.collectives.operations.iter().map(members).collect::<Vec<_>>(), expected, "seed {seed}");
    }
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
    let names = trace.collectives.operations.iter().map(|collective| collective.operation.to_string());
    assert_eq!(names.collect::<Vec<_>>(), ["allreduce"]);
}

#[test]
fn members_are_both_sides_and_whoever_has_a_record() {
    let mut archive = tangle(0, 0);
    archive.record(0, 1, Send(Envelope { comm: 1, ..with_peer(0) }));
    archive.record(2, 1, Send(Envelope { comm: SELF_COMM, ..with_peer(0) }));
    let trace = loaded(&archive);
    let members: Vec<_> = trace.comms.iter().map(|comm| trace.rank_list(comm.members.iter().copied())).collect();
    assert_eq!(members, ["0-3", "0-1,3", "0-3", "2", "0,2"]);
    assert_eq!(trace.comm_name(CommId(4)), "Comm 4 (ranks 0,2)");
}

#[test]
fn leaving_a_collective_before_the_others_come_shows_that_clocks_disagree() {
    let reported = |operation, bytes, second_begins| {
        let mut archive = Archive::mpi(2, 2);
        let end = Collective { operation, comm: WORLD, root: 0, bytes };
        for (rank, begin) in [10, second_begins].into_iter().enumerate() {
            archive.locations[rank].records = vec![(begin, CollectiveBegin), (begin + 5, CollectiveEnd(end))];
        }
        diagnostics(&loaded(&archive))
    };
    assert_eq!(reported(ALLREDUCE, 8, 16), [("collective_left_early", 1)]);
    assert_eq!(reported(ALLREDUCE, 8, 15), []);
    assert_eq!(reported(ALLREDUCE, 0, 16), []);
    assert_eq!(reported(BCAST, 8, 16), []);
}
