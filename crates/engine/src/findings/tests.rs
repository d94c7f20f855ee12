use std::ops::Range;

use synthetic::{Record, Simulation};

use super::*;
use crate::testing::{analysed, loaded};
use analysis::start_up::after_start_up;

const SEEDS: Range<u64> = 0..12;
const WORK: u64 = 1_000_000;

/// A run of random size, and a random rank of it.
fn stage(seed: u64) -> (Simulation, usize, usize) {
    let ranks = 4 + seed as usize % 5 * 2;
    let mut run = Simulation::new(ranks, seed);
    let chosen = run.random.usize(..ranks);
    (run, ranks, chosen)
}

/// Thirty steps of even work, an exchange between neighbours and a reduction, with `fault` in each.
fn play(mut run: Simulation, mut fault: impl FnMut(&mut Simulation, usize)) -> (Vec<Finding>, f64) {
    for step in 0..30 {
        (0..run.now.len()).for_each(|rank| run.compute(rank, "compute", WORK));
        fault(&mut run, step);
        for rank in (0..run.now.len()).step_by(2) {
            run.message(rank, rank + 1, 8);
            run.message(rank + 1, rank, 8);
        }
        run.allreduce();
    }
    let scope = analysed(&loaded(&run.finish()));
    let span = after_start_up(&scope.trace);
    (findings(&scope, span), span.ticks() as f64)
}

#[track_caller]
fn first_is<'a>(found: &'a [Finding], kind: &str, lanes: &[usize]) -> &'a Finding {
    let titles: Vec<_> = found.iter().map(|finding| &finding.title).collect();
    let first = found.first().map(|first| (&*first.kind, first.lanes.iter().map(|lane| lane.index()).collect()));
    assert_eq!(first, Some((kind, lanes.to_vec())), "{titles:?}");
    &found[0]
}

#[test]
fn a_balanced_run_has_no_finding() {
    for seed in 0..40 {
        let (found, _) = play(stage(seed).0, |_, _| {});
        assert_eq!(found.first().map(|finding| &finding.title), None, "seed {seed}");
    }
}

#[test]
fn a_slow_rank_is_blamed_alone_with_its_cost() {
    for seed in SEEDS {
        let (mut run, ranks, slow) = stage(seed);
        let extra = run.random.u64(150_000..900_000);
        let (found, _) = play(run, |run, _| run.spend(slow, "compute", extra));
        let first = first_is(&found, "imbalance", &[slow]);
        let jitter = (30 * WORK) as f64 * 0.03;
        let expected = (30 * extra) as f64 * (ranks - 1) as f64 / ranks as f64;
        assert!((first.ticks - expected).abs() < jitter && found.len() == 1, "{} for {expected}", first.ticks);
        assert!(
            first.title.starts_with(&format!("Rank {slow} computes "))
                && first.title.ends_with("in `compute`, and they wait for it in MPI_Allreduce."),
            "{}",
            first.title
        );
        assert!(first.doubts.is_empty());
    }
}

#[test]
fn one_stall_is_found_where_it_is_and_two_faults_are_told_apart() {
    for seed in SEEDS {
        let (mut run, ranks, stalled) = stage(seed);
        let (when, slow, mut stall) = (run.random.usize(..30), (stalled + 3) % ranks, Tick(0));
        let (found, _) = play(run, |run, step| {
            run.spend(slow, "compute", WORK / 5);
            if step == when {
                stall = Tick(run.now[stalled] + 5 * WORK);
                run.spend(stalled, "write_checkpoint", 12 * WORK);
            }
        });
        let first = first_is(&found, "imbalance", &[stalled]);
        assert!(
            first.title.starts_with(&format!("Only rank {stalled} runs `write_checkpoint`"))
                && first.worst.span.contains(stall),
            "{}",
            first.title
        );
        first_is(&found[1..], "imbalance", &[slow]);
    }
}

#[test]
fn a_late_sender_and_a_late_receiver_are_found_where_work_is_even() {
    for (seed, is_receiver) in SEEDS.flat_map(|seed| [(seed, false), (seed, true)]) {
        let (mut run, ranks, late) = stage(seed);
        let (other, delay) = ((late + 1 + run.random.usize(..ranks - 1)) % ranks, run.random.u64(400_000..2_000_000));
        let (found, _) = play(run, |run, _| {
            run.spend(late, "pack", delay);
            if is_receiver {
                run.synchronous_message(other, late, 1 << 20)
            } else {
                run.message(late, other, 1 << 20)
            }
            (0..ranks).filter(|&rank| rank != late).for_each(|rank| run.spend(rank, "pack", delay));
            run.allreduce();
        });
        let first = first_is(&found, if is_receiver { "late_receiver" } else { "late_sender" }, &[late]);
        assert!(first.title.starts_with(&format!("Rank {other} waits in MPI_")), "{}", first.title);
    }
}

#[test]
fn a_serialised_chain_is_found() {
    for seed in SEEDS {
        let (mut run, ranks, _) = stage(seed);
        let (mut order, ticks) = (Vec::from_iter(0..ranks), run.random.u64(200_000..600_000));
        run.random.shuffle(&mut order);
        let (found, _) = play(run, |run, _| {
            for (place, &rank) in order.iter().enumerate() {
                run.spend(rank, "sweep", ticks);
                order.get(place + 1).into_iter().for_each(|&next| run.message(rank, next, 4096));
            }
        });
        first_is(&found, "serialised_chain", &Vec::from_iter(0..ranks));
    }
}

#[test]
fn a_slowest_rank_that_changes_is_not_taken_for_a_slow_rank() {
    let (found, _) = play(Simulation::new(6, 1), |run, step| {
        run.spend(step % 6, "compute", WORK);
        run.allreduce();
    });
    assert_eq!(found.iter().map(|finding| &*finding.kind).collect::<Vec<_>>(), ["varying_imbalance"]);
}

#[test]
fn a_flood_of_small_messages_is_found() {
    for seed in SEEDS {
        let (mut run, ranks, from) = stage(seed);
        let (to, count, bytes) = ((from + 1) % ranks, run.random.usize(300..900), run.random.u64(..500));
        let (found, _) = play(run, |run, _| (0..count).for_each(|_| run.message(from, to, bytes)));
        first_is(&found, "small_messages", &[from.min(to), from.max(to)]);
    }
}

#[test]
fn a_run_that_is_mostly_in_mpi_without_waiting_is_said_to_be() {
    for seed in SEEDS {
        let (mut run, ranks, _) = stage(seed);
        let ticks = run.random.u64(2 * WORK..9 * WORK);
        let (found, _) = play(run, |run, _| (0..ranks).for_each(|rank| run.spend(rank, "MPI_Alltoallv", ticks)));
        let first = first_is(&found, "communication", &Vec::from_iter(0..ranks));
        assert!(first.title.ends_with("in MPI_Alltoallv.") && (first.ticks / (30 * ticks) as f64 - 1.0).abs() < 0.01);
    }
}

#[test]
fn an_idle_gpu_is_found_and_a_busy_one_is_not() {
    for (seed, is_busy) in SEEDS.map(|seed| (seed, seed % 3 == 0)) {
        let (mut run, ranks, _) = stage(seed);
        let ticks = if is_busy { 9 * WORK } else { run.random.u64(WORK / 10..WORK) };
        let streams: Vec<_> = (0..ranks).map(|rank| run.archive.add_thread(rank as u32, "CUDA[0:1]")).collect();
        let (found, length) = play(run, |run, _| (0..ranks).for_each(|rank| run.kernel(rank, streams[rank], ticks)));
        if is_busy {
            assert!(found.is_empty(), "{}", found[0].title);
        } else {
            let first = first_is(&found, "idle_gpu", &Vec::from_iter((0..ranks).map(|rank| 2 * rank + 1)));
            assert_eq!(first.ticks, length - (30 * ticks) as f64);
        }
    }
}

#[test]
fn an_idle_gpu_goes_with_the_group_of_kernels() {
    let mut run = Simulation::new(1, 0);
    let stream = run.archive.add_thread(0, "CUDA[0:1]");
    run.compute(0, "compute", 9 * WORK);
    run.kernel(0, stream, WORK);
    let scope = analysed(&loaded(&run.finish()));
    let kinds_without = |group| {
        let hidden_groups = [scope.legend().find_group(group).unwrap()].into();
        let mut hiding = crate::testing::filtered(&scope.trace, Filter { hidden_groups, ..Default::default() });
        hiding.analysis = scope.analysis.clone();
        let scope = hiding;
        findings(&scope, scope.trace.clock.run).into_iter().map(|finding| finding.kind).collect::<Vec<_>>()
    };
    assert_eq!(["MPI", "GPU kernels"].map(kinds_without), [vec!["idle_gpu"], vec![]]);
}

#[test]
fn a_slow_thread_is_found() {
    for seed in SEEDS {
        let mut run = Simulation::new(2, seed);
        let threads = [0, 1].map(|rank| {
            [rank].into_iter().chain((1..4).map(|_| run.archive.add_thread(rank as u32, "Worker"))).collect::<Vec<_>>()
        });
        let (slow, extra) = (run.random.usize(..4), run.random.u64(WORK / 2..2 * WORK));
        let (found, _) = play(run, |run, _| {
            for own in &threads {
                run.parallel(&own[..], &[0, 1, 2, 3].map(|thread| WORK + if thread == slow { extra } else { 0 }));
            }
        });
        assert!(first_is(&found, "thread_imbalance", &[slow, 4 + slow]).title.contains("`loop`"));
    }
}

#[test]
fn distortion_by_the_measurement_is_not_blamed_on_the_program() {
    for seed in SEEDS {
        let (mut run, ranks, rank) = stage(seed);
        let (when, pause) = (run.random.usize(..30), run.random.u64(3 * WORK..20 * WORK));
        let (found, _) = play(run, |run, step| {
            if step == when {
                run.archive.record(rank, run.now[rank], Record::BufferFlush { until: run.now[rank] + pause });
                run.now[rank] += pause;
            }
        });
        assert_eq!((first_is(&found, "buffer_flushes", &[rank]).worst.span.ticks(), found.len()), (pause, 1));
        let calls = 400 + 30 * seed;
        let (found, _) = play(stage(seed).0, |run, _| {
            (0..ranks).for_each(|rank| (0..calls).for_each(|_| run.spend(rank, "at", 300)))
        });
        assert!(first_is(&found, "short_calls", &Vec::from_iter(0..ranks)).title.contains("`at`"));
    }
}

#[test]
fn a_finding_says_what_undermines_it() {
    let (found, _) = play(Simulation::new(4, 1), |run, _| {
        run.spend(2, "compute", WORK);
        run.archive.record(0, run.now[0], Record::Send(synthetic::Envelope { peer: 1, comm: 0, tag: 9, bytes: 1 }));
    });
    assert_eq!(first_is(&found, "imbalance", &[2]).doubts, [Diagnostic::UnmatchedSend]);
}

fn found_in(run: Simulation) -> Vec<Finding> {
    let scope = analysed(&loaded(&run.finish()));
    findings(&scope, after_start_up(&scope.trace))
}

#[test]
fn the_slowest_of_many_equal_ranks_in_a_short_run_is_not_blamed() {
    for (seed, extra) in SEEDS.map(|seed| (seed, seed % 2 * WORK / 5)) {
        let mut run = Simulation::new(128, seed);
        for rank in 0..128 {
            let bell_shaped: u64 = (0..3).map(|_| run.random.u64(..WORK / 20)).sum();
            run.spend(rank, "compute", WORK + if rank == 7 && extra > 0 { WORK / 8 + extra } else { bell_shaped });
        }
        run.allreduce();
        let blamed: Vec<_> = found_in(run).into_iter().flat_map(|finding| finding.lanes).collect();
        assert_eq!(blamed, if extra > 0 { vec![LaneId(7)] } else { Vec::new() }, "seed {seed}");
    }
}

#[test]
fn the_words_fit_who_does_the_work() {
    let title = |extra: fn(usize) -> u64| {
        let fault = |run: &mut Simulation, _| {
            (0..8).filter(|&rank| extra(rank) > 0).for_each(|rank| run.spend(rank, "write", extra(rank)))
        };
        play(Simulation::new(8, 1), fault).0.remove(0).title
    };
    let few_idle = title(|rank| if rank == 2 { 0 } else { 3 * WORK });
    assert!(few_idle.starts_with("Rank 2 computes less than the others in `write`, and waits for them"), "{few_idle}");
    let not_alone = title(|rank| [2 * WORK, WORK / 10, WORK / 10].get(rank).copied().unwrap_or(0));
    assert!(not_alone.starts_with("Rank 0 computes 60.0 ms longer than the others"), "{not_alone}");
}

#[test]
fn a_master_thread_that_is_slow_in_two_loops_is_not_said_to_run_main_alone() {
    let mut run = Simulation::new(1, 1);
    let worker = run.archive.add_thread(0, "Worker");
    // Only the master is inside this construct, which is no parallel region.
    let around = ["!$omp target data", "solve"];
    around.iter().for_each(|name| run.archive.enter(0, run.now[0], name));
    for name in ["first", "second"].repeat(20) {
        let (start, parallel) = (run.now[0], format!("!$omp parallel @{name}"));
        for (location, ticks) in [(0, 2 * WORK), (worker, WORK)] {
            run.archive.enter(location, start, &parallel);
            run.archive.call(location, name, start..start + ticks, &[]);
            run.archive.call(location, "!$omp implicit barrier", start + ticks..start + 2 * WORK + 1, &[]);
            run.archive.leave(location, start + 2 * WORK + 1, &parallel);
        }
        run.now[0] += 2 * WORK + 1;
        run.spend(0, "serial", WORK);
    }
    around.iter().rev().for_each(|name| run.archive.leave(0, run.now[0], name));
    let found = found_in(run);
    let title = &first_is(&found, "thread_imbalance", &[0]).title;
    assert!(title.contains("100% longer than the other threads in parallel regions"), "{title}");
}

#[test]
fn a_slow_rank_is_named_where_the_waiting_for_it_is_not_recorded() {
    for seed in SEEDS {
        let (run, ranks, slow) = stage(seed);
        let (found, _) = play(run, |run, _| {
            (0..ranks).for_each(|rank| run.spend(rank, if rank == slow { "compute" } else { "MPI_Wait" }, 3 * WORK))
        });
        first_is(&found, "load_imbalance", &[slow]);
    }
}

#[test]
fn a_helper_threads_short_wait_does_not_dilute_a_cost() {
    let cost = |has_helpers: bool| {
        let mut run = Simulation::new(4, 1);
        for rank in (0..3).filter(|_| has_helpers) {
            let (helper, now) = (run.archive.add_thread(rank, "Helper"), run.now[3]);
            let envelope = |peer| synthetic::Envelope { peer, comm: 0, tag: 7, bytes: 1 };
            run.archive.call(helper, "MPI_Recv", now..now + 900, &[(now + 900, Record::Recv(envelope(3)))]);
            run.now[3] += 100;
            run.archive.record(3, run.now[3], Record::Send(envelope(rank)));
        }
        play(run, |run, _| run.spend(3, "compute", WORK)).0[0].ticks
    };
    assert!((cost(true) / cost(false) - 1.0).abs() < 0.01);
}
