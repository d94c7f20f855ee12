use model::query::Part;
use model::{Cancel, CommId, Diagnostic, LaneId, MessageId, NumberList, Progress, RecordRef, Side, Span, Topology};
use store::Trace;
use store::build::{BuildError, Options};
use synthetic::{Archive, Process, Record};

use super::helpers::{load_with, loaded, span, totals_in};
use crate::{LoadError, load};

#[test]
fn any_record_sets_the_ends_of_the_run() {
    let mut archive = Archive::mpi(2, 1);
    archive.record(0, 7, Record::ProgramBegin { arguments: 1 });
    archive.call(1, "a", 10..20, &[]);
    assert_eq!(loaded(&archive).clock.run, span(7, 20));
}

#[test]
fn ranks_come_from_the_mpi_world_and_streams_join_their_creator() {
    let mut archive = Archive::mpi(2, 2);
    archive.groups[0].members = vec![1, 0];
    archive.processes.push(Process { id: 9, name: "GPU 0".into(), node: 1, creator: Some(0) });
    let stream = archive.add_thread(9, "stream");
    archive.locations[stream].accelerator = true;
    let trace = loaded(&archive);
    let ranks: Vec<_> = trace.lanes.indices().map(|lane| trace.process_of(lane).rank).collect();
    let locations: Vec<_> = trace.lanes.iter().map(|lane| lane.location.id).collect();
    assert_eq!(ranks, [0, 1, 1]);
    assert_eq!(locations, [1, 0, 2]);
    assert_eq!(&*trace.lanes[LaneId(2)].location.name, "GPU 0 stream");
}

#[test]
fn many_locations_span_several_readers() {
    let mut archive = Archive::mpi(70, 8);
    for _ in 0..150 {
        archive.add_thread(3, "worker");
    }
    for location in 0..220 {
        archive.call(location, "a", 0..1 + location as u64, &[]);
    }
    let trace = loaded(&archive);
    assert_eq!(trace.lanes.len(), 220);
    assert!(trace.lanes.iter().all(|lane| lane.extent == Some(span(0, 1 + lane.location.id))));
}

#[test]
fn a_load_reports_its_progress_and_can_be_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let anchor = synthetic::example().write(folder.path()).unwrap();
    let cancel = Cancel::default();
    let progress = Progress::new(cancel.clone());
    load(&anchor, &progress, &Options::default()).unwrap();
    let report = progress.report();
    assert!(report.read_bytes > 0);
    assert_eq!(report.read_bytes, report.total_bytes);
    cancel.set();
    assert!(matches!(load(&anchor, &progress, &Options::default()), Err(LoadError::Build(BuildError::Cancelled))));
}

#[test]
fn a_trace_that_will_not_fit_is_refused() {
    let archive = synthetic::tangle(1, 50_000);
    let within = |bytes| load_with(&archive, &Options { memory: Some(bytes), ..Options::default() });
    let refusal = within(500_000).err().unwrap().to_string();
    assert!(refusal.contains("of memory, and 488 KiB is available"), "{refusal}");
    assert!(within(50_000_000).is_ok());
}

/// The spans of the paired messages on `comm` that end in `window`.
fn pairs_ending_in(trace: &Trace, comm: CommId, window: Span) -> Vec<Span> {
    let mut spans = Vec::new();
    for lane in trace.lanes.indices() {
        for index in 0..trace.lanes[lane].sends.len() as u32 {
            let message = trace.message(MessageId { record: RecordRef { lane, index }, side: Side::Send });
            if message.is_paired() && message.first.comm == comm && window.contains(message.span().end) {
                spans.push(message.span());
            }
        }
    }
    spans
}

#[test]
fn a_part_has_the_whole_traces_numbers_within_it() {
    let archive = synthetic::example();
    let ranks = NumberList::parse("4-7").unwrap();
    let part = Part { ranks: Some(ranks.clone()), from: Some(0.0201), to: Some(0.0501) };
    let part = load_with(&archive, &Options { part, ..Options::default() }).unwrap();
    let whole = loaded(&archive);

    let window = Span::between(whole.clock.tick_at(0.0202), whole.clock.tick_at(0.05));
    let lanes = || whole.lanes.indices().filter(|&lane| ranks.contains(whole.process_of(lane).rank));
    assert_eq!(totals_in(&part, lanes(), window), totals_in(&whole, lanes(), window));
    let pairs = pairs_ending_in(&part, CommId(2), window);
    assert!(pairs.len() > 10);
    assert_eq!(pairs, pairs_ending_in(&whole, CommId(2), window));
    let entries = |trace: &Trace| trace.lanes.iter().map(|lane| lane.calls.ticks().len()).sum::<usize>();
    assert!(entries(&part) * 4 < entries(&whole));
    assert_eq!(part.diagnostics.count(Diagnostic::PartialLoad), 1);
}
