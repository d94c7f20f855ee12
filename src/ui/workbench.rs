//! An open trace: lays out its parts, and carries out what they ask for.

use std::sync::Arc;

use eframe::egui;

use super::actions::Action;
use super::bench::{Bench, Finder, Request, changed, toggle};
use super::dialogs::{Prompt, Reply, SaveDialog};
use super::job::{Job, Jobs};
use super::panels::Panels;
use super::sidebar::Sidebar;
use super::timeline::Timeline;
use super::toolbar::Toolbar;
use super::{style, trust};
use crate::legend::{CounterSets, Layers, Legend};
use crate::opening::{Source, ViewOptions};
use crate::query::{Filter, Item, Scope, function};
use crate::render::file::PictureFormat;
use crate::render::page::Page;
use crate::report::{self, Format, Table};
use crate::settings::{Preferences, SavedBookmark, SavedView, Settings};
use crate::trace::{FunctionId, LaneId, Side, Span, Trace};
use crate::view::{Arrangement, Bookmark, Colouring, Command, Order, View};
use crate::{output, text};

/// Steps closer together than this many seconds are one gesture.
const GESTURE_PAUSE: f64 = 0.25;

pub struct Workbench {
    pub view: View,
    /// What the settings know this archive by. The example has no lasting path.
    key: Option<String>,
    pub timeline: Timeline,
    toolbar: Toolbar,
    sidebar: Sidebar,
    panels: Panels,
    shows_trust: bool,
    bookmark_prompt: Option<Prompt>,
    save_dialog: Option<SaveDialog>,
    finding: Option<Job<(Option<Item>, bool)>>,
    sorting: Option<Job<Vec<LaneId>>>,
    last_glide: f64,
    /// Requests from the toolbar, which is drawn first.
    pending: Vec<Request>,
    /// The outcome of the last command, where the timeline does not show it.
    status: String,
    pub notices: Vec<String>,
}

impl Workbench {
    /// Options that don't fit the trace become notices, since the trace itself can still be shown.
    pub fn new(
        trace: Arc<Trace>,
        source: &Source,
        options: &ViewOptions,
        (settings, configuration): (&Settings, Option<&std::path::Path>),
    ) -> Self {
        let mut notices = Vec::new();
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
        let key = (*source != Source::Example).then(|| trace.facts.anchor.to_string_lossy().into_owned());
        if let Some(memory) = key.as_ref().and_then(|key| settings.archive(key)) {
            memory.bookmarks.iter().for_each(|saved| view.apply(Command::AddBookmark(saved.restore(&trace.clock))));
            memory.view.iter().filter(|_| !options.narrow_the_view()).for_each(|saved| saved.restore(&mut view));
        }
        Workbench {
            timeline: Timeline::new(&trace),
            view,
            key,
            toolbar: Toolbar::default(),
            sidebar: Sidebar::default(),
            panels: Panels::new(&trace),
            shows_trust: false,
            bookmark_prompt: None,
            save_dialog: None,
            finding: None,
            sorting: None,
            last_glide: f64::MIN,
            pending: Vec::new(),
            status: String::new(),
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

    fn is_calm(&self, jobs: &Jobs) -> bool {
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
        self.take_answers();
        let (theme, is_calm, room) = (style::theme_of(ui.ctx()), self.is_calm(jobs), ui.available_size());
        let mut bench = Bench { view: &self.view, theme, jobs, is_calm, requests: std::mem::take(&mut self.pending) };
        egui::Panel::top("range").show(ui, |ui| self.toolbar.range_and_filters(ui, &mut bench));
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
            let panel = egui::Panel::bottom("panels")
                .resizable(true)
                .default_size(preferences.panel_height)
                .size_range(110.0..=room.y.max(300.0) - 180.0);
            preferences.panel_height = panel
                .show(ui, |ui| self.panels.ui(ui, &mut bench, &mut preferences.tab))
                .response
                .rect
                .height()
                .round();
        }
        egui::CentralPanel::no_frame().show(ui, |ui| self.timeline.ui(ui, &mut bench));
        trust::window(ui.ctx(), &mut bench, &mut self.shows_trust);
        for request in bench.requests {
            self.carry_out(request, jobs, preferences);
            ui.ctx().request_repaint();
        }
        self.dialogs(jobs, has_native_dialogs);
    }

    fn take_answers(&mut self) {
        match Job::finish(&mut self.finding) {
            Some((Some(item), true)) => self.apply(Command::Reveal(item)),
            Some((Some(item), false)) => {
                self.apply(Command::Select(Some(item)));
                self.timeline.scroll_to(item.lane(self.view.trace()));
            }
            Some((None, _)) => self.status = "No such call on the shown lanes".into(),
            None => {}
        }
        if let Some(lanes) = Job::finish(&mut self.sorting) {
            self.timeline.scroll_to(lanes.first().copied());
            self.arrange(|arrangement| arrangement.order = Order::Listed(lanes));
        }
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
        if let Some(item) = self.view.selected().filter(|_| jumps) {
            self.timeline.scroll_to(item.lane(self.view.trace()));
        }
    }

    fn arrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        self.apply(Command::Arrange(changed(self.view.arrangement(), change)));
    }

    fn glide(&mut self, span: Span, jobs: &Jobs) {
        let now = jobs.context.input(|input| input.time);
        let continues = now - std::mem::replace(&mut self.last_glide, now) < GESTURE_PAUSE;
        self.apply(if continues { Command::KeepShowing(span) } else { Command::Show(span) });
    }

    fn find(&mut self, find: Finder, go: bool, jobs: &Jobs) {
        self.finding = Some(jobs.start(move || (find(), go)));
    }

    fn carry_out(&mut self, request: Request, jobs: &Jobs, preferences: &mut Preferences) {
        match request {
            Request::View(command) => self.apply(command),
            Request::Act(action) => self.act(action, jobs, preferences),
            Request::Glide(span) => self.glide(span, jobs),
            Request::Find { find, go } => self.find(find, go, jobs),
            Request::Point { lane, time } => {
                if !self.view.scope().shows_lane[lane] {
                    self.apply(Command::Filter(Filter::default()));
                }
                self.timeline.point_at(lane, time);
            }
            Request::ChooseCounters { group, set } => {
                let choose = |sets: &mut CounterSets| {
                    _ = if let Some(set) = &set { sets.insert(group.clone(), set.clone()) } else { sets.remove(&group) }
                };
                choose(&mut preferences.counter_sets);
                self.apply(Command::CounterSets(changed(&self.view.scope().legend.counter_sets, choose)));
            }
            Request::SortLanesBy(function) => self.sort_lanes(function, jobs),
            Request::SaveTable { name, table } => self.save_table(name, table),
        }
    }

    pub fn act(&mut self, action: Action, jobs: &Jobs, preferences: &mut Preferences) {
        const ZOOM_STEP: f64 = 1.4;
        const PAN_STEP: f64 = 0.12;
        const HEIGHT_STEP: f32 = 1.35;
        let (zoom, trace, anchor) = (self.view.zoom(), self.view.trace().clone(), self.timeline.zoom_anchor());
        match action {
            Action::SavePicture => self.save_picture(jobs),
            Action::ShowAll => self.apply(Command::Show(zoom.whole())),
            Action::SkipStartUp => self.apply(Command::Show(self.view.after_start_up())),
            Action::ZoomIn => self.glide(zoom.scaled(1.0 / ZOOM_STEP, anchor), jobs),
            Action::ZoomOut => self.glide(zoom.scaled(ZOOM_STEP, anchor), jobs),
            Action::PanLeft => self.glide(zoom.panned(zoom.span(), -PAN_STEP), jobs),
            Action::PanRight => self.glide(zoom.panned(zoom.span(), PAN_STEP), jobs),
            Action::UndoZoom => self.apply(Command::UndoZoom),
            Action::RedoZoom => self.apply(Command::RedoZoom),
            Action::FrameSelection => self.apply(Command::FrameSelection),
            Action::ClearSelection if self.shows_trust => self.shows_trust = false,
            Action::ClearSelection => {
                self.timeline.clear_marks();
                self.apply(Command::Select(None));
                self.apply(Command::Measure(None));
                self.apply(Command::Colour(changed(self.view.colouring(), |own| {
                    (own.highlighted, own.search.text) = Default::default()
                })));
            }
            Action::ClearFilters => self.apply(Command::Filter(Filter::default())),
            Action::ToggleSidebar => preferences.shows_sidebar ^= true,
            Action::TogglePanels => preferences.shows_panels ^= true,
            Action::Search => self.toolbar.focus_search(),
            Action::TypeRange => self.toolbar.focus_range(),
            Action::NextMatch | Action::PreviousMatch | Action::LongestMatch => self.go_to_match(action, jobs),
            Action::ToSender => self.apply(Command::Follow(Side::Send)),
            Action::ToReceiver => self.apply(Command::Follow(Side::Receive)),
            Action::JumpBack => self.apply(Command::JumpBack),
            Action::AddBookmark => self.bookmark_prompt = Some(Prompt::new(String::new())),
            Action::FitLanes => self.arrange(|own| own.lane_height = None),
            Action::TallerLanes | Action::ShorterLanes => {
                let height = self.timeline.scale_lanes(if action == Action::TallerLanes {
                    HEIGHT_STEP
                } else {
                    1.0 / HEIGHT_STEP
                });
                self.arrange(|own| own.lane_height = height);
            }
            Action::ScrollUp => self.timeline.scroll_pages(-0.4),
            Action::ScrollDown => self.timeline.scroll_pages(0.4),
            Action::ToggleStack => {
                let lane = self.view.selected().and_then(|item| item.lane(&trace));
                self.arrange(|own| lane.into_iter().for_each(|lane| toggle(&mut own.expanded, lane)));
            }
            Action::CollapseProcesses => self.arrange(|own| {
                (own.collapsed_processes, own.collapsed_nodes) = (trace.processes.ids().collect(), [].into())
            }),
            Action::CollapseNodes => self.arrange(|own| {
                own.collapsed_nodes = trace.processes.iter().filter_map(|process| process.node).collect()
            }),
            Action::OrderByNode => self.arrange(|own| own.order = Order::Node),
            Action::OrderByRank => self.arrange(|own| own.order = Order::Rank),
            Action::ResetLanes => self.arrange(|own| *own = Arrangement::default()),
            Action::ShowTrust => self.shows_trust ^= true,
            Action::Open | Action::OpenPath | Action::OpenExample | Action::Close | Action::Quit | Action::ShowKeys => {
            }
        }
    }

    fn go_to_match(&mut self, action: Action, jobs: &Jobs) {
        let (scope, paint) = (self.view.scope().clone(), self.view.paint().clone());
        let from = match self.view.selected() {
            Some(Item::Call(lane, call)) if call.span.touches(self.view.span()) => {
                Some((call.span.start, lane, call.enter))
            }
            _ => None,
        };
        let span = self.view.span();
        let find = move || {
            let matches = paint.found.as_ref()?.as_ref().ok()?;
            let wanted = |function| matches[function];
            let before_view = span.start.0.checked_sub(1).map(|tick| (crate::trace::Tick(tick), LaneId(u32::MAX), 0));
            let found = match action {
                Action::NextMatch => function::step(&scope, from.or(before_view), true, &wanted),
                Action::PreviousMatch => {
                    function::step(&scope, from.or(Some((span.end, LaneId(u32::MAX), 0))), false, &wanted)
                }
                _ => function::longest(&scope, scope.trace.clock.run, &wanted),
            };
            found.map(|(lane, call)| Item::Call(lane, call))
        };
        self.find(Box::new(find), true, jobs);
    }

    fn sort_lanes(&mut self, function: FunctionId, jobs: &Jobs) {
        let (scope, span) = (self.view.scope().clone(), self.view.focus());
        self.sorting = Some(jobs.start(move || {
            let mut ranks = function::by_rank(&scope, span, function);
            ranks.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.inclusive));
            ranks.into_iter().flat_map(|(process, _)| scope.trace.processes[process].lane_ids()).collect()
        }));
    }

    fn save_table(&mut self, name: &str, table: Arc<dyn Table>) {
        let trace = self.view.trace().clone();
        let file_name = format!("{}-{name}.csv", trace.title());
        let save =
            move |path: &std::path::Path| output::save(&trace, path, |out| report::write(&*table, Format::Csv, out));
        self.save_dialog = Some(SaveDialog::new("Save the table", "CSV file", &file_name, Arc::new(save)));
    }

    fn save_picture(&mut self, jobs: &Jobs) {
        /// Sharp enough for print.
        const PIXELS_PER_POINT: f32 = 2.0;
        let Some(([width, height], scrolled)) = self.timeline.framing() else { return };
        let page = Page { scrolled: Some(scrolled), ..Page::of(&self.view, style::theme_of(&jobs.context)) };
        let (file_name, size) =
            (format!("{}.png", self.view.trace().title()), [width.round(), (height + Page::FRAME_HEIGHT).round()]);
        let save = move |path: &std::path::Path| {
            let format = PictureFormat::of(path).map_err(|problem| format!("Not saved: {problem}."))?;
            output::save(&page.scope.trace, path, |out| out.write_all(&format.encode(&page, size, PIXELS_PER_POINT)?))
        };
        self.save_dialog =
            Some(SaveDialog::new("Save a picture", "File, ending in .png or .svg", &file_name, Arc::new(save)));
    }
}
