//! The number of cores changes no report.

use super::sandbox::{BINARY, Outcome, Sandbox};

#[test]
fn one_large_location_gives_the_same_reports_when_cores_share_it() {
    let mut archive = synthetic::tangle(3, 700_000);
    let mut records: Vec<_> = archive.locations.iter_mut().flat_map(|location| location.records.drain(..)).collect();
    records.sort_by_key(|&(time, _)| time);
    archive.locations[0].records = records;
    let sandbox = Sandbox::new();
    archive.write(&sandbox.path("run")).unwrap();
    assert!(sandbox.read("run/traces/0.evt").len() > 8 << 20, "a smaller file is read by one core");
    for report in ["info run", "profile run", "collectives run", "findings run"] {
        let [on_one, on_four] = ["1", "4"].map(|threads| {
            let mut command = sandbox.command(BINARY);
            Outcome::of(command.args(report.split(' ')).args(["--format", "json"]).env("RAYON_NUM_THREADS", threads))
        });
        on_one.says(0, &[]);
        assert!(on_one.out == on_four.out && on_one.err == on_four.err, "{report}");
    }
}
