use model::{Diagnostic, LaneId, Traffic, limits};
use store::build::Options;
use synthetic::Record::{BufferFlush, Enter, Leave, Measurement, ProgramBegin, Recv, Send};
use synthetic::{Archive, CallingContext, Envelope};

use super::helpers::{diagnostics, load_with, loaded, row, script, span, totals, with_peer};

#[test]
fn undefined_ids_get_names() {
    let mut archive = Archive::mpi(2, 1);
    archive.locations[0].records =
        vec![(0, Enter(70)), (1, Enter(3_000_000_000)), (2, Leave(3_000_000_000)), (4, Leave(70))];
    archive.locations[1].records = vec![(0, Enter(3_000_000_000)), (5, Leave(3_000_000_000))];
    archive.locations[1].process = 44;
    let trace = loaded(&archive);
    assert_eq!(totals(&trace), [row("<region 3000000000>", 2, 6, 6), row("<region 70>", 1, 4, 3)]);
    assert_eq!(diagnostics(&trace), [("undefined_reference", 3)]);
}

#[test]
fn the_first_of_two_definitions_holds() {
    let mut archive = script("+first@0 -first@1");
    archive.region("second");
    archive.regions[1].id = 0;
    let trace = loaded(&archive);
    assert_eq!(totals(&trace), [row("first", 1, 1, 1)]);
    assert_eq!(diagnostics(&trace), [("repeated_definition", 1)]);
}

#[test]
fn a_rank_outside_its_communicator_pairs_with_nothing() {
    let mut archive = Archive::mpi(2, 1);
    archive.record(0, 1, Send(with_peer(2)));
    archive.record(1, 1, Recv(Envelope { comm: 9, ..with_peer(0) }));
    let trace = loaded(&archive);
    assert_eq!(
        diagnostics(&trace),
        [("unmatched_send", 1), ("unmatched_receive", 1), ("unresolved_peer", 2), ("undefined_reference", 1)]
    );
    assert_eq!(trace.comms[0].traffic, Traffic::default());
}

#[test]
fn cycles_are_cut() {
    let mut archive = Archive::mpi(2, 1);
    archive.nodes[0].parent = 1;
    archive.nodes[2].parent = 2;
    archive.calling_contexts = vec![CallingContext { id: 0, region: 0, parent: 0 }];
    archive.region("a");
    let trace = loaded(&archive);
    assert!(trace.diagnostics.count(Diagnostic::DefinitionCycle) >= 2);
    for node in trace.nodes.indices() {
        assert!(std::iter::successors(Some(node), |&node| trace.nodes[node].parent).nth(3).is_none());
    }
}

#[test]
fn a_name_that_is_not_utf8_is_kept_with_a_mark() {
    let mut archive = script("+a@0 -a@1");
    archive.regions[0].name = b"gr\xf6\xdfe".into();
    let trace = loaded(&archive);
    assert_eq!(totals(&trace)[0].name, "gr\u{fffd}\u{fffd}e");
    assert_eq!(diagnostics(&trace), [("invalid_name", 1)]);
}

#[test]
fn without_a_tick_rate_ticks_are_nanoseconds() {
    for rate in [None, Some(0)] {
        let trace = loaded(&Archive { ticks_per_second: rate, ..script("+a@0 -a@500") });
        assert_eq!(trace.clock.seconds(trace.clock.run.ticks()), 5e-7);
        assert_eq!(diagnostics(&trace), [("clock_assumed", 1)]);
    }
}

#[test]
fn a_wild_timestamp_is_named_and_overflows_no_total() {
    let mut archive = Archive::mpi(5, 5);
    for rank in 0..5 {
        archive.call(rank, "a", 0..if rank < 2 { u64::MAX - 1 } else { 100 }, &[]);
    }
    let trace = loaded(&archive);
    assert_eq!(diagnostics(&trace), [("wild_timestamp", 2)]);
    assert_eq!(totals(&trace)[0].inclusive, 2 * u128::from(u64::MAX - 1) + 300);
}

#[test]
fn flushes_and_pauses_become_interruptions() {
    let mut archive = Archive::mpi(1, 1);
    let off = Measurement { on: false };
    let on = Measurement { on: true };
    archive.locations[0].records =
        vec![(1, BufferFlush { until: 4 }), (5, off), (7, on), (8, off), (9, ProgramBegin { arguments: 0 })];
    let trace = loaded(&archive);
    let spans: Vec<_> = trace.lanes[LaneId(0)].interruptions.iter().map(|interruption| interruption.span).collect();
    assert_eq!(spans, [span(1, 4), span(5, 7), span(8, 9)]);
    assert_eq!(diagnostics(&trace), [("buffer_flush", 1), ("measurement_off", 2)]);
}

#[test]
fn a_stack_at_the_limit_loads_and_one_past_it_is_refused() {
    let mut archive = Archive::mpi(1, 1);
    let region = archive.region("a");
    archive.locations[0].records = vec![(1, Enter(region)); limits::STACK_DEPTH as usize];
    assert_eq!(totals(&loaded(&archive)), [row("a", limits::STACK_DEPTH.into(), 0, 0)]);
    archive.record(0, 1, Enter(region));
    let refusal = load_with(&archive, &Options::default()).err().unwrap().to_string();
    assert!(refusal.contains("0.evt has a call stack 1000001 deep, and tracelane's limit is 1000000"), "{refusal}");
}

#[test]
fn the_troubleshooting_page_lists_every_diagnostic() {
    let page = include_str!("../../../../docs/troubleshooting.md");
    let absent: Vec<_> =
        Diagnostic::ALL.iter().filter(|kind| !page.contains(&format!("| `{}` |", kind.key()))).collect();
    assert!(absent.is_empty(), "{absent:?}");
}
