//! What goes away under an open window: the connection, the index, room for the settings.

use std::fs;
use std::process::Command;

use eframe::egui::{Key, ViewportCommand, ViewportEvent, ViewportId};
use model::ViewOptions;
use ui::driving::SettingsStore;

use super::driver::{Window, wait_until};

fn shell(window: &Window, line: &str) {
    assert!(Command::new("sh").args(["-c", line]).current_dir(window.path("")).status().unwrap().success());
}

/// The host `far` has the example as `run`, and cannot be reached while there is a file `down`.
fn far_window() -> Window {
    let mut window = Window::empty();
    window.write(&synthetic::example(), "run");
    let script = format!(
        "#!/bin/sh\ncd '{}'\nif [ -e down ]; then echo 'ssh: connect to host far: Network is unreachable' >&2; exit 255; fi\n\
         echo $$ >server; XDG_CACHE_HOME=$PWD/far-cache exec '{}' serve\n",
        window.path("").display(),
        env!("CARGO_BIN_EXE_tracelane")
    );
    fs::write(window.path("ssh.text"), script).unwrap();
    shell(&window, "install ssh.text ssh");
    window.click("File");
    window.click("Open remote…");
    window.enter("far:run");
    window
}

#[test]
fn a_far_archive_has_its_findings_and_index_and_its_host_is_offered_again() {
    let mut window = far_window();
    assert!(window.shows("Rank 5 spends") && window.spy.log().asked.is_empty());
    window.click("File");
    window.click("Build an index");
    assert_eq!(fs::read_dir(window.path("far-cache/tracelane")).unwrap().count(), 1);
    window.restart();
    window.click("File");
    window.click("Open remote…");
    window.click(&format!("far:{}", window.path("run/traces.otf2").canonicalize().unwrap().display()));
    window.press(Key::Enter);
    assert!(window.shows("Rank 5 spends"));
}

#[test]
fn a_dropped_connection_keeps_the_view_and_comes_back() {
    let mut window = far_window();
    window.zoom_to(0.1..0.3);
    window.press(Key::B);
    window.enter("slow step");
    shell(&window, "kill -9 $(cat server)");
    window.zoom_to(0.25..0.75);
    assert_eq!(window.range(), [15, 25]);
    assert!(!window.shows("is lost") && window.picture().request.geometry.span == window.view().span());

    shell(&window, "touch down; kill -9 $(cat server)");
    window.zoom_to(0.5..1.0);
    assert!(window.shows("The connection to far is lost") && window.shows("Reconnect"));
    assert!(window.shows("The panels return") && !window.shows("Save CSV"));
    assert_ne!(window.picture().request.geometry.span, window.view().span());
    shell(&window, "rm down");
    wait_until(|| {
        window.settle();
        !window.shows("is lost")
    });
    window.settle();
    assert_eq!(window.picture().request.geometry.span, window.view().span());
    assert_eq!((window.range(), window.view().bookmarks().len()), ([20, 25], 1));
}

#[test]
fn an_index_that_is_cut_is_named_and_the_view_stays() {
    let mut window = Window::example();
    window.click("File");
    window.click("Build an index");
    window.zoom_to(0.1..0.3);
    shell(&window, "truncate -s 100 cache/*");
    window.zoom_to(0.5..1.0);
    assert!(window.shows("was cut or removed while in use"));
    window.click("Open again");
    assert!(!window.shows("was cut or removed while in use"));
    assert_eq!((window.range(), window.picture().request.geometry.span), ([20, 30], window.view().span()));
}

#[test]
fn bookmarks_that_cannot_be_saved_stop_the_exit_and_go_elsewhere() {
    let mut window = Window::empty();
    fs::create_dir_all(window.path("config/settings.lock")).unwrap();
    window.open(window.write(&synthetic::example(), "run"), ViewOptions::default());
    window.press(Key::B);
    window.enter("slow step");
    window.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    window.harness.step();
    assert!(
        window.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose)
    );
    window.settle();
    assert!(window.shows("Bookmarks or notes are not saved") && window.shows("cannot be written"));
    fs::create_dir(window.path("elsewhere")).unwrap();
    window.enter(window.path("elsewhere/settings.json").to_str().unwrap());
    assert_eq!(SettingsStore::open(Some(window.path("elsewhere"))).settings.archives[0].bookmarks[0].name, "slow step");
}
