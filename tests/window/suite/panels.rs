use eframe::egui::{self, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use model::{LaneId, LinkKind};
use scene::{Arrow, HitBox};
use synthetic::{Archive, Record};
use ui::driving::Tab;

use super::driver::Window;
use super::probes::assert_holds;

#[test]
fn a_call_is_inspected_and_copied() {
    let mut archive = synthetic::example();
    let relax = archive.region("relax_grid");
    let (_, enter) = &mut archive.locations[13].records[1];
    *enter = Record::EnterWithSize(relax, 4711);
    let mut window = Window::showing(&archive);
    window.hover_at(window.lane_point(0.08, 11));
    assert!(window.shows("MPI Rank 5, OMP thread 1"));
    window.click_at(window.lane_point(0.08, 11));
    let parts = [
        "relax_grid\n",
        "Source: solver.c:",
        "Call path: !$omp parallel › relax_grid",
        "size: 4711",
        "of 127 other calls",
        "Exclusive: 6.15 ms",
    ];
    assert_holds(&window.copied(), &parts);
    window.double_click_at(window.lane_point(0.08, 11));
    assert!(window.range()[1] < 25);
}

#[test]
fn a_message_is_inspected_and_followed() {
    let mut window = Window::example();
    let HitBox { item, shape: Arrow { from, to, .. } } =
        *window.picture().arrows.iter().find(|arrow| arrow.shape.kind == LinkKind::Blocking).unwrap();
    let near_start = egui::vec2(from.x * 0.8 + to.x * 0.2, from.y * 0.8 + to.y * 0.2);
    window.click_at(window.lanes_area().min + near_start);
    assert_holds(
        &window.copied(),
        &["From: MPI Rank 4", "To: MPI Rank 0", "writers", "Tag: 99", "16 MiB", "GiB/s", "Received: MPI_Recv at"],
    );
    window.click("Receiver");
    assert_eq!(window.selected_function(), "MPI_Recv");
    window.click("Back");
    assert_eq!(window.view().selected(), Some(item));
    assert_eq!(window.range(), [0, 100]);
    window.press(Key::OpenBracket);
    assert_eq!(window.selected_function(), "MPI_Send");
}

#[test]
fn a_collective_names_its_root_and_who_came_last() {
    let mut window = Window::example();
    window.click("Collectives");
    window.click("bcast, MPI_COMM_WORLD, 1, 32 MiB");
    assert_holds(&window.copied(), &["bcast", "Root: rank 0", "Members: 8", "Sent: 32 MiB", "Came last: MPI Rank 0"]);
}

#[test]
fn the_profile_follows_the_range_sorts_and_leads_back() {
    let mut window = Window::example();
    window.click("Profile");
    window.click("Sort by Function");
    assert!(window.place_of("!$omp parallel, OpenMP, 128").top() < window.place_of("fwrite, I/O, 2").top());
    window.zoom_to(0.4..0.6);
    window.double_click_at(window.place_of("fwrite, I/O, 1,").center());
    assert!(window.selected_function() == "fwrite" && window.range()[0] <= 51 && window.range()[1] >= 53);
}

#[test]
fn bars_flames_and_cells_lead_back() {
    let mut window = Window::example();
    window.click("Profile");
    window.click_in("Exclusive time per rank: relax_grid", 0.95, 0.6);
    assert_eq!(window.selected_lane(), LaneId(14));
    window.click_in("Its calls by length", 0.98, 0.6);
    assert_eq!(window.selected_lane(), LaneId(10));
    window.click("Call tree");
    window.click_in("Flame graph", 0.1, 0.3);
    assert_eq!(window.selected_function(), "timestep");
    assert!(window.shows("MPI_Allreduce, 64"));
    window.click("Callees of timestep");
    assert!(!window.shows("MPI_Allreduce, 64"));
    window.click("Matrix");
    window.click_in("Heat map", 0.06, 0.56);
    assert_eq!(window.selected_lane(), LaneId(8));
    window.click("Messages");
    window.click_in("Messages by size", 0.15, 0.6);
    assert_holds(&window.copied(), &["64 KiB", "Receive posted: MPI_Irecv", "Send completed: MPI_Waitall"]);
    window.click("Archive");
    assert!(window.shows("example generator (synthetic)") && window.shows("node02 (node): ranks 4-7"));
}

#[test]
fn the_keyboard_changes_panels_and_scrolls_a_table() {
    let mut archive = Archive::mpi(1, 1);
    for nth in 0..40 {
        archive.call(0, &format!("step_{nth:02}"), 100 * nth..100 * nth + 99 - nth, &[]);
    }
    let mut window = Window::showing(&archive);
    window.press_with(Modifiers::COMMAND, Key::PageUp);
    assert_eq!(window.harness.state().store.settings.preferences.tab, Tab::Archive);
    for _ in 0..5 {
        window.press_with(Modifiers::COMMAND, Key::PageDown);
    }
    window.harness.get_by_label_contains("step_00, ").focus();
    window.settle();
    for _ in 0..30 {
        window.press(Key::ArrowDown);
    }
    window.press(Key::Enter);
    assert_eq!(window.selected_function(), "step_30");
    for _ in 0..25 {
        window.press(Key::ArrowUp);
    }
    window.press(Key::Enter);
    assert_eq!(window.selected_function(), "step_05");
}

#[test]
fn the_keyboard_reaches_what_has_scrolled_out_of_a_small_window() {
    let mut window = Window::example();
    window.harness.set_size(egui::vec2(960.0, 540.0));
    window.settle();
    let bottom = |window: &Window| window.place_of("Copy findings").bottom();
    window.press_with(Modifiers::SHIFT, Key::Tab);
    let lanes_end = window.lanes_area().bottom();
    window.press(Key::ArrowDown);
    assert!(window.lanes_area().bottom() > lanes_end, "the panels' edge did not move");
    let hidden = bottom(&window);
    assert!(hidden > 540.0, "{hidden}");
    window.press_with(Modifiers::SHIFT, Key::Tab);
    window.press(Key::ArrowDown);
    assert_eq!(bottom(&window), hidden - 40.0);
    window.press(Key::ArrowUp);
    window.press_with(Modifiers::SHIFT, Key::Tab);
    assert!(bottom(&window) < 520.0, "{}", bottom(&window));
}
