use std::fs;

use eframe::App as _;
use eframe::egui::{self, Key, Modifiers};
use model::{Filter, ViewOptions};
use ui::driving::{SettingsStore, Tab};

use super::driver::Window;

const FIRST_FORMAT: &str = include_str!("../../fixtures/settings-v1.json");

fn restart_with(window: &mut Window, settings: &str) {
    fs::create_dir_all(window.path("config")).unwrap();
    fs::write(window.path("config/settings.json"), settings).unwrap();
    window.restart();
}

#[test]
fn the_view_bookmarks_and_theme_are_remembered() {
    let mut window = Window::example();
    window.zoom_to(0.1..0.3);
    window.press(Key::B);
    window.enter("slow step");
    window.zoom_to(0.5..1.0);
    window.click("Show residual");
    window.click("View");
    window.click("Dark theme");
    window.click("Matrix");
    window.press_with(Modifiers::COMMAND, Key::W);

    window.restart();
    window.click("run/traces.otf2");
    assert_eq!(window.range(), [20, 30]);
    assert_eq!(window.harness.ctx.theme(), egui::Theme::Dark);
    assert!(window.shows("Without residual") && window.shows("Heat map"));
    window.click("Bookmarks ▾");
    window.click("slow step");
    assert_eq!(window.range(), [10, 30]);
    window.click("Bookmarks ▾");
    window.click("Delete slow step");
    assert!(window.view().bookmarks().is_empty());
}

#[test]
fn damaged_settings_get_a_message() {
    let mut window = Window::empty();
    restart_with(&mut window, "{");
    assert!(window.shows("It was set aside as"));
}

#[test]
fn a_new_recording_at_the_same_path_starts_afresh() {
    let mut window = Window::empty();
    let anchor = window.write(&synthetic::tangle(1, 100), "run").canonicalize().unwrap();
    restart_with(&mut window, &FIRST_FORMAT.replace("/runs/solver/traces.otf2", anchor.to_str().unwrap()));
    window.open(anchor, ViewOptions::default());
    let view = window.view();
    assert_eq!(view.bookmarks().len(), 1, "the settings are about another archive");
    assert_eq!(*view.filter(), Filter::default());
    assert_eq!(view.span(), view.catalogue().clock.run);
}

#[test]
fn settings_are_written_off_the_windows_thread_and_are_complete_at_exit() {
    let mut window = Window::empty();
    fs::create_dir_all(window.path("config")).unwrap();
    // A window that wrote them itself would hang on this lock.
    let lock = fs::File::create(window.path("config/settings.lock")).unwrap();
    lock.lock().unwrap();
    let anchor = window.write(&synthetic::example(), "run");
    window.open(anchor.clone(), ViewOptions::default());
    window.press(Key::B);
    window.enter("first");
    window.press_with(Modifiers::COMMAND, Key::W);
    window.open(anchor, ViewOptions::default());
    window.press(Key::B);
    window.enter("second");
    // Too late for the save that follows any input.
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::PageUp);
    window.harness.step();
    assert!(!window.path("config/settings.json").exists());

    drop(lock);
    window.harness.state_mut().on_exit(None);
    let stored = SettingsStore::open(Some(window.path("config")));
    assert_eq!(stored.settings, window.harness.state().store.settings);
    assert_eq!(stored.settings.archives[0].bookmarks.len(), 2);
    assert_eq!(stored.settings.preferences.tab, Tab::Archive);
}
