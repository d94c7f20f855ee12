use eframe::egui::{self, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::driver::Window;

#[test]
fn no_panel_shows_a_backtick() {
    let mut window = Window::example();
    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    for _ in 0..17 {
        assert!(!window.shows("`"));
        window.press_with(Modifiers::COMMAND, Key::PageDown);
    }
}

#[test]
fn escape_closes_one_thing_at_a_time() {
    let mut window = Window::example();
    window.press_with(Modifiers::SHIFT, Key::ArrowRight);
    window.click("Measure");
    window.click("Communicator: all ▾");
    let state = |window: &Window| {
        [window.shows("Time per rank"), window.view().selection().is_some(), window.view().measured().is_some()]
    };
    for expected in [[true, true, true], [false, true, true], [false, false, true], [false, false, false]] {
        assert_eq!(state(&window), expected);
        window.press(Key::Escape);
    }
}

#[test]
fn a_divider_is_grabbed_on_its_line() {
    let mut window = Window::example();
    window.click("Waiting");
    let line = window.place_of("Divider").center();
    window.drag(line, line - egui::vec2(100.0, 0.0));
    assert!((line.x - window.place_of("Divider").center().x - 100.0).abs() <= 1.0);
}

#[test]
fn a_chart_works_by_keyboard() {
    let mut window = Window::example();
    window.click("Matrix");
    window.harness.get_by_label_contains("Heat map").focus();
    window.settle();
    window.press(Key::ArrowRight);
    assert!(window.shows("Enter goes there"));
    window.press(Key::Enter);
    assert!(window.view().selection().is_some());
}

#[test]
fn lane_names_leave_four_fifths_of_the_width() {
    let mut archive = crate::archives::three_calls(2);
    archive.processes[0].name = "a process with a very long name, as some tracers give".into();
    archive.add_thread(0, "and a thread whose name is no shorter than that of its process");
    assert!(Window::showing(&archive).lanes_area().left() <= 1366.0 / 5.0);
}
