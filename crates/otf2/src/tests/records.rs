use model::{CounterId, LaneId, Tick};
use store::schema::RecordKind;
use synthetic::Record::{ContextLeave, Get, Metric, Put, RemoteComplete, TransferComplete};
use synthetic::{Archive, WORLD, medley};

use super::helpers::{diagnostics, loaded, span};

#[test]
fn streams_that_share_a_matching_id_each_complete_their_copies() {
    let mut archive = medley();
    let other = archive.add_thread(7, "Stream 2");
    archive.locations[other].records =
        vec![(510, Get { window: 1, target: 0, bytes: 1, id: 42 }), (520, TransferComplete { window: 1, id: 42 })];
    let trace = loaded(&archive);
    let started = trace.lanes.iter().flat_map(|lane| lane.records_in(span(500, 510)));
    assert_eq!(started.map(|found| found.record.span).collect::<Vec<_>>(), [span(510, 520), span(500, 600)]);
}

#[test]
fn a_remote_completion_leaves_another_threads_transfer_alone() {
    let put = Put { window: 0, target: 1, bytes: 8, id: 1 };
    let done = TransferComplete { window: 0, id: 1 };
    let mut archive = Archive::mpi(2, 2);
    let worker = archive.add_thread(0, "worker");
    archive.windows = vec![WORLD];
    archive.locations[0].records = vec![(0, put), (2, done), (5, RemoteComplete { window: 0, id: 1 })];
    archive.locations[worker].records = vec![(3, put), (90, done)];
    assert_eq!(loaded(&archive).lanes[LaneId(1)].records[0].span, span(3, 90));
}

#[test]
fn threads_tasks_and_locks_are_linked() {
    let trace = loaded(&medley());
    let linked = trace.lanes[LaneId(1)].records.iter().map(|record| {
        (record.kind(), record.span, record.partner.some().map(|partner| trace.record(partner).span.start))
    });
    let expected = [
        (RecordKind::ThreadBegin, span(20, 20), Some(Tick(10))),
        (RecordKind::ThreadTeamBegin, span(115, 280), Some(Tick(100))),
        (RecordKind::ThreadTaskSwitch, span(130, 230), Some(Tick(110))),
        (RecordKind::ThreadAcquireLock, span(150, 170), Some(Tick(170))),
        (RecordKind::ThreadReleaseLock, span(170, 170), None),
        (RecordKind::ThreadTaskSwitch, span(230, 280), None),
        (RecordKind::ThreadTeamEnd, span(280, 280), Some(Tick(295))),
    ];
    assert_eq!(linked.collect::<Vec<_>>(), expected);
}

#[test]
fn a_gauge_that_claims_to_accumulate_and_a_stray_context_leave_are_reported() {
    let mut archive = medley();
    archive.counters[2].mode = 0;
    archive.locations[4].records = (0..40).map(|time| (time, Metric(2, (time % 2) as f64 * 1e3))).collect();
    archive.record(4, 50, ContextLeave { context: 0 });
    let trace = loaded(&archive);
    let gauge = CounterId(2);
    let series = trace.lanes.iter().flat_map(|lane| &lane.series).find(|series| series.counter == gauge).unwrap();
    assert_eq!(trace.counters[gauge].level_unit(), "W");
    assert_eq!(series.level_at(Tick(1)), 1.0);
    assert_eq!(diagnostics(&trace), [("leave_without_enter", 1), ("out_of_order_leave", 1), ("counter_relabelled", 1)]);
}
