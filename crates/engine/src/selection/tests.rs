use std::sync::Arc;

use model::query::{Find, Found, Match, Outline, Pick, Target};
use model::{Item, LaneCall, LaneId, Side, Span, Tick};
use synthetic::{Archive, Envelope, Record, Simulation, WORLD, medley};

use super::*;
use crate::marks::marks_in;
use crate::scope::Scope;
use crate::testing::{analysed, function, loaded, scope_of, span, subject};

/// Rank 0 computes and then sends to rank 1, which waits.
fn late_sender() -> Archive {
    let envelope = |peer| Envelope { peer, comm: WORLD, tag: 3, bytes: 64 };
    let mut archive = Archive::mpi(2, 2);
    archive.enter(0, 0, "main");
    archive.call(0, "compute", 0..400, &[]);
    archive.call(0, "MPI_Send", 400..410, &[(405, Record::Send(envelope(1)))]);
    archive.call(0, "compute", 500..600, &[]);
    archive.leave(0, 1000, "main");
    archive.call(1, "MPI_Recv", 0..1000, &[(905, Record::Recv(envelope(0)))]);
    archive
}

fn find_in(scope: &Scope, span: Span, target: Target) -> Option<Found> {
    find(scope, &Find { subject: subject(scope, span), target }).unwrap()
}

fn found(scope: &Scope, target: Target) -> Found {
    find_in(scope, scope.trace.clock.run, target).unwrap()
}

fn call_at(lane: u32, tick: u64) -> Pick {
    Pick { lane: LaneId(lane), level: None, call_at: Some(Tick(tick)), mark_in: None, prefers_mark: false }
}

#[test]
fn a_waiting_call_carries_its_details_and_leads_to_its_cause() {
    let scope = analysed(&loaded(&late_sender()));
    let receive = found(&scope, Target::At(call_at(1, 100))).selection;
    assert_eq!(receive.span, span(0, 1000));
    assert_eq!(receive.function, Some(function(&scope.trace, "MPI_Recv")));
    let text = receive.details.as_text();
    for line in ["MPI_Recv\n", "Waits for: MPI Rank 0\n", "Group: MPI\n", "Receives: 64 B from rank 0\n"] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
    let Outline::Call { level: 1, awaited: Some(link), .. } = receive.outline else { panic!("{:?}", receive.outline) };
    assert_eq!(link.from.map(|from| (from.lane, from.level)), Some((LaneId(0), 2)));

    let wait = receive.wait.unwrap();
    assert_eq!(found(&scope, Target::Wait(wait)).selection, receive);
    assert_eq!(found(&scope, Target::Upstream(wait)).selection.span, span(0, 400));
}

#[test]
fn following_a_message_selects_the_call_at_its_end_and_reveals_the_message() {
    let scope = scope_of(&late_sender());
    let receive = found(&scope, Target::At(call_at(1, 100))).selection.item;
    let send = found(&scope, Target::Follow { from: receive, to: Side::Send });
    assert_eq!(send.selection.span, span(400, 410));
    assert_eq!(send.reveal, span(405, 905));
    assert!(send.selection.details.as_text().contains("Caller: main\nCall path: main › MPI_Send\n"));
    assert_eq!(found(&scope, Target::Follow { from: send.selection.item, to: Side::Receive }).selection.item, receive);
    assert_eq!(find_in(&scope, span(0, 1000), Target::Follow { from: receive, to: Side::Receive }), None);
}

#[test]
fn a_search_starts_at_the_edge_of_the_range_or_at_the_selection() {
    let scope = scope_of(&late_sender());
    let functions = Arc::new([function(&scope.trace, "compute")].into());
    let matching = |range, which| {
        let found = find_in(&scope, range, Target::Match { functions: Arc::clone(&functions), which }).unwrap();
        let Item::Call(call) = found.selection.item else { panic!("only calls match") };
        call
    };
    let span_of = |found: LaneCall| found.call.span;
    let second = matching(span(500, 700), Match::Next { after: None });
    assert_eq!(span_of(second), span(500, 600));
    assert_eq!(span_of(matching(span(0, 700), Match::Next { after: None })), span(0, 400));
    assert_eq!(span_of(matching(span(0, 500), Match::Previous { before: None })), span(500, 600));
    assert_eq!(span_of(matching(span(0, 700), Match::Previous { before: Some(second) })), span(0, 400));
    assert_eq!(span_of(matching(span(500, 700), Match::Longest)), span(0, 400));
}

#[test]
fn a_mark_is_picked_before_a_call_only_where_it_is_preferred() {
    let scope = scope_of(&medley());
    let marks = scope.trace.lanes.indices().flat_map(|lane| marks_in(&scope, lane, scope.trace.clock.run));
    let mut picks = marks.map(|marked| Pick {
        mark_in: Some(marked.record.span),
        ..call_at(marked.id.lane.0, marked.record.span.start.0)
    });
    let picked = |pick| found(&scope, Target::At(pick)).selection.item;
    let in_call = picks.find(|&pick| matches!(picked(pick), Item::Call(_))).unwrap();
    assert!(matches!(picked(Pick { prefers_mark: true, ..in_call }), Item::Record(_)));
    assert!(matches!(picked(Pick { call_at: None, ..in_call }), Item::Record(_)));
}

#[test]
fn stepping_from_a_wait_ends_at_the_computation_that_started_it() {
    let mut run = Simulation::new(4, 0);
    for rank in 0..4 {
        run.spend(rank, "even", 50_000);
        if rank == 3 {
            run.spend(rank, "odd", 90_000);
        }
        run.spend(rank, "more", 70_000);
    }
    for sender in [3, 2, 1] {
        run.message(sender, sender - 1, 8);
    }
    let scope = analysed(&loaded(&run.finish()));
    let (index, _) = scope.waits(LaneId(0), scope.trace.clock.run).next().unwrap();
    let first = found(&scope, Target::Wait(index)).selection;
    let steps = std::iter::successors(Some(first), |step| Some(found(&scope, Target::Upstream(step.wait?)).selection));
    let described = steps.map(|step| match step.item {
        Item::Call(LaneCall { lane, .. }) => format!("{} {}", lane.0, step.details.title),
        other => panic!("{other:?} is no call"),
    });
    assert_eq!(Vec::from_iter(described), ["0 MPI_Recv", "1 MPI_Recv", "2 MPI_Recv", "3 odd"]);
}
