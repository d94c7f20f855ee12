//! Drives the whole window, without a display.

mod analysis;
mod opening;
mod panels;
mod records;
mod timeline;
mod tooltips;

use std::path::{Path, PathBuf};

use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::app::App;
use crate::opening::{Source, ViewOptions};
use crate::query::Item;
use crate::settings::Store;
use crate::view::View;

struct Window {
    harness: Harness<'static, App>,
    folder: tempfile::TempDir,
}

fn harness(folder: &Path) -> Harness<'static, App> {
    let store = Store::open(Some(folder.join("config")));
    let builder = Harness::builder().with_size([1366.0, 768.0]).with_step_dt(0.05);
    builder.build_eframe(|creation| App::new(&creation.egui_ctx, store, Some(folder.join("cache")), false))
}

impl Window {
    fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Window { harness: harness(folder.path()), folder }
    }

    fn showing(archive: &synthetic::Archive) -> Self {
        let mut window = Window::empty();
        window.open(window.write(archive, "run"), ViewOptions::default());
        window
    }

    fn example() -> Self {
        Window::showing(&synthetic::example())
    }

    fn write(&self, archive: &synthetic::Archive, name: &str) -> PathBuf {
        archive.write(&self.folder.path().join(name)).unwrap()
    }

    fn open(&mut self, path: PathBuf, options: ViewOptions) {
        self.harness.state_mut().open(Source::Path(path), options);
        self.settle();
    }

    /// Runs frames until no job has run for longer than a gesture's pause or a double-click.
    fn settle(&mut self) {
        let mut quiet_frames = 0;
        while quiet_frames < 14 {
            self.harness.step();
            quiet_frames += 1;
            while self.harness.state().jobs.are_running() {
                quiet_frames = 0;
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        }
    }

    fn view(&self) -> &View {
        &self.harness.state().workbench.as_ref().unwrap().view
    }

    fn timeline(&self) -> &super::timeline::Timeline {
        &self.harness.state().workbench.as_ref().unwrap().timeline
    }

    /// A point `share` of the way across the lanes, in the middle of a row.
    fn lane_point(&self, share: f32, row: usize) -> Pos2 {
        let (area, picture) = (self.timeline().area, self.timeline().picture.as_ref().unwrap());
        area.min + egui::vec2(area.width() * share, picture.request.geometry.row_middle(row))
    }

    /// The visible range, in percent of the run.
    fn range(&self) -> [u64; 2] {
        let (span, run) = (self.view().span(), self.view().trace().clock.run);
        [span.start, span.end].map(|tick| (tick.since(run.start) as f64 * 100.0 / run.ticks() as f64).round() as u64)
    }

    fn selected_function(&self) -> String {
        let (Some(Item::Call(lane, call)), trace) = (self.view().selected(), self.view().trace()) else {
            panic!("no call is selected")
        };
        trace.functions[trace.lanes[lane].calls.paths[call.path].function].name.to_string()
    }

    fn shows(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    fn place_of(&self, label: &str) -> egui::Rect {
        let exact = self.harness.query_all_by_label(label).last();
        exact.unwrap_or_else(|| self.harness.get_all_by_label_contains(label).next().unwrap()).rect()
    }

    fn click(&mut self, label: &str) {
        self.click_at(self.place_of(label).center(), PointerButton::Primary, 1);
    }

    fn click_at(&mut self, pos: Pos2, button: PointerButton, times: usize) {
        self.harness.hover_at(pos);
        self.harness.step();
        for pressed in [true, false].repeat(times) {
            self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        }
        self.settle();
    }

    fn drag(&mut self, [from, to]: [Pos2; 2], button: PointerButton, modifiers: Modifiers) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.hover_at(from);
        self.harness.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        [from.lerp(to, 0.5), to].into_iter().for_each(|pos| self.harness.hover_at(pos));
        self.harness.event(Event::PointerButton { pos: to, button, pressed: false, modifiers });
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.settle();
    }

    fn zoom_to(&mut self, from: f32, to: f32) {
        self.drag([self.lane_point(from, 1), self.lane_point(to, 1)], PointerButton::Primary, Modifiers::NONE);
    }

    fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Replaces the focused field's text, and presses Enter.
    fn enter(&mut self, text: &str) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.settle();
        self.press(Key::Enter);
    }

    fn fill(&mut self, field: &str, text: &str) {
        self.harness.get_by_role_and_label(egui::Role::TextInput, field).focus();
        self.settle();
        self.enter(text);
    }
}
