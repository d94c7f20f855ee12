//! Damaged copies of our own OTF2 archives.

use std::fs;

use synthetic::{Archive, ClockOffset, Record};

use super::{Ending, Trial, tally};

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

fn damage_and_run(trial: &mut Trial) -> Ending {
    let Trial { sandbox, random, seed } = trial;
    archive(*seed).write(&sandbox.path("run")).unwrap();
    for _ in 0..random.usize(1..3) {
        let name = match (random.u8(..10), random.u8(..5)) {
            (0, _) => "run/traces.otf2".into(),
            (1..4, _) => "run/traces.def".into(),
            (4..6, location) => format!("run/traces/{location}.def"),
            (6, _) if sandbox.path("run/traces.marker").exists() => "run/traces.marker".into(),
            (_, location) => format!("run/traces/{location}.evt"),
        };
        fs::write(sandbox.path(&name), synthetic::mutated(&sandbox.read(&name), random)).unwrap();
    }
    trial.any_command("run", "/run/traces")
}

#[test]
fn otf2_archives() {
    assert_eq!(tally("OTF2 archives", 200, damage_and_run), [Ending::Opened, Ending::Salvaged, Ending::Refused]);
}
