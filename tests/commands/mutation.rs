//! Runs the binary on damaged copies of our own archives, under caps on memory and time. `make fuzz` runs more of them.

use std::collections::BTreeMap;
use std::fs;

use rayon::prelude::*;
use synthetic::{Archive, ClockOffset, Record};

use super::sandbox::{BINARY, Outcome, Sandbox};

const COMMANDS: &[&str] = &[
    "info run",
    "profile run --format csv",
    "messages run --unmatched",
    "collectives run",
    "matrix run",
    "transfers run",
    "devices run",
    "counters run",
    "io run",
    "events run",
    "glossary run",
    "findings run",
    "findings run --repair-clocks",
    "causes run",
    "efficiency run --parts 3",
    "export run -o out.json",
    "render run -o out.svg --size 500x320 --colour waiting --critical-path",
    "render run -o out.svg --size 500x320",
];

fn archive(seed: u64) -> Archive {
    // The large one has event files of several chunks.
    let mut archive = match seed % 16 {
        0 => synthetic::tangle(seed, 160_000),
        1..4 => synthetic::example(),
        4..10 => synthetic::medley(),
        _ => synthetic::tangle(seed, 600),
    };
    for location in &mut archive.locations {
        let (first, _) = location.records[0];
        location.records.splice(
            ..0,
            [(first, Record::ProgramBegin { arguments: 2 }), (first, Record::BufferFlush { until: first + 9 })],
        );
        location.region_mapping = (0..archive.regions.len() as u32).collect();
        location.clock_offsets =
            vec![ClockOffset { time: first, offset: 0 }, ClockOffset { time: first + 1000, offset: 3 }];
    }
    archive
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Opened,
    Salvaged,
    Refused,
    Crashed { seed: u64, command: &'static str, code: Option<i32>, said: String },
}

/// How the binary ended on the copy that `seed` damages.
fn ending(seed: u64) -> Ending {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(seed);
    archive(seed).write(&sandbox.path("run")).unwrap();
    for _ in 0..random.usize(1..3) {
        let name = match (random.u8(..10), random.u8(..5)) {
            (0, _) => "run/traces.otf2".into(),
            (1..4, _) => "run/traces.def".into(),
            (4..6, location) => format!("run/traces/{location}.def"),
            (6, _) if sandbox.path("run/traces.marker").exists() => "run/traces.marker".into(),
            (_, location) => format!("run/traces/{location}.evt"),
        };
        fs::write(sandbox.path(&name), synthetic::mutated(&sandbox.read(&name), &mut random)).unwrap();
    }
    let command = COMMANDS[random.usize(..COMMANDS.len())];
    // The cap on processor time only tells a hang from an answer.
    let capped = format!("ulimit -v 2000000; ulimit -t 20; exec \"$0\" {command}");
    let Outcome { code, err: said, .. } =
        Outcome::of(sandbox.command("sh").args(["-c", &capped, BINARY]).env("RAYON_NUM_THREADS", "2"));
    let names_a_file = said.contains("/run/traces");
    match code {
        _ if said.contains("[OTF2]") || said.contains("panicked") => Ending::Crashed { seed, command, code, said },
        Some(0) if names_a_file => Ending::Salvaged,
        Some(0) => Ending::Opened,
        Some(1) if names_a_file => Ending::Refused,
        _ => Ending::Crashed { seed, command, code, said },
    }
}

#[test]
fn no_mutation_hangs_or_crashes() {
    let count = std::env::var("MUTATIONS").map_or(200, |count| count.parse().unwrap());
    let mut tally = BTreeMap::<Ending, u64>::new();
    for ending in (0..count).into_par_iter().map(ending).collect::<Vec<_>>() {
        *tally.entry(ending).or_default() += 1;
    }
    println!("{count} mutated archives: {tally:?}");
    // Mutations that miss one of these are too mild, or too wild.
    assert_eq!(Vec::from_iter(tally.into_keys()), [Ending::Opened, Ending::Salvaged, Ending::Refused]);
}
