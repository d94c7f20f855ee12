//! Small runs that several tests open.

use synthetic::{Archive, Simulation};

/// Rank 1 computes `slower_by` ticks longer in each step, and then sends to rank 0.
pub fn four_steps(slower_by: u64) -> Archive {
    let mut run = Simulation::new(2, 0);
    for _ in 0..4 {
        run.spend(0, "compute", 1_000_000);
        run.spend(1, "compute", 1_000_000 + slower_by);
        run.message(1, 0, 8);
    }
    run.finish()
}

/// The calls `a`, `b` and `c` on the first of so many ranks.
pub fn three_calls(ranks: u32) -> Archive {
    let mut archive = Archive::mpi(ranks, ranks);
    archive.call(0, "a", 0..300, &[]);
    archive.call(0, "b", 300..700, &[]);
    archive.call(0, "c", 800..1000, &[]);
    archive
}
