use eframe::egui::{self, Event, Key, Modifiers, PointerButton};
use model::{Colour, LaneId, Tick};

use super::driver::Window;
use super::probes::span;
use crate::archives::three_calls;

#[test]
fn drag_zooms_and_pans_and_keys_undo() {
    let mut window = Window::example();
    window.drag(window.lane_point(0.6, 1), window.lane_point(0.2, 1));
    assert_eq!(window.range(), [20, 60]);
    window.drag_with(PointerButton::Secondary, Modifiers::NONE, window.lane_point(0.5, 1), window.lane_point(0.25, 1));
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
    window.wheel(at, 3.0, Modifiers::COMMAND);
    window.press(Key::W);
    let [from, to] = window.range();
    assert!(to - from < 60 && (from + (to - from) * 3 / 4).abs_diff(75) <= 1, "{from} to {to}");
    for _ in 0..3 {
        window.press(Key::Plus);
    }
    let scroll = |window: &Window| window.picture().request.geometry.scroll;
    let before = scroll(&window);
    window.wheel(at, -2.0, Modifiers::NONE);
    assert!(scroll(&window) > before && window.range() == [from, to]);
    window.press(Key::H);
    assert_eq!(scroll(&window), 0.0);
}

#[test]
fn the_overview_draws_moves_and_stretches_the_range() {
    let mut window = Window::example();
    let area = window.lanes_area();
    let y = window.place_of("Overview").center().y;
    let at = |share: f32| egui::pos2(area.left() + area.width() * share, y);
    for (from, to, range) in [(0.2, 0.4, [20, 40]), (0.3, 0.6, [50, 70]), (0.7, 0.9, [50, 90])] {
        window.drag(at(from), at(to));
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
    window.click_at(window.lane_point(0.08, 11));
    let call = window.view().selection().unwrap().span;
    let run = window.view().span();
    let share = |tick: Tick| tick.since(run.start) as f32 / run.ticks() as f32;
    let from = window.lane_point(share(call.start) + 0.004, 11);
    let to = window.lane_point(share(call.end) - 0.004, 11);
    window.drag_with(PointerButton::Primary, Modifiers::SHIFT, from, to);
    assert_eq!(window.view().measured(), Some(call));
    assert!(window.shows("relax_grid, User code"));
    window.press(Key::F);
    assert_eq!(window.view().span(), call);
}

#[track_caller]
fn assert_draws(window: &Window, arrows: usize, bands: usize) {
    assert_eq!(window.picture().arrows.len(), arrows);
    assert_eq!(window.picture().bands.len(), bands);
}

#[test]
fn choosing_communicators_keeps_their_lanes_and_one_click_clears() {
    let mut window = Window::example();
    window.click("Communicator: all ▾");
    window.harness.event(Event::Text("ROW".into()));
    window.settle();
    assert!(window.shows("4 ranks, 48 messages (3 MiB), 4 collectives") && !window.shows("writers"));
    window.click("south_row");
    assert_eq!(window.first_lanes(), [8, 9, 10, 11]);
    assert_draws(&window, 48, 4);
    window.click("north_row");
    window.press(Key::Escape);
    assert_draws(&window, 96, 8);
    window.click("Only north_row, south_row");
    assert_draws(&window, 98, 14);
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
    assert_eq!(window.view().rows().len(), 6);
    assert_draws(&window, 2, 0);
    for chip in ["Ranks 0-1,4", "Tags 99", "At least 1 MiB", "At most 1 GiB", "Without blocking collectives"] {
        assert!(window.shows(chip), "{chip}");
    }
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
    assert_eq!(window.selected_function(), "relax_grid");
    assert_eq!(window.selected_lane(), LaneId(10));
}

#[test]
fn the_legend_highlights_hides_and_colours() {
    let mut window = Window::example();
    let relax = window.function("relax_grid");
    let reduce = window.function("MPI_Allreduce");
    let wait = window.function("MPI_Waitall");
    window.click("Highlight relax_grid");
    assert!(!window.view().paint().is_dimmed(relax) && window.view().paint().is_dimmed(reduce));
    window.click("Show MPI");
    assert!(window.view().shown().has_function[relax] && !window.view().shown().has_function[reduce]);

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
fn the_keyboard_moves_the_selection_along_and_across_lanes() {
    let mut archive = three_calls(3);
    archive.call(2, "d", 0..750, &[]);
    archive.call(2, "e", 750..1000, &[]);
    let mut window = Window::showing(&archive);
    for (key, wanted) in [
        (Key::ArrowRight, "b"),
        (Key::ArrowRight, "c"),
        (Key::ArrowRight, "c"),
        (Key::ArrowDown, "e"),
        (Key::ArrowLeft, "d"),
        (Key::ArrowDown, "d"),
        (Key::ArrowUp, "b"),
        (Key::ArrowLeft, "a"),
    ] {
        window.press_with(Modifiers::SHIFT, key);
        assert_eq!(window.selected_function(), wanted);
    }
}

#[test]
fn a_range_is_measured_from_call_to_call_without_a_drag() {
    let mut window = Window::showing(&three_calls(1));
    for wanted in [span(300, 700), span(300, 1000)] {
        window.press_with(Modifiers::SHIFT, Key::ArrowRight);
        window.press(Key::M);
        assert_eq!(window.view().measured(), Some(wanted));
    }
}
