//! What still contradicts after the offsets is moved later.

use model::{ClockOptions, Diagnostic, LaneId, RepairWhen, Shifts, Tick, TypedOffset};
use store::build::correct_clocks;
use store::{Lane, Trace};
use synthetic::Record::{CollectiveBegin, CollectiveEnd, Recv, Send};
use synthetic::{ALLREDUCE, Archive, Collective, Envelope, Simulation, UNDEFINED, WORLD};

use super::helpers::{loaded, repaired, with_peer};

/// Every rank has a typed offset of zero, so none is fitted.
fn moved(archive: &Archive) -> Trace {
    let mut trace = loaded(archive);
    let offsets = vec![TypedOffset::parse("0-99=0").unwrap()];
    correct_clocks(&mut trace, &ClockOptions { repair: RepairWhen::Always, offsets }, |_| 0, &Default::default())
        .unwrap();
    trace
}

#[test]
fn the_ends_of_a_collective_move_behind_the_last_entry() {
    let mut archive = Archive::mpi(3, 3);
    let end = CollectiveEnd(Collective { operation: ALLREDUCE, comm: WORLD, root: UNDEFINED, bytes: 8 });
    archive.call(0, "MPI_Send", 95..105, &[(100, Send(with_peer(1)))]);
    archive.call(0, "MPI_Allreduce", 106..120, &[(107, CollectiveBegin), (119, end)]);
    archive.call(1, "MPI_Recv", 10..21, &[(20, Recv(with_peer(0)))]);
    archive.call(1, "MPI_Allreduce", 30..41, &[(31, CollectiveBegin), (40, end)]);
    archive.call(2, "MPI_Allreduce", 5..130, &[(6, CollectiveBegin), (50, end)]);
    let trace = moved(&archive);
    let spans = trace.lanes.iter().map(|lane| lane.collective_members.at(0).span());
    assert_eq!(Vec::from_iter(spans.map(|span| [span.start.0, span.end.0])), [[107, 119], [100, 107], [6, 107]]);
    assert_eq!(Vec::from_iter(trace.lanes[LaneId(1)].calls.ticks().iter()), [10, 100, 100, 107].map(Tick));
    assert_eq!(trace.contradictions().count, 0);
}

#[test]
fn events_move_as_little_as_needed_and_the_shift_is_passed_on() {
    let mut archive = Archive::mpi(3, 3);
    archive.call(0, "MPI_Send", 90..110, &[(100, Send(with_peer(1)))]);
    archive.call(1, "MPI_Recv", 10..21, &[(20, Recv(with_peer(0)))]);
    archive.call(1, "MPI_Send", 30..120, &[(40, Send(with_peer(2)))]);
    archive.call(2, "MPI_Recv", 45..60, &[(50, Recv(with_peer(1)))]);
    let trace = moved(&archive);
    let ticks = |lane| Vec::from_iter(trace.lanes[LaneId(lane)].calls.ticks().iter());
    assert_eq!(ticks(0), [90, 110].map(Tick));
    assert_eq!(ticks(1), [10, 100, 100, 120].map(Tick));
    assert_eq!(ticks(2), [45, 100].map(Tick));
    let repair = trace.repair.as_ref().unwrap();
    assert_eq!([repair.receives, repair.moved_later], [Shifts { count: 2, median: 50, largest: 80 }; 2]);
    assert_eq!(trace.diagnostics.count(Diagnostic::ReceiveBeforeSend), 0);
    assert_eq!(trace.diagnostics.count(Diagnostic::ClocksRepaired), 2);
}

#[test]
fn pairs_that_contradict_each_other_are_left_and_counted() {
    let mut archive = Archive::mpi(2, 2);
    for (rank, peer) in [1, 0].into_iter().enumerate() {
        archive.call(rank, "MPI_Recv", 5..11, &[(10, Recv(with_peer(peer)))]);
        archive.call(rank, "MPI_Send", 15..25, &[(20, Send(with_peer(peer)))]);
    }
    archive.call(0, "MPI_Recv", 30..41, &[(40, Recv(Envelope { tag: 1, ..with_peer(1) }))]);
    archive.call(1, "MPI_Send", 65..75, &[(70, Send(Envelope { tag: 1, ..with_peer(0) }))]);
    let trace = moved(&archive);
    let received: Vec<_> =
        trace.lanes.iter().flat_map(|lane| lane.receives.iter()).map(|receive| receive.time).collect();
    assert_eq!(received, [10, 70, 10].map(Tick));
    assert_eq!(trace.diagnostics.count(Diagnostic::ReceiveBeforeSend), 2);
}

const RANKS: usize = 5;

fn skewed_run(seed: u64) -> Archive {
    let mut run = Simulation::new(RANKS as _, seed);
    for _ in 0..200 {
        let sender = run.random.usize(..RANKS);
        let receiver = (sender + run.random.usize(1..RANKS)) % RANKS;
        run.compute(sender, "work", 3000);
        run.message(sender, receiver, 8);
    }
    let skews: Vec<_> = (0..RANKS).map(|_| run.random.u64(..20_000)).collect();
    let mut archive = run.finish();
    for (location, skew) in archive.locations.iter_mut().zip(skews) {
        for (time, _) in &mut location.records {
            *time += skew;
        }
    }
    archive
}

/// Moves each of a rank's records behind its predecessor, and each receive behind its send.
fn delay_receives(archive: &mut Archive, rank: usize) {
    let mut received_from = [0; RANKS];
    let mut now = 0;
    for index in 0..archive.locations[rank].records.len() {
        let (time, record) = archive.locations[rank].records[index];
        now = now.max(time);
        if let Recv(Envelope { peer, .. }) = record {
            let peer = peer as usize;
            let records = archive.locations[peer].records.iter();
            let mut sends = records.filter(|(_, record)| matches!(record, Send(to) if to.peer as usize == rank));
            let &(sent, _) = sends.nth(received_from[peer]).unwrap();
            now = now.max(sent);
            received_from[peer] += 1;
        }
        archive.locations[rank].records[index] = (now, record);
    }
}

#[test]
fn skewed_clocks_get_the_times_that_plain_iteration_finds() {
    for seed in 0..10 {
        let mut archive = skewed_run(seed);
        let trace = moved(&archive);
        assert!(trace.repair.as_ref().unwrap().receives.count > 0);
        for _sweep in 0..200 {
            for rank in 0..RANKS {
                delay_receives(&mut archive, rank);
            }
        }
        let plain = loaded(&archive);
        let message_times =
            |lane: &Lane| Vec::from_iter(lane.sends.iter().chain(lane.receives.iter()).map(|end| end.time));
        for (lane, expected) in trace.lanes.iter().zip(&plain.lanes) {
            assert_eq!(Vec::from_iter(lane.calls.ticks().iter()), Vec::from_iter(expected.calls.ticks().iter()));
            assert_eq!(message_times(lane), message_times(expected));
        }
        assert_eq!(trace.clock, plain.clock);
    }
}

#[test]
fn tangled_archives_keep_each_columns_order() {
    for seed in 0..10 {
        let trace = repaired(&synthetic::tangle(seed, 2000));
        for lane in &trace.lanes {
            assert!(Vec::from_iter(lane.calls.ticks().iter()).is_sorted());
            assert!(lane.records.is_sorted_by_key(|record| record.span.start));
            assert!(lane.sends.iter().is_sorted_by_key(|send| send.time));
            assert!(lane.receives.iter().is_sorted_by_key(|receive| receive.time));
        }
        assert!(trace.collectives.operations.iter().is_sorted_by_key(|collective| collective.span.start));
    }
}
