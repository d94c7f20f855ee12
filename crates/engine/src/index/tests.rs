use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use model::query::{BuildIndex, DeleteIndices, Diagnosis, IndexFlaw};
use model::{Cancel, ClockOptions, Failure, Progress, RepairReason, RepairWhen};
use platform::ArchivePaths;
use store::{ColumnFile, Trace};
use tempfile::TempDir;

use super::reading::Mapped;
use super::sections::{Section, Stored};
use super::writing::Built;
use super::{answers, hashes, reading};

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
        let question = BuildIndex {
            archive: self.path(run).into(),
            merges: false,
            folder: folder.map(|name| self.path(name).into()),
        };
        answers::build(&question, Some(&self.path("cache")), progress)
    }

    fn open(&self, run: &str) -> Result<Option<Trace>, IndexFlaw> {
        Ok(self.map(run, RepairWhen::Never)?.map(|mapped| mapped.trace))
    }

    fn map(&self, run: &str, repair: RepairWhen) -> Result<Option<Mapped>, IndexFlaw> {
        reading::open(
            &self.path("cache"),
            &crate::recording::Recording::Otf2(self.archive(run)),
            &ClockOptions { repair, offsets: Vec::new() },
        )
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
        assert!(mapped.calls.ticks().iter().eq(read.calls.ticks().iter()));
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

#[test]
fn the_analysis_is_mapped_only_with_the_clocks_that_it_is_of() {
    let sandbox = Sandbox::with_runs(&[]);
    let mut skewed = synthetic::example();
    // Rank 3 and its worker.
    for location in [3, 11] {
        for (time, _) in &mut skewed.locations[location].records {
            *time += 5_000_000;
        }
    }
    skewed.write(&sandbox.path("skewed")).unwrap();
    synthetic::example().write(&sandbox.path("sound")).unwrap();
    let [of_skewed, of_sound] = ["skewed", "sound"].map(|run| {
        sandbox.build(run, None, &Progress::default()).unwrap();
        [RepairWhen::Never, RepairWhen::ItMatters, RepairWhen::Always]
            .map(|when| sandbox.map(run, when).unwrap().unwrap())
    });
    assert!(of_sound.iter().all(|mapped| mapped.analysis.is_some() && mapped.diagnosis.is_some()));
    let [recorded, automatic, asked] = of_skewed;
    assert!(recorded.trace.contradictions().count > 0 && recorded.analysis.is_none() && recorded.diagnosis.is_none());
    for (mapped, reason) in [(automatic, RepairReason::Automatic), (asked, RepairReason::Asked)] {
        assert!(mapped.has_settled_clocks && mapped.analysis.is_some());
        assert_eq!((mapped.trace.contradictions().count, mapped.trace.repair.unwrap().reason), (0, reason));
        assert!(mapped.diagnosis.unwrap().findings[0].title.starts_with("Rank 5 spends"));
    }
}

#[test]
fn an_index_has_the_same_name_in_every_build_and_replaces_one_of_another_name() {
    assert_eq!(hashes::path_in(Path::new(""), Path::new("/runs/traces.otf2")), Path::new("60d37283d509ea0b.index"));
    let sandbox = Sandbox::with_runs(&["run"]);
    let built = sandbox.build("run", None, &Progress::default()).unwrap();
    fs::rename(&*built.index.path, sandbox.path("cache/0123.index")).unwrap();
    sandbox.build("run", None, &Progress::default()).unwrap();
    assert_eq!(sandbox.file_count("cache"), 1);
}

/// Its version, and a hash of all its bytes.
fn stored<T: Stored>(value: &T) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    // SAFETY: the file is new, and nothing is mapped from it.
    let columns = Arc::new(unsafe { ColumnFile::new(file.reopen().unwrap(), 0) });
    let section = Section::append(&columns, value).unwrap();
    format!("{} {:016x}", section.version, hashes::hash(&fs::read(file.path()).unwrap()))
}

#[test]
fn a_section_changes_only_with_its_version() {
    let mut found = Vec::new();
    for archive in [synthetic::example(), synthetic::medley()] {
        let mut trace = Arc::into_inner(crate::testing::loaded(&archive)).unwrap();
        trace.facts.anchor = Path::new("").into();
        trace.facts.version.clear();
        trace.facts.recorded = None;
        let scope = crate::testing::analysed(&Arc::new(trace));
        let diagnosis = crate::findings::diagnosis(&scope, scope.catalogue.after_start_up).unwrap();
        let words: Vec<_> =
            diagnosis.findings.iter().map(|finding| [&*finding.title, &finding.evidence, &finding.advice]).collect();
        // Sums of floats depend on how many cores share them.
        let of_findings = format!("{} {:016x}", Diagnosis::VERSION, hashes::hash(words.concat().concat().as_bytes()));
        found.push([stored(&*scope.trace), stored(&**scope.analysis.as_ref().unwrap()), of_findings]);
    }
    let expected = [
        ["4 b5ea29c857623500", "4 74085e38dcbc0d1e", "2 2d1cc463476f3af7"],
        ["4 7f39e801f4caaebf", "4 36875d6f3bb2eb3e", "2 bb018f6b54571cf2"],
    ];
    assert_eq!(
        found, expected,
        "Raise the version of each section that changed, in sections.rs, and then update this."
    );
}
