//! Which commands repair the clocks, and the options that decide it.

use serde_json::json;

use super::sandbox::Sandbox;

/// The example in `true`, and in `run` with rank 1's clock 2 ms ahead.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut archive = synthetic::example();
    archive.write(&sandbox.path("true")).unwrap();
    for location in archive.locations.iter_mut().filter(|location| location.process == 1) {
        for (time, _) in &mut location.records {
            *time += 2_000_000;
        }
    }
    archive.write(&sandbox.path("run")).unwrap();
    sandbox
}

#[test]
fn findings_repair_by_themselves_and_other_commands_only_if_asked() {
    let sandbox = sandbox();
    let report = |command: &str| sandbox.run(&format!("{command} --format json")).json();
    sandbox.run("findings run").says(0, &["clock repair: rank 1 shifted by -2.00 ms", "--no-repair-clocks"]);
    assert_eq!(report("findings run"), report("findings true"));
    assert_eq!(report("waits run --repair-clocks"), report("waits true"));
    assert_eq!(report("waits run --clock-offset 1=-2 ms"), report("waits true"));
    assert_ne!(report("waits run"), report("waits true"));
    for command in ["findings run --no-repair-clocks", "waits run", "findings true"] {
        assert!(!sandbox.run(command).err.contains("clock repair"), "{command}");
    }
}

#[test]
fn info_lists_the_offsets() {
    let sandbox = sandbox();
    let repair = &sandbox.run("info run --repair-clocks --format json").json()["clock_repair"];
    assert_eq!(repair["offsets"], json!([{ "rank": 1, "offset_s": -0.002, "drift_ppm": 0.0, "typed": false }]));
    assert_eq!(
        [&repair["reason"], &repair["largest_s"], &repair["moved_later"]],
        [&json!("asked"), &json!(0.002), &json!(0)]
    );
    let text = sandbox.run("info run --clock-offset 1=-2ms").out;
    assert!(text.lines().any(|line| line.split_whitespace().eq(["1", "-2.00", "ms", "none", "typed"])), "{text}");
}

#[test]
fn bad_clock_options_say_what_is_wrong() {
    let sandbox = sandbox();
    sandbox.run("info run --repair-clocks --no-repair-clocks").says(2, &["cannot be used with"]);
    sandbox.run("info run --clock-offset -2ms").says(2, &["such as 0=90ms"]);
    sandbox.run("info run --clock-offset 1=2kg").says(2, &["no unit of time"]);
    sandbox.run("info run --clock-offset 999=2ms").says(1, &["no rank 999"]);
    sandbox.run("info run --clock-offset 1=1e20").says(1, &["more than this archive's ticks can hold"]);
}
