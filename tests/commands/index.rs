//! Indices: the same answers, and no trust where it isn't due.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::process::Stdio;

use super::every_report::{self, REPORTS};
use super::sandbox::{BINARY, Outcome, Sandbox};

#[test]
fn every_report_is_the_same_with_an_index() {
    for archive in every_report::archives() {
        let sandbox = Sandbox::new();
        archive.write(&sandbox.path("run")).unwrap();
        sandbox.run("index run").says(0, &[]);
        assert!(sandbox.uses_index());
        for command in REPORTS {
            let report = |flag| sandbox.run(&format!("{command} {flag}"));
            let mapped = report("");
            mapped.says(0, &[]);
            assert!(!mapped.out.is_empty(), "{command}");
            assert_eq!(mapped.out, report("--no-index").out, "{command}");
        }
        for options in ["", "--colour waiting --critical-path"] {
            sandbox.run(&format!("render run -o a.svg {options}")).says(0, &[]);
            sandbox.run(&format!("render run -o b.svg {options} --no-index")).says(0, &[]);
            assert_eq!(sandbox.read("a.svg"), sandbox.read("b.svg"), "{options}");
        }
    }
}

#[test]
fn no_report_is_left_out_of_that_comparison() {
    const NO_REPORTS: [&str; 5] = ["render", "index", "desktop", "completions", "help"];
    let help = Sandbox::new().run("--help").out;
    let listing = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: BTreeSet<_> = listing.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    let compared = REPORTS.iter().filter_map(|line| line.split(' ').next());
    // A description that wraps leaves an empty first word.
    assert_eq!(&commands - &BTreeSet::from([""]), compared.chain(NO_REPORTS).collect());
}

#[test]
fn a_stale_cut_or_foreign_index_is_ignored() {
    let sandbox = Sandbox::with_example();
    sandbox.run("index run").says(0, &[]);
    let path = &sandbox.files_in("cache/tracelane")[0];
    let whole = sandbox.run("profile run").out;
    let sound = fs::read(path).unwrap();
    let flipped = |at: usize| [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat();
    for (bytes, cause) in [
        (sound[..sound.len() / 2].to_vec(), "cut"),
        (Vec::new(), "cut"),
        (flipped(sound.len() - 9), "damaged"),
        (flipped(sound.len() / 8), "damaged"),
        (flipped(24), "another version"),
    ] {
        fs::write(path, bytes).unwrap();
        let outcome = sandbox.run("profile run");
        outcome.says(0, &[cause, "is ignored"]);
        assert_eq!(outcome.out, whole);
    }
    fs::write(path, sound).unwrap();
    sandbox.put("run/traces/3.evt", sandbox.read("run/traces/4.evt"));
    sandbox.run("profile run").says(0, &["older than its archive"]);
}

#[test]
fn a_full_disk_a_killed_writer_and_two_at_once_leave_nothing_half_written() {
    let sandbox = Sandbox::with_example();
    let limited = "trap '' XFSZ; ulimit -f 20; exec \"$0\" index run";
    Outcome::of(sandbox.command("sh").args(["-c", limited, BINARY])).says(1, &["index cannot be written"]);
    assert_eq!(sandbox.files_in("cache/tracelane").len(), 0);
    assert_eq!(
        Outcome::of(sandbox.command("sh").args(["-c", "ulimit -c 0; ulimit -f 20; exec \"$0\" index run", BINARY]))
            .code,
        None
    );
    assert!(sandbox.files_in("cache/tracelane").len() == 1 && !sandbox.uses_index());
    std::thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| sandbox.run("index run").says(0, &[]));
        }
    });
    assert!(sandbox.files_in("cache/tracelane").len() == 1 && sandbox.uses_index());
}

#[test]
fn an_index_elsewhere_is_found_listed_and_deleted() {
    let sandbox = Sandbox::with_example();
    sandbox.run("index run --folder run/traces/new").says(1, &["inside the archive"]);
    sandbox.run("index run --folder first").says(0, &[]);
    sandbox.run("index run --folder scratch").says(0, &[]);
    assert_eq!(sandbox.files_in("first").len(), 0);
    assert!(sandbox.uses_index() && sandbox.files_in("scratch").len() == 1);
    assert!(sandbox.run("index --list").out.contains("current"));
    fs::remove_dir_all(sandbox.path("run")).unwrap();
    sandbox.run("index run --delete").says(0, &[]);
    assert_eq!([sandbox.files_in("scratch").len(), sandbox.run("index --list").out.len()], [0, 0]);
    sandbox.run("index run --delete").says(1, &["has no index"]);
}

#[test]
fn an_index_is_deleted_after_its_archive_or_its_own_file_is_gone() {
    let sandbox = Sandbox::new();
    synthetic::example().write(&sandbox.path("top/run")).unwrap();
    sandbox.run("index top --folder scratch").says(0, &[]);
    fs::remove_dir_all(sandbox.path("scratch")).unwrap();
    assert!(sandbox.run("index --list").out.contains("deleted"));
    sandbox.run("index top --delete").says(0, &[]);
    sandbox.run("index top").says(0, &[]);
    fs::rename(sandbox.path("top"), sandbox.path("moved")).unwrap();
    assert!(sandbox.run("index --list").out.contains("without its archive"));
    sandbox.run("index moved/../top --delete").says(0, &[]);
    assert_eq!(sandbox.run("index --list").out, "");
}

#[test]
fn a_cache_that_cannot_be_written_is_named_before_any_work() {
    let sandbox = Sandbox::with_example();
    sandbox.put("cache/tracelane", "a file in the way");
    sandbox.run("index run --folder scratch").says(1, &["cache folder", "XDG_CACHE_HOME"]);
    assert!(!sandbox.path("scratch").exists());
}

#[test]
fn an_index_that_is_cut_in_use_is_named() {
    let sandbox = Sandbox::new();
    synthetic::tangle(3, 400_000).write(&sandbox.path("run")).unwrap();
    sandbox.run("index run").says(0, &[]);
    let index = &sandbox.files_in("cache/tracelane")[0];
    let mut export = sandbox.command(BINARY);
    let mut export =
        export.args(["export", "run", "-o", "-"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The full pipe holds it in the middle of its work.
    let mut output = export.stdout.take().unwrap();
    output.read_exact(&mut [0]).unwrap();
    fs::File::options().write(true).open(index).unwrap().set_len(100).unwrap();
    io::copy(&mut output, &mut io::sink()).unwrap();
    let name = index.file_name().unwrap().to_str().unwrap();
    Outcome::from(export.wait_with_output().unwrap()).says(1, &[name, "cut or removed", "tracelane index"]);
}
