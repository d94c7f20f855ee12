use model::{Diagnostic, LaneId, Place, Tick};
use synthetic::Record::{ContextEnter, ContextLeave, Sample};
use synthetic::{Archive, CallingContext, ClockOffset, UNDEFINED};

use super::helpers::{diagnostics, loaded, row, script, totals};

#[test]
fn recursion_counts_once() {
    let trace = loaded(&script("+a@0 +b@1 +a@3 -a@6 -b@7 -a@10"));
    assert_eq!(totals(&trace), [row("a", 2, 10, 7), row("b", 1, 6, 3)]);
}

#[test]
fn overlapping_calls_lose_no_time_and_name_both_functions() {
    let trace = loaded(&script("+a@0 +b@2 -a@5 -b@9"));
    assert_eq!(totals(&trace), [row("a", 1, 5, 2), row("b", 1, 7, 7)]);
    let found = trace.diagnostics.iter().next().unwrap();
    assert_eq!(found.kind, Diagnostic::OutOfOrderLeave);
    assert_eq!(found.count, 1);
    assert_eq!(found.places, [Place::at(LaneId(0), Tick(5), "a ends while b is open".into())]);
}

#[test]
fn stray_and_missing_leaves_are_counted() {
    let trace = loaded(&script("-x@0 +a@1 +b@2 -c@4 +b@6 -b@8"));
    assert_eq!(totals(&trace), [row("a", 1, 7, 3), row("b", 2, 4, 4)]);
    assert_eq!(diagnostics(&trace), [("leave_without_enter", 1), ("mismatched_leave", 1), ("unclosed_call", 1)]);
}

#[test]
fn regions_of_one_name_are_one_function() {
    let mut archive = script("+a@0 -b@4 +b@5 -a@6");
    archive.regions[1].name = "a".into();
    let trace = loaded(&archive);
    assert_eq!(totals(&trace), [row("a", 2, 5, 5)]);
    assert_eq!(diagnostics(&trace), []);
}

#[test]
fn local_mappings_and_clock_offsets_apply() {
    let mut archive = script("+a@100 -a@200");
    archive.locations[0].region_mapping = vec![archive.region("mapped")];
    archive.locations[0].clock_offsets =
        vec![ClockOffset { time: 100, offset: 0 }, ClockOffset { time: 200, offset: 50 }];
    assert_eq!(totals(&loaded(&archive)), [row("mapped", 1, 150, 150)]);
}

#[test]
fn an_event_before_its_predecessor_takes_that_time() {
    let mut archive = script("+a@1000 -a@1100");
    archive.locations[0].clock_offsets =
        vec![ClockOffset { time: 1000, offset: 0 }, ClockOffset { time: 1100, offset: -300 }];
    let trace = loaded(&archive);
    assert_eq!(totals(&trace), [row("a", 1, 0, 0)]);
    assert_eq!(diagnostics(&trace), [("time_went_backwards", 1)]);
}

#[test]
fn calling_contexts_and_samples_become_calls() {
    let mut archive = Archive::mpi(2, 2);
    let main = archive.region("main");
    let solve = archive.region("solve");
    let kernel = archive.region("kernel");
    // Context 3 is another line of solve.
    archive.calling_contexts = vec![
        CallingContext { id: 2, region: kernel, parent: 1 },
        CallingContext { id: 0, region: main, parent: UNDEFINED },
        CallingContext { id: 1, region: solve, parent: 0 },
        CallingContext { id: 3, region: solve, parent: 0 },
    ];
    let sample = |time, context, distance| (time, Sample { context, distance });
    archive.locations[0].records =
        vec![sample(0, 2, 4), sample(10, 2, 0), sample(20, 3, 1), sample(30, 2, 3), sample(40, 0, 1), sample(50, 0, 1)];
    archive.locations[1].records = vec![
        (0, ContextEnter { context: 0, distance: 2 }),
        (5, ContextEnter { context: 1, distance: 2 }),
        (7, ContextLeave { context: 1 }),
        (9, ContextLeave { context: 0 }),
    ];
    let trace = loaded(&archive);
    assert_eq!(totals(&trace), [row("kernel", 2, 30, 30), row("main", 2, 59, 17), row("solve", 3, 42, 12)]);
    assert_eq!(diagnostics(&trace), []);
}
