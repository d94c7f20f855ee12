//! What real jobs and copies leave behind, and the ways of pointing at an archive.

use std::fs;
use std::os::unix::fs::symlink;

use synthetic::{Collective, Record};

use super::sandbox::{BINARY, Outcome, Sandbox};

#[test]
fn damaged_event_files_are_salvaged_and_named() {
    let sandbox = Sandbox::with_example();
    let whole = sandbox.run("info run --format json").json()["events"].as_u64().unwrap();
    sandbox.put("run/traces/1.evt", &sandbox.read("run/traces/1.evt")[..1000]);
    fs::remove_file(sandbox.path("run/traces/2.evt")).unwrap();
    sandbox.put("run/traces/3.evt", [&sandbox.read("run/traces/3.evt")[..1000], &[0; 3000]].concat());
    fs::remove_file(sandbox.path("run/traces/4.evt")).unwrap();
    fs::create_dir(sandbox.path("run/traces/4.evt")).unwrap();
    fs::remove_file(sandbox.path("run/traces/5.def")).unwrap();
    sandbox.put("run/traces/77.evt", "left over");
    let outcome = sandbox.run("info run --format json");
    outcome.says(
        0,
        &[
            "1.evt is cut short after 1000 bytes",
            "2.evt is missing",
            "3.evt is filled with zeros",
            "4.evt cannot be read",
            "5.def is missing",
            "77.evt",
        ],
    );
    let info = outcome.json();
    assert_eq!((&info["locations"], &info["diagnostics"]["incomplete_location"]), (&16.into(), &4.into()));
    assert!((whole * 6 / 10..whole * 8 / 10).contains(&info["events"].as_u64().unwrap()));
    assert!(sandbox.run("info run").out.contains("Event files that are cut short or missing: 4 (incomplete_location)"));
}

fn remove_local_definitions(sandbox: &Sandbox) {
    for location in 0..16 {
        fs::remove_file(sandbox.path(&format!("run/traces/{location}.def"))).unwrap();
    }
}

#[test]
fn an_archive_without_any_local_definitions_is_fine() {
    let sandbox = Sandbox::with_example();
    remove_local_definitions(&sandbox);
    assert_eq!(sandbox.run("profile run").err, "");
}

#[test]
fn score_p_without_any_local_definitions_has_lost_them() {
    let sandbox = Sandbox::new();
    let mut archive = synthetic::example();
    archive.creator = "Score-P 8.4".into();
    archive.write(&sandbox.path("run")).unwrap();
    remove_local_definitions(&sandbox);
    assert_eq!(sandbox.run("info run --format json").json()["diagnostics"]["local_definitions_lost"], 16);
}

#[test]
fn an_event_folder_that_is_a_link_leads_to_its_anchor() {
    let sandbox = Sandbox::with_example();
    fs::rename(sandbox.path("run/traces"), sandbox.path("scratch")).unwrap();
    symlink("../scratch", sandbox.path("run/traces")).unwrap();
    for path in ["run", "run/traces", "run/traces/", "run/traces/3.evt", "run/traces/3.def"] {
        assert_eq!(sandbox.run(&format!("info {path} --format json")).json()["messages"], 98, "{path}");
    }
}

#[test]
fn what_cannot_be_opened_gets_its_cause_and_what_to_do() {
    let broken = |change: &dyn Fn(&Sandbox), path: &str, words: &[&str]| {
        let sandbox = Sandbox::with_example();
        change(&sandbox);
        sandbox.run(&format!("info {path}")).says(1, words);
    };
    let remove = |names: &'static [&str]| {
        move |sandbox: &Sandbox| {
            for name in names {
                fs::rename(sandbox.path(name), sandbox.path("gone")).unwrap();
            }
        }
    };
    let cut = |name: &'static str, kept: usize| move |sandbox: &Sandbox| sandbox.put(name, &sandbox.read(name)[..kept]);
    let anchor_bytes = |at: usize, bytes: &'static [u8]| {
        move |sandbox: &Sandbox| {
            let mut anchor = sandbox.read("run/traces.otf2");
            anchor[at..at + bytes.len()].copy_from_slice(bytes);
            sandbox.put("run/traces.otf2", anchor);
        }
    };
    broken(&remove(&["run/traces.def"]), "run", &["traces.def is missing", "Copy the whole archive"]);
    broken(&cut("run/traces.def", 300), "run", &["traces.def is cut short", "quota"]);
    broken(&cut("run/traces.otf2", 20), "run", &["traces.otf2 is damaged"]);
    broken(&remove(&["run/traces"]), "run", &["event folder", "is missing"]);
    for path in ["run", "run/traces", "run/traces/0.evt", "run/traces.otf2", "."] {
        broken(&remove(&["run/traces.otf2"]), path, &["traces.otf2 is missing"]);
        broken(&remove(&["run/traces.otf2", "run/traces.def"]), path, &["killed", "Record again"]);
    }
    broken(&|sandbox| sandbox.put("scorep/profile.cubex", ""), "scorep", &["SCOREP_ENABLE_TRACING=true"]);
    broken(&|sandbox| sandbox.put("run.tar.gz", [0x1f, 0x8b]), "run.tar.gz", &["cannot be unpacked"]);
    broken(&|sandbox| sandbox.put("run.tar.xz", [0xfd, b'7']), "run.tar.xz", &["Unpack"]);
    broken(&|sandbox| sandbox.put("copy/run.tgz", [0x1f, 0x8b]), "copy", &["run.tgz", "Unpack"]);
    broken(&|sandbox| sandbox.put("old/a.otf", "1:1\n"), "old", &["OTF1"]);
    broken(&|sandbox| sandbox.put("notes.otf2", "hello"), "notes.otf2", &["notes.otf2 is not an OTF2 anchor"]);
    broken(
        &|sandbox| symlink("loop.otf2", sandbox.path("loop.otf2")).unwrap(),
        "loop.otf2",
        &["loop.otf2 cannot be read"],
    );
    broken(&anchor_bytes(28, &[2]), "run", &["SIONlib", "SCOREP_TRACING_USE_SION"]);
    broken(&anchor_bytes(12, &[0xff; 8]), "run", &["chunk size", "16 MiB"]);
    broken(&anchor_bytes(30, &[0xff; 8]), "run", &["locations", "limit is 4000000"]);
    broken(&anchor_bytes(38, &[0xff; 8]), "run", &["definitions", "limit"]);
    broken(
        &|sandbox| _ = synthetic::example().write(&sandbox.path("other")),
        ".",
        &["2 archives", "other/traces.otf2", "run/traces.otf2"],
    );
}

#[test]
fn every_way_of_pointing_at_an_archive_opens_it() {
    let sandbox = Sandbox::new();
    synthetic::example().write(&sandbox.path("runs/Läufe 50%s.v1")).unwrap();
    symlink("Läufe 50%s.v1", sandbox.path("runs/latest")).unwrap();
    symlink("runs/latest/traces.otf2", sandbox.path("link.otf2")).unwrap();
    sandbox.put("runs/latest/._traces.otf2", "macOS");
    sandbox.put("runs/latest/scorep.cfg", "");
    let inside = [
        "",
        "/",
        "/traces.otf2",
        "/traces.def",
        "/traces",
        "/traces/",
        "/traces/3.evt",
        "/traces/3.def",
        "/scorep.cfg",
    ];
    for path in inside
        .map(|end| format!("runs/Läufe 50%s.v1{end}"))
        .into_iter()
        .chain(["runs", "link.otf2", "."].map(String::from))
    {
        assert_eq!(
            Outcome::of(sandbox.command(BINARY).args(["info", &path, "--format", "json"])).json()["messages"],
            98,
            "{path}"
        );
    }
}

/// The example, with the first so many event files from a longer run.
fn mixed_runs(creator: &str, foreign_files: usize) -> Outcome {
    let sandbox = Sandbox::new();
    let mut archive = synthetic::example();
    archive.creator = creator.into();
    archive.write(&sandbox.path("run")).unwrap();
    for location in 0..archive.locations.len() {
        let end = archive.locations[location].records.last().unwrap().0;
        archive.call(location, "relax_grid", end..end + 5, &[]);
    }
    archive.write(&sandbox.path("other")).unwrap();
    for id in archive.locations.iter().take(foreign_files).map(|location| location.id) {
        sandbox.put(&format!("run/traces/{id}.evt"), sandbox.read(&format!("other/traces/{id}.evt")));
    }
    sandbox.run("info run --format json")
}

#[test]
fn an_event_file_from_another_run_is_named() {
    for creator in ["a tracer", ""] {
        let outcome = mixed_runs(creator, 1);
        outcome.says(0, &["0.evt holds", "are declared"]);
        assert_eq!(outcome.json()["diagnostics"]["event_count_differs"], 1);
    }
    assert_eq!(mixed_runs("a tracer", 8).json()["diagnostics"]["event_count_differs"], 8);
}

#[test]
fn counts_that_a_producer_gets_wrong_are_not_held_against_its_files() {
    for outcome in [mixed_runs("APEX version 2.6", 1), mixed_runs("", usize::MAX)] {
        assert!(outcome.json()["diagnostics"].get("event_count_differs").is_none_or(|count| count == 0));
        assert!(!outcome.err.contains("declared"), "{}", outcome.err);
    }
}

#[test]
fn an_incomplete_collective_names_who_is_absent() {
    let sandbox = Sandbox::new();
    let mut archive = synthetic::Archive::mpi(4, 4);
    let barrier =
        Collective { operation: synthetic::BARRIER, comm: synthetic::WORLD, root: synthetic::UNDEFINED, bytes: 0 };
    for rank in [0, 1, 3] {
        archive.call(rank, "MPI_Barrier", 0..9, &[(1, Record::CollectiveBegin), (8, Record::CollectiveEnd(barrier))]);
    }
    archive.call(2, "work", 0..9, &[]);
    archive.write(&sandbox.path("run")).unwrap();
    let info = sandbox.run("info run").out;
    let place = info.lines().find(|line| line.contains("3 of 4 members, without rank 2")).unwrap();
    assert!(!place.to_lowercase().contains("rank 0"), "{place}");
}

#[test]
fn a_rank_that_cannot_be_one_is_called_what_it_is() {
    let sandbox = Sandbox::with_example();
    sandbox.run("profile run --ranks -1").says(2, &["`-1` is negative"]);
    sandbox.run("profile run --ranks 0-99999999999").says(2, &["99999999999 is too large"]);
}
