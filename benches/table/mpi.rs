//! `tracelane-mpi index` on a billion events, with one thread for each rank.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::timing::{Memory, command, folder, row, run, stencil};

struct Job {
    seconds: f64,
    /// Of the rank that took most.
    memory: Memory,
}

fn start_afresh(names: &[&str]) {
    run("\"$0\" index --delete-all");
    run("sync");
    // The job before this one has pushed some of them out of the page cache.
    for name in names {
        run(&format!("cat {name}/traces/* >/dev/null"));
    }
}

/// The seconds of two jobs at once that share nothing, each on half as many events. It is what the machine allows two ranks.
fn index_halves_apart() -> f64 {
    const HALVES: [&str; 2] = ["first-half", "second-half"];
    for name in HALVES {
        stencil(name, 128, 75_000);
    }
    start_afresh(&HALVES);
    let started = Instant::now();
    std::thread::scope(|scope| {
        for name in HALVES {
            scope.spawn(move || run(&format!("env RAYON_NUM_THREADS=1 \"$0\" index {name}")));
        }
    });
    let seconds = started.elapsed().as_secs_f64();
    run("\"$0\" index --delete-all");
    for name in HALVES {
        fs::remove_dir_all(folder().join(name)).unwrap();
    }
    seconds
}

fn index(name: &str, ranks: usize) -> Job {
    start_afresh(&[name]);
    let note = |rank| folder().join(format!("rank-{rank}"));
    for rank in 0..ranks {
        _ = fs::remove_file(note(rank));
    }
    let line = format!(
        "mpirun --allow-run-as-root --oversubscribe -n {ranks} sh -c \
         'echo $$ >rank-$OMPI_COMM_WORLD_RANK; exec \"$0\" index {name} --threads 1 --timings' \"$0-mpi\""
    );
    let started = Instant::now();
    let mut job = command(&line).stdout(Stdio::null()).spawn().unwrap();
    let mut memory = Memory::default();
    while job.try_wait().unwrap().is_none() {
        for id in (0..ranks).filter_map(|rank| fs::read_to_string(note(rank)).ok()?.trim().parse().ok()) {
            memory.observe(id);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(job.wait().unwrap().success(), "{line}");
    Job { seconds: started.elapsed().as_secs_f64(), memory }
}

pub fn measure() {
    const ROUNDS: usize = 5;
    let apart = index_halves_apart();
    stencil("1G", 256, 75_000);
    // They take turns, so that a slow spell of the machine hits both alike.
    let rounds = [(); ROUNDS].map(|()| [1, 2].map(|ranks| index("1G", ranks)));
    let [of_one, of_two] = [0, 1].map(|nth| {
        let mut jobs = rounds.each_ref().map(|round| &round[nth]);
        jobs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        jobs
    });
    let [one, two] = [of_one, of_two].map(|jobs| jobs[ROUNDS / 2]);
    let four = index("1G", 4);
    let listed = |jobs: [&Job; ROUNDS]| jobs.map(|job| format!("{:.1}", job.seconds)).join(", ");
    row(
        "1G: 2 ranks' speed over 1 rank's",
        one.seconds / two.seconds,
        format!("medians of {} s and of {} s", listed(of_two), listed(of_one)),
    );
    row("1G: the same for two jobs on its halves that share nothing", one.seconds / apart, format!("{apart:.0} s"));
    row(
        "1G: memory that no file backs, the largest of 4 ranks over 1 rank",
        four.memory.anonymous / one.memory.anonymous,
        format!(
            "{:.2} and {:.2} GB; with mapped files {:.2} and {:.2} GB",
            four.memory.anonymous / 1e9,
            one.memory.anonymous / 1e9,
            four.memory.peak / 1e9,
            one.memory.peak / 1e9
        ),
    );
    run("\"$0\" index --delete-all");
}
