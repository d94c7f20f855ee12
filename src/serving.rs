//! The `serve` command.

use std::io;

use model::Connect;

/// A login node is shared by all of a cluster's users.
const THREADS_ON_A_LOGIN_NODE: usize = 4;

#[derive(Debug, thiserror::Error)]
#[error(
    "`serve` got bytes that are no query: {0}.\nIt is for another tracelane to start, as `tracelane HOST:PATH` does."
)]
pub struct BadRequest(io::Error);

pub fn run(threads: Option<usize>, connect: &Connect) -> Result<(), BadRequest> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let is_in_job = ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"].iter().any(|name| std::env::var_os(name).is_some());
    let threads = threads.unwrap_or(if is_in_job { cores } else { cores.min(THREADS_ON_A_LOGIN_NODE) });
    // It fails only if the pool is there already.
    _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    platform::output::tidy_up_on_signal();
    remote::serve(io::stdin().lock(), io::stdout(), connect).map_err(BadRequest)
}
