//! One frame of a session.

use eframe::egui;
use model::text;
use scene::{Bookmark, Command, Run};

use super::state::Session;
use crate::dialogs::{FileDialogs, PromptLabels, PromptOutcome, SaveOutcome};
use crate::frame::{FrameContext, FrameState, Request};
use crate::run_pane::RunPane;
use crate::settings::{Preferences, Tab};
use crate::style::{rgba, theme_of};
use crate::trust;

/// What one part of the window asks for, about one run.
struct Requests {
    run: Run,
    all: Vec<Request>,
}

impl Session {
    fn frame_state(&self) -> FrameState {
        FrameState { theme: theme_of(self.context()), is_calm: self.is_calm() }
    }

    /// What shares a line with the menus.
    pub fn toolbar(&mut self, ui: &mut egui::Ui) {
        let state = self.frame_state();
        let mut frame = FrameContext::new(&self.run.view, &self.run.connection, state);
        self.toolbar.tools(ui, &mut frame);
        self.early_requests.extend(frame.requests);
        let mut frame = FrameContext::new(&self.pane().view, &self.pane().connection, state);
        trust::badge(ui, &mut frame);
        let requests = frame.requests;
        self.early_requests.extend(requests);
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, preferences: &mut Preferences, file_dialogs: FileDialogs) {
        self.advance(preferences);
        self.show_outages(ui);
        for Requests { run, all } in self.parts(ui, preferences) {
            for request in all {
                self.carry_out(run, request, preferences);
                ui.ctx().request_repaint();
            }
        }
        self.ask_for_bookmark(ui.ctx());
        self.ask_where_to_save(ui.ctx(), file_dialogs);
    }

    fn show_outages(&mut self, ui: &mut egui::Ui) {
        let [of_first, of_second] = &mut self.outage_bars;
        let first = of_first.ui(ui, &self.run.connection, "first outage");
        let second = self
            .comparison
            .as_ref()
            .and_then(|comparison| of_second.ui(ui, &comparison.second.connection, "second outage"));
        self.for_the_window = self.for_the_window.or(first).or(second);
    }

    /// Takes in the answers that have come since the last frame.
    fn advance(&mut self, preferences: &mut Preferences) {
        self.finish_opening_view();
        for pane in self.panes() {
            pane.advance();
        }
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
    fn parts(&mut self, ui: &mut egui::Ui, preferences: &mut Preferences) -> Vec<Requests> {
        let room = ui.available_size();
        let mut requests = vec![Requests { run: Run::First, all: std::mem::take(&mut self.early_requests) }];
        requests.push(egui::Panel::top("range").show(ui, |ui| self.range_bar(ui)).inner);
        let RunPane { view, timeline, status, .. } = self.pane();
        egui::Panel::bottom("status").show(ui, |ui| timeline.status(ui, view, status));
        if preferences.shows_sidebar {
            let shown = sidebar_panel(preferences, room).show(ui, |ui| self.sidebar(ui));
            preferences.sidebar_width = shown.response.rect.width().round();
            requests.push(shown.inner);
        }
        if preferences.shows_panels {
            let shown = bottom_panel(preferences, room).show(ui, |ui| self.panels(ui, preferences));
            preferences.panel_height = shown.response.rect.height().round();
            requests.push(shown.inner);
        }
        // What is drawn later would take the pointer from the panels' edges.
        let reach = ui.style().interaction.resize_grab_radius_side.ceil() as i8;
        let margin = egui::Margin { right: reach, bottom: reach, ..egui::Margin::ZERO };
        let lanes = egui::CentralPanel::no_frame().frame(egui::Frame::NONE.inner_margin(margin));
        requests.extend(lanes.show(ui, |ui| self.timelines(ui)).inner);
        requests.push(self.trust_report(ui.ctx()));
        requests
    }

    fn range_bar(&mut self, ui: &mut egui::Ui) -> Requests {
        let mut frame = FrameContext::new(&self.run.view, &self.run.connection, self.frame_state());
        self.toolbar.range_and_filters(ui, &mut frame, self.run.timeline.viewport.layout());
        Requests { run: Run::First, all: frame.requests }
    }

    fn sidebar(&mut self, ui: &mut egui::Ui) -> Requests {
        let state = self.frame_state();
        let run = self.active;
        if self.comparison.is_some() {
            ui.weak(if run == Run::First { "Run A" } else { "Run B" });
        }
        let RunPane { view, connection, timeline, sidebar, .. } = self.pane_of(run);
        let mut frame = FrameContext::new(view, connection, state);
        let strips = timeline.pictures.shown.as_ref().map_or(&[][..], |picture| &picture.strip_scales);
        if connection.outage().cause().is_some() {
            ui.disable();
        }
        ui.push_id(run as u8, |ui| sidebar.ui(ui, &mut frame, strips));
        Requests { run, all: frame.requests }
    }

    fn panels(&mut self, ui: &mut egui::Ui, preferences: &mut Preferences) -> Requests {
        let state = self.frame_state();
        let run = if preferences.tab == Tab::Changes { Run::First } else { self.active };
        let second = self.comparison.as_ref().map(|comparison| comparison.for_changes(&self.run.view));
        let RunPane { view, connection, analyst, panels, .. } = self.pane_of(run);
        let mut frame = FrameContext::new(view, connection, state);
        if connection.outage().cause().is_some() {
            // The last figures would pass for those of whatever range is visible by now.
            ui.centered_and_justified(|ui| ui.weak("The panels return once the archive answers again."));
        } else {
            panels.ui(ui, &mut frame, preferences, analyst, second);
        }
        Requests { run, all: frame.requests }
    }

    /// The timeline, then logical time and the second run, each with an equal share of the height.
    fn timelines(&mut self, ui: &mut egui::Ui) -> Vec<Requests> {
        let state = self.frame_state();
        let room = ui.max_rect();
        let count = 1 + usize::from(self.shows_steps) + usize::from(self.comparison.is_some());
        let edge = |nth: usize| (room.top() + room.height() * nth as f32 / count as f32).round();
        let mut part = |nth: usize| {
            let mut rect = room.with_min_y(edge(nth)).with_max_y(edge(nth + 1));
            if nth > 0 {
                ui.painter().hline(room.x_range(), rect.top() + 0.5, (1.0, rgba(state.theme.weak_text)));
                rect.min.y += 1.0;
            }
            let mut part = ui.new_child(egui::UiBuilder::new().id_salt(nth).max_rect(rect));
            part.shrink_clip_rect(part.max_rect());
            part
        };
        let RunPane { view, connection, timeline, .. } = &mut self.run;
        let mut first = FrameContext::new(view, connection, state);
        timeline.ui(&mut part(0), &mut first);
        if self.shows_steps {
            self.steps.ui(&mut part(1), &mut first, timeline.names);
        }
        let mut of_second = Vec::new();
        if let Some(comparison) = &mut self.comparison {
            let ui = &mut part(count - 1);
            ui.add_space(3.0);
            ui.horizontal_wrapped(|ui| comparison.heading(ui, &mut first, self.active));
            let RunPane { view, connection, timeline, .. } = &mut comparison.second;
            let mut second = FrameContext::new(view, connection, state);
            let below = egui::UiBuilder::new().id_salt("second").max_rect(ui.available_rect_before_wrap());
            timeline.ui(&mut ui.new_child(below), &mut second);
            of_second = second.requests;
        }
        vec![Requests { run: Run::First, all: first.requests }, Requests { run: Run::Second, all: of_second }]
    }

    fn trust_report(&mut self, context: &egui::Context) -> Requests {
        let second =
            self.comparison.as_ref().filter(|_| self.active == Run::Second).map(|comparison| &comparison.second);
        let pane = second.unwrap_or(&self.run);
        let mut frame = FrameContext::new(&pane.view, &pane.connection, self.frame_state());
        let clock_form = second.is_none().then_some(&mut self.clock_form);
        trust::window(context, &mut frame, clock_form, &mut self.shows_trust);
        Requests { run: self.active, all: frame.requests }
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
        let connection = self.pane().connection.clone();
        let Some(dialog) = &mut self.save_dialog else { return };
        let Some(outcome) = dialog.ui(&connection, file_dialogs) else { return };
        self.pane_mut().status = match outcome {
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
