//! What must not depend on how an archive is reached.

use synthetic::Archive;

pub const REPORTS: &[&str] = &[
    "info run --format json",
    "profile run --format json",
    "messages run --unmatched --format json",
    "collectives run --format json",
    "matrix run --format json",
    "transfers run --format json",
    "devices run --format json",
    "counters run --format json",
    "io run --format json",
    "events run --format json",
    "findings run --format json",
    "findings run --repair-clocks --format json",
    "waits run --per-rank --format json",
    "causes run --format json",
    "critical-path run --format json",
    "efficiency run --parts 5 --format json",
    "call-tree run --format json",
    "report run -o -",
    "compare run run --format json",
    "compare run run --by-path --format json",
    "glossary run",
    "export run -o -",
];

pub fn archives() -> [Archive; 5] {
    let mut skewed = synthetic::example();
    for (time, _) in &mut skewed.locations[2].records {
        *time += 3_000_000;
    }
    let empty = Archive::mpi(1, 1);
    [synthetic::example(), skewed, synthetic::medley(), synthetic::tangle(2, 20_000), empty]
}
