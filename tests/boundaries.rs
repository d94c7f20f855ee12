//! The arrows between the crates, as docs/architecture.md draws them.

use std::collections::BTreeSet;
use std::process::Command;

/// Every crate that a package or its tests are built from.
fn reached_from(package: &str) -> BTreeSet<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--frozen", "--prefix", "none", "--package", package]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let output = tree.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .filter_map(|line| line.split(' ').next())
        .map(Into::into)
        .collect()
}

#[track_caller]
fn assert_knows_only_the_model_of(package: &str, others: &[&str]) {
    let reached = reached_from(package);
    assert!(reached.contains("model"));
    for other in others {
        assert!(!reached.contains(*other), "{package} reaches {other}");
    }
}

#[test]
fn the_front_ends_reach_neither_the_readers_nor_the_columns() {
    for front_end in ["ui", "scene", "report", "remote"] {
        assert_knows_only_the_model_of(front_end, &["engine", "analysis", "store", "imports", "otf2", "otf2-sys"]);
    }
}

#[test]
fn the_builder_needs_nothing_of_otf2() {
    assert_knows_only_the_model_of("store", &["otf2", "otf2-sys", "synthetic"]);
    assert_knows_only_the_model_of("imports", &["otf2", "otf2-sys"]);
}

#[test]
fn the_engine_knows_no_front_end() {
    assert_knows_only_the_model_of("engine", &["ui", "scene", "report"]);
}
