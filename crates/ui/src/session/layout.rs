//! One frame of a session.

use eframe::egui;
use model::text;
use scene::{Bookmark, Command};

use super::state::Session;
use crate::comparison::Comparison;
use crate::dialogs::{FileDialogs, PromptLabels, PromptOutcome, SaveOutcome};
use crate::frame::{FrameContext, Request};
use crate::panels::SecondRun;
use crate::run_pane::RunPane;
use crate::settings::Preferences;
use crate::steps::StepsPane;
use crate::style::{rgba, theme_of};
use crate::timeline::Timeline;
use crate::trust;

impl Session {
    /// What shares a line with the menus.
    pub fn toolbar(&mut self, ui: &mut egui::Ui) {
        let is_calm = self.is_calm();
        let RunPane { view, connection, .. } = &self.run;
        let mut frame = FrameContext { view, connection, theme: theme_of(ui.ctx()), is_calm, requests: Vec::new() };
        self.toolbar.tools(ui, &mut frame);
        trust::badge(ui, &mut frame);
        self.early_requests.extend(frame.requests);
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, preferences: &mut Preferences, file_dialogs: FileDialogs) {
        self.advance(preferences);
        for request in self.parts(ui, preferences) {
            self.carry_out(request, preferences);
            ui.ctx().request_repaint();
        }
        self.ask_for_bookmark(ui.ctx());
        self.ask_where_to_save(ui.ctx(), file_dialogs);
    }

    /// Takes in the answers that have come since the last frame.
    fn advance(&mut self, preferences: &mut Preferences) {
        // The first picture has the cores to itself.
        if self.run.timeline.pictures.shown.is_some() {
            self.analyst.advance(&mut self.run.view, &self.run.connection);
        }
        self.run.advance();
        let queued = self.queued.len();
        self.act_on_selection(preferences);
        if self.queued.len() != queued {
            self.context().request_repaint();
        }
        if let Some(comparison) = &mut self.comparison {
            comparison.follow(&mut self.run.view);
        }
    }

    /// Draws them all, and returns what they ask for.
    fn parts(&mut self, ui: &mut egui::Ui, preferences: &mut Preferences) -> Vec<Request> {
        let room = ui.available_size();
        let is_calm = self.is_calm();
        let RunPane { view, connection, timeline, status, .. } = &mut self.run;
        let requests = std::mem::take(&mut self.early_requests);
        let mut frame = FrameContext { view, connection, theme: theme_of(ui.ctx()), is_calm, requests };
        let layout = timeline.viewport.layout();
        egui::Panel::top("range").show(ui, |ui| self.toolbar.range_and_filters(ui, &mut frame, layout));
        egui::Panel::bottom("status").show(ui, |ui| timeline.status(ui, view, status));
        if preferences.shows_sidebar {
            let shown = sidebar_panel(preferences, room).show(ui, |ui| self.sidebar.ui(ui, &mut frame));
            preferences.sidebar_width = shown.response.rect.width().round();
        }
        if preferences.shows_panels {
            let second = self.comparison.as_ref().map(|comparison| SecondRun {
                connection: comparison.second.connection.clone(),
                subject: comparison.subject(view),
            });
            let shown = bottom_panel(preferences, room)
                .show(ui, |ui| self.panels.ui(ui, &mut frame, &mut preferences.tab, &self.analyst, second));
            preferences.panel_height = shown.response.rect.height().round();
        }
        let steps = self.shows_steps.then_some(&mut self.steps);
        egui::CentralPanel::no_frame().show(ui, |ui| panes(ui, &mut frame, timeline, steps, self.comparison.as_mut()));
        trust::window(ui.ctx(), &mut frame, &mut self.clock_form, &mut self.shows_trust);
        frame.requests
    }

    fn ask_for_bookmark(&mut self, context: &egui::Context) {
        let Some(prompt) = &mut self.bookmark_prompt else { return };
        let labels = PromptLabels { title: "Add a bookmark", field: "Name for the visible range", accept: "Add" };
        match prompt.ui(context, labels, |_| None) {
            PromptOutcome::Waiting => return,
            PromptOutcome::Cancelled => {}
            PromptOutcome::Accepted => {
                let bookmark = Bookmark { name: prompt.text.trim().into(), span: self.run.view.span() };
                self.run.view.apply(Command::AddBookmark(bookmark));
            }
        }
        self.bookmark_prompt = None;
    }

    fn ask_where_to_save(&mut self, context: &egui::Context, file_dialogs: FileDialogs) {
        let Some(dialog) = &mut self.save_dialog else { return };
        let Some(outcome) = dialog.ui(&self.run.connection, file_dialogs) else { return };
        self.run.status = match outcome {
            SaveOutcome::Saved(path) => format!("Saved {}", text::shortened(&path.to_string_lossy(), 90)),
            SaveOutcome::Cancelled => String::new(),
        };
        self.save_dialog = None;
        context.request_repaint();
    }
}

fn sidebar_panel(preferences: &Preferences, room: egui::Vec2) -> egui::Panel {
    egui::Panel::right("sidebar")
        .resizable(true)
        .default_size(preferences.sidebar_width)
        .size_range(200.0..=room.x.max(400.0) / 2.0)
}

fn bottom_panel(preferences: &Preferences, room: egui::Vec2) -> egui::Panel {
    let is_users_choice = preferences.panel_height != Preferences::default().panel_height;
    let most = if is_users_choice { f32::MAX } else { room.y / 3.0 };
    egui::Panel::bottom("panels")
        .resizable(true)
        .default_size(preferences.panel_height.min(most))
        .size_range(110.0..=room.y.max(300.0) - 180.0)
}

/// The timeline, then logical time and the second run, each with an equal share of the height.
fn panes(
    ui: &mut egui::Ui,
    frame: &mut FrameContext,
    timeline: &mut Timeline,
    steps: Option<&mut StepsPane>,
    comparison: Option<&mut Comparison>,
) {
    let room = ui.max_rect();
    let count = 1 + usize::from(steps.is_some()) + usize::from(comparison.is_some());
    let rule = rgba(frame.theme.weak_text);
    let edge = |nth: usize| (room.top() + room.height() * nth as f32 / count as f32).round();
    let mut pane = |nth: usize| {
        let mut rect = room.with_min_y(edge(nth)).with_max_y(edge(nth + 1));
        if nth > 0 {
            ui.painter().hline(room.x_range(), rect.top() + 0.5, (1.0, rule));
            rect.min.y += 1.0;
        }
        let mut pane = ui.new_child(egui::UiBuilder::new().id_salt(nth).max_rect(rect));
        pane.shrink_clip_rect(pane.max_rect());
        pane
    };
    timeline.ui(&mut pane(0), frame);
    if let Some(steps) = steps {
        steps.ui(&mut pane(1), frame, timeline.names);
    }
    if let Some(comparison) = comparison {
        comparison.ui(&mut pane(count - 1), frame);
    }
}
