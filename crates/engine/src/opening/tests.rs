use std::fs;
use std::path::Path;

use model::query::{Access, Input, Open};
use model::{Cancel, ClockOptions, Diagnostic, Failure, Phase, Progress, RepairWhen};

use crate::opening::{adjust, load};

fn question(path: &Path, access: Access) -> Open {
    Open::new(Input::Path(path.into()), access)
}

#[test]
fn the_archive_is_read_unless_a_sound_index_is_wanted_and_found() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache");
    let anchor = synthetic::medley().write(&folder.path().join("run")).unwrap();
    let reads_events = |access| {
        let progress = Progress::default();
        let trace = load(&question(&anchor, access), Some(&cache), &progress).unwrap().trace;
        assert_eq!(trace.diagnostics.count(Diagnostic::IndexIgnored), 0);
        progress.timings().iter().any(|timing| timing.phase == Phase::Events)
    };
    assert!(reads_events(Access::PreferIndex));
    assert!(reads_events(Access::BuildIndex));
    assert!(!reads_events(Access::PreferIndex));
    assert!(reads_events(Access::WithoutIndex));

    fs::write(&platform::entries(&cache)[0], "cut").unwrap();
    let trace = load(&question(&anchor, Access::PreferIndex), Some(&cache), &Progress::default()).unwrap().trace;
    assert_eq!(trace.diagnostics.count(Diagnostic::IndexIgnored), 1);
}

#[test]
fn the_example_loads_and_its_clocks_are_repaired_on_request() {
    let clocks = ClockOptions { repair: RepairWhen::Always, offsets: Vec::new() };
    let open = Open { clocks, ..Open::new(Input::Example, Access::PreferIndex) };
    let progress = Progress::default();
    let trace = adjust(load(&open, None, &progress).unwrap(), &open, &progress).unwrap().trace;
    assert_eq!(trace.facts.title(), "synthetic example");
    assert!(trace.repair.is_some());
}

#[test]
fn failures_are_of_the_kinds_that_front_ends_tell_apart() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["first", "second"] {
        synthetic::Archive::mpi(1, 1).write(&folder.path().join(name)).unwrap();
    }
    let failure = |name: &str, cancel: Cancel| {
        let open = question(&folder.path().join(name), Access::WithoutIndex);
        load(&open, None, &Progress::new(cancel)).err().unwrap()
    };
    assert!(matches!(failure("", Cancel::default()), Failure::SeveralArchives { anchors, .. } if anchors.len() == 2));
    assert!(matches!(failure("third", Cancel::default()), Failure::CannotOpen { .. }));
    let cancel = Cancel::default();
    cancel.set();
    assert_eq!(failure("first", cancel), Failure::Cancelled);
}
