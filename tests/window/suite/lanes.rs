use eframe::egui::{self, Key, Modifiers};
use model::LaneId;
use synthetic::Archive;

use super::driver::Window;

#[test]
fn the_names_collapse_expand_move_pin_and_hide() {
    let mut window = Window::example();
    let name = |window: &Window, x: f32, row: usize| egui::pos2(x, window.lane_point(0.0, row).y);
    let thread_x = window.lanes_area().left() - 30.0;
    window.drag(name(&window, thread_x, 0), name(&window, thread_x, 2));
    assert_eq!(window.first_lanes(), [1, 2, 0, 3]);
    for (row, entry, lanes) in [(5, "Pin lane", [5, 1, 2, 0]), (1, "Hide lane", [5, 2, 0, 3])] {
        window.right_click_at(name(&window, thread_x, row));
        window.click(entry);
        assert_eq!(window.first_lanes(), lanes);
    }
    for (x, row, rows) in [(40.0, 10, 8), (120.0, 5, 7), (thread_x, 1, 10)] {
        window.click_at(name(&window, x, row));
        assert_eq!(window.view().rows().len(), rows);
    }
}

#[test]
fn a_calls_menu_sorts_the_lanes_and_hides_its_function() {
    let mut window = Window::example();
    for entry in ["Sort lanes by it", "Hide function"] {
        window.right_click_at(window.lane_point(0.08, 1));
        window.click(entry);
    }
    window.click_at(window.lane_point(0.08, 1));
    assert_eq!(window.first_lanes()[0], 10);
    assert_eq!(window.selected_function(), "!$omp parallel");
}

#[test]
fn one_slow_rank_among_many_is_spotted_and_reached() {
    let mut archive = Archive::mpi(1500, 50);
    for rank in 0..1500 {
        let done = if rank == 1013 { 90 } else { 50 };
        archive.call(rank, "compute", 0..done, &[]);
        archive.call(rank, "MPI_Barrier", done..100, &[]);
    }
    let mut window = Window::showing(&archive);
    window.click("least MPI");
    let row = window.picture().request.geometry.layout.rows_of(LaneId(1013)).unwrap().start;
    window.hover_at(window.lane_point(0.7, row));
    assert!(window.shows("MPI Rank 1013, one of"));
    window.click_at(window.lane_point(0.0, row) - egui::vec2(20.0, 0.0));
    let geometry = &window.picture().request.geometry;
    assert!(!geometry.layout.has_shared_rows && geometry.layout.visible_rows(geometry.scroll).any(|row| row == 1013));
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
        assert_eq!(window.first_lanes(), lanes, "{key:?}");
    }
    assert!(window.view().selected().is_none() && window.shows("15 lanes, 1 hidden"));
}
