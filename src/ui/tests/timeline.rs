use super::*;
use crate::legend::Colour;
use crate::testing::function;
use crate::trace::LaneId;

fn wheel(window: &mut Window, at: Pos2, lines: f32, modifiers: Modifiers) {
    window.harness.hover_at(at);
    let (unit, phase, source) = (egui::MouseWheelUnit::Line, egui::TouchPhase::Move, egui::MouseWheelSource::Unknown);
    window.harness.event(Event::MouseWheel { unit, delta: egui::vec2(0.0, lines), phase, source, modifiers });
    window.settle();
}

fn first_lanes(window: &Window) -> Vec<u32> {
    window.view().rows().iter().map(|row| row.lanes[0].0).take(4).collect()
}

#[test]
fn drag_zooms_and_pans_and_keys_undo() {
    let mut window = Window::example();
    window.zoom_to(0.6, 0.2);
    assert_eq!(window.range(), [20, 60]);
    window.drag([window.lane_point(0.5, 1), window.lane_point(0.25, 1)], PointerButton::Secondary, Modifiers::NONE);
    assert_eq!(window.range(), [30, 70]);
    window.press(Key::Backspace);
    assert_eq!(window.range(), [20, 60]);
    window.press_with(Modifiers::SHIFT, Key::Backspace);
    window.press(Key::D);
    assert_eq!(window.range(), [35, 75]);
    window.press(Key::Num0);
    assert_eq!(window.range(), [0, 100]);
    window.click("Skip start-up");
    assert_eq!(window.range(), [2, 99]);
}

#[test]
fn the_wheel_and_keys_zoom_at_the_pointer_and_scroll_tall_lanes() {
    let mut window = Window::example();
    let at = window.lane_point(0.75, 1);
    wheel(&mut window, at, 3.0, Modifiers::COMMAND);
    window.press(Key::W);
    let [from, to] = window.range();
    assert!(to - from < 60 && (from + (to - from) * 3 / 4).abs_diff(75) <= 1, "{from} to {to}");
    (0..3).for_each(|_| window.press(Key::Plus));
    let scroll = |window: &Window| window.timeline().picture.as_ref().unwrap().request.geometry.scroll;
    let before = scroll(&window);
    wheel(&mut window, at, -2.0, Modifiers::NONE);
    assert!(scroll(&window) > before && window.range() == [from, to]);
    window.press(Key::H);
    assert_eq!(scroll(&window), 0.0);
}

#[test]
fn the_overview_draws_moves_and_stretches_the_range() {
    let mut window = Window::example();
    let (area, y) = (window.timeline().area, window.place_of("Overview").center().y);
    for (from, to, range) in [(0.2, 0.4, [20, 40]), (0.3, 0.6, [50, 70]), (0.7, 0.9, [50, 90])] {
        window.drag(
            [from, to].map(|share| egui::pos2(area.left() + area.width() * share, y)),
            PointerButton::Primary,
            Modifiers::NONE,
        );
        assert_eq!(window.range(), range);
    }
}

#[test]
fn typed_times_set_the_range_or_are_explained() {
    let mut window = Window::example();
    window.press(Key::G);
    window.enter("7.3 MS");
    window.fill("to", "1.46e-2");
    assert_eq!(window.range(), [10, 20]);
    window.fill("to", "1,5");
    assert!(window.shows("a comma may mark") && window.range() == [10, 20]);
}

#[test]
fn measuring_snaps_to_call_edges() {
    let mut window = Window::example();
    window.click("Profile");
    window.click_at(window.lane_point(0.08, 11), PointerButton::Primary, 1);
    let (call, run) = (window.view().selected().unwrap().span(window.view().trace()), window.view().span());
    let share = |tick: crate::trace::Tick| tick.since(run.start) as f32 / run.ticks() as f32;
    window.drag(
        [window.lane_point(share(call.start) + 0.004, 11), window.lane_point(share(call.end) - 0.004, 11)],
        PointerButton::Primary,
        Modifiers::SHIFT,
    );
    assert_eq!(window.view().measured(), Some(call));
    assert!(window.shows("relax_grid, User code"));
    window.press(Key::F);
    assert_eq!(window.view().span(), call);
}

#[test]
fn choosing_communicators_keeps_their_lanes_and_one_click_clears() {
    let mut window = Window::example();
    window.click("Communicator: all ▾");
    window.harness.event(Event::Text("ROW".into()));
    window.settle();
    assert!(window.shows("4 ranks, 48 messages (3 MiB), 4 collectives") && !window.shows("writers"));
    window.click("south_row");
    let drawn = |window: &Window| {
        window.timeline().picture.as_ref().map(|picture| (picture.arrows.len(), picture.bands.len())).unwrap()
    };
    assert_eq!((first_lanes(&window), drawn(&window)), (vec![8, 9, 10, 11], (48, 4)));
    window.click("north_row");
    window.press(Key::Escape);
    assert_eq!(drawn(&window), (96, 8));
    window.click("Only north_row, south_row");
    assert_eq!(drawn(&window), (98, 14));
}

#[test]
fn the_filter_form_takes_ranks_tags_sizes_and_kinds() {
    let mut window = Window::example();
    window.click("Filter ▾");
    window.fill("Ranks", "9");
    assert!(window.shows("There is no rank 9"));
    for (field, text) in [("Ranks", "0 - 1, 4"), ("Tags", "99"), ("Size at least", "1 mib"), ("Size at most", "1G")] {
        window.fill(field, text);
    }
    window.click("Blocking collectives");
    window.press(Key::Escape);
    let picture = window.timeline().picture.clone().unwrap();
    assert_eq!((window.view().rows().len(), picture.arrows.len(), picture.bands.len()), (6, 2, 0));
    assert!(
        ["Ranks 0-1,4", "Tags 99", "At least 1 MiB", "At most 1 GiB", "Without blocking collectives"]
            .iter()
            .all(|chip| window.shows(chip))
    );
    window.click("Clear filters");
    assert_eq!(window.view().rows().len(), 16);
}

#[test]
fn search_counts_and_steps() {
    let mut window = Window::example();
    window.press(Key::Slash);
    window.enter("FWRITE");
    let first = window.view().selected();
    assert!(window.shows("2 calls") && window.selected_function() == "fwrite");
    window.press(Key::N);
    assert_ne!(window.view().selected(), first);
    window.click("Previous");
    assert_eq!(window.view().selected(), first);
    window.click(".*");
    window.fill("Search functions", "^re(lax|sid)");
    window.click("Longest");
    assert_eq!(
        (window.selected_function(), window.view().selected().unwrap().lane(window.view().trace())),
        ("relax_grid".into(), Some(LaneId(10)))
    );
}

#[test]
fn the_names_collapse_expand_move_pin_and_hide() {
    let mut window = Window::example();
    let name = |window: &Window, x: f32, row: usize| egui::pos2(x, window.lane_point(0.0, row).y);
    let thread_x = window.timeline().area.left() - 30.0;
    window.drag([name(&window, thread_x, 0), name(&window, thread_x, 2)], PointerButton::Primary, Modifiers::NONE);
    assert_eq!(first_lanes(&window), [1, 2, 0, 3]);
    for (row, entry, lanes) in [(5, "Pin lane", [5, 1, 2, 0]), (1, "Hide lane", [5, 2, 0, 3])] {
        window.click_at(name(&window, thread_x, row), PointerButton::Secondary, 1);
        window.click(entry);
        assert_eq!(first_lanes(&window), lanes);
    }
    for (x, row, rows) in [(40.0, 10, 8), (120.0, 5, 7), (thread_x, 1, 10)] {
        window.click_at(name(&window, x, row), PointerButton::Primary, 1);
        assert_eq!(window.view().rows().len(), rows);
    }
}

#[test]
fn a_calls_menu_sorts_the_lanes_and_hides_its_function() {
    let mut window = Window::example();
    for entry in ["Sort lanes by it", "Hide function"] {
        window.click_at(window.lane_point(0.08, 1), PointerButton::Secondary, 1);
        window.click(entry);
    }
    window.click_at(window.lane_point(0.08, 1), PointerButton::Primary, 1);
    assert_eq!((first_lanes(&window)[0], window.selected_function()), (10, "!$omp parallel".into()));
}

#[test]
fn the_legend_highlights_hides_and_colours() {
    let mut window = Window::example();
    let [relax, reduce, wait] =
        ["relax_grid", "MPI_Allreduce", "MPI_Waitall"].map(|name| function(window.view().trace(), name));
    window.click("Highlight relax_grid");
    assert_eq!([relax, reduce].map(|own| window.view().paint().is_dimmed(own)), [false, true]);
    window.click("Show MPI");
    assert_eq!([relax, reduce].map(|own| window.view().scope().shows_function[own]), [true, false]);

    window.click("Colour of relax_grid");
    window.click("#45a83f");
    assert_eq!(window.view().paint().colour_of[relax], Colour::rgb(0x45a83f));
    window.fill("Or type", "ABCDEF");
    assert_eq!(window.view().paint().colour_of[relax], Colour::rgb(0xabcdef));
    window.press(Key::Escape);
    window.click("Colour: function ▾");
    window.click("By group");
    assert_eq!(window.view().paint().colour_of[reduce], window.view().paint().colour_of[wait]);
}

#[test]
fn one_slow_rank_among_many_is_spotted_and_reached() {
    let mut archive = synthetic::Archive::mpi(1500, 50);
    for rank in 0..1500 {
        let done = if rank == 1013 { 90 } else { 50 };
        archive.call(rank, "compute", (0, done), &[]);
        archive.call(rank, "MPI_Barrier", (done, 100), &[]);
    }
    let mut window = Window::showing(&archive);
    window.click("least MPI");
    let row = window.timeline().picture.as_ref().unwrap().request.geometry.layout.rows_of(LaneId(1013)).unwrap().start;
    window.harness.hover_at(window.lane_point(0.7, row));
    window.settle();
    assert!(window.shows("MPI Rank 1013, one of"));
    window.click_at(window.lane_point(0.0, row) - egui::vec2(20.0, 0.0), PointerButton::Primary, 1);
    let geometry = &window.timeline().picture.as_ref().unwrap().request.geometry;
    assert!(!geometry.layout.has_shared_rows && geometry.layout.visible_rows(geometry.scroll).any(|row| row == 1013));
}

#[test]
fn the_keyboard_moves_the_selection_along_and_across_lanes() {
    let mut archive = synthetic::Archive::mpi(3, 3);
    for (rank, name, span) in
        [(0, "a", (0, 300)), (0, "b", (300, 700)), (0, "c", (800, 1000)), (2, "d", (0, 750)), (2, "e", (750, 1000))]
    {
        archive.call(rank, name, span, &[]);
    }
    let mut window = Window::showing(&archive);
    let [left, right, up, down] = [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown];
    for (key, wanted) in
        [(right, "b"), (right, "c"), (right, "c"), (down, "e"), (left, "d"), (down, "d"), (up, "b"), (left, "a")]
    {
        window.press_with(Modifiers::SHIFT, key);
        assert_eq!(window.selected_function(), wanted);
    }
}

#[test]
fn the_keyboard_moves_pins_collapses_and_hides_the_selected_lane() {
    let mut window = Window::example();
    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    for (modifiers, key, lanes) in [
        (Modifiers::ALT, Key::ArrowUp, [0, 1, 2, 3]),
        (Modifiers::ALT, Key::ArrowDown, [1, 0, 2, 3]),
        (Modifiers::ALT, Key::ArrowDown, [1, 2, 0, 3]),
        (Modifiers::NONE, Key::K, [0, 1, 2, 3]),
        (Modifiers::NONE, Key::K, [1, 2, 0, 3]),
        (Modifiers::SHIFT, Key::E, [1, 2, 3, 4]),
        (Modifiers::SHIFT, Key::E, [1, 2, 0, 3]),
        (Modifiers::ALT, Key::ArrowUp, [1, 0, 2, 3]),
        (Modifiers::NONE, Key::X, [1, 2, 3, 4]),
    ] {
        window.press_with(modifiers, key);
        assert_eq!(first_lanes(&window), lanes, "{key:?}");
    }
    assert!(window.view().selected().is_none() && window.shows("15 lanes, 1 hidden"));
}

#[test]
fn a_range_is_measured_from_call_to_call_without_a_drag() {
    let mut archive = synthetic::Archive::mpi(1, 1);
    [("a", (0, 300)), ("b", (300, 700)), ("c", (800, 1000))]
        .into_iter()
        .for_each(|(name, span)| archive.call(0, name, span, &[]));
    let mut window = Window::showing(&archive);
    let measured = [(); 2].map(|()| {
        window.press_with(Modifiers::SHIFT, Key::ArrowRight);
        window.press(Key::M);
        window.view().measured()
    });
    assert_eq!(measured, [Some(crate::testing::span(300, 700)), Some(crate::testing::span(300, 1000))]);
}
