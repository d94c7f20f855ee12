//! An open trace: lays out its parts, and carries out what they ask for.

mod acting;
mod saving;

use std::sync::Arc;

use eframe::egui;

use super::actions::Action;
use super::analyst::Analyst;
use super::bench::{Bench, Request, changed, toggle};
use super::comparison::Comparison;
use super::dialogs::{Prompt, Reply, SaveDialog};
use super::errands::Errands;
use super::job::Jobs;
use super::panels::Panels;
use super::sidebar::Sidebar;
use super::steps::StepsPane;
use super::timeline::Timeline;
use super::toolbar::Toolbar;
use super::{style, trust};
use crate::legend::{CounterSets, Layers, Legend};
use crate::opening::{Source, ViewOptions, Way};
use crate::query::{Filter, Item, Scope, function, waiting};
use crate::render::file::PictureFormat;
use crate::render::page::Page;
use crate::report::{self, Format, Table};
use crate::settings::{Preferences, SavedBookmark, SavedView, Settings, Tab};
use crate::trace::{LaneId, Side, Span, Trace};
use crate::view::{Arrangement, Bookmark, ColourBy, Colouring, Command, Order, View};
use crate::{output, text};

/// Steps closer together than this many seconds are one gesture.
const GESTURE_PAUSE: f64 = 0.25;

/// How a trace was opened, so that it can be again.
#[derive(Clone)]
pub struct Origin {
    pub source: Source,
    pub way: Way,
    pub options: ViewOptions,
}

pub struct Workbench {
    pub view: View,
    /// What the settings know this archive by. The example has no lasting path, and a part has other times.
    pub key: Option<String>,
    pub origin: Origin,
    pub timeline: Timeline,
    analyst: Analyst,
    steps: StepsPane,
    shows_steps: bool,
    pub comparison: Option<Comparison>,
    toolbar: Toolbar,
    sidebar: Sidebar,
    panels: Panels,
    shows_trust: bool,
    bookmark_prompt: Option<Prompt>,
    save_dialog: Option<SaveDialog>,
    errands: Errands,
    last_glide: f64,
    /// Requests from the toolbar, which is drawn first.
    pending: Vec<Request>,
    /// The outcome of the last command, where the timeline does not show it.
    status: String,
    pub notices: Vec<String>,
    /// Actions that replace the workbench itself.
    pub for_the_window: Vec<Action>,
}

impl Workbench {
    /// Options that don't fit the trace become notices, since the trace itself can still be shown.
    pub fn new(
        trace: Arc<Trace>,
        origin: Origin,
        (settings, configuration): (&Settings, Option<&std::path::Path>),
    ) -> Self {
        let (mut notices, Origin { source, options, .. }) = (Vec::new(), &origin);
        let layers = options
            .layers(configuration)
            .map_err(|problem| notices.push(problem))
            .unwrap_or_else(|()| Layers::built_in());
        let mut legend = Legend::new(&trace, &layers);
        legend.counter_sets.extend(settings.preferences.counter_sets.clone());
        let filter = options
            .filter(&trace, &legend)
            .map_err(|problem| notices.push(problem.replace("\n ", "")))
            .unwrap_or_default();
        let scope = Scope::new(trace.clone(), Arc::new(legend), filter);
        let span = options.span(&trace).map_err(|problem| notices.push(problem)).unwrap_or(trace.clock.run);
        let mut view = View::new(scope, span);
        view.apply(Command::Colour(Colouring {
            by: settings.preferences.colour_by,
            picked: settings.colours.clone(),
            ..Colouring::default()
        }));
        let is_partial = trace.diagnostics.count(crate::trace::Diagnostic::PartialLoad) > 0;
        let key =
            (*source != Source::Example && !is_partial).then(|| trace.facts.anchor.to_string_lossy().into_owned());
        if let Some(memory) = key.as_ref().and_then(|key| settings.archive(key)) {
            memory.bookmarks.iter().for_each(|saved| view.apply(Command::AddBookmark(saved.restore(&trace.clock))));
            memory.view.iter().filter(|_| !options.narrow_the_view()).for_each(|saved| saved.restore(&mut view));
        }
        Workbench {
            origin,
            timeline: Timeline::new(&trace),
            analyst: Analyst::new(&trace),
            steps: StepsPane::default(),
            shows_steps: false,
            comparison: None,
            view,
            key,
            toolbar: Toolbar::default(),
            sidebar: Sidebar::default(),
            panels: Panels::new(&trace),
            shows_trust: false,
            bookmark_prompt: None,
            save_dialog: None,
            errands: Errands::default(),
            last_glide: f64::MIN,
            pending: Vec::new(),
            status: String::new(),
            for_the_window: Vec::new(),
            notices,
        }
    }

    pub fn remember(&self, settings: &mut Settings) {
        settings.preferences.colour_by = self.view.colouring().by;
        settings.colours = self.view.colouring().picked.clone();
        if let Some(key) = &self.key {
            let memory = settings.touch(key);
            memory.view = Some(SavedView::of(&self.view));
            memory.bookmarks = self
                .view
                .bookmarks()
                .iter()
                .map(|bookmark| SavedBookmark::of(bookmark, &self.view.trace().clock))
                .collect();
        }
    }

    pub fn compare_with(&mut self, second: View, preferences: &mut Preferences) {
        let mut comparison = Comparison::new(second);
        let width = self.timeline.columns.width().max(comparison.timeline.columns.width());
        [&mut self.timeline, &mut comparison.timeline]
            .into_iter()
            .for_each(|own| own.columns = own.columns.at_least(width));
        (self.comparison, preferences.tab) = (Some(comparison), Tab::Changes);
    }

    /// Whether an action would do anything.
    pub fn allows(&self, action: Action) -> bool {
        match action {
            Action::StopComparing => self.comparison.is_some(),
            Action::Analyse => !self.analyst.is_running() && self.analyst.findings.is_none(),
            Action::StopAnalysis => self.analyst.is_running(),
            _ => super::bench::is_possible(&self.view, action),
        }
    }

    pub fn is_calm(&self, jobs: &Jobs) -> bool {
        let quiet_for = jobs.context.input(|input| input.time) - self.last_glide;
        if quiet_for < GESTURE_PAUSE {
            jobs.context.request_repaint_after_secs((GESTURE_PAUSE - quiet_for) as f32);
        }
        quiet_for >= GESTURE_PAUSE
    }

    pub fn toolbar(&mut self, ui: &mut egui::Ui, jobs: &Jobs) {
        let mut bench = Bench {
            view: &self.view,
            theme: style::theme_of(ui.ctx()),
            jobs,
            is_calm: self.is_calm(jobs),
            requests: Vec::new(),
        };
        self.toolbar.tools(ui, &mut bench);
        trust::badge(ui, &mut bench);
        self.pending.extend(bench.requests);
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, jobs: &Jobs, preferences: &mut Preferences, has_native_dialogs: bool) {
        if let Some(has_found) = self.errands.finish(&mut self.view, &mut self.timeline) {
            self.status = if has_found { "" } else { "No such call on the shown lanes" }.into();
        }
        if self.timeline.picture.is_some() {
            self.analyst.advance(&mut self.view, jobs);
        }
        self.comparison.iter_mut().for_each(|comparison| comparison.follow(&mut self.view));
        let second = self.comparison.as_ref().map(|comparison| comparison.subject(&self.view));
        let (theme, is_calm, room) = (style::theme_of(ui.ctx()), self.is_calm(jobs), ui.available_size());
        let mut bench = Bench { view: &self.view, theme, jobs, is_calm, requests: std::mem::take(&mut self.pending) };
        egui::Panel::top("range")
            .show(ui, |ui| self.toolbar.range_and_filters(ui, &mut bench, self.timeline.has_shared_rows()));
        egui::Panel::bottom("status").show(ui, |ui| self.timeline.status(ui, &bench, &self.status));
        if preferences.shows_sidebar {
            let panel = egui::Panel::right("sidebar")
                .resizable(true)
                .default_size(preferences.sidebar_width)
                .size_range(200.0..=room.x.max(400.0) / 2.0);
            preferences.sidebar_width =
                panel.show(ui, |ui| self.sidebar.ui(ui, &mut bench)).response.rect.width().round();
        }
        if preferences.shows_panels {
            let is_users_choice = preferences.panel_height != Preferences::default().panel_height;
            let most = if is_users_choice { f32::MAX } else { room.y / 3.0 };
            let panel = egui::Panel::bottom("panels")
                .resizable(true)
                .default_size(preferences.panel_height.min(most))
                .size_range(110.0..=room.y.max(300.0) - 180.0);
            preferences.panel_height = panel
                .show(ui, |ui| self.panels.ui(ui, &mut bench, &mut preferences.tab, (&self.analyst, second)))
                .response
                .rect
                .height()
                .round();
        }
        egui::CentralPanel::no_frame().show(ui, |ui| {
            let (room, panes) =
                (ui.max_rect(), 1 + usize::from(self.comparison.is_some()) + usize::from(self.shows_steps));
            let edge = |nth: usize| (room.top() + room.height() * nth as f32 / panes as f32).round();
            let mut pane = |nth: usize| {
                let mut pane = ui.new_child(
                    egui::UiBuilder::new()
                        .id_salt(nth)
                        .max_rect(room.with_min_y(edge(nth) + nth.min(1) as f32).with_max_y(edge(nth + 1))),
                );
                if nth > 0 {
                    ui.painter().hline(room.x_range(), edge(nth) + 0.5, (1.0, style::rgba(theme.weak_text)));
                }
                pane.shrink_clip_rect(pane.max_rect());
                pane
            };
            self.timeline.ui(&mut pane(0), &mut bench);
            if self.shows_steps {
                self.steps.ui(&mut pane(1), &mut bench, self.timeline.columns);
            }
            self.comparison.iter_mut().for_each(|comparison| comparison.ui(&mut pane(panes - 1), &mut bench));
        });
        trust::window(ui.ctx(), &mut bench, &mut self.shows_trust);
        for request in bench.requests {
            self.carry_out(request, jobs, preferences);
            ui.ctx().request_repaint();
        }
        self.dialogs(jobs, has_native_dialogs);
    }

    fn dialogs(&mut self, jobs: &Jobs, has_native_dialogs: bool) {
        if let Some(prompt) = &mut self.bookmark_prompt {
            let reply = prompt.ui(&jobs.context, ["Add a bookmark", "Name for the visible range", "Add"], |_| None);
            if let Reply::Accepted = reply {
                self.view
                    .apply(Command::AddBookmark(Bookmark { name: prompt.text.trim().into(), span: self.view.span() }));
            }
            self.bookmark_prompt.take_if(|_| !matches!(reply, Reply::Waiting));
        }
        if let Some(written) =
            self.save_dialog.as_mut().and_then(|dialog| dialog.ui(&jobs.context, jobs, has_native_dialogs))
        {
            self.status = written
                .map(|path| format!("Saved {}", text::shortened(&path.to_string_lossy(), 90)))
                .unwrap_or_default();
            self.save_dialog = None;
            jobs.context.request_repaint();
        }
    }

    fn apply(&mut self, command: Command) {
        let jumps =
            matches!(command, Command::Reveal(_) | Command::Follow(_) | Command::JumpBack | Command::FrameSelection);
        self.view.apply(command);
        self.status.clear();
        if jumps {
            self.timeline.scroll_to(self.view.selected_lane());
        }
    }

    fn arrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        self.apply(Command::Arrange(changed(self.view.arrangement(), change)));
    }

    fn glide(&mut self, span: Span, jobs: &Jobs) {
        let now = jobs.context.input(|input| input.time);
        let continues = now - std::mem::replace(&mut self.last_glide, now) < GESTURE_PAUSE;
        self.analyst.hold_for(std::time::Duration::from_secs_f64(GESTURE_PAUSE));
        self.apply(if continues { Command::KeepShowing(span) } else { Command::Show(span) });
    }

    fn carry_out(&mut self, request: Request, jobs: &Jobs, preferences: &mut Preferences) {
        match request {
            Request::View(command) => self.apply(command),
            Request::Act(Action::RepairClocks) => self.for_the_window.push(Action::RepairClocks),
            Request::Act(action) => self.act(action, jobs, preferences),
            Request::Glide(span) => self.glide(span, jobs),
            Request::Find { find, go } => self.errands.find(find, go, jobs),
            Request::FindInSecondRun { function, go } => {
                self.comparison.iter_mut().for_each(|comparison| comparison.find(function, go, &self.view, jobs))
            }
            Request::Point { lane, time } => {
                self.apply(Command::ShowLane(lane));
                self.timeline.point_at(lane, time);
            }
            Request::ChooseCounters { group, set } => {
                let choose = |sets: &mut CounterSets| {
                    _ = if let Some(set) = &set { sets.insert(group.clone(), set.clone()) } else { sets.remove(&group) }
                };
                choose(&mut preferences.counter_sets);
                self.apply(Command::CounterSets(changed(&self.view.scope().legend.counter_sets, choose)));
            }
            Request::SortLanesBy(function) => self.errands.sort_lanes(&self.view, function, jobs),
            Request::SaveTable { name, table } => self.save_table(name, table),
        }
    }
}
