use std::collections::BTreeMap;

use synthetic::Record::{CollectiveBegin, CollectiveEnd, Irecv, IrecvRequest, Isend, IsendComplete, Recv, Send};
use synthetic::{ALLREDUCE, Archive, BARRIER, BCAST, Collective, Envelope, GATHER, Simulation, WORLD};

use super::steps::Steps;
use super::*;
use crate::query::{Item, efficiency, waiting};
use crate::testing::{analysed, loaded, span};

fn to(peer: u32) -> Envelope {
    Envelope { peer, comm: WORLD, tag: 0, bytes: 8 }
}

/// Each as kind, lane, start, end and cause.
fn waits_of(archive: &Archive) -> Vec<(WaitKind, u32, u64, u64, u32)> {
    let analysis = Analysis::new(&loaded(archive), &Cancel::default()).unwrap();
    let of_lane = |(lane, own): (LaneId, &LaneWaits)| {
        Vec::from_iter(
            own.waits.iter().map(|wait| (wait.kind, lane.0, wait.span.start.0, wait.span.end.0, wait.cause.0)),
        )
    };
    analysis.lanes.pairs().flat_map(of_lane).collect()
}

#[test]
fn a_call_has_its_longest_wait_for_a_sender_or_else_for_a_receiver() {
    let mut archive = Archive::mpi(3, 3);
    archive.call(0, "MPI_Isend", (0, 5), &[(1, IrecvRequest(1)), (1, IrecvRequest(2)), (2, Isend(to(1), 3))]);
    archive.call(0, "MPI_Waitall", (10, 100), &[(97, Irecv(to(1), 1)), (98, Irecv(to(2), 2)), (99, IsendComplete(3))]);
    archive.call(1, "MPI_Send", (30, 35), &[(31, Send(to(0)))]);
    archive.call(2, "MPI_Send", (50, 55), &[(51, Send(to(0)))]);
    archive.call(1, "MPI_Recv", (80, 90), &[(89, Recv(to(0)))]);
    archive.call(1, "MPI_Ssend", (200, 260), &[(201, Send(to(2)))]);
    archive.call(2, "MPI_Recv", (240, 261), &[(260, Recv(to(1)))]);
    archive.call(0, "MPI_Test", (300, 400), &[(399, Recv(to(1)))]);
    archive.call(1, "MPI_Send", (350, 355), &[(351, Send(to(0)))]);
    archive.call(2, "MPI_Recv", (500, 510), &[(509, Recv(to(0)))]);
    archive.record(0, 700, Send(to(2)));
    let expected = [
        (WaitKind::LateSender, 0, 10, 50, 2),
        (WaitKind::LateReceiver, 1, 200, 240, 2),
        (WaitKind::LateSender, 2, 500, 510, 0),
    ];
    assert_eq!(waits_of(&archive), expected);
}

#[test]
fn each_kind_of_collective_has_its_own_waiters() {
    let mut archive = Archive::mpi(3, 3);
    for (start, operation, bytes) in
        [(0, BARRIER, 0), (100, ALLREDUCE, 8), (200, BCAST, 8), (300, GATHER, 8), (400, ALLREDUCE, 0)]
    {
        for (rank, begin) in [start, start + 20, start + 50].into_iter().enumerate() {
            let end = CollectiveEnd(Collective { operation, comm: WORLD, root: 1, bytes });
            archive.call(rank, "MPI_Some", (begin, start + 60), &[(begin, CollectiveBegin), (start + 60, end)]);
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
    archive.call(0, "MPI_Probe", (10, 55), &[]);
    archive.call(0, "MPI_Get_count", (56, 57), &[]);
    archive.call(0, "MPI_Recv", (58, 60), &[(59, Recv(to(1)))]);
    archive.call(0, "MPI_Recv", (60, 80), &[(79, Recv(to(1)))]);
    [50, 70].into_iter().for_each(|at| archive.call(1, "MPI_Send", (at, at + 2), &[(at + 1, Send(to(0)))]));
    let end = CollectiveEnd(Collective { operation: ALLTOALLV, comm: WORLD, root: 0, bytes: 8 });
    for (rank, begin) in [(0, 130), (1, 100)] {
        archive.call(rank, "MPI_Alltoallv", (begin, 140), &[(begin, CollectiveBegin), (140, end)]);
    }
    use WaitKind::*;
    assert_eq!(waits_of(&archive), [(Probe, 0, 10, 50, 1), (LateSender, 0, 60, 70, 1), (AllToAllV, 1, 100, 130, 0)]);
}

/// Lanes: rank 0's main thread, its worker and its stream, and then rank 1.
fn hybrid() -> Archive {
    let mut run = Simulation::new(2, 0);
    let (worker, stream) = (run.archive.add_thread(0, "Worker"), run.archive.add_thread(0, "CUDA[0:1]"));
    run.spend(0, "serial", 1000);
    run.parallel(&[(0, 2000), (worker, 7000)]);
    run.kernel(0, stream, 3000);
    run.allreduce();
    run.finish()
}

#[test]
fn the_critical_path_and_the_blame_cross_threads_and_streams() {
    let scope = analysed(&loaded(&hybrid()));
    let (trace, run) = (&scope.trace, scope.trace.clock.run);
    let kinds: Vec<_> =
        waiting::waits(&scope, run, false).iter().map(|(key, waited)| (key.kind, waited.ticks)).collect();
    assert_eq!(kinds, [(WaitKind::AllToAll, 11_110), (WaitKind::OmpBarrier, 5000), (WaitKind::Gpu, 3050)]);
    let named =
        |(lane, function): waiting::Spot| (lane.0, function.map_or("", |function| &trace.functions[function].name));
    let path: BTreeMap<_, _> =
        waiting::critical_path(&scope, run).into_iter().map(|(spot, own)| (named(spot), own.ticks)).collect();
    assert_eq!([path[&(0, "serial")], path[&(1, "loop")], path[&(2, "kernel")]], [1000, 7000, 3000]);
    assert_eq!(path.values().sum::<u64>(), run.ticks());
    let (spot, blamed) = waiting::causes(&scope, run)[0];
    assert_eq!((named(spot), blamed.cost.direct.round(), blamed.cost.indirect.round()), ((1, "loop"), 5000.0, 5000.0));
}

#[test]
fn stepping_from_a_wait_ends_at_the_computation_that_started_it() {
    let mut run = Simulation::new(4, 0);
    (0..4).for_each(|rank| run.spend(rank, "even", 50_000));
    run.spend(3, "odd", 90_000);
    (0..4).for_each(|rank| run.spend(rank, "more", 70_000));
    [[3, 2], [2, 1], [1, 0]].into_iter().for_each(|pair| run.message(pair, 8, false));
    let scope = analysed(&loaded(&run.finish()));
    let (trace, analysis) = (&scope.trace, scope.analysis.as_ref().unwrap());
    let step = |item: &Item| {
        let &Item::Call(lane, call) = item else { return None };
        waiting::cause_of(trace, analysis, analysis.wait_in(trace, lane, call)?)
    };
    let first = waiting::waiting_call(trace, analysis, WaitRef { lane: LaneId(0), index: 0 });
    let titles: Vec<_> = std::iter::successors(first, step)
        .map(|item| (item.lane(trace).unwrap().0, crate::report::details::Details::of(&scope, item).title))
        .collect();
    assert_eq!(
        titles,
        [(0, "MPI_Recv"), (1, "MPI_Recv"), (2, "MPI_Recv"), (3, "odd")].map(|(lane, name)| (lane, name.to_owned()))
    );
}

#[test]
fn on_tangled_data_all_waiting_is_blamed_and_the_path_holds_none() {
    for seed in 0..20 {
        let scope = analysed(&loaded(&synthetic::tangle(seed, 3000)));
        let (analysis, run) = (scope.analysis.as_ref().unwrap(), scope.trace.clock.run);
        for window in [run, Span { start: run.tick_at(0.3), end: run.tick_at(0.5) }] {
            let plain: u64 = analysis.lanes.iter().flat_map(|own| &own.waits).map(|wait| wait.ticks_in(window)).sum();
            assert_eq!(
                waiting::waits(&scope, window, true).iter().map(|(_, waited)| waited.ticks).sum::<u128>(),
                plain.into()
            );
            let blamed: f64 = waiting::causes(&scope, window).iter().map(|(_, blamed)| blamed.cost.total()).sum();
            assert!(plain > 0 && (blamed / plain as f64 - 1.0).abs() < 1e-4, "seed {seed}: {blamed} of {plain}");
        }
        assert!(analysis.path.is_sorted_by(|a, b| a.span.end <= b.span.start) && !analysis.path.is_empty());
        for stretch in &analysis.path {
            assert!(
                analysis.lanes[stretch.lane].waits.iter().all(|wait| wait.ticks_in(stretch.span) == 0),
                "seed {seed}"
            );
        }
        let steps = Steps::new(&scope.trace);
        assert!(steps.lanes.iter().all(|own| own.is_sorted_by(|a, b| a.step < b.step)));
    }
}

#[test]
fn a_cancelled_analysis_gives_nothing() {
    let cancel = Cancel::default();
    cancel.set();
    assert!(Analysis::new(&loaded(&synthetic::example()), &cancel).is_none());
}

#[test]
fn efficiencies_count_the_main_threads_time_outside_mpi() {
    let mut archive = Archive::mpi(2, 2);
    let worker = archive.add_thread(0, "Worker");
    archive.call(worker, "MPI_Recv", (0, 100), &[]);
    archive.call(0, "MPI_Wait", (0, 20), &[]);
    let inner = archive.region("callback");
    archive.call(
        1,
        "MPI_Wait",
        (40, 100),
        &[(50, synthetic::Record::Enter(inner)), (60, synthetic::Record::Leave(inner))],
    );
    let figures =
        |parts| {
            let all = efficiency::efficiencies(&crate::testing::scope_of(&archive), span(0, 100), parts);
            Vec::from_iter(all.iter().map(|own| {
                [own.load_balance(), own.communication(), own.parallel()].map(|share| (share * 100.0).round())
            }))
        };
    assert_eq!((figures(1), figures(2)), (vec![[75.0, 80.0, 60.0]], vec![[88.0, 80.0, 70.0], [50.0, 100.0, 50.0]]));
}

#[test]
fn a_rank_that_has_ended_does_nothing_useful() {
    let mut archive = Archive::mpi(2, 2);
    archive.call(0, "main", (0, 40), &[]);
    archive.call(1, "main", (0, 100), &[]);
    let halves = efficiency::efficiencies(&crate::testing::scope_of(&archive), span(0, 100), 2);
    assert_eq!(Vec::from_iter(halves.iter().map(|half| half.load_balance())), [0.9, 0.5]);
}

#[test]
fn a_kind_of_waiting_has_the_same_share_as_a_call_that_only_waits() {
    let mut archive = Archive::mpi(2, 2);
    let envelope = |peer| synthetic::Envelope { peer, comm: synthetic::WORLD, tag: 0, bytes: 8 };
    archive.call(0, "MPI_Recv", (0, 60), &[(60, synthetic::Record::Recv(envelope(1)))]);
    archive.call(1, "MPI_Send", (60, 100), &[(60, synthetic::Record::Send(envelope(0)))]);
    assert_eq!(waiting::kind_shares(&analysed(&loaded(&archive)), span(0, 100)), [(WaitKind::LateSender, 0.6)]);
}

#[test]
fn steps_line_up_through_jitter_and_show_who_is_late() {
    let mut run = Simulation::new(4, 0);
    for _ in 0..3 {
        (0..4).for_each(|rank| run.spend(rank, "compute", if rank == 2 { 9000 } else { 2000 }));
        [[0, 1], [2, 3]].into_iter().for_each(|pair| run.message(pair, 8, false));
        run.allreduce();
    }
    let steps = Steps::new(&loaded(&run.finish()));
    let of_lane = |lane| Vec::from_iter(steps.lanes[LaneId(lane)].iter().map(|own| (own.step, steps.lateness(own))));
    assert_eq!(of_lane(0)[2..4], [(3, 0), (5, 0)]);
    assert_eq!((&of_lane(2)[2..4], &of_lane(3)[2..4]), (&[(3, 7000), (5, 7000)][..], &[(4, 7000), (5, 7000)][..]));
}

#[test]
fn the_critical_path_crosses_a_thread_that_has_messages_but_no_calls() {
    let mut archive = Archive::mpi(2, 2);
    let helper = archive.add_thread(0, "Helper");
    [10, 50].into_iter().for_each(|time| archive.record(helper, time, Send(to(1))));
    archive.call(1, "MPI_Recv", (11, 12), &[(12, Recv(to(0)))]);
    archive.call(1, "MPI_Recv", (20, 60), &[(59, Recv(to(0)))]);
    let path = Analysis::new(&loaded(&archive), &Cancel::default()).unwrap().path;
    let stretches = Vec::from_iter(path.iter().map(|stretch| (stretch.lane.0, stretch.span)));
    assert_eq!(stretches, [(1, span(10, 50)), (2, span(50, 60))]);
}
