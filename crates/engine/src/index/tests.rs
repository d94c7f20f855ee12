use std::fs;
use std::path::PathBuf;

use model::query::{BuildIndex, DeleteIndices, IndexFlaw};
use model::{Cancel, Failure, Progress};
use platform::ArchivePaths;
use store::Trace;
use tempfile::TempDir;

use super::writing::Built;
use super::{answers, reading};

struct Sandbox {
    folder: TempDir,
}

impl Sandbox {
    fn with_runs(names: &[&str]) -> Self {
        let sandbox = Sandbox { folder: tempfile::tempdir().unwrap() };
        for name in names {
            synthetic::medley().write(&sandbox.path(name)).unwrap();
        }
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn archive(&self, run: &str) -> ArchivePaths {
        otf2::locate(&self.path(run)).unwrap()
    }

    fn build(&self, run: &str, folder: Option<&str>, progress: &Progress) -> Result<Built, Failure> {
        let question = BuildIndex { archive: self.path(run).into(), folder: folder.map(|name| self.path(name).into()) };
        answers::build(&question, Some(&self.path("cache")), progress)
    }

    fn open(&self, run: &str) -> Result<Option<Trace>, IndexFlaw> {
        reading::open(&self.path("cache"), &self.archive(run))
    }

    /// How many it deleted.
    fn delete(&self, run: Option<&str>) -> Result<usize, Failure> {
        let question = DeleteIndices { archive: run.map(|run| self.path(run).into()) };
        let mut count = 0;
        answers::delete(&question, Some(&self.path("cache")), &mut |_| count += 1)?;
        Ok(count)
    }

    fn file_count(&self, folder: &str) -> usize {
        platform::entries(&self.path(folder)).len()
    }
}

#[test]
fn an_index_holds_the_columns_that_the_archive_gives() {
    let sandbox = Sandbox::with_runs(&["run"]);
    assert!(matches!(sandbox.open("run"), Ok(None)));
    let built = sandbox.build("run", None, &Progress::default()).unwrap();
    let mapped = sandbox.open("run").unwrap().unwrap();
    let read = otf2::load(&sandbox.path("run"), &Progress::default(), &Default::default()).unwrap();
    assert_eq!(built.events, read.lanes.iter().map(|lane| lane.events).sum::<u64>());
    assert_eq!(built.index.bytes, built.index.path.metadata().unwrap().len());
    assert_eq!(mapped.facts.anchor, read.facts.anchor);
    assert_eq!(*mapped.collectives.members, *read.collectives.members);
    assert_eq!(mapped.lanes.len(), read.lanes.len());
    for (mapped, read) in mapped.lanes.iter().zip(&read.lanes) {
        assert_eq!(mapped.calls.ticks(), read.calls.ticks());
        assert_eq!(*mapped.fields, *read.fields);
        // Messages are paired after they are spilled.
        assert!(mapped.sends.iter().map(|send| send.partner).eq(read.sends.iter().map(|send| send.partner)));
    }
}

#[test]
fn each_flaw_is_told_from_the_others() {
    const VERSION_OFFSET: usize = 24;
    let sandbox = Sandbox::with_runs(&["run"]);
    let path = sandbox.build("run", None, &Progress::default()).unwrap().index.path.to_path_buf();
    let sound = fs::read(&path).unwrap();
    let flaw_of = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        sandbox.open("run").err()
    };
    let flipped = |at: usize| [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat();
    assert_eq!(flaw_of(&sound[..sound.len() / 2]), Some(IndexFlaw::Damaged));
    assert_eq!(flaw_of(&flipped(sound.len() / 8)), Some(IndexFlaw::Damaged));
    assert_eq!(flaw_of(&flipped(VERSION_OFFSET)), Some(IndexFlaw::OtherVersion));
    assert_eq!(flaw_of(&sound), None);
    fs::write(sandbox.archive("run").events(99), "").unwrap();
    assert_eq!(flaw_of(&sound), Some(IndexFlaw::Stale));
    fs::remove_dir_all(sandbox.path("run")).unwrap();
    assert_eq!(answers::list(Some(&sandbox.path("cache"))).unwrap()[0].flaw, Some(IndexFlaw::Orphaned));
}

#[test]
fn indices_are_listed_in_the_order_of_their_archives_and_deleted_through_their_links() {
    let runs = ["a/run", "a-b", "c"];
    let sandbox = Sandbox::with_runs(&runs);
    for run in runs {
        sandbox.build(run, Some("scratch"), &Progress::default()).unwrap();
    }
    let listed = answers::list(Some(&sandbox.path("cache"))).unwrap();
    let archives = Vec::from_iter(listed.iter().map(|entry| entry.archive.as_ref().unwrap().to_path_buf()));
    assert_eq!(archives, runs.map(|run| sandbox.archive(run).anchor));
    assert_eq!(sandbox.delete(Some("a")), Ok(1));
    assert!(matches!(sandbox.delete(Some("a")), Err(Failure::Index { message }) if message.contains("has no index")));
    assert_eq!(sandbox.delete(None), Ok(2));
    assert_eq!(sandbox.file_count("scratch") + sandbox.file_count("cache"), 0);
}

#[test]
fn a_build_that_fails_says_why_and_leaves_nothing() {
    let sandbox = Sandbox::with_runs(&["run"]);
    let cancel = Cancel::default();
    cancel.set();
    assert_eq!(sandbox.build("run", None, &Progress::new(cancel)).err(), Some(Failure::Cancelled));
    let inside = sandbox.build("run", Some("run/traces/new"), &Progress::default());
    assert!(matches!(inside, Err(Failure::TooLarge { message }) if message.contains("inside the archive")));
    assert_eq!(sandbox.file_count("cache"), 0);
    assert!(matches!(answers::list(None), Err(Failure::Index { .. })));
}
