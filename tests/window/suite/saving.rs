use std::fs;
use std::process::Command;

use eframe::egui::{Key, Modifiers};
use model::ViewOptions;
use scene::{Medium, Page, PictureFormat, Shape, Size, Theme};
use synthetic::Archive;

use super::RELAY_MS;
use super::driver::Window;
use super::probes::assert_holds;

/// What the built program prints about the window's archive.
fn printed(window: &Window, arguments: &str) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tracelane"));
    command.args(arguments.split_whitespace()).arg(window.path("run"));
    command.env("XDG_CONFIG_HOME", window.path("config")).env("XDG_CACHE_HOME", window.path("cache"));
    command.env("TRACELANE_RELAY_MS", RELAY_MS.map(|delay| delay.to_string()).unwrap_or_default());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn a_saved_table_is_what_the_command_prints() {
    let mut window = Window::empty();
    let comms = vec!["south_row".into()];
    let options = ViewOptions { from: Some(0.005), to: Some(0.04), comms, ..ViewOptions::default() };
    window.open(window.write(&synthetic::example(), "run"), options);
    for (tab, clicks, command) in [
        ("Profile", &["Save CSV…"][..], "profile --split-comms"),
        ("Messages", &["Save CSV…"], "messages --unmatched"),
        ("Collectives", &["Save CSV ▾", "Save the list…"], "collectives"),
        ("Matrix", &["Save CSV…"], "matrix"),
        ("Waiting", &["Save CSV ▾", "Save their causes…"], "causes"),
    ] {
        window.click(tab);
        for label in clicks {
            window.click(label);
        }
        window.enter(window.path(tab).to_str().unwrap());
        let saved = fs::read_to_string(window.path(tab)).unwrap();
        let printed = printed(&window, &format!("{command} --format csv --from 5ms --to 40ms --comm south_row"));
        assert_eq!(saved, String::from_utf8(printed).unwrap(), "{tab}");
        assert!(saved.lines().skip(1).count() > 1, "{tab}");
    }
}

#[test]
fn a_picture_is_saved_but_never_over_a_file_unasked_or_into_the_archive() {
    let mut window = Window::example();
    let picture = window.path("view.svg");
    let inside = window.path("run/traces/view.png");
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
fn a_call_is_compared_with_the_others_alone_and_its_measurement_is_saved() {
    let mut archive = Archive::mpi(1, 1);
    for span in [0..600, 600..700, 700..1000] {
        archive.call(0, "work", span, &[]);
    }
    let mut window = Window::showing(&archive);
    window.click_at(window.lane_point(0.3, 0));
    assert!(window.shows("100% of 2 other calls; they take 100 ns to 300 ns, 200 ns on average"));
    window.click("Measure");

    let asker = window.asker_about(window.path("run"));
    let page = Page::of(window.view(), Theme::LIGHT);
    let size = Size { width: 900.0, height: 400.0 };
    let insets =
        page.scene(&asker, size, 1.0, Medium::File).unwrap().shapes.into_iter().filter_map(|shape| match shape {
            Shape::Inset(_, inset) => Some(inset.shapes),
            _ => None,
        });
    let is_edge = |shape: &Shape| matches!(shape, Shape::Line(_, pen) if pen.colour == Theme::LIGHT.accent);
    assert_eq!(insets.flatten().filter(is_edge).count(), 2);
    let svg = PictureFormat::Svg.encode(&page, &asker, size, 1.0).unwrap();
    assert!(String::from_utf8(svg).unwrap().contains(">600 ns<"));
}
