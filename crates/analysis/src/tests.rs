use model::{Cancel, LaneId, Progress, Span, Tick, WaitKind};
use store::Trace;
use synthetic::Record::{CollectiveBegin, CollectiveEnd, Irecv, IrecvRequest, Isend, IsendComplete, Recv, Send};
use synthetic::{ALLREDUCE, Archive, BARRIER, BCAST, Collective, Envelope, GATHER, Simulation, WORLD};

use crate::{Analysis, LaneWaits, LogicalTime};

fn loaded(archive: &Archive) -> Trace {
    let folder = tempfile::tempdir().unwrap();
    let anchor = archive.write(&folder.path().join("run")).unwrap();
    otf2::load(&anchor, &Progress::default(), &Default::default()).unwrap()
}

fn span(start: u64, end: u64) -> Span {
    Span { start: Tick(start), end: Tick(end) }
}

fn to(peer: u32) -> Envelope {
    Envelope { peer, comm: WORLD, tag: 0, bytes: 8 }
}

/// Each as kind, lane, start, end and cause.
fn waits_of(archive: &Archive) -> Vec<(WaitKind, u32, u64, u64, u32)> {
    let analysis = Analysis::new(&loaded(archive), &Cancel::default()).unwrap();
    let described = |(lane, of_lane): (LaneId, &LaneWaits)| {
        Vec::from_iter(
            of_lane.waits.iter().map(|wait| (wait.kind, lane.0, wait.span.start.0, wait.span.end.0, wait.cause.0)),
        )
    };
    analysis.lanes.iter_enumerated().flat_map(described).collect()
}

#[test]
fn a_call_has_its_longest_wait_for_a_sender_or_else_for_a_receiver() {
    let mut archive = Archive::mpi(3, 3);
    archive.call(0, "MPI_Isend", 0..5, &[(1, IrecvRequest(1)), (1, IrecvRequest(2)), (2, Isend(to(1), 3))]);
    archive.call(0, "MPI_Waitall", 10..100, &[(97, Irecv(to(1), 1)), (98, Irecv(to(2), 2)), (99, IsendComplete(3))]);
    archive.call(1, "MPI_Send", 30..35, &[(31, Send(to(0)))]);
    archive.call(2, "MPI_Send", 50..55, &[(51, Send(to(0)))]);
    archive.call(1, "MPI_Recv", 80..90, &[(89, Recv(to(0)))]);
    archive.call(1, "MPI_Ssend", 200..260, &[(201, Send(to(2)))]);
    archive.call(2, "MPI_Recv", 240..261, &[(260, Recv(to(1)))]);
    archive.call(0, "MPI_Test", 300..400, &[(399, Recv(to(1)))]);
    archive.call(1, "MPI_Send", 350..355, &[(351, Send(to(0)))]);
    archive.call(2, "MPI_Recv", 500..510, &[(509, Recv(to(0)))]);
    archive.record(0, 700, Send(to(2)));
    let expected = [
        (WaitKind::LateSender, 0, 10, 50, 2),
        (WaitKind::LateReceiver, 1, 200, 240, 2),
        (WaitKind::LateSender, 2, 500, 510, 0),
    ];
    assert_eq!(waits_of(&archive), expected);
}

#[test]
fn each_kind_of_collective_has_its_waiters() {
    let mut archive = Archive::mpi(3, 3);
    for (start, operation, bytes) in
        [(0, BARRIER, 0), (100, ALLREDUCE, 8), (200, BCAST, 8), (300, GATHER, 8), (400, ALLREDUCE, 0)]
    {
        for (rank, begin) in [start, start + 20, start + 50].into_iter().enumerate() {
            let end = CollectiveEnd(Collective { operation, comm: WORLD, root: 1, bytes });
            archive.call(rank, "MPI_Some", begin..start + 60, &[(begin, CollectiveBegin), (start + 60, end)]);
        }
    }
    use WaitKind::*;
    let expected = [
        (Barrier, 0, 0, 50, 2),
        (AllToAll, 0, 100, 150, 2),
        (LateBroadcast, 0, 200, 220, 1),
        (Barrier, 1, 20, 50, 2),
        (AllToAll, 1, 120, 150, 2),
        (EarlyReduce, 1, 320, 350, 2),
    ];
    assert_eq!(waits_of(&archive), expected);
}

#[test]
fn a_probe_waits_for_the_next_receives_sender_and_alltoallv_for_its_last_member() {
    const ALLTOALLV: u8 = 9;
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "MPI_Probe", 10..55, &[]);
    archive.call(0, "MPI_Get_count", 56..57, &[]);
    archive.call(0, "MPI_Recv", 58..60, &[(59, Recv(to(1)))]);
    archive.call(0, "MPI_Recv", 60..80, &[(79, Recv(to(1)))]);
    for at in [50, 70] {
        archive.call(1, "MPI_Send", at..at + 2, &[(at + 1, Send(to(0)))]);
    }
    let end = CollectiveEnd(Collective { operation: ALLTOALLV, comm: WORLD, root: 0, bytes: 8 });
    for (rank, begin) in [(0, 130), (1, 100)] {
        archive.call(rank, "MPI_Alltoallv", begin..140, &[(begin, CollectiveBegin), (140, end)]);
    }
    use WaitKind::*;
    assert_eq!(waits_of(&archive), [(Probe, 0, 10, 50, 1), (LateSender, 0, 60, 70, 1), (AllToAllV, 1, 100, 130, 0)]);
}

#[test]
fn on_tangled_data_the_path_holds_no_waiting_and_steps_rise() {
    for seed in 0..20 {
        let trace = loaded(&synthetic::tangle(seed, 3000));
        let analysis = Analysis::new(&trace, &Cancel::default()).unwrap();
        assert!(analysis.path.is_sorted_by(|a, b| a.span.end <= b.span.start) && !analysis.path.is_empty());
        for stretch in &analysis.path {
            assert!(
                analysis.lanes[stretch.lane].waits.iter().all(|wait| wait.ticks_in(stretch.span) == 0),
                "seed {seed}"
            );
        }
        let steps = LogicalTime::new(&trace, &Cancel::default()).unwrap();
        assert!(steps.lanes.iter().all(|lane| lane.is_sorted_by(|a, b| a.step < b.step)));
    }
}

#[test]
fn cancelled_work_gives_nothing() {
    let trace = loaded(&synthetic::example());
    let cancelled = Cancel::default();
    cancelled.set();
    assert!(Analysis::new(&trace, &cancelled).is_none());
    assert!(LogicalTime::new(&trace, &cancelled).is_none());

    let analysis = Analysis::new(&trace, &Cancel::default()).unwrap();
    let costs = analysis.costs(|_, wait| wait.span.ticks() as f64, &Cancel::default());
    assert!(!analysis.blame(&trace, &costs, &Cancel::default()).is_empty());
    assert!(analysis.blame(&trace, &costs, &cancelled).is_empty());
}

#[test]
fn costs_stop_at_the_wait_after_a_cancel() {
    let analysis = Analysis::new(&loaded(&synthetic::example()), &Cancel::default()).unwrap();
    let cancel = Cancel::default();
    let weigh_and_cancel = |_, _: &_| {
        assert!(!cancel.is_set());
        cancel.set();
        1.0
    };
    analysis.costs(weigh_and_cancel, &cancel);
    assert!(cancel.is_set());
}

#[test]
fn steps_line_up_through_jitter_and_show_who_is_late() {
    let mut run = Simulation::new(4, 0);
    for _ in 0..3 {
        for rank in 0..4 {
            run.spend(rank, "compute", if rank == 2 { 9000 } else { 2000 });
        }
        for sender in [0, 2] {
            run.message(sender, sender + 1, 8);
        }
        run.allreduce();
    }
    let steps = LogicalTime::new(&loaded(&run.finish()), &Cancel::default()).unwrap();
    let of_lane =
        |lane| Vec::from_iter(steps.lanes[LaneId(lane)].iter().map(|stepped| (stepped.step, steps.lateness(stepped))));
    assert_eq!(of_lane(0)[2..4], [(3, 0), (5, 0)]);
    assert_eq!((&of_lane(2)[2..4], &of_lane(3)[2..4]), (&[(3, 7000), (5, 7000)][..], &[(4, 7000), (5, 7000)][..]));
}

#[test]
fn the_critical_path_crosses_a_thread_that_has_messages_but_no_calls() {
    let mut archive = Archive::mpi(2, 2);
    let helper = archive.add_thread(0, "Helper");
    for time in [10, 50] {
        archive.record(helper, time, Send(to(1)));
    }
    archive.call(1, "MPI_Recv", 11..12, &[(12, Recv(to(0)))]);
    archive.call(1, "MPI_Recv", 20..60, &[(59, Recv(to(0)))]);
    let path = Analysis::new(&loaded(&archive), &Cancel::default()).unwrap().path;
    let stretches = Vec::from_iter(path.iter().map(|stretch| (stretch.lane.0, stretch.span)));
    assert_eq!(stretches, [(1, span(10, 50)), (2, span(50, 60))]);
}
