use model::query::Pattern;
use synthetic::{Record, Simulation};

use super::stage::*;

/// The main thread and three workers.
fn team_of(run: &mut Simulation, rank: usize) -> [usize; 4] {
    std::array::from_fn(|thread| if thread == 0 { rank } else { run.archive.add_thread(rank as u32, "Worker") })
}

#[test]
fn a_slow_thread_is_found_and_gets_no_advice_on_loops_without_one() {
    for seed in SEEDS {
        let mut run = Simulation::new(2, seed);
        let teams = [0, 1].map(|rank| team_of(&mut run, rank));
        let slow = run.random.usize(..4);
        let extra = run.random.u64(2 * WORK..4 * WORK);
        let played = play(run, |run, _| {
            for team in &teams {
                run.parallel(team, &[0, 1, 2, 3].map(|thread| WORK + if thread == slow { extra } else { 0 }));
            }
        });
        let first = played.first_is("thread_imbalance", [slow, 4 + slow]);
        assert!(first.title.contains("`loop`") && !first.advice.contains("schedule("), "{}", first.title);
        assert_near(first.gain, STEPS * extra);
        assert!(played.nth_is(1, "serial_section", [0, 4]).title.contains("`compute`"));
    }
}

#[test]
fn a_master_thread_that_is_slow_in_two_loops_is_not_said_to_run_main_alone() {
    let mut run = Simulation::new(1, 1);
    let worker = run.archive.add_thread(0, "Worker");
    // Only the master is inside this construct, which is no parallel region.
    let around = ["!$omp target data", "solve"];
    for name in around {
        run.archive.enter(0, run.now[0], name);
    }
    for name in ["first", "second"].repeat(20) {
        let start = run.now[0];
        let parallel = format!("!$omp parallel for @{name}");
        for (location, ticks) in [(0, 2 * WORK), (worker, WORK)] {
            run.archive.enter(location, start, &parallel);
            run.archive.call(location, name, start..start + ticks, &[]);
            run.archive.call(location, "!$omp implicit barrier", start + ticks..start + 2 * WORK + 1, &[]);
            run.archive.leave(location, start + 2 * WORK + 1, &parallel);
        }
        run.now[0] += 2 * WORK + 1;
        run.spend(0, "serial", WORK / 4);
    }
    for name in around.into_iter().rev() {
        run.archive.leave(0, run.now[0], name);
    }
    let played = diagnose(run);
    let mut blamed = [0, 1].map(|nth| *played.call_path(played.nth_is(nth, "thread_imbalance", [0])).last().unwrap());
    blamed.sort_unstable();
    assert_eq!(blamed, ["first", "second"]);
    assert!(played.found[0].advice.contains("schedule(dynamic)"));
    assert_eq!(played.call_path(played.nth_is(2, "serial_section", [0])).last(), Some(&"serial"));
}

#[test]
fn threads_that_queue_for_a_lock_blame_what_is_done_under_it() {
    let mut run = Simulation::new(1, 1);
    let team = team_of(&mut run, 0);
    for _ in 0..STEPS {
        let start = run.now[0];
        let end = start + 4 * WORK + 10;
        for (place, thread) in (0..).zip(team) {
            let got = start + place * WORK;
            let released = got + WORK;
            run.archive.enter(thread, start, "!$omp parallel");
            run.archive.call(thread, "omp_set_lock", start..got, &[(got, Record::Acquire { lock: 0 })]);
            run.archive.call(thread, "update", got..released, &[]);
            run.archive.call(thread, "omp_unset_lock", released..released, &[(released, Record::Release { lock: 0 })]);
            run.archive.call(thread, "!$omp implicit barrier", released..end, &[]);
            run.archive.leave(thread, end, "!$omp parallel");
        }
        run.now[0] = end;
    }
    let played = diagnose(run);
    let first = played.first_is("lock_contention", 0..3);
    assert_eq!(played.call_path(first), ["main", "!$omp parallel", "update"]);
    assert_near(first.ticks, 3 * STEPS * WORK);
    assert_near(first.gain, 3 * STEPS * WORK);
}

#[test]
fn a_rank_whose_whole_team_is_slow_gains_all_of_its_excess_beside_a_small_one_at_its_barrier() {
    let mut run = Simulation::new(4, 1);
    let teams = [0, 1, 2, 3].map(|rank| team_of(&mut run, rank));
    for _ in 0..STEPS {
        for (rank, team) in teams.iter().enumerate() {
            let ticks = if rank == 2 { 2 * WORK } else { WORK };
            run.parallel(team, &[ticks, ticks - 500, ticks - 200, ticks - 900]);
        }
        run.allreduce();
        run.allreduce();
    }
    let played = diagnose(run);
    let first = played.first_is("imbalance", [8]);
    assert_near(first.gain, STEPS * WORK);
    assert_eq!(first.pattern, Pattern::Steady);
}

/// As OMPT reports it: a worker leaves a region's barrier only when the next region starts.
fn through_ompt(serial: u64, slow_worker: u64) -> Played {
    let mut run = Simulation::new(1, 1);
    let team = team_of(&mut run, 0);
    for thread in team {
        run.archive.enter(thread, run.now[0], if thread == 0 { "OpenMP implicit task" } else { "Working" });
    }
    for _ in 0..STEPS {
        let start = run.now[0];
        let end = start + slow_worker + 10;
        run.archive.enter(0, start, "OpenMP parallel");
        for thread in team {
            let done = start + if thread == team[3] { slow_worker } else { WORK };
            let left = if thread == 0 { end } else { end + serial };
            run.archive.enter(thread, start, "OpenMP implicit task");
            run.archive.call(thread, "OpenMP loop", start..done, &[]);
            run.archive.call(thread, "OpenMP implicit barrier", done..left, &[]);
            run.archive.leave(thread, left, "OpenMP implicit task");
        }
        run.archive.leave(0, end, "OpenMP parallel");
        run.now[0] = end;
        run.spend(0, "set_up", serial);
    }
    run.archive.leave(0, run.now[0], "OpenMP implicit task");
    diagnose(run)
}

#[test]
fn workers_that_stay_in_a_barrier_between_regions_are_idle() {
    let played = through_ompt(3 * WORK, WORK);
    let first = played.first_is("serial_section", [0]);
    assert_eq!((played.found.len(), played.call_path(first).last()), (1, Some(&"set_up")));
    assert_near(first.gain, 3 * STEPS * WORK);
    let played = through_ompt(10, 3 * WORK);
    assert_near(played.first_is("thread_imbalance", [3]).gain, 2 * STEPS * WORK);
    assert_eq!(played.found.len(), 1);
}
