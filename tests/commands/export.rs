//! `export`, and what a failed or interrupted write leaves behind.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::sandbox::{BINARY, Outcome, Sandbox};

fn exported(sandbox: &Sandbox, options: &str) -> Vec<Value> {
    sandbox.run(&format!("export run -o out.json {options}")).says(0, &[]);
    serde_json::from_slice::<Value>(&sandbox.read("out.json")).unwrap()["traceEvents"].as_array().unwrap().clone()
}

fn of_phase<'a>(events: &'a [Value], phase: &'a str) -> impl Iterator<Item = &'a Value> {
    events.iter().filter(move |event| event["ph"] == phase)
}

fn calls(events: &[Value]) -> impl Iterator<Item = &Value> {
    of_phase(events, "X").filter(|event| event["cat"] != "message")
}

fn nanoseconds(event: &Value, key: &str) -> u64 {
    (event[key].as_f64().unwrap() * 1000.0).round() as u64
}

#[test]
fn every_call_nests_on_a_named_track_and_every_flow_has_two_ends() {
    for archive in [synthetic::example(), synthetic::tangle(3, 3000), synthetic::medley()] {
        let sandbox = Sandbox::new();
        archive.write(&sandbox.path("run")).unwrap();
        let events = exported(&sandbox, "");
        let info = sandbox.run("info run --format json").json();
        let named = of_phase(&events, "M").filter(|event| event["name"] == "thread_name");
        let mut open: BTreeMap<_, Vec<u64>> = named.map(|event| (event["tid"].as_u64(), Vec::new())).collect();
        for call in of_phase(&events, "X") {
            let start = nanoseconds(call, "ts");
            let ends = open.get_mut(&call["tid"].as_u64()).unwrap();
            ends.retain(|&end| end > start);
            ends.push(start + nanoseconds(call, "dur"));
            assert!(ends.iter().rev().is_sorted(), "{call} overlaps another call");
        }
        let [starts, ends] = ["s", "f"].map(|phase| {
            std::collections::BTreeSet::from_iter(of_phase(&events, phase).map(|event| event["id"].as_u64()))
        });
        assert_eq!(
            (calls(&events).count(), starts.len()),
            (info["calls"].as_u64().unwrap() as usize, info["messages"].as_u64().unwrap() as usize)
        );
        assert_eq!((starts, of_phase(&events, "C").next().is_some()), (ends, !archive.counters.is_empty()));
    }
}

/// Perfetto starts a flow at the innermost slice around its time, whichever of the two starts first.
#[test]
fn each_end_of_a_flow_has_a_slice_that_starts_with_it() {
    let events = exported(&Sandbox::with_example(), "");
    let place = |event: &Value| (event["tid"].as_u64(), nanoseconds(event, "ts"));
    for (phase, name) in [("s", "send"), ("f", "receive")] {
        let mut ends: Vec<_> = of_phase(&events, phase).map(place).collect();
        let mut slices: Vec<_> = of_phase(&events, "X").filter(|slice| slice["name"] == name).map(place).collect();
        ends.sort();
        slices.sort();
        assert!(ends == slices && ends.len() == 98, "{name}");
    }
}

#[test]
fn view_options_cut_the_export() {
    let sandbox = Sandbox::with_example();
    let events = exported(&sandbox, "--from 5ms --to 20ms --ranks 4-5 --group mpi");
    let is_inside = |call: &Value| {
        nanoseconds(call, "ts") >= 5_000_000 && nanoseconds(call, "ts") + nanoseconds(call, "dur") <= 20_000_000
    };
    assert!(calls(&events).all(|call| is_inside(call) && call["cat"] == "MPI"));
    let processes: Vec<_> = of_phase(&events, "M")
        .filter(|event| event["name"] == "process_name")
        .map(|event| &event["args"]["name"])
        .collect();
    assert_eq!((processes, of_phase(&events, "s").count()), (vec![&"MPI Rank 4".into(), &"MPI Rank 5".into()], 4));
    let main = exported(&sandbox, "--from 5ms --to 20ms").into_iter().find(|event| event["name"] == "main").unwrap();
    assert_eq!([nanoseconds(&main, "ts"), nanoseconds(&main, "dur")], [5_000_000, 15_000_000]);
}

#[test]
fn no_file_of_the_archive_is_overwritten_by_any_name() {
    let sandbox = Sandbox::with_example();
    sandbox.put("run/traces.0.thumb", "thumbnail");
    for (number, file) in ["traces.otf2", "traces.def", "traces/0.evt", "traces.0.thumb"].into_iter().enumerate() {
        let file = format!("run/{file}");
        let link = format!("link{number}.png");
        let before = sandbox.read(&file);
        std::os::unix::fs::symlink(sandbox.path(&file), sandbox.path(&link)).unwrap();
        for command in [
            format!("export run -o {file}"),
            format!("export run -o {link}"),
            format!("render run -o {link}"),
            format!("export --example -o {file}"),
            format!("render --example -o {link}"),
        ] {
            sandbox.run(&command).says(1, &["part of the archive"]);
        }
        assert_eq!(sandbox.read(&file), before);
    }
}

#[test]
fn a_failed_or_interrupted_write_leaves_the_old_file_and_nothing_else() {
    let sandbox = Sandbox::new();
    synthetic::tangle(1, 2_000_000).write(&sandbox.path("run")).unwrap();
    sandbox.put("out/old.png", "old");
    let files = || fs::read_dir(sandbox.path("out")).unwrap().count();
    for command in ["export", "render"] {
        let capped = format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" {command} run -o out/old.png");
        Outcome::of(sandbox.command("sh").args(["-c", &capped, BINARY])).says(1, &["cannot be written"]);
    }
    let mut export = sandbox
        .command(BINARY)
        .args(["export", "run", "-o", "out/old.png"])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while files() == 1 && export.try_wait().unwrap().is_none() {}
    // SAFETY: it signals our own child, which has not been waited for.
    unsafe { libc::kill(export.id() as i32, libc::SIGTERM) };
    assert!(!export.wait().unwrap().success());
    assert_eq!((sandbox.read("out/old.png"), files()), (b"old".to_vec(), 1));
}

#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let sandbox = Sandbox::with_example();
    for output in ["-", "/dev/stdout"] {
        assert!(sandbox.run(&format!("export run -o {output}")).json()["traceEvents"].is_array());
    }
}

#[test]
fn no_file_is_added_to_the_archive_and_none_behind_its_links_is_replaced() {
    let sandbox = Sandbox::with_example();
    fs::rename(sandbox.path("run/traces/0.evt"), sandbox.path("stored")).unwrap();
    std::os::unix::fs::symlink(sandbox.path("stored"), sandbox.path("run/traces/0.evt")).unwrap();
    std::os::unix::fs::symlink("run/traces.marker", sandbox.path("dangling")).unwrap();
    for file in ["stored", "run/traces.marker", "dangling"] {
        sandbox.run(&format!("export run -o {file}")).says(1, &["part of the archive"]);
    }
}

#[test]
fn a_target_keeps_its_link_its_permissions_and_a_log_its_lines() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::with_example();
    std::os::unix::fs::symlink("new.json", sandbox.path("link")).unwrap();
    sandbox.run("export run -o link").says(0, &[]);
    fs::set_permissions(sandbox.path("new.json"), fs::Permissions::from_mode(0o666)).unwrap();
    sandbox.run("export run -o link").says(0, &[]);
    assert_eq!(sandbox.path("new.json").metadata().unwrap().permissions().mode() & 0o777, 0o666);
    sandbox.put("log", "earlier\n");
    Outcome::of(sandbox.command("sh").args(["-c", "\"$0\" export run -o /dev/stdout >>log", BINARY])).says(0, &[]);
    assert_eq!(sandbox.read("log"), [b"earlier\n".to_vec(), sandbox.read("new.json")].concat());
}
