use std::fs;

use clap::Parser;

use super::*;
use crate::report::{self, Format, tables};

fn copied(window: &mut Window) -> String {
    window.harness.get_by_label("Copy").click_accesskit();
    window.harness.step();
    let copy = |command: &egui::OutputCommand| {
        if let egui::OutputCommand::CopyText(text) = command { Some(text.clone()) } else { None }
    };
    window.harness.output().platform_output.commands.iter().find_map(copy).unwrap()
}

fn assert_holds(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in\n{text}");
}

#[test]
fn a_call_is_inspected_and_copied() {
    let mut archive = synthetic::example();
    let relax = archive.region("relax_grid");
    archive.locations[13].records[1].1 = synthetic::Record::EnterWithSize(relax, 4711);
    let mut window = Window::showing(&archive);
    window.harness.hover_at(window.lane_point(0.08, 11));
    window.settle();
    assert!(window.shows("MPI Rank 5, OMP thread 1"));
    window.click_at(window.lane_point(0.08, 11), PointerButton::Primary, 1);
    let parts = [
        "relax_grid\n",
        "Source: solver.c:",
        "Call path: !$omp parallel › relax_grid",
        "size: 4711",
        "of 127 other calls",
        "Exclusive: 6.15 ms",
    ];
    assert_holds(&copied(&mut window), &parts);
    window.click_at(window.lane_point(0.08, 11), PointerButton::Primary, 2);
    assert!(window.range()[1] < 25);
}

#[test]
fn a_message_is_inspected_and_followed() {
    let mut window = Window::example();
    let picture = window.timeline().picture.clone().unwrap();
    let (id, arrow) =
        *picture.arrows.iter().find(|(_, arrow)| arrow.style == crate::render::arrows::ArrowStyle::Blocking).unwrap();
    let near_start = egui::vec2(arrow.from.x * 0.8 + arrow.to.x * 0.2, arrow.from.y * 0.8 + arrow.to.y * 0.2);
    window.click_at(window.timeline().area.min + near_start, PointerButton::Primary, 1);
    assert_holds(
        &copied(&mut window),
        &["From: MPI Rank 4", "To: MPI Rank 0", "writers", "Tag: 99", "16 MiB", "GiB/s", "Received: MPI_Recv at"],
    );
    window.click("Receiver");
    assert_eq!(window.selected_function(), "MPI_Recv");
    window.click("Back");
    assert_eq!((window.view().selected(), window.range()), (Some(id), [0, 100]));
    window.press(Key::OpenBracket);
    assert_eq!(window.selected_function(), "MPI_Send");
}

#[test]
fn a_collective_names_its_root_and_who_came_last() {
    let mut window = Window::example();
    window.click("Collectives");
    window.click("bcast, MPI_COMM_WORLD, 1, 32 MiB");
    assert_holds(
        &copied(&mut window),
        &["bcast", "Root: rank 0", "Members: 8", "Sent: 32 MiB", "Came last: MPI Rank 0"],
    );
}

#[test]
fn the_profile_follows_the_range_sorts_and_leads_back() {
    let mut window = Window::example();
    window.click("Profile");
    window.click("Sort by Function");
    assert!(window.place_of("!$omp parallel, OpenMP, 128").top() < window.place_of("fwrite, I/O, 2").top());
    window.zoom_to(0.4, 0.6);
    window.click_at(window.place_of("fwrite, I/O, 1,").center(), PointerButton::Primary, 2);
    assert!(window.selected_function() == "fwrite" && window.range()[0] <= 51 && window.range()[1] >= 53);
}

#[test]
fn bars_flames_and_cells_lead_back() {
    let mut window = Window::example();
    window.click("Profile");
    let lane = |window: &Window| window.view().selected().and_then(|item| item.lane(window.view().trace())).unwrap().0;
    let click_in = |window: &mut Window, label: &str, x: f32, y: f32| {
        window.click_at(window.place_of(label).lerp_inside(egui::vec2(x, y)), PointerButton::Primary, 1)
    };
    click_in(&mut window, "Exclusive time per rank: relax_grid", 0.95, 0.6);
    assert_eq!(lane(&window), 14);
    click_in(&mut window, "Its calls by length", 0.98, 0.6);
    assert_eq!(lane(&window), 10);
    window.click("Call tree");
    click_in(&mut window, "Flame graph", 0.1, 0.3);
    assert_eq!(window.selected_function(), "timestep");
    assert!(window.shows("MPI_Allreduce, 64"));
    window.click("Callees of timestep");
    assert!(!window.shows("MPI_Allreduce, 64"));
    window.click("Matrix");
    click_in(&mut window, "Heat map", 0.06, 0.56);
    assert_eq!(lane(&window), 8);
    window.click("Messages");
    click_in(&mut window, "Messages by size", 0.15, 0.6);
    assert_holds(&copied(&mut window), &["64 KiB", "Receive posted: MPI_Irecv", "Send completed: MPI_Waitall"]);
    window.click("Archive");
    assert!(window.shows("example generator (synthetic)") && window.shows("node02 (node): ranks 4-7"));
}

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    view: ViewOptions,
}

#[test]
fn a_saved_table_is_what_the_command_prints() {
    let mut window = Window::empty();
    let options = Options::parse_from(["", "--from", "5ms", "--to", "40ms", "--comm", "south_row"]).view;
    window.open(window.write(&synthetic::example(), "run"), options.clone());
    let trace = crate::testing::loaded(&synthetic::example());
    let (scope, span) =
        (options.scope(trace.clone(), &crate::legend::Layers::built_in()).unwrap(), options.span(&trace).unwrap());
    let analysed = crate::testing::analysed(&trace).filtered(scope.filter.clone());
    let reports = [
        ("Profile", "Save CSV…", tables::profile(&scope, span)),
        ("Messages", "Save CSV…", tables::messages(&scope, span, true)),
        ("Collectives", "Save the list…", tables::collectives(&scope, span)),
        ("Matrix", "Save CSV…", tables::matrix(&scope, span)),
        ("Waiting", "Save their causes…", report::analysis_tables::causes(&analysed, span)),
    ];
    for (tab, button, table) in reports {
        let (path, mut printed) = (window.folder.path().join(tab), Vec::new());
        window.click(tab);
        if button != "Save CSV…" {
            window.click("Save CSV ▾");
        }
        window.click(button);
        window.enter(path.to_str().unwrap());
        report::write(&*table, Format::Csv, &mut printed).unwrap();
        assert!(table.rows() > 1 && fs::read(path).unwrap() == printed, "{tab}");
    }
}

#[test]
fn a_picture_is_saved_but_never_over_a_file_unasked_or_into_the_archive() {
    let mut window = Window::example();
    let (picture, inside) = (window.folder.path().join("view.svg"), window.folder.path().join("run/traces/view.png"));
    fs::write(&picture, "old").unwrap();
    window.press_with(Modifiers::COMMAND, Key::S);
    window.enter(inside.to_str().unwrap());
    assert!(window.shows("is part of the archive") && !inside.exists());
    window.enter(picture.to_str().unwrap());
    assert_eq!(fs::read_to_string(&picture).unwrap(), "old");
    window.click("Replace");
    assert_holds(&fs::read_to_string(&picture).unwrap(), &[">MPI Rank 7<", ">10 ms<", ">relax_grid 60.6%<"]);
}

#[test]
fn the_keyboard_changes_panels_and_scrolls_a_table() {
    let mut archive = synthetic::Archive::mpi(1, 1);
    (0..40).for_each(|nth| archive.call(0, &format!("step_{nth:02}"), (100 * nth, 100 * nth + 99 - nth), &[]));
    let mut window = Window::showing(&archive);
    window.press_with(Modifiers::COMMAND, Key::PageUp);
    assert_eq!(window.harness.state().store.settings.preferences.tab, crate::settings::Tab::Archive);
    (0..5).for_each(|_| window.press_with(Modifiers::COMMAND, Key::PageDown));
    window.harness.get_by_label_contains("step_00, ").focus();
    window.settle();
    (0..30).for_each(|_| window.press(Key::ArrowDown));
    window.press(Key::Enter);
    assert_eq!(window.selected_function(), "step_30");
    (0..25).for_each(|_| window.press(Key::ArrowUp));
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
    let lanes_end = window.timeline().area.bottom();
    window.press(Key::ArrowDown);
    assert!(window.timeline().area.bottom() > lanes_end, "the panels' edge did not move");
    let hidden = bottom(&window);
    assert!(hidden > 540.0, "{hidden}");
    window.press_with(Modifiers::SHIFT, Key::Tab);
    window.press(Key::ArrowDown);
    assert_eq!(bottom(&window), hidden - 40.0);
    window.press(Key::ArrowUp);
    window.press_with(Modifiers::SHIFT, Key::Tab);
    assert!(bottom(&window) < 520.0, "{}", bottom(&window));
}
