use std::fs;

use eframe::egui::{Key, OutputCommand};
use egui_kittest::kittest::Queryable;
use model::{CommId, LaneId, ViewOptions};
use scene::{ColourBy, SavedView};

use super::driver::Window;

fn choose_in_file_menu(window: &mut Window, entry: &str, path: &str) {
    window.click("File");
    window.click(entry);
    window.enter(window.path(path).to_str().unwrap());
}

#[test]
fn a_view_comes_back_on_a_copy_of_the_archive_and_after_a_restart() {
    let mut window = Window::showing(&synthetic::medley());
    window.open_tab("Counters");
    window.fill("Derive", "ipc = instructions / cycles");
    window.click("Plot under its lanes");
    window.zoom_to(0.1..0.6);
    window.press(Key::Num3);
    let saved = SavedView::of(window.view());
    choose_in_file_menu(&mut window, "Save the view…", "mine.view");

    let mut other = Window::empty();
    let options = ViewOptions { view_file: Some(window.path("mine.view")), ..ViewOptions::default() };
    other.open(other.write(&synthetic::medley(), "copy"), options);
    assert_eq!(SavedView::of(other.view()), saved);
    assert_eq!(other.view().rows().len(), 6);

    window.restart();
    window.open(window.path("run"), ViewOptions::default());
    assert_eq!(SavedView::of(window.view()), saved);
}

#[test]
fn a_view_file_of_the_first_format_opens_whole() {
    let mut window = Window::example();
    fs::write(window.path("first.view"), include_str!("../../fixtures/view-v1.view")).unwrap();
    choose_in_file_menu(&mut window, "Open a view…", "first.view");
    let view = window.view();
    assert_eq!(view.span().ticks(), 35_000_000);
    assert_eq!(view.measured().unwrap().ticks(), 2_000_000);
    assert_eq!(view.filter().comms, [CommId(2)].into());
    assert_eq!(window.first_lanes()[0], LaneId(10).0);
    assert!(view.colouring().by == ColourBy::Waiting && view.colouring().shows_critical_path);
    assert_eq!(view.bookmarks()[0].name, "slow step");
    assert_eq!(view.notes(), "Rank 5 is late in every step.");
}

#[test]
fn the_copied_command_has_the_range_and_the_filters() {
    let mut window = Window::empty();
    let options =
        ViewOptions { from: Some(0.005), to: Some(0.04), comms: vec!["south_row".into()], ..Default::default() };
    window.open(window.write(&synthetic::example(), "my run"), options);
    window.click("File");
    window.harness.get_by_label_contains("Copy command").click_accesskit();
    let copied = (0..3).find_map(|_| {
        window.harness.step();
        window.harness.output().platform_output.commands.iter().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        })
    });
    let anchor = window.path("my run/traces.otf2");
    assert_eq!(copied.unwrap(), format!("tracelane '{}' --from 0.005s --to 0.04s --comm id:2", anchor.display()));
}

#[test]
fn a_report_is_saved_from_the_menu() {
    let mut window = Window::example();
    choose_in_file_menu(&mut window, "Save a report…", "run.html");
    assert!(fs::read_to_string(window.path("run.html")).unwrap().contains("Rank 5 spends"));
}
