//! One frame of the window.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use eframe::egui::{self, ViewportCommand};
use model::query::Access;
use model::{Failure, ViewOptions, text};

use super::menus::menus;
use super::state::{App, Opening};
use crate::actions::Action;
use crate::pages::{self, BackTo, Choice};
use crate::widgets::Prose;
use crate::{console, dialogs, widgets};

/// Seconds between two looks at whether there is something to remember.
const SAVE_INTERVAL: f64 = 1.5;

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        platform::fatal::save_if_stopping(|| self.remember());
        let is_remote = self.session.as_ref().is_some_and(|session| session.is_remote());
        // Another machine's reply may decode and still be nonsense.
        match panic::catch_unwind(AssertUnwindSafe(|| self.frame(ui))) {
            Ok(()) => {}
            Err(payload) if !is_remote => panic::resume_unwind(payload),
            Err(_) => {
                self.jobs.discard(self.session.take());
                self.opening = Some(Opening::Failed(Failure::UnfitReply));
                ui.ctx().request_repaint();
            }
        }
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.window_fill.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if self.stopwatch.is_on {
            console::say(&self.stopwatch.summary("\n"));
        }
        self.store.settings.preferences.scale = self.jobs.context.zoom_factor();
        self.remember();
        self.store.close();
        if let Some(unsaved) = self.store.unsaved() {
            console::say(&format!("warning: {}", unsaved.message));
        }
    }
}

impl App {
    fn frame(&mut self, ui: &mut egui::Ui) {
        let started = Instant::now();
        let context = ui.ctx().clone();
        if context.input(|input| input.viewport().close_requested()) {
            self.remember();
            self.rescue.before_quitting(&context, &mut self.store);
        }
        self.finish_loading();
        widgets::follow_focus(ui, &mut self.focused);
        for action in Action::pressed(&context, self.was_typing) {
            self.act(action);
        }
        let from_menus = egui::Panel::top("menus").show(ui, |ui| self.menu_bar(ui)).inner;
        self.show_notices(ui);
        self.rescue.ui(ui, &self.store, &self.jobs);
        self.stopwatch.ui(ui);
        let from_page = self.page(ui, started);
        let from_session = self.session.as_mut().and_then(|session| session.for_the_window.take()).map(Choice::Act);
        if let Some(change) = self.session.as_mut().and_then(|session| session.clock_change.take()) {
            self.change_clocks(change);
            context.request_repaint();
        }
        if let Some(file) = self.session.as_mut().and_then(|session| session.reopen_with_view.take()) {
            self.reopen_with_view(file);
            context.request_repaint();
        }
        if let Some(path) = self.open_dialog.ui(&self.jobs) {
            self.open_chosen(path, ViewOptions::default());
            context.request_repaint();
        }
        let dropped =
            context.input(|input| input.raw.dropped_files.first().map(|file| Choice::Open(file.path().into())));
        self.shows_keys = self.shows_keys && dialogs::keys(&context);
        for choice in [from_menus, from_page, from_session, dropped].into_iter().flatten() {
            self.choose(choice);
            context.request_repaint();
        }
        self.was_typing = context.text_edit_focused();
        self.update_title(&context);
        self.remember_soon(&context);
    }

    fn menu_bar(&mut self, ui: &mut egui::Ui) -> Option<Choice> {
        let bar = ui.horizontal_wrapped(|ui| {
            let chosen = ui.scope(|ui| menus(ui, self.session.as_ref(), &mut self.store.settings)).inner;
            if let Some(session) = self.session.as_mut().filter(|_| self.opening.is_none()) {
                session.toolbar(ui);
            }
            chosen
        });
        bar.inner
    }

    fn show_notices(&mut self, ui: &mut egui::Ui) {
        self.notices.extend(self.store.take_notices());
        self.notices.extend(self.jobs.take_notices());
        let Some(notice) = self.notices.first().cloned() else { return };
        egui::Panel::top("notice").show(ui, |ui| {
            ui.horizontal_top(|ui| {
                if ui.button("Dismiss").on_hover_text("Close this message").clicked() {
                    self.notices.remove(0);
                }
                ui.vertical(|ui| ui.warning(&notice));
            });
        });
    }

    /// What fills the window, in a frame that `started` then.
    fn page(&mut self, ui: &mut egui::Ui, started: Instant) -> Option<Choice> {
        match &self.opening {
            Some(Opening::UnderWay(load)) => {
                let alternatives = (self.attempt.access == Access::PreferIndex).then_some(&mut self.alternatives);
                pages::loading(ui, &self.attempt.input, &load.status, alternatives)
            }
            Some(Opening::Failed(failure)) => {
                let back_to = if self.session.is_some() { BackTo::OpenArchive } else { BackTo::StartPage };
                pages::failure(ui, failure, back_to, &mut self.alternatives)
            }
            None => {
                let Some(session) = &mut self.session else { return pages::start(ui, &self.store.settings) };
                session.ui(ui, &mut self.store.settings.preferences, self.open_dialog.file_dialogs);
                if let Some(asked) = session.run.timeline.pictures.arrived.take() {
                    self.stopwatch.time_picture(ui, asked);
                }
                if self.stopwatch.is_on && !session.is_calm() {
                    self.stopwatch.time_frame(ui, started);
                }
                None
            }
        }
    }

    fn update_title(&mut self, context: &egui::Context) {
        let title = match self.session.as_ref().map(|session| session.run.view.catalogue()) {
            Some(catalogue) => {
                let note = if catalogue.is_partial() { " (partial)" } else { "" };
                format!("{}{note} - tracelane", text::shortened(&catalogue.facts.title(), 120))
            }
            None => "tracelane".into(),
        };
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    /// Saves a bookmark at once, and all else a moment after the user's last input, so that a killed window loses next to nothing.
    fn remember_soon(&mut self, context: &egui::Context) {
        let now = context.input(|input| input.time);
        let had_input = context.input(|input| !input.events.is_empty());
        if had_input || matches!(self.opening, Some(Opening::UnderWay(_))) {
            self.save_due.get_or_insert(now + SAVE_INTERVAL);
        }
        if self.session.as_ref().is_some_and(|session| session.has_bookmarks_beyond(&self.store.settings)) {
            self.save_due = Some(now);
        }
        match self.save_due {
            Some(due) if now >= due => {
                let preferences = &mut self.store.settings.preferences;
                preferences.scale = context.zoom_factor();
                preferences.window_size = (context.content_rect().size() * preferences.scale).round().into();
                self.save_due = None;
                self.remember();
            }
            Some(due) => context.request_repaint_after_secs((due - now) as f32),
            None => {}
        }
    }
}
