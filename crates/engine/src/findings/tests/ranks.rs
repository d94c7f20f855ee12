use model::query::Pattern;
use model::{LaneId, Tick};
use synthetic::{Envelope, Record, Simulation};

use super::stage::*;

#[test]
fn a_balanced_run_has_no_finding() {
    for seed in 0..40 {
        assert_eq!(play(stage(seed).run, |_, _| {}).titles(), [""; 0], "seed {seed}");
    }
}

#[test]
fn a_slow_rank_is_blamed_alone_with_its_cost_and_its_gain() {
    for seed in SEEDS {
        let Stage { mut run, ranks, chosen: slow } = stage(seed);
        let extra = run.random.u64(150_000..900_000);
        let played = play(run, |run, _| run.spend(slow, "compute", extra));
        let first = played.first_is("imbalance", [slow]);
        assert_near(first.ticks, STEPS * extra * (ranks as u64 - 1) / ranks as u64);
        assert_near(first.gain, STEPS * extra);
        let title = &first.title;
        assert!(
            title.starts_with(&format!("Rank {slow} spends ")) && title.contains(" in `compute` where rank "),
            "{title}"
        );
        // Of four ranks, as many wait for it in the exchange as in the reduction.
        assert!(title.ends_with("the others wait for it in MPI_Allreduce.") || ranks == 4, "{title}");
        assert!(played.found.len() == 1 && first.doubts.is_empty() && first.pattern == Pattern::Steady);
    }
}

#[test]
fn ranks_that_are_equally_slow_are_all_blamed() {
    let mut run = Simulation::new(8, 0);
    for _ in 0..STEPS {
        for rank in 0..8 {
            run.spend(rank, "compute", if rank < 4 { WORK } else { 3 * WORK });
        }
        run.allreduce();
    }
    assert_eq!(diagnose(run).first_is("imbalance", 4..8).gain, Some((2 * STEPS * WORK) as f64));
}

#[test]
fn one_stall_is_found_where_it_is_and_two_faults_are_told_apart() {
    for seed in SEEDS {
        let Stage { mut run, ranks, chosen: stalled } = stage(seed);
        let when = run.random.u64(..STEPS);
        let slow = (stalled + 3) % ranks;
        let mut stall = Tick(0);
        let played = play(run, |run, step| {
            run.spend(slow, "compute", WORK / 5);
            if step == when {
                stall = Tick(run.now[stalled] + 5 * WORK);
                run.spend(stalled, "write_checkpoint", 12 * WORK);
            }
        });
        let first = played.first_is("imbalance", [stalled]);
        assert!(first.title.starts_with(&format!("Only rank {stalled} runs `write_checkpoint`")), "{}", first.title);
        assert!(first.worst.span.contains(stall) && first.pattern == Pattern::Once);
        played.nth_is(1, "imbalance", [slow]);
    }
}

#[test]
fn a_cost_that_grows_or_comes_at_intervals_is_said_to() {
    let pattern = |ticks_in: fn(u64) -> u64| {
        let fault = |run: &mut Simulation, step| {
            if ticks_in(step) > 0 {
                run.spend(1, "extra", ticks_in(step));
            }
        };
        play(Simulation::new(4, 1), fault).first_is("imbalance", [1]).pattern
    };
    assert_eq!(pattern(|step| step * WORK / 10), Pattern::Growing);
    assert_eq!(pattern(|step| if step % 5 == 4 { 4 * WORK } else { 0 }), Pattern::Periodic);
}

#[test]
fn the_blamed_call_path_is_the_deepest_that_holds_the_excess_and_never_main() {
    let within = |run: &mut Simulation, rank, caller: &str, callees: &[&str], ticks| {
        run.archive.enter(rank, run.now[rank], caller);
        for callee in callees {
            run.spend(rank, callee, ticks);
        }
        run.archive.leave(rank, run.now[rank], caller);
    };
    let kernels = ["a", "b", "c", "d", "e", "f"];
    let ticks_on = |rank| if rank == 1 { WORK } else { WORK / 2 };
    let by_caller = play(Simulation::new(4, 1), |run, _| {
        for rank in 0..4 {
            within(run, rank, "predictor", &["solve"], WORK);
            within(run, rank, "corrector", &["solve"], ticks_on(rank));
        }
    });
    assert_eq!(by_caller.call_path(by_caller.first_is("imbalance", [1])), ["main", "corrector", "solve"]);
    let spread = play(Simulation::new(4, 1), |run, _| {
        for rank in 0..4 {
            within(run, rank, "step", &kernels, ticks_on(rank));
        }
    });
    assert_eq!(spread.call_path(spread.first_is("imbalance", [1])), ["main", "step"]);
    let from_main = play(Simulation::new(4, 1), |run, _| {
        for kernel in kernels {
            run.spend(1, kernel, WORK / 30);
        }
    });
    let first = from_main.first_is("imbalance", [1]);
    assert!(from_main.call_path(first).len() == 2 && first.title.contains(" other functions"), "{}", first.title);
}

#[test]
fn a_late_sender_and_a_late_receiver_are_found_where_work_is_even() {
    for seed in SEEDS {
        for is_receiver in [false, true] {
            let Stage { mut run, ranks, chosen: late } = stage(seed);
            let other = (late + 1 + run.random.usize(..ranks - 1)) % ranks;
            let delay = run.random.u64(400_000..2_000_000);
            let played = play(run, |run, _| {
                run.spend(late, "pack", delay);
                if is_receiver {
                    run.synchronous_message(other, late, 1 << 20)
                } else {
                    run.message(late, other, 1 << 20)
                }
                for rank in (0..ranks).filter(|&rank| rank != late) {
                    run.spend(rank, "pack", delay);
                }
                run.allreduce();
            });
            let first = played.first_is(if is_receiver { "late_receiver" } else { "late_sender" }, [late]);
            assert!(first.title.starts_with(&format!("Rank {other} waits in MPI_")), "{}", first.title);
        }
    }
}

#[test]
fn a_serialised_chain_names_all_that_keep_another_waiting() {
    for seed in SEEDS {
        let Stage { mut run, ranks, .. } = stage(seed);
        let mut order = Vec::from_iter(0..ranks);
        let ticks = run.random.u64(WORK / 2..WORK);
        run.random.shuffle(&mut order);
        let played = play(run, |run, _| {
            for (place, &rank) in order.iter().enumerate() {
                run.spend(rank, "sweep", ticks);
                if let Some(&next) = order.get(place + 1) {
                    run.message(rank, next, 4096);
                }
            }
        });
        let first = played.first_is("serialised_chain", (0..ranks).filter(|&rank| rank != order[ranks - 1]));
        assert_near(first.gain, STEPS * ticks * (ranks as u64 - 1));
    }
}

#[test]
fn a_slowest_rank_that_changes_is_not_taken_for_a_slow_rank() {
    let played = play(Simulation::new(6, 1), |run, step| {
        run.spend(step as usize % 6, "compute", WORK);
        run.allreduce();
    });
    assert!(played.first_is("varying_imbalance", 0..6).pattern == Pattern::Varying && played.found.len() == 1);
}

#[test]
fn receiving_in_the_wrong_order_is_the_receivers_fault_only_if_it_had_work_at_hand() {
    let first_of = |handling| {
        let played = play(Simulation::new(4, 1), |run, _| {
            for sender in 1..4 {
                run.spend(sender, "produce", (4 - sender as u64) * WORK);
            }
            for sender in 1..4 {
                run.message(sender, 0, 8);
                run.spend(0, "merge", handling);
            }
            run.allreduce();
        });
        let first = &played.found[0];
        (first.kind.to_string(), first.lanes.contains(&LaneId(0)))
    };
    assert_eq!(first_of(WORK), ("wrong_order".into(), true));
    assert_eq!(first_of(WORK / 100), ("imbalance".into(), false));
}

#[test]
fn the_slowest_of_many_equal_ranks_in_a_short_run_is_not_blamed() {
    for seed in SEEDS {
        let extra = seed % 2 * WORK / 5;
        let mut run = Simulation::new(128, seed);
        for rank in 0..128 {
            let bell_shaped: u64 = (0..3).map(|_| run.random.u64(..WORK / 20)).sum();
            run.spend(rank, "compute", WORK + if rank == 7 && extra > 0 { WORK / 8 + extra } else { bell_shaped });
        }
        run.allreduce();
        let blamed: Vec<_> = diagnose(run).found.into_iter().flat_map(|finding| finding.lanes).collect();
        assert_eq!(blamed, if extra > 0 { vec![LaneId(7)] } else { Vec::new() }, "seed {seed}");
    }
}

#[test]
fn the_words_fit_who_does_the_work() {
    let title = |extra: fn(usize) -> u64| {
        let fault = |run: &mut Simulation, _| {
            for rank in (0..8).filter(|&rank| extra(rank) > 0) {
                run.spend(rank, "output", extra(rank));
            }
        };
        play(Simulation::new(8, 1), fault).found.remove(0).title
    };
    let few_idle = title(|rank| if rank == 2 { 0 } else { 3 * WORK });
    assert!(
        few_idle.starts_with("Rank 2 spends less time in `output` than the others, and waits for them"),
        "{few_idle}"
    );
    let not_alone = title(|rank| [2 * WORK, WORK / 10, WORK / 10].get(rank).copied().unwrap_or(0));
    assert!(not_alone.starts_with("Rank 0 spends 60.0 ms in `output` where rank 1 spends 3.00 ms"), "{not_alone}");
}

#[test]
fn a_helper_threads_short_wait_does_not_dilute_a_cost() {
    let cost = |has_helpers: bool| {
        let mut run = Simulation::new(4, 1);
        for rank in (0..3).filter(|_| has_helpers) {
            let helper = run.archive.add_thread(rank, "Helper");
            let now = run.now[3];
            let envelope = |peer| Envelope { peer, comm: 0, tag: 7, bytes: 1 };
            run.archive.call(helper, "MPI_Recv", now..now + 900, &[(now + 900, Record::Recv(envelope(3)))]);
            run.now[3] += 100;
            let sent = run.now[3];
            run.archive.call(3, "MPI_Send", sent..sent, &[(sent, Record::Send(envelope(rank)))]);
        }
        play(run, |run, _| run.spend(3, "compute", WORK)).found[0].ticks
    };
    let [helped, alone] = [true, false].map(cost);
    assert!((helped / alone - 1.0).abs() < 0.01, "{helped} for {alone}");
}
