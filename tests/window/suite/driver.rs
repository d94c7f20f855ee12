//! A window with folders of its own, and what a user can do to it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use model::query::{Access, Input, Open, Query};
use model::{Asker, ViewOptions};
use synthetic::Archive;
use ui::driving::{App, FileDialogs, Origin, RunPane, SettingsStore};

use super::RELAY_MS;
use crate::spy::Spy;

/// Longer than a gesture's pause or a double-click.
const QUIET_FRAMES: usize = 14;
/// It only turns a hang into a failure.
const GIVE_UP_AFTER: Duration = Duration::from_secs(300);

pub struct Window {
    pub harness: Harness<'static, App>,
    pub spy: Spy,
    folder: tempfile::TempDir,
}

fn harness(folder: &Path, spy: &Spy) -> Harness<'static, App> {
    let store = SettingsStore::open(Some(folder.join("config")));
    let connect = spy.connect(folder.join("cache"), RELAY_MS);
    let builder = Harness::builder().with_size([1366.0, 768.0]).with_step_dt(0.05);
    builder.build_eframe(|creation| App::new(&creation.egui_ctx, store, connect, FileDialogs::TypedOnly))
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < GIVE_UP_AFTER, "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}

impl Window {
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let spy = Spy::default();
        Window { harness: harness(folder.path(), &spy), spy, folder }
    }

    pub fn showing(archive: &Archive) -> Self {
        let mut window = Window::empty();
        window.open(window.write(archive, "run"), ViewOptions::default());
        window
    }

    pub fn example() -> Self {
        Window::showing(&synthetic::example())
    }

    /// Puts a new window in its place, with the same folders. The old one gets no notice, as if it were killed.
    pub fn restart(&mut self) {
        self.harness.state_mut().store.close();
        self.harness = harness(self.folder.path(), &self.spy);
        self.settle();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, archive: &Archive, name: &str) -> PathBuf {
        archive.write(&self.path(name)).unwrap()
    }

    /// Another source like the window's, which the spy does not watch.
    pub fn asker(&self) -> Asker {
        Asker::new(Spy::default().connect(self.path("cache"), RELAY_MS)())
    }

    pub fn asker_about(&self, anchor: PathBuf) -> Asker {
        let asker = self.asker();
        let input = Input::Path(anchor.into());
        asker.ask(Open::new(input, Access::PreferIndex)).unwrap();
        asker
    }

    pub fn start_opening(&mut self, path: PathBuf, options: ViewOptions) {
        self.harness.state_mut().open(Origin::new(Input::Path(path.into()), options));
    }

    pub fn open(&mut self, path: PathBuf, options: ViewOptions) {
        self.start_opening(path, options);
        self.settle();
    }

    pub fn open_both(&mut self, first: PathBuf, second: PathBuf) {
        self.harness.state_mut().to_compare = Some(Input::Path(second.into()));
        self.open(first, ViewOptions::default());
    }

    pub fn run(&self) -> &RunPane {
        &self.harness.state().session.as_ref().unwrap().run
    }

    pub fn second_run(&self) -> &RunPane {
        &self.harness.state().session.as_ref().unwrap().comparison.as_ref().unwrap().second
    }

    /// Waits for every job but those whose query the spy holds back.
    pub fn wait_for_jobs(&self) {
        let jobs = &self.harness.state().jobs;
        wait_until(|| {
            let log = self.spy.log();
            jobs.running() == if log.holds.is_some() { log.held } else { 0 }
        });
    }

    /// Runs frames until no job has started for a while.
    pub fn settle(&mut self) {
        let mut quiet_frames = 0;
        for _ in 0..1000 {
            let started = self.harness.state().jobs.started();
            self.harness.step();
            self.wait_for_jobs();
            quiet_frames = if self.harness.state().jobs.started() == started { quiet_frames + 1 } else { 0 };
            if quiet_frames == QUIET_FRAMES {
                let has_asked = self.spy.log().asking_threads.contains(&thread::current().id());
                assert!(!has_asked, "the window's thread asked a query");
                return;
            }
        }
        panic!("the window never stops starting jobs");
    }

    /// Lets the queries through that the spy holds back.
    pub fn release(&mut self) {
        self.spy.log().holds = None;
        self.settle();
    }

    /// Runs frames until the engine has given up such a query.
    #[track_caller]
    pub fn wait_until_cancelled(&mut self, is_it: impl Fn(&Query) -> bool) {
        wait_until(|| {
            self.harness.step();
            self.spy.log().cancelled.iter().any(&is_it)
        });
    }

    pub fn shows(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    pub fn place_of(&self, label: &str) -> egui::Rect {
        let exact = self.harness.query_all_by_label(label).last();
        exact.unwrap_or_else(|| self.harness.get_all_by_label_contains(label).next().unwrap()).rect()
    }

    /// A point `share` of the way across the lanes, in the middle of a row.
    pub fn lane_point(&self, share: f32, row: usize) -> Pos2 {
        let timeline = &self.run().timeline;
        let area = timeline.viewport.area;
        let geometry = &timeline.pictures.shown.as_ref().unwrap().request.geometry;
        area.min + egui::vec2(area.width() * share, geometry.row_middle(row))
    }

    pub fn hover_at(&mut self, pos: Pos2) {
        self.harness.hover_at(pos);
        self.settle();
    }

    pub fn click(&mut self, label: &str) {
        self.click_at(self.place_of(label).center());
    }

    /// Through the menu of those that do not fit, if it is there.
    pub fn open_tab(&mut self, label: &str) {
        if self.harness.query_all_by_label(label).next().is_none() {
            self.click("Others ▾");
        }
        self.click(label);
    }

    /// `x` and `y` are shares of the control's size.
    pub fn click_in(&mut self, label: &str, x: f32, y: f32) {
        self.click_at(self.place_of(label).lerp_inside(egui::vec2(x, y)));
    }

    pub fn click_at(&mut self, pos: Pos2) {
        self.click_with(PointerButton::Primary, pos, 1);
    }

    pub fn double_click_at(&mut self, pos: Pos2) {
        self.click_with(PointerButton::Primary, pos, 2);
    }

    pub fn right_click_at(&mut self, pos: Pos2) {
        self.click_with(PointerButton::Secondary, pos, 1);
    }

    fn click_with(&mut self, button: PointerButton, pos: Pos2, times: usize) {
        self.harness.hover_at(pos);
        self.harness.step();
        for pressed in [true, false].repeat(times) {
            self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        }
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, Modifiers::NONE, from, to);
    }

    pub fn drag_with(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.hover_at(from);
        self.harness.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        self.harness.hover_at(from.lerp(to, 0.5));
        self.harness.hover_at(to);
        self.harness.event(Event::PointerButton { pos: to, button, pressed: false, modifiers });
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.settle();
    }

    /// Drags across these shares of the lanes' width.
    pub fn zoom_to(&mut self, shares: Range<f32>) {
        self.drag(self.lane_point(shares.start, 1), self.lane_point(shares.end, 1));
    }

    pub fn wheel(&mut self, at: Pos2, lines: f32, modifiers: Modifiers) {
        self.harness.hover_at(at);
        self.harness.event(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Line,
            delta: egui::vec2(0.0, lines),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Unknown,
            modifiers,
        });
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Replaces the focused field's text, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.settle();
        self.press(Key::Enter);
    }

    pub fn fill(&mut self, field: &str, text: &str) {
        self.harness.get_by_role_and_label(egui::Role::TextInput, field).focus();
        self.settle();
        self.enter(text);
    }
}
