//! What commands do to the view.

use std::sync::Arc;

use model::query::Target;
use model::{Item, LaneId, MessageId, NodeId, ProcessId, RecordRef, Side};
use scene::{Arrangement, Colouring, Command, Order, Row, Search, View};
use synthetic::{Archive, example};

use crate::fixture::{Fixture, span};

const FIRST_MESSAGE: Item =
    Item::Message(MessageId { record: RecordRef { lane: LaneId(0), index: 0 }, side: Side::Send });

fn rows(view: &View) -> Vec<Vec<u32>> {
    view.rows().iter().map(|row| row.lanes.iter().map(|lane| lane.0).collect()).collect()
}

/// Of the first lane.
fn levels(view: &View) -> Vec<u32> {
    view.rows().iter().map_while(Row::level).collect()
}

fn follow(run: &mut Fixture, to: Side) {
    let found = run.ask(run.view.follow_question(to).unwrap());
    run.view.apply(Command::Reveal(found.unwrap()));
}

fn selected_function(view: &View) -> &str {
    &view.catalogue().functions[view.selected_function().unwrap()].name
}

#[test]
fn one_undo_takes_back_a_whole_gesture() {
    let mut view = Fixture::of(&example()).view;
    let whole = view.span();
    let at = |start: u64| span(start, start + 1000);
    view.apply(Command::Show(at(10_000)));
    view.apply(Command::Show(at(20_000)));
    view.apply(Command::KeepShowing(at(30_000)));
    view.apply(Command::UndoZoom);
    assert_eq!(view.span(), at(10_000));
    view.apply(Command::RedoZoom);
    assert_eq!(view.span(), at(30_000));
    for _ in 0..5 {
        view.apply(Command::UndoZoom);
    }
    assert_eq!(view.span(), whole);
}

#[test]
fn lanes_collapse_pin_move_and_expand() {
    let mut view = Fixture::of(&example()).view;
    view.apply(Command::Arrange(Arrangement {
        collapsed_nodes: [NodeId(2)].into(),
        collapsed_processes: [ProcessId(1)].into(),
        pinned: [LaneId(10)].into(),
        ..Arrangement::default()
    }));
    assert_eq!(rows(&view), [&[10][..], &[0], &[1], &[2, 3], &[4], &[5], &[6], &[7], &[8, 9, 11, 12, 13, 14, 15]]);
    view.apply(Command::MoveLanes { lanes: vec![LaneId(0), LaneId(1)], to: LaneId(5) });
    view.apply(Command::MoveLanes { lanes: vec![LaneId(7)], to: LaneId(2) });
    assert_eq!(rows(&view)[..8], [&[10][..], &[7], &[2, 3], &[4], &[5], &[0], &[1], &[6]]);
    view.apply(Command::Arrange(Arrangement { expanded: [LaneId(0)].into(), ..Arrangement::default() }));
    assert_eq!(levels(&view), [1, 2, 3, 4]);
}

#[test]
fn only_hidden_functions_make_the_view_ask_how_deep_a_stack_is() {
    let mut run = Fixture::of(&example());
    run.expand(LaneId(0));
    assert_eq!(run.view.depths_question(), None);

    run.hide_function("main");
    let question = run.view.depths_question().unwrap();
    assert_eq!(levels(&run.view), [1, 2, 3, 4]);
    run.view.apply(Command::StackDepths { depths: run.ask(question.clone()), question });
    assert_eq!(levels(&run.view), [1, 2, 3]);
    assert_eq!(run.view.depths_question(), None);

    run.view.apply(Command::Filter(Default::default()));
    assert_eq!(levels(&run.view), [1, 2, 3, 4]);
}

#[test]
fn depths_for_an_earlier_filter_are_ignored() {
    let mut run = Fixture::of(&example());
    run.expand(LaneId(0));
    run.hide_function("main");
    let question = run.view.depths_question().unwrap();
    run.hide_function("MPI_Isend");
    run.view.apply(Command::StackDepths { question, depths: vec![1] });
    assert_eq!(levels(&run.view), [1, 2, 3, 4]);
    assert!(run.view.depths_question().is_some());
}

#[test]
fn nodes_keep_their_ranks_together_unless_ordered_by_rank() {
    let mut archive = Archive::mpi(4, 2);
    for process in &mut archive.processes {
        process.node = 2 - process.id % 2;
    }
    let mut view = Fixture::of(&archive).view;
    assert_eq!(rows(&view).concat(), [0, 2, 1, 3]);
    view.apply(Command::Arrange(Arrangement { order: Order::Rank, ..Arrangement::default() }));
    assert_eq!(rows(&view).concat(), [0, 1, 2, 3]);
}

/// The functions that are not dimmed.
fn lit_by(view: &mut View, search: Search) -> Vec<String> {
    view.apply(Command::Colour(Colouring { search, ..Colouring::default() }));
    let lit = view.catalogue().functions.iter_enumerated().filter(|(id, _)| !view.paint().is_dimmed(*id));
    lit.map(|(_, function)| function.name.to_string()).collect()
}

#[test]
fn a_search_dims_what_it_does_not_find() {
    let mut view = Fixture::of(&example()).view;
    let regex = |text: &str| Search { text: text.into(), is_regex: true };
    assert_eq!(lit_by(&mut view, Search { text: " !$OMP par".into(), is_regex: false }), ["!$omp parallel"]);
    assert_eq!(lit_by(&mut view, regex("^mpi_i(send|recv)$")), ["MPI_Irecv", "MPI_Isend"]);
    assert_eq!(lit_by(&mut view, regex("(")).len(), 20);
    assert_eq!(view.paint().found.clone().unwrap().unwrap_err().to_string(), "unclosed group");
}

#[test]
fn a_message_is_followed_to_either_end_and_back() {
    let mut run = Fixture::of(&example());
    let whole = run.view.span();
    let message = run.find(Target::Item(FIRST_MESSAGE)).selection;
    run.view.apply(Command::Select(Some(message.clone())));

    follow(&mut run, Side::Receive);
    assert_eq!(run.view.selected_lane(), Some(LaneId(2)));
    assert_eq!(selected_function(&run.view), "MPI_Waitall");
    assert!(run.view.span().ticks() < whole.ticks() / 10);
    assert!(run.view.span().touches(message.span));

    follow(&mut run, Side::Send);
    assert_eq!(run.view.selected_lane(), Some(LaneId(0)));
    assert_eq!(selected_function(&run.view), "MPI_Isend");

    run.view.apply(Command::JumpBack);
    run.view.apply(Command::JumpBack);
    assert_eq!(run.view.selected(), Some(FIRST_MESSAGE));
    assert_eq!(run.view.span(), whole);
}

#[test]
fn a_refreshed_selection_gains_its_wait_and_keeps_the_way_back() {
    let mut run = Fixture::of(&example());
    let message = run.find(Target::Item(FIRST_MESSAGE)).selection;
    run.view.apply(Command::Select(Some(message.clone())));
    run.view.apply(Command::Reveal(run.find(Target::Function(run.function("MPI_Waitall")))));
    assert_eq!(run.view.selected_wait(), None);

    let before_analysis = run.view.selection_question();
    run.analyse();
    assert_ne!(run.view.selection_question(), before_analysis);
    let fresh = run.ask(run.view.selection_question().unwrap()).unwrap();
    run.view.apply(Command::RefreshSelection(fresh.selection));
    run.view.apply(Command::RefreshSelection(message));
    assert!(run.view.selected_wait().is_some());
    assert!(run.view.can_jump_back());
}

#[test]
fn subjects_share_one_filter_until_it_changes() {
    let mut run = Fixture::of(&example());
    let before = run.view.subject(span(0, 1));
    run.view.apply(Command::Show(span(10_000, 20_000)));
    assert!(Arc::ptr_eq(&before.filter, &run.view.subject(span(2, 3)).filter));
    run.hide_function("main");
    assert_ne!(run.view.subject(span(0, 1)), before);
}

#[test]
fn a_measured_range_is_the_focus_and_can_be_framed() {
    let mut view = Fixture::of(&example()).view;
    let measured = span(50_000, 90_000);
    view.apply(Command::Measure(Some(measured)));
    assert_eq!(view.focus(), measured);
    assert_ne!(view.span(), measured);
    view.apply(Command::FrameSelection);
    assert_eq!(view.span(), measured);
}
