//! `tracelane-mpi`, under a real mpirun.

use std::process::{Command, Stdio};

use crate::commands::every_report::{self, REPORTS};
use crate::commands::sandbox::{Outcome, Sandbox};
use crate::processes::eventually;

const BINARY: &str = env!("CARGO_BIN_EXE_tracelane-mpi");

fn mpirun(sandbox: &Sandbox, ranks: usize) -> Command {
    let mut command = sandbox.command("mpirun");
    command.args(["-n", &ranks.to_string()]).env("TMPDIR", sandbox.path(""));
    // Open MPI's settings, which others ignore. The last two keep it on this machine.
    command.envs([
        ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
        ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
        ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
        ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
        ("OMPI_MCA_pml", "ob1"),
        ("OMPI_MCA_btl", "self,vader"),
    ]);
    command
}

fn index(sandbox: &Sandbox, ranks: usize, arguments: &str) -> Outcome {
    Outcome::of(mpirun(sandbox, ranks).args([BINARY, "index"]).args(arguments.split(' ')))
}

#[track_caller]
fn assert_same_reports(sandbox: &Sandbox, rank_counts: &[usize], options: &str) {
    let reports =
        |flag: &str| Vec::from_iter(REPORTS.iter().map(|command| sandbox.run(&format!("{command} {options} {flag}"))));
    let expected = reports("--no-index");
    for &ranks in rank_counts {
        index(sandbox, ranks, format!("run {options}").trim()).says(0, &[]);
        assert!(sandbox.run(&format!("info run {options} --timings")).err.contains("mapping index"));
        for ((command, expected), found) in REPORTS.iter().zip(&expected).zip(reports("")) {
            found.says(0, &[]);
            assert!(found.out == expected.out, "{command} differs with {ranks} ranks");
            assert_eq!(found.err, expected.err, "{command} with {ranks} ranks");
        }
    }
}

#[test]
fn every_report_is_the_same_for_any_number_of_ranks() {
    for archive in every_report::archives() {
        let sandbox = Sandbox::new();
        archive.write(&sandbox.path("run")).unwrap();
        assert_same_reports(&sandbox, &[1, 3, 9], "");
    }
}

#[test]
fn damaged_and_merged_archives_give_the_same_reports_too() {
    let sandbox = Sandbox::with_example();
    sandbox.put("run/traces/1.evt", &sandbox.read("run/traces/1.evt")[..1000]);
    std::fs::remove_file(sandbox.path("run/traces/6.evt")).unwrap();
    sandbox.put("run/traces/77.evt", "left over");
    assert_same_reports(&sandbox, &[2, 5], "");

    let sandbox = Sandbox::new();
    synthetic::example().write(&sandbox.path("run/a")).unwrap();
    synthetic::medley().write(&sandbox.path("run/b")).unwrap();
    assert_same_reports(&sandbox, &[3], "--merge");
}

#[test]
fn exchanges_of_several_pieces_arrive_whole() {
    let sandbox = Sandbox::new();
    super::memory::ping_pong(200_000).write(&sandbox.path("run")).unwrap();
    index(&sandbox, 2, "run").says(0, &[]);
    for command in ["findings run", "messages run --format csv"] {
        assert!(sandbox.run(command).out == sandbox.run(&format!("{command} --no-index")).out, "{command}");
    }
    assert!(sandbox.uses_index());
}

#[test]
fn ranks_that_share_long_replays_find_the_same_gains() {
    let mut run = synthetic::Simulation::new(16, 1);
    for _ in 0..12_000 {
        for (slow_rank, function) in [(3, "solve"), (9, "assemble")] {
            for rank in 0..16 {
                run.compute(rank, function, if rank == slow_rank { 150_000 } else { 100_000 });
            }
            run.allreduce();
        }
    }
    let sandbox = Sandbox::new();
    run.finish().write(&sandbox.path("run")).unwrap();
    let expected = sandbox.run("findings run --format json --no-index");
    assert_eq!(expected.out.matches(r#""imbalance""#).count(), 2, "{}", expected.out);
    for ranks in [2, 7] {
        index(&sandbox, ranks, "run").says(0, &[]);
        assert!(sandbox.uses_index());
        assert_eq!(sandbox.run("findings run --format json").out, expected.out, "{ranks} ranks");
    }
}

#[test]
fn a_missing_archive_or_a_full_disk_ends_the_job_with_its_cause() {
    let sandbox = Sandbox::new();
    index(&sandbox, 3, "run").says(1, &["tracelane-mpi", "run"]);
    super::memory::ping_pong(200_000).write(&sandbox.path("run")).unwrap();
    // It leaves room for MPI's own files.
    let limited = "trap '' XFSZ; ulimit -f 20000; exec \"$0\" index run";
    Outcome::of(mpirun(&sandbox, 2).args(["sh", "-c", limited, BINARY])).says(1, &["index cannot be written"]);
    assert_eq!(sandbox.files_in("cache/tracelane").len(), 0);
}

#[test]
fn a_killed_rank_ends_the_job_and_leaves_no_file() {
    for victim in 0..2 {
        let sandbox = Sandbox::new();
        super::memory::ping_pong(1_000_000).write(&sandbox.path("run")).unwrap();
        let noting = "echo $$ >rank-${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; exec \"$0\" index run";
        let job = mpirun(&sandbox, 2)
            .args(["sh", "-c", noting, BINARY])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let has_begun = |file: &std::path::PathBuf| file.metadata().is_ok_and(|file| file.len() > 1 << 20);
        eventually("the first columns", || sandbox.files_in("cache/tracelane").into_iter().find(has_begun));
        Outcome::of(sandbox.command("sh").args(["-c", &format!("kill -9 $(cat rank-{victim})")])).says(0, &[]);
        let outcome = Outcome::from(job.unwrap().wait_with_output().unwrap());
        assert!(outcome.code != Some(0) && (outcome.out + &outcome.err).contains("Killed"));
        assert_eq!(sandbox.files_in("cache/tracelane").len(), 0, "rank {victim}");
    }
}
