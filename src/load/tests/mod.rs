mod communication;
mod odd_contents;
mod records;
mod repair;

use synthetic::Archive;

use super::*;
use crate::query::profile::profile;
use crate::testing::*;

/// Rank 0's records from a script such as `+a@0 -a@5`.
fn script(steps: &str) -> Archive {
    let mut archive = Archive::mpi(1, 1);
    for step in steps.split_whitespace() {
        let (name, time) = step[1..].split_once('@').unwrap();
        if step.starts_with('+') {
            archive.enter(0, time.parse().unwrap(), name)
        } else {
            archive.leave(0, time.parse().unwrap(), name)
        }
    }
    archive
}

/// Each function's calls, inclusive and exclusive ticks, by name.
fn totals(archive: &Archive) -> Vec<(String, u64, u128, u128)> {
    let scope = scope_of(archive);
    let rows = profile(&scope, scope.trace.clock.run).into_iter();
    let name = |function| scope.trace.functions[function].name.to_string();
    let mut rows: Vec<_> =
        rows.map(|row| (name(row.function), row.totals.calls, row.totals.inclusive, row.totals.exclusive)).collect();
    rows.sort();
    rows
}

fn diagnostics(trace: &Trace) -> Vec<(&'static str, u64)> {
    trace.diagnostics.iter().map(|(kind, count, _)| (kind.key(), count)).collect()
}

#[test]
fn recursion_counts_once() {
    assert_eq!(totals(&script("+a@0 +b@1 +a@3 -a@6 -b@7 -a@10")), [("a".into(), 2, 10, 7), ("b".into(), 1, 6, 3)]);
}

#[test]
fn overlapping_calls_lose_no_time_and_name_both_functions() {
    let archive = script("+a@0 +b@2 -a@5 -b@9");
    assert_eq!(totals(&archive), [("a".into(), 1, 5, 2), ("b".into(), 1, 7, 7)]);
    let trace = loaded(&archive);
    let (kind, count, places) = trace.diagnostics.iter().next().unwrap();
    assert_eq!((kind, count), (Diagnostic::OutOfOrderLeave, 1));
    assert_eq!(places, [Place::at(LaneId(0), Tick(5), "a ends while b is open".into())]);
}

#[test]
fn stray_and_missing_leaves_are_counted() {
    let archive = script("-x@0 +a@1 +b@2 -c@4 +b@6 -b@8");
    assert_eq!(totals(&archive), [("a".into(), 1, 7, 3), ("b".into(), 2, 4, 4)]);
    assert_eq!(
        diagnostics(&loaded(&archive)),
        [("leave_without_enter", 1), ("mismatched_leave", 1), ("unclosed_call", 1)]
    );
}

#[test]
fn regions_of_one_name_are_one_function() {
    let mut archive = script("+a@0 -b@4 +b@5 -a@6");
    archive.regions[1].name = "a".into();
    assert_eq!((totals(&archive), diagnostics(&loaded(&archive))), (vec![("a".into(), 2, 5, 5)], vec![]));
}

#[test]
fn local_mappings_and_clock_offsets_apply() {
    let mut archive = script("+a@100 -a@200");
    archive.locations[0].region_mapping = vec![archive.region("mapped")];
    archive.locations[0].clock_offsets = vec![(100, 0), (200, 50)];
    assert_eq!(totals(&archive), [("mapped".into(), 1, 150, 150)]);
}

#[test]
fn an_event_before_its_predecessor_takes_that_time() {
    let mut archive = script("+a@1000 -a@1100");
    archive.locations[0].clock_offsets = vec![(1000, 0), (1100, -300)];
    assert_eq!(
        (totals(&archive), diagnostics(&loaded(&archive))),
        (vec![("a".into(), 1, 0, 0)], vec![("time_went_backwards", 1)])
    );
}

#[test]
fn any_record_sets_the_ends_of_the_run() {
    let mut archive = Archive::mpi(2, 1);
    archive.record(0, 7, synthetic::Record::ProgramBegin { arguments: 1 });
    archive.call(1, "a", (10, 20), &[]);
    assert_eq!(loaded(&archive).clock.run, span(7, 20));
}

#[test]
fn ranks_come_from_the_mpi_world_and_streams_join_their_creator() {
    let mut archive = Archive::mpi(2, 2);
    archive.groups[0].members = vec![1, 0];
    archive.processes.push(synthetic::Process { id: 9, name: "GPU 0".into(), node: 1, creator: Some(0) });
    let stream = archive.add_thread(9, "stream");
    archive.locations[stream].accelerator = true;
    let trace = loaded(&archive);
    let lanes: Vec<_> =
        trace.lanes.ids().map(|lane| (trace.process_of(lane).rank, trace.lanes[lane].location.id)).collect();
    assert_eq!((lanes, &*trace.lanes[LaneId(2)].location.name), (vec![(0, 1), (1, 0), (1, 2)], "GPU 0 stream"));
}

#[test]
fn many_locations_span_several_readers() {
    let mut archive = Archive::mpi(70, 8);
    (0..150).for_each(|_| _ = archive.add_thread(3, "worker"));
    (0..220).for_each(|location| archive.call(location, "a", (0, 1 + location as u64), &[]));
    let trace = loaded(&archive);
    assert_eq!(trace.lanes.len(), 220);
    assert!(trace.lanes.iter().all(|lane| lane.extent == Some(span(0, 1 + lane.location.id))));
}

#[test]
fn a_load_reports_its_progress_and_can_be_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let (anchor, progress) = (synthetic::example().write(folder.path()).unwrap(), Progress::default());
    load(&anchor, &progress).unwrap();
    assert!(progress.bytes().0 > 0 && progress.bytes().0 == progress.bytes().1);
    progress.cancel();
    assert!(matches!(load(&anchor, &progress), Err(LoadError::Cancelled)));
}

#[test]
fn a_trace_that_will_not_fit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let anchor = synthetic::tangle(1, 50_000).write(folder.path()).unwrap();
    let refusal = load_with(&anchor, &Progress::default(), &Options { memory: Some(500_000), ..Options::default() })
        .err()
        .unwrap()
        .to_string();
    assert!(refusal.contains("of memory, and 488 KiB is available"), "{refusal}");
    assert!(
        load_with(&anchor, &Progress::default(), &Options { memory: Some(50_000_000), ..Options::default() }).is_ok()
    );
}

#[test]
fn a_part_has_the_whole_traces_numbers_within_it() {
    use crate::query::{Filter, traffic};
    let folder = tempfile::tempdir().unwrap();
    let anchor = synthetic::example().write(folder.path()).unwrap();
    let ranks = crate::query::parse::NumberList::parse("4-7").ok();
    let [whole, part] =
        [Part::default(), Part { ranks: ranks.clone(), from: Some(0.0201), to: Some(0.0501) }].map(|part| {
            let trace = load_with(&anchor, &Progress::default(), &Options { part, ..Options::default() }).unwrap();
            filtered(&trace.into(), Filter { ranks: ranks.clone(), comms: [CommId(2)].into(), ..Filter::default() })
        });
    let [from, to] = [0.0202, 0.05].map(|seconds| whole.trace.clock.tick_at(seconds));
    assert_eq!(profile(&part, Span::between(from, to)), profile(&whole, Span::between(from, to)));
    let pairs = |scope: &crate::query::Scope| {
        let spans = traffic::messages(scope, Span::between(from, to), false)
            .into_iter()
            .map(|id| scope.trace.message(id).span());
        spans.filter(|span| span.end <= to).collect::<Vec<_>>()
    };
    assert!(pairs(&part).len() > 10 && pairs(&part) == pairs(&whole));
    let entries = |trace: &Trace| trace.lanes.iter().map(|lane| lane.calls.ticks().len()).sum::<usize>();
    assert!(
        entries(&part.trace) * 4 < entries(&whole.trace) && part.trace.diagnostics.count(Diagnostic::PartialLoad) == 1
    );
}
