use synthetic::Record::{Recv, Send};
use synthetic::{Archive, Envelope, Simulation, WORLD};

use crate::load::repair_clocks;
use crate::testing::loaded;
use crate::trace::*;

fn repaired(archive: &Archive) -> Trace {
    let mut trace = std::sync::Arc::into_inner(loaded(archive)).unwrap();
    repair_clocks(&mut trace);
    trace
}

fn to(peer: u32, tag: u32) -> Envelope {
    Envelope { peer, comm: WORLD, tag, bytes: 8 }
}

#[test]
fn events_move_as_little_as_needed_and_the_shift_is_passed_on() {
    let mut archive = Archive::mpi(3, 3);
    archive.call(0, "MPI_Send", (90, 110), &[(100, Send(to(1, 0)))]);
    archive.call(1, "MPI_Recv", (10, 21), &[(20, Recv(to(0, 0)))]);
    archive.call(1, "MPI_Send", (30, 120), &[(40, Send(to(2, 0)))]);
    archive.call(2, "MPI_Recv", (45, 60), &[(50, Recv(to(1, 0)))]);
    let trace = repaired(&archive);
    let ticks = |lane| Vec::from_iter(trace.lanes[LaneId(lane)].calls.ticks().iter().map(|tick| tick.0));
    assert_eq!([ticks(0), ticks(1), ticks(2)], [vec![90, 110], vec![10, 100, 100, 120], vec![45, 100]]);
    assert_eq!(trace.repair, Some(Repair { receives: 2, median: 50, largest: 80 }));
    assert_eq!(
        [Diagnostic::ReceiveBeforeSend, Diagnostic::ClocksRepaired].map(|kind| trace.diagnostics.count(kind)),
        [0, 2]
    );
}

#[test]
fn pairs_that_contradict_each_other_are_left_and_counted() {
    let mut archive = Archive::mpi(2, 2);
    for (rank, peer) in [(0, 1), (1, 0)] {
        archive.call(rank, "MPI_Recv", (5, 11), &[(10, Recv(to(peer, 0)))]);
        archive.call(rank, "MPI_Send", (15, 25), &[(20, Send(to(peer, 0)))]);
    }
    archive.call(0, "MPI_Recv", (30, 41), &[(40, Recv(to(1, 1)))]);
    archive.call(1, "MPI_Send", (65, 75), &[(70, Send(to(0, 1)))]);
    let trace = repaired(&archive);
    assert_eq!(
        Vec::from_iter(trace.lanes.iter().flat_map(|lane| lane.receives.iter()).map(|receive| receive.time.0)),
        [10, 70, 10]
    );
    assert_eq!(trace.diagnostics.count(Diagnostic::ReceiveBeforeSend), 2);
}

#[test]
fn skewed_clocks_get_the_times_that_plain_iteration_finds() {
    for seed in 0..10 {
        let mut run = Simulation::new(5, seed);
        for _ in 0..200 {
            let (from, step) = (run.random.usize(..5), run.random.usize(1..5));
            run.compute(from, "work", 3000);
            run.message([from, (from + step) % 5], 8, false);
        }
        let skews = [0; 5].map(|_| run.random.u64(..20_000));
        let mut archive = run.finish();
        archive
            .locations
            .iter_mut()
            .zip(skews)
            .for_each(|(location, skew)| location.records.iter_mut().for_each(|(time, _)| *time += skew));
        let (trace, mut plain) = (repaired(&archive), archive.clone());
        assert!(trace.repair.unwrap().receives > 0);
        for _sweep in 0..200 {
            for own in 0..5 {
                let (mut received, mut now) = ([0; 5], 0);
                for index in 0..plain.locations[own].records.len() {
                    if let Recv(Envelope { peer, .. }) = plain.locations[own].records[index].1 {
                        let mut sends = plain.locations[peer as usize]
                            .records
                            .iter()
                            .filter(|(_, record)| matches!(record, Send(to) if to.peer as usize == own));
                        now = now.max(sends.nth(received[peer as usize]).unwrap().0);
                        received[peer as usize] += 1;
                    }
                    now = now.max(plain.locations[own].records[index].0);
                    plain.locations[own].records[index].0 = now;
                }
            }
        }
        let times = |trace: &Trace| {
            Vec::from_iter(trace.lanes.iter().map(|lane| {
                (
                    lane.calls.ticks().to_vec(),
                    Vec::from_iter(lane.sends.iter().chain(lane.receives.iter()).map(|end| end.time)),
                )
            }))
        };
        assert_eq!((times(&trace), trace.clock), (times(&loaded(&plain)), loaded(&plain).clock));
    }
}

#[test]
fn tangled_archives_keep_each_columns_order() {
    for seed in 0..10 {
        let trace = repaired(&synthetic::tangle(seed, 2000));
        for lane in trace.lanes.iter() {
            assert!(lane.calls.ticks().is_sorted() && lane.records.is_sorted_by_key(|record| record.span.start));
            assert!([&lane.sends, &lane.receives].iter().all(|ends| ends.is_sorted_by_key(|end| end.time)));
        }
        assert!(trace.collectives.operations.is_sorted_by_key(|own| own.span.start));
    }
}
