//! Time that is lost other than by waiting for somebody's work.

use model::query::Pattern;
use model::{Diagnostic, Filter};
use synthetic::{Envelope, File, Record, Simulation};

use super::stage::*;
use crate::findings::diagnosis;
use crate::losses::Account;
use crate::sums;
use crate::testing::filtered;

#[test]
fn a_flood_of_small_messages_is_found() {
    for seed in SEEDS {
        let Stage { mut run, ranks, chosen: from } = stage(seed);
        let to = (from + 1) % ranks;
        let count = run.random.usize(300..900);
        let bytes = run.random.u64(..500);
        let played = play(run, |run, _| {
            for _ in 0..count {
                run.message(from, to, bytes);
            }
        });
        played.first_is("small_messages", [from.min(to), from.max(to)]);
    }
}

#[test]
fn a_run_that_is_mostly_in_bulk_transfers_is_said_to_be() {
    for seed in SEEDS {
        let Stage { mut run, ranks, .. } = stage(seed);
        let ticks = run.random.u64(WORK / 2..9 * WORK);
        let played = play(run, |run, _| {
            run.allreduce();
            let start = run.now[0];
            let operation = synthetic::Collective { operation: synthetic::ALLREDUCE, comm: 0, root: 0, bytes: 1 << 24 };
            let records = [(start, Record::CollectiveBegin), (start + ticks, Record::CollectiveEnd(operation))];
            for rank in 0..ranks {
                run.archive.call(rank, "MPI_Allgather", start..start + ticks, &records);
                run.now[rank] += ticks;
            }
        });
        let first = played.first_is("communication", 0..ranks);
        assert!(first.title.starts_with("Moving data") && first.title.ends_with("`MPI_Allgather`."), "{}", first.title);
        assert_near(first.ticks, STEPS * ticks);
        assert_near(first.gain, STEPS * ticks);
    }
}

#[test]
fn time_that_nothing_explains_is_said_to_be_and_blames_nobody() {
    for seed in SEEDS {
        let Stage { run, chosen: victim, .. } = stage(seed);
        let played = play(run, |run, _| run.spend(victim, "MPI_Wait", 2 * WORK));
        let first = played.first_is("unexplained", []);
        assert!(first.title.contains("`MPI_Wait`") && first.title.ends_with("cannot be told."), "{}", first.title);
        assert_near(first.ticks, 2 * STEPS * WORK);
        assert_eq!(played.found.len(), 1);
        assert_eq!(sums::causes(&played.scope, played.span).unwrap()[0].loss.account, Account::Unexplained);
    }
}

#[test]
fn a_slow_rank_is_named_where_the_waiting_for_it_is_not_recorded() {
    for seed in SEEDS {
        let Stage { run, ranks, chosen: slow } = stage(seed);
        let played = play(run, |run, _| {
            for rank in 0..ranks {
                run.spend(rank, if rank == slow { "compute" } else { "MPI_Wait" }, 3 * WORK);
            }
        });
        assert_eq!(played.first_is("load_imbalance", [slow]).gain, None);
    }
}

#[test]
fn a_slow_writer_is_found_with_its_bytes_and_rate() {
    const WRITE: u8 = 1;
    let mut run = Simulation::new(4, 1);
    run.archive.files = vec![File { name: "/out", io_paradigm: "MPI-IO" }];
    let played = play(run, |run, id| {
        let start = run.now[2];
        let bytes = 1 << 20;
        let begin = Record::IoBegin { handle: 0, mode: WRITE, bytes, id };
        let records = [(start, begin), (start + 2 * WORK, Record::IoComplete { handle: 0, bytes, id })];
        run.archive.call(2, "MPI_File_write_at", start..start + 2 * WORK, &records);
        run.now[2] += 2 * WORK;
    });
    let first = played.first_is("slow_io", [2]);
    assert!(
        first.evidence.contains("30 MiB there in 30 operations, which take 60.0 ms: 500 MiB/s"),
        "{}",
        first.evidence
    );
    assert_near(first.gain, 2 * STEPS * WORK);
}

#[test]
fn a_function_that_slows_down_everywhere_is_found_and_one_that_jumps_once_is_not() {
    let growing = play(Simulation::new(4, 1), |run, step| spend_on_all(run, "search", WORK + step * WORK / 10));
    let first = growing.first_is("slowdown", 0..4);
    assert!(growing.call_path(first) == ["main", "search"] && first.pattern == Pattern::Growing);
    // The first stage's six calls take a quarter longer than the very first.
    assert_near(first.gain, (0..STEPS).sum::<u64>() * WORK / 10 - STEPS * WORK / 4);
    let jumping =
        play(Simulation::new(4, 1), |run, step| spend_on_all(run, "search", if step < 20 { WORK } else { 5 * WORK }));
    assert_eq!(jumping.titles(), [""; 0]);
}

#[test]
fn an_idle_gpu_is_found_and_a_busy_one_is_not() {
    for seed in SEEDS {
        let Stage { mut run, ranks, .. } = stage(seed);
        let is_busy = seed % 3 == 0;
        let ticks = if is_busy { 9 * WORK } else { run.random.u64(WORK / 10..WORK) };
        let streams: Vec<_> = (0..ranks).map(|rank| run.archive.add_thread(rank as u32, "CUDA[0:1]")).collect();
        let played = play(run, |run, _| {
            for (rank, &stream) in streams.iter().enumerate() {
                run.kernel(rank, stream, ticks);
            }
        });
        if is_busy {
            assert_eq!(played.titles(), [""; 0]);
        } else {
            let first = played.first_is("idle_gpu", (0..ranks).map(|rank| 2 * rank + 1));
            assert_eq!(first.ticks, (played.span.ticks() - STEPS * ticks) as f64);
        }
    }
}

#[test]
fn an_idle_gpu_goes_with_the_group_of_kernels() {
    let mut run = Simulation::new(1, 0);
    let stream = run.archive.add_thread(0, "CUDA[0:1]");
    run.compute(0, "compute", 9 * WORK);
    run.kernel(0, stream, WORK);
    let whole = diagnose(run).scope;
    let kinds_without = |group| {
        let hidden_groups = [whole.legend().find_group(group).unwrap()].into();
        let mut scope = filtered(&whole.trace, Filter { hidden_groups, ..Default::default() });
        scope.analysis = whole.analysis.clone();
        Vec::from_iter(
            diagnosis(&scope, scope.trace.clock.run).unwrap().findings.into_iter().map(|finding| finding.kind),
        )
    };
    assert_eq!(["MPI", "GPU kernels"].map(kinds_without), [vec!["idle_gpu"], vec![]]);
}

#[test]
fn distortion_by_the_measurement_is_not_blamed_on_the_program() {
    for seed in SEEDS {
        let Stage { mut run, ranks, chosen: rank } = stage(seed);
        let when = run.random.u64(..STEPS);
        let pause = run.random.u64(3 * WORK..20 * WORK);
        let flushed = play(run, |run, step| {
            if step == when {
                let start = run.now[rank];
                run.archive.call(
                    rank,
                    "compute",
                    start..start + pause,
                    &[(start, Record::BufferFlush { until: start + pause })],
                );
                run.now[rank] += pause;
            }
        });
        let first = flushed.first_is("buffer_flushes", [rank]);
        assert!(first.worst.span.ticks() == pause && flushed.found.len() == 1);
        assert_near(first.gain, pause);
        assert_eq!(sums::causes(&flushed.scope, flushed.span).unwrap()[0].loss.account, Account::Tracer);

        let short = play(stage(seed).run, |run, _| {
            for _ in 0..500 + 30 * seed {
                spend_on_all(run, "at", 300);
            }
        });
        assert!(short.first_is("short_calls", 0..ranks).title.contains("`at`"));
    }
}

#[test]
fn a_finding_has_a_caveat_only_for_a_fault_that_is_large_beside_it() {
    let doubts = |ticks| {
        let played = play(Simulation::new(4, 1), |run, _| {
            run.spend(2, "compute", 4 * WORK);
            let unmatched = Record::Send(Envelope { peer: 1, comm: 0, tag: 9, bytes: 1 });
            run.archive.call(0, "MPI_Ssend", run.now[0]..run.now[0] + ticks, &[(run.now[0], unmatched)]);
            run.now[0] += ticks;
        });
        played.first_is("imbalance", [2]).doubts.clone()
    };
    assert_eq!(doubts(1000), []);
    assert_eq!(doubts(2 * WORK), [Diagnostic::UnmatchedSend]);
}
