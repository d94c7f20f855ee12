//! `call-tree` adds up to what the other reports say.

use serde_json::{Value, json};

use super::sandbox::Sandbox;

fn sum(rows: &Value, key: &str) -> f64 {
    rows.as_array().unwrap().iter().map(|row| row[key].as_f64().unwrap()).sum()
}

#[test]
fn its_columns_add_up_to_the_other_reports() {
    let sandbox = Sandbox::with_example();
    for options in ["", "--from 9ms --to 41ms", "--ranks 4-5"] {
        let report = |command: &str| sandbox.run(&format!("{command} run {options} --format json")).json();
        let top_down = report("call-tree");
        let bottom_up = report("call-tree --bottom-up");
        let innermost: Value = bottom_up.as_array().unwrap().iter().filter(|row| row["parent"] == 0).cloned().collect();
        for (key, command, its_key) in [
            ("calls", "profile", "calls"),
            ("exclusive_s", "profile", "exclusive_s"),
            ("wait_s", "waits", "wait_s"),
            ("caused_s", "causes", "caused_s"),
            ("critical_path_s", "critical-path", "time_s"),
        ] {
            // A shown wait's cause may lie on a hidden rank.
            let is_shown =
                |row: &&Value| !options.contains("ranks") || row["rank"].as_u64().is_none_or(|rank| rank / 2 == 2);
            let expected =
                sum(&report(command).as_array().unwrap().iter().filter(is_shown).cloned().collect(), its_key);
            for found in [sum(&top_down, key), sum(&innermost, key)] {
                assert!((found / expected - 1.0).abs() < 1e-6, "{key} {options}: {found}, not {expected}");
            }
        }
    }
}

#[test]
fn a_row_has_its_path_and_its_slowest_rank() {
    let tree = Sandbox::with_example().run("call-tree run --format json").json();
    let caused = |row: &&Value| (row["caused_s"].as_f64().unwrap() * 1e9) as u64;
    let worst = tree.as_array().unwrap().iter().max_by_key(caused).unwrap();
    assert_eq!(worst["call_path"], json!(["main", "timestep", "!$omp parallel", "relax_grid"]));
    assert_eq!(worst["slowest_rank"], 5);
}
