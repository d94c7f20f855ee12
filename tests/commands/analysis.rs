//! The commands that say why a run is slow.

use serde_json::{Value, json};

use super::sandbox::Sandbox;

fn sum(rows: &Value, key: &str) -> f64 {
    rows.as_array().unwrap().iter().map(|row| row[key].as_f64().unwrap()).sum()
}

#[test]
fn all_reports_point_at_the_examples_slow_rank() {
    let sandbox = Sandbox::with_example();
    let json = |command: &str| sandbox.run(&format!("{command} run --format json")).json();
    let first = &json("findings")[0];
    assert_eq!(
        (&first["locations"], &first["kind"], &first["caveat"]),
        (&json!([5]), &json!("imbalance"), &Value::Null)
    );
    let path = json("critical-path");
    let causes = json("causes");
    let waits = json("waits");
    assert_eq!(
        [&path[0], &causes[0]].map(|row| (row["location"].as_u64(), row["region"].as_str())),
        [(Some(5), Some("relax_grid")); 2]
    );
    assert!((sum(&path, "time_s") - json("info")["duration_s"].as_f64().unwrap()).abs() < 1e-12);
    assert!((sum(&causes, "caused_s") - sum(&waits, "wait_s")).abs() < 1e-6 && waits[0]["kind"] == "wait_at_nxn");
    assert_eq!(json("waits --per-rank --ranks 4 --comm south_row")[0]["rank"], 4);
    assert!(
        sandbox.run("findings run --format csv").out.lines().nth(1).unwrap().starts_with("imbalance,\"Rank 5 spends")
    );
}

#[test]
fn efficiency_leaves_out_start_up_unless_asked_and_says_so() {
    let sandbox = Sandbox::with_example();
    assert!(sandbox.run("efficiency run").out.contains("leaving out MPI_Init and MPI_Finalize"));
    let [usual, whole, ranged] = ["--parts 4", "--with-start-up", "--from 0 --to 1s"]
        .map(|options| sandbox.run(&format!("efficiency run --format json {options}")).json());
    assert_eq!((whole == ranged, &whole["from_s"], &whole["leaves_out_start_up"]), (true, &json!(0.0), &json!(false)));
    assert!(
        usual["parallel_efficiency"].as_f64() > whole["parallel_efficiency"].as_f64()
            && usual["over_time"].as_array().unwrap().len() == 4
    );
    let from_zero = sandbox.run("efficiency run --format json --from 0").json();
    assert_eq!([&from_zero["leaves_out_start_up"], &from_zero["leaves_out_shut_down"]], [false, true]);
    assert!(sandbox.run("efficiency run --to 50ms").out.contains("leaving out MPI_Init."));
    assert_eq!(sandbox.run("efficiency run --format json --from 1ms --to 1ms").json()["load_balance"], Value::Null);
}

#[test]
fn findings_name_their_range_and_miss_no_waiting_that_a_filter_hides() {
    let sandbox = Sandbox::with_example();
    assert!(sandbox.run("findings run").out.contains("% of the run"));
    assert!(sandbox.run("findings run --to 30ms").out.contains("% of the range"));
    assert_eq!(sandbox.run("findings run --group Python --format json").json(), json!([]));
}

#[test]
fn compare_matches_functions_by_name_across_clocks() {
    let sandbox = Sandbox::new();
    for (name, rate, calls) in [("a", 1000, [("same", 10), ("old", 2)]), ("b", 2000, [("same", 20), ("new", 60)])] {
        let mut archive = synthetic::Archive { ticks_per_second: Some(rate), ..synthetic::Archive::mpi(1, 1) };
        for (start, (function, ticks)) in (0..).step_by(100).zip(calls) {
            archive.call(0, function, start..start + ticks, &[]);
        }
        archive.write(&sandbox.path(name)).unwrap();
    }
    let rows = sandbox.run("compare a b --format json").json();
    let rows: Vec<_> = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["region"], row["exclusive_a_s"], row["exclusive_b_s"]]))
        .collect();
    assert_eq!(rows, [json!(["new", 0.0, 0.03]), json!(["old", 0.002, 0.0]), json!(["same", 0.01, 0.01])]);
    sandbox.run("compare a").says(2, &["OTHER"]);
    sandbox.run("compare a nowhere").says(1, &["nowhere does not exist"]);
}

#[test]
fn clock_repair_works_through_an_index_and_leaves_it_as_it_was() {
    let sandbox = Sandbox::new();
    let mut archive = synthetic::example();
    for (time, _) in &mut archive.locations[1].records {
        *time += 2_000_000;
    }
    archive.write(&sandbox.path("run")).unwrap();
    let info = |options: &str| sandbox.run(&format!("info run --format json {options}")).json();
    let before = info("");
    let repaired = info("--repair-clocks");
    assert!(
        before["diagnostics"]["receive_before_send"].as_u64() > Some(0)
            && repaired["diagnostics"]["receive_before_send"].is_null()
    );
    assert!(repaired["clock_repair"]["largest_s"].as_f64() > Some(1e-3) && before["clock_repair"].is_null());
    sandbox.run("index run").says(0, &[]);
    assert_eq!((info("--repair-clocks"), info("")), (repaired, before));
}
