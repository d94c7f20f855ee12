use super::*;
use crate::testing::*;
use crate::trace::{LaneId, MessageId, NodeId, ProcessId, RecordRef, Side, Tick};

fn example_view() -> View {
    let scope = scope_of(&synthetic::example());
    View::new(scope.clone(), scope.trace.clock.run)
}

fn rows(view: &View) -> Vec<Vec<u32>> {
    view.rows().iter().map(|row| row.lanes.iter().map(|lane| lane.0).collect()).collect()
}

#[test]
fn zooming_reaches_one_tick_and_comes_back_on_a_far_clock() {
    let far = 1 << 62;
    let mut zoom = Zoom::new(span(far, far + 1_000_000_007), span(0, u64::MAX));
    (0..300).for_each(|_| zoom.show(zoom.scaled(0.9, 0.25), true));
    assert_eq!(zoom.span().ticks(), 1);
    assert!(zoom.span().start.0.abs_diff(far + 250_000_002) < 20);
    assert_eq!(zoom.panned(zoom.span(), 0.01).start, zoom.span().start.plus(1));
    (0..300).for_each(|_| zoom.show(zoom.scaled(1.1, 0.9), true));
    assert_eq!(zoom.span(), zoom.whole());
}

#[test]
fn one_undo_takes_back_a_whole_gesture() {
    let mut view = example_view();
    let (whole, at) = (view.span(), |start: u64| span(start, start + 1000));
    [Command::Show(at(10_000)), Command::Show(at(20_000)), Command::KeepShowing(at(30_000)), Command::UndoZoom]
        .into_iter()
        .for_each(|own| view.apply(own));
    assert_eq!(view.span(), at(10_000));
    view.apply(Command::RedoZoom);
    assert_eq!(view.span(), at(30_000));
    (0..5).for_each(|_| view.apply(Command::UndoZoom));
    assert_eq!(view.span(), whole);
}

#[test]
fn lanes_collapse_pin_move_and_expand() {
    let mut view = example_view();
    let arrangement = Arrangement {
        collapsed_nodes: [NodeId(2)].into(),
        collapsed_processes: [ProcessId(1)].into(),
        pinned: [LaneId(10)].into(),
        ..Arrangement::default()
    };
    view.apply(Command::Arrange(arrangement));
    assert_eq!(rows(&view), [&[10][..], &[0], &[1], &[2, 3], &[4], &[5], &[6], &[7], &[8, 9, 11, 12, 13, 14, 15]]);
    view.apply(Command::MoveLanes { lanes: vec![LaneId(0), LaneId(1)], to: LaneId(5) });
    view.apply(Command::MoveLanes { lanes: vec![LaneId(7)], to: LaneId(2) });
    assert_eq!(rows(&view)[..8], [&[10][..], &[7], &[2, 3], &[4], &[5], &[0], &[1], &[6]]);
    view.apply(Command::Arrange(Arrangement { expanded: [LaneId(0)].into(), ..Arrangement::default() }));
    assert_eq!(view.rows().iter().map_while(Row::level).collect::<Vec<_>>(), [1, 2, 3, 4]);
}

#[test]
fn nodes_keep_their_ranks_together_unless_ordered_by_rank() {
    let mut archive = synthetic::Archive::mpi(4, 2);
    archive.processes.iter_mut().for_each(|process| process.node = 2 - process.id % 2);
    let mut view = View::new(scope_of(&archive), span(0, 0));
    assert_eq!(rows(&view).concat(), [0, 2, 1, 3]);
    view.apply(Command::Arrange(Arrangement { order: Order::Rank, ..Arrangement::default() }));
    assert_eq!(rows(&view).concat(), [0, 1, 2, 3]);
}

#[test]
fn more_lanes_than_pixels_are_merged_and_none_is_lost() {
    let rows: Vec<_> = (0..10_000)
        .map(|lane| Row { kind: RowKind::Lane, lanes: vec![LaneId(lane)], is_pinned: lane == 0, plot: None })
        .collect();
    let fitted = Layout::new(&rows, rows.len(), 500.0, None);
    assert!(fitted.rows.len() <= 250 && fitted.most_scroll() == 0.0);
    assert_eq!(fitted.rows.iter().map(|placed| placed.row.lanes.len()).sum::<usize>(), 10_000);
    let tall = Layout::new(&rows, rows.len(), 500.0, Some(20.0));
    let scroll = tall.scroll_to(LaneId(3413), 0.0);
    assert_eq!([tall.row_at(10.0, scroll), tall.row_at(255.0, scroll)], [Some(0), Some(3413)]);
    assert_eq!(tall.visible_rows(scroll).count(), 26);
}

#[test]
fn a_search_dims_what_it_does_not_find() {
    let mut view = example_view();
    let mut lit = |text: &str, is_regex| {
        view.apply(Command::Colour(Colouring {
            search: paint::Search { text: text.into(), is_regex },
            ..Colouring::default()
        }));
        let functions = view.trace().functions.pairs().filter(|(id, _)| !view.paint().is_dimmed(*id));
        functions.map(|(_, function)| function.name.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(lit(" !$OMP par", false), ["!$omp parallel"]);
    assert_eq!(lit("^mpi_i(send|recv)$", true), ["MPI_Irecv", "MPI_Isend"]);
    assert_eq!(lit("(", true).len(), 20);
    assert_eq!(view.paint().found, Some(Err("unclosed group".into())));
}

#[test]
fn a_message_is_followed_to_either_end_and_back() {
    let mut view = example_view();
    let message = Item::Message(MessageId { record: RecordRef { lane: LaneId(0), index: 0 }, side: Side::Send });
    let selected_call = |view: &View| match view.selected() {
        Some(Item::Call(lane, call)) => {
            (lane.0, view.trace().functions[view.trace().lanes[lane].calls.paths[call.path].function].name.to_string())
        }
        other => panic!("{other:?}"),
    };
    let whole = view.span();
    view.apply(Command::Select(Some(message)));
    view.apply(Command::Follow(Side::Receive));
    assert_eq!(selected_call(&view), (2, "MPI_Waitall".into()));
    assert!(view.span().ticks() < whole.ticks() / 10 && view.span().touches(message.span(view.trace())));
    view.apply(Command::Follow(Side::Send));
    assert_eq!(selected_call(&view), (0, "MPI_Isend".into()));
    (0..2).for_each(|_| view.apply(Command::JumpBack));
    assert_eq!((view.selected(), view.span()), (Some(message), whole));
}

#[test]
fn a_measured_range_is_the_focus_and_can_be_framed() {
    let (mut view, measured) = (example_view(), Span::between(Tick(50_000), Tick(90_000)));
    view.apply(Command::Measure(Some(measured)));
    assert!(view.focus() == measured && view.span() != measured);
    view.apply(Command::FrameSelection);
    assert_eq!(view.span(), measured);
}
