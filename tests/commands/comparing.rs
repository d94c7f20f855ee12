//! `compare`, as a person reads it and as a CI job uses it.

use synthetic::Simulation;

use super::sandbox::Sandbox;

/// Four steps, in which the last rank computes `extra` ticks longer.
fn write(sandbox: &Sandbox, name: &str, ranks: usize, ticks: u64, extra: u64) {
    let mut run = Simulation::new(ranks, 0);
    for _ in 0..4 {
        for rank in 0..ranks {
            run.spend(rank, "compute", ticks + if rank == ranks - 1 { extra } else { 0 });
        }
        run.allreduce();
    }
    run.finish().write(&sandbox.path(name)).unwrap();
}

#[test]
fn a_longer_run_fails_only_above_the_limit_and_the_reason_is_given() {
    let sandbox = Sandbox::new();
    write(&sandbox, "before", 4, 10_000_000, 0);
    write(&sandbox, "after", 4, 10_000_000, 1_000_000);
    sandbox.run("compare before after --fail-above 5%").says(3, &["5.0%"]);
    sandbox.run("compare before after --fail-above 12 %").says(0, &[]);
    sandbox.run("compare after before --fail-above 0%").says(0, &[]);
    sandbox.run("compare before after --fail-above 0.05").says(2, &["such as 5%"]);
    let rows = sandbox.run("compare before after --by-path --format json").json();
    assert_eq!(rows[0]["reason"], "waits longer, mostly for compute");
    assert_eq!(rows[1]["reason"], "slower on rank 3, with 44.0 ms");
}

#[test]
fn runs_on_other_numbers_of_ranks_are_compared_per_rank() {
    let sandbox = Sandbox::new();
    write(&sandbox, "two", 2, 400_000_000, 0);
    write(&sandbox, "eight", 8, 200_000_000, 0);
    let row = &sandbox.run("compare two eight --format json").json()[0];
    assert!(row["region"] == "compute" && row["ratio"] == 0.5 && row["exclusive_b_s"] == 6.4, "{row}");
    assert!(sandbox.run("compare two eight").out.contains("a speed-up of 2.00: an efficiency of 50.0%"));
}
