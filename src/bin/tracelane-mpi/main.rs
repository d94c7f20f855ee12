//! Builds an index with all the ranks of an MPI job. docs/cluster.md is its manual.

mod post;
mod ranks;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Parser;
use engine::Ranks;
use model::query::BuildIndex;
use model::{Failure, text};
use mpi::Threading;
use mpi::traits::Communicator;
use platform::fatal::{self, Guarded};
use platform::scratch::Overflowing;

use post::Post;
use ranks::MpiRanks;

#[global_allocator]
static ALLOCATOR: Guarded<Overflowing<mimalloc::MiMalloc>> = Guarded(Overflowing(mimalloc::MiMalloc));

/// Builds tracelane's index of an archive with all the ranks of an MPI job.
#[derive(Parser)]
#[command(
    name = "tracelane-mpi",
    version,
    after_help = "Example:\n  mpirun -n 16 tracelane-mpi index run/ --folder /scratch/me"
)]
enum Arguments {
    /// Write an index, with which an archive opens at once and need not fit in memory
    Index(Index),
}

#[derive(clap::Args)]
struct Index {
    /// The .otf2 file, or a folder that holds one archive
    archive: PathBuf,
    /// Write it here, and not in the cache folder; later opens still find it. All nodes must share it
    #[arg(long, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Make one run of all the OTF2 archives in the folder
    #[arg(long)]
    merge: bool,
    /// How many threads each rank uses [default: its part of its node's cores]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Print each phase's time on rank 0, and what the ranks exchanged, on standard error
    #[arg(long)]
    timings: bool,
}

fn say(line: &str) {
    use std::io::Write;
    _ = writeln!(std::io::stderr(), "{}", text::printable_lines(line));
}

fn index(options: &Index, ranks: &Arc<MpiRanks>) -> Result<(), Failure> {
    // Zero leaves it to rayon.
    let unasked = if std::env::var_os("RAYON_NUM_THREADS").is_some() {
        0
    } else {
        platform::process::cores_among(ranks.on_this_machine)
    };
    let threads = options.threads.map_or(unasked, usize::from);
    // It fails only if the pool is there already, or no thread can start, which its first use reports.
    _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    let question = BuildIndex {
        archive: options.archive.as_path().into(),
        merges: options.merge,
        folder: options.folder.clone().map(Into::into),
    };
    let built = engine::index_together(&question, platform::folders::cache().as_deref(), ranks.clone())?;
    // The others also wait here, and asleep, until the leader no longer needs a core.
    let exchanged = ranks.exchanged_by_all();
    let Some(built) = built else { return Ok(()) };
    let diagnostics = &built.index.diagnostics;
    for warning in report::warnings::of_losses(diagnostics).into_iter().chain(report::warnings::of_flaws(diagnostics)) {
        say(&format!("warning: {warning}"));
    }
    if options.timings {
        say(&report::timings::lines(&built.timings).join("\n"));
        say(&format!("exchanged {} among {} ranks", text::bytes(exchanged), ranks.count()));
    }
    println!("Wrote {} ({})", text::printable(&built.index.path.to_string()), text::bytes(built.index.bytes));
    Ok(())
}

fn main() -> ExitCode {
    let Arguments::Index(options) = Arguments::parse();
    let Some((universe, _)) = mpi::initialize_with_threading(Threading::Funneled) else { return ExitCode::FAILURE };
    fatal::install(fatal::Work::Indexing);
    platform::output::tidy_up_on_signal();
    let world = universe.world();
    let (post, ranks) = Post::new(&world);
    let outcome = post.serve_during(std::thread::spawn(move || index(&options, &Arc::new(ranks))));
    let message = match outcome {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(failure)) => failure.to_string(),
        Err(_) => "The work failed, which is a bug in tracelane.".into(),
    };
    if world.rank() == 0 {
        say(&format!("tracelane-mpi: {message}"));
    } else {
        // Mostly all ranks fail alike, and then the leader's message is enough.
        std::thread::sleep(Duration::from_secs(1));
        say(&format!("tracelane-mpi, rank {}: {message}", world.rank()));
    }
    platform::output::delete_unfinished();
    if world.size() > 1 {
        world.abort(1);
    }
    ExitCode::FAILURE
}
