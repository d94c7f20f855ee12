//! Runs in .tar, .tar.gz, .tgz and .zip files.

use std::io::{Cursor, Write};

use super::sandbox::{BINARY, Outcome, Sandbox};

pub fn zipped(sandbox: &Sandbox) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for file in [sandbox.files_in("run"), sandbox.files_in("run/traces")].concat().iter().filter(|path| path.is_file())
    {
        let name = file.strip_prefix(sandbox.path("")).unwrap().to_str().unwrap();
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&std::fs::read(file).unwrap()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn tar(sandbox: &Sandbox, arguments: &str) {
    Outcome::of(sandbox.command("tar").args(arguments.split(' '))).says(0, &[]);
}

/// It also checks that nothing is left in the temporary folder.
#[track_caller]
fn run(sandbox: &Sandbox, arguments: &str) -> Outcome {
    std::fs::create_dir_all(sandbox.path("tmp")).unwrap();
    let outcome = Outcome::of(sandbox.command(BINARY).args(arguments.split(' ')).env("TMPDIR", sandbox.path("tmp")));
    assert_eq!(sandbox.files_in("tmp").len(), 0, "{arguments}");
    outcome
}

/// The tar crate refuses to write such names itself.
fn header(name: &str, kind: tar::EntryType, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

#[test]
fn every_kind_of_pack_gives_the_same_run() {
    let sandbox = Sandbox::with_example();
    sandbox.put("run/._traces.otf2", "macOS");
    sandbox.put("run.zip", zipped(&sandbox));
    tar(&sandbox, "-cf run.tar run");
    tar(&sandbox, "-czf RUN.TGZ -C run .");
    tar(&sandbox, &format!("-czPf run.tar.gz {}", sandbox.path("run").display()));
    let expected = sandbox.run("findings run --format json").json();
    for pack in ["run.zip", "run.tar", "RUN.TGZ", "run.tar.gz"] {
        let outcome = run(&sandbox, &format!("findings {pack} --format json"));
        assert_eq!((outcome.json(), outcome.err.as_str()), (expected.clone(), ""), "{pack}");
    }
    run(&sandbox, "index run.zip").says(0, &[]);
    let indexed = run(&sandbox, "findings run.zip --format json --timings");
    assert!(indexed.json() == expected && !indexed.err.contains("unpacking"), "{}", indexed.err);
}

#[test]
fn one_of_several_archives_is_picked_by_its_path_in_the_pack() {
    let sandbox = Sandbox::with_example();
    synthetic::medley().write(&sandbox.path("other")).unwrap();
    tar(&sandbox, "-czf both.tgz run other");
    run(&sandbox, "info both.tgz").says(1, &["2 archives", "both.tgz/other/traces.otf2"]);
    assert_eq!(run(&sandbox, "profile both.tgz/run").out, sandbox.run("profile run").out);
    run(&sandbox, "index both.tgz --merge").says(0, &[]);
    run(&sandbox, "info both.tgz --merge").says(0, &[]);
    run(&sandbox, "info both.tgz").says(1, &["2 archives"]);
}

#[test]
fn damage_is_named_by_its_place_in_the_pack() {
    let sandbox = Sandbox::with_example();
    std::fs::remove_file(sandbox.path("run/traces/2.evt")).unwrap();
    tar(&sandbox, "-czf run.tgz run");
    run(&sandbox, "info run.tgz").says(0, &["run.tgz/run/traces/2.evt is missing"]);
    let whole = sandbox.read("run.tgz");
    sandbox.put("cut.tgz", &whole[..whole.len() / 2]);
    run(&sandbox, "info cut.tgz").says(1, &["cut.tgz cannot be unpacked", "copy it again"]);
}

#[test]
fn no_entry_leaves_the_folder() {
    let sandbox = Sandbox::new();
    let mut climbing = tar::Builder::new(Vec::new());
    climbing.append(&header("run/../../../outside", tar::EntryType::Regular, 1), &b"x"[..]).unwrap();
    sandbox.put("climbing.tar", climbing.into_inner().unwrap());
    run(&sandbox, "info climbing.tar").says(1, &["leads out of its folder"]);

    let mut linked = tar::Builder::new(Vec::new());
    linked.append_link(&mut header("", tar::EntryType::Symlink, 0), "link", sandbox.path("")).unwrap();
    linked.append(&header("link/outside", tar::EntryType::Regular, 1), &b"x"[..]).unwrap();
    sandbox.put("linked.tar", linked.into_inner().unwrap());
    run(&sandbox, "info linked.tar").says(1, &["linked.tar"]);
    assert!(!sandbox.path("outside").exists());
}

#[test]
fn a_size_beyond_the_free_space_is_refused_first() {
    let sandbox = Sandbox::new();
    sandbox.put("vast.tar", header("run/traces/0.evt", tar::EntryType::Regular, 1 << 60).as_bytes());
    run(&sandbox, "info vast.tar").says(1, &["unpacks to at least", "TMPDIR"]);
}
