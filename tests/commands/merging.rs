//! `--merge`, against each archive by itself.

use serde_json::Value;

use super::sandbox::Sandbox;

fn rows(sandbox: &Sandbox, arguments: &str, keys: &[&str]) -> Vec<String> {
    let rows = sandbox.run(&format!("{arguments} --format json")).json();
    let line = |row: &Value| keys.iter().map(|&key| row[key].to_string()).collect::<Vec<_>>().join(" ");
    let mut lines: Vec<_> = rows.as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn each_archive_of_a_merged_run_is_as_it_is_alone() {
    let sandbox = Sandbox::new();
    synthetic::example().write(&sandbox.path("all/out_2")).unwrap();
    synthetic::medley().write(&sandbox.path("all/out_10")).unwrap();
    sandbox.run("info all").says(1, &["2 archives", "--merge"]);
    let last_rank = sandbox.run("info all --merge --format json").json()["ranks"].as_u64().unwrap() - 1;
    for (archive, ranks) in [("out_2", "0-7".into()), ("out_10", format!("8-{last_rank}"))] {
        for (command, keys) in [
            ("profile", &["region", "calls", "exclusive_s"][..]),
            ("messages", &["duration_s", "comm_name", "tag", "bytes"]),
            ("collectives", &["operation", "comm_name", "duration_s", "members"]),
            ("transfers", &["operation", "region", "direction", "count", "bytes"]),
            ("io", &["file", "layer", "operation", "bytes"]),
            ("devices", &["device", "kernels_s", "bytes_in"]),
            ("waits", &["kind", "region", "wait_s"]),
            ("events", &["type", "attributes"]),
        ] {
            let merged = rows(&sandbox, &format!("{command} all --merge --ranks {ranks}"), keys);
            assert_eq!(merged, rows(&sandbox, &format!("{command} all/{archive}"), keys), "{command} {archive}");
        }
    }
}

#[test]
fn tick_rates_are_brought_in_line_and_a_merged_run_has_an_index() {
    let sandbox = Sandbox::new();
    for (name, rate) in [("all/a", 1000), ("all/b", 10)] {
        let mut archive = synthetic::Archive::mpi(1, 1);
        archive.ticks_per_second = Some(rate);
        archive.call(0, "work", 0..2 * rate, &[]);
        archive.write(&sandbox.path(name)).unwrap();
    }
    sandbox.run("index all --merge").says(0, &[]);
    assert!(!sandbox.run("info all --merge --timings").err.contains("definitions"));
    assert_eq!(rows(&sandbox, "profile all --merge", &["calls", "rank_min_s", "rank_max_s"]), ["2 2.0 2.0"]);
    assert_eq!(sandbox.run("info all --merge --format json").json()["nodes"], 1);
    assert!(sandbox.run("index --list").out.contains("current"));
    sandbox.run("index all --delete").says(0, &[]);
    assert!(sandbox.path("all/a").exists() && sandbox.run("index --list").out.is_empty());
}
