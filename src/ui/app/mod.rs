//! The window's states: the start page, a load under way, a failure, or an open trace.

mod loading;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{self, ViewportCommand};

use super::actions::Action;
use super::dialogs::{self, OpenDialog};
use super::job::{Job, Jobs};
use super::menus::menus;
use super::pages::{self, Choice};
use super::stopwatch::Stopwatch;
use super::style;
use super::workbench::{Origin, Workbench};
use crate::load::{Part, Progress};
use crate::opening::{Failure, Source, ViewOptions, Way};
use crate::settings::Store;
use crate::text;
use crate::trace::Diagnostic;
use loading::Loading;

/// Seconds between two looks at whether there is something to remember.
const SAVE_INTERVAL: f64 = 1.5;

pub struct App {
    pub jobs: Jobs,
    pub store: Store,
    /// It stays while another archive loads or fails, so that a slip loses nothing.
    pub workbench: Option<Workbench>,
    loading: Option<Loading>,
    failure: Option<Failure>,
    /// Kept for the archive that the user picks from a folder of several.
    options: ViewOptions,
    open_dialog: OpenDialog,
    shows_keys: bool,
    notices: Vec<String>,
    title: String,
    was_typing: bool,
    focused: Option<egui::Id>,
    save_due: Option<f64>,
    cache: Option<PathBuf>,
    /// What is being opened, or failed to be.
    source: Source,
    alternatives: pages::Alternatives,
    /// The open dialog is asking for a second run.
    asks_for_second: bool,
    /// The run to compare with, once the first is open.
    pub to_compare: Option<Source>,
    pub stopwatch: Stopwatch,
}

impl App {
    pub fn new(context: &egui::Context, store: Store, cache: Option<PathBuf>, has_native_dialogs: bool) -> Self {
        style::install(context, &store.settings.preferences);
        App {
            jobs: Jobs::new(context),
            store,
            workbench: None,
            loading: None,
            failure: None,
            options: ViewOptions::default(),
            open_dialog: OpenDialog::new(has_native_dialogs),
            shows_keys: false,
            notices: Vec::new(),
            title: String::new(),
            was_typing: false,
            focused: None,
            save_due: None,
            cache,
            source: Source::Example,
            alternatives: Default::default(),
            asks_for_second: false,
            to_compare: None,
            stopwatch: Stopwatch::default(),
        }
    }

    fn close(&mut self) {
        self.remember();
        let closed = self.workbench.take();
        // Freeing gigabytes takes a moment.
        self.jobs.start(move || drop(closed));
    }

    fn remember(&mut self) {
        if let Some(workbench) = &self.workbench {
            workbench.remember(&mut self.store.settings);
        }
        self.store.save();
    }

    /// Saves a moment after the user's last input, so that a killed window loses next to nothing.
    fn remember_soon(&mut self, context: &egui::Context) {
        let (now, had_input) = context.input(|input| (input.time, !input.events.is_empty()));
        if had_input || self.loading.is_some() {
            self.save_due.get_or_insert(now + SAVE_INTERVAL);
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

    fn act(&mut self, action: Action) {
        match action {
            Action::Open | Action::Compare | Action::OpenPath => {
                self.asks_for_second = action == Action::Compare;
                if action == Action::OpenPath {
                    self.open_dialog.type_path()
                } else {
                    self.open_dialog.browse(&self.jobs)
                }
            }
            Action::RepairClocks => {
                if let Some(Origin { source, way, options }) =
                    self.workbench.as_ref().map(|workbench| workbench.origin.clone())
                {
                    let way = if way == Way::BuildIndex { Way::Usual } else { way };
                    self.open_by(source, way, ViewOptions { repair_clocks: !options.repair_clocks, ..options });
                }
            }
            Action::OpenExample => self.open(Source::Example, ViewOptions::default()),
            Action::BuildIndex => {
                let anchor = self
                    .workbench
                    .as_ref()
                    .filter(|workbench| workbench.key.is_some())
                    .map(|workbench| workbench.view.trace().facts.anchor.clone());
                match anchor {
                    Some(anchor) => self.open_by(Source::Path(anchor), Way::BuildIndex, ViewOptions::default()),
                    None => self.notices.push("Only a whole archive of your own can be indexed.".into()),
                }
            }
            Action::ToggleTimes => self.stopwatch.is_on ^= true,
            Action::Close => self.close(),
            Action::Quit => self.jobs.context.send_viewport_cmd(ViewportCommand::Close),
            Action::ShowKeys => self.shows_keys = true,
            Action::ClearSelection if self.loading.is_some() || self.failure.is_some() => {
                (self.loading, self.failure) = (None, None)
            }
            _ => {
                if let Some(workbench) =
                    self.workbench.as_mut().filter(|_| self.loading.is_none() && self.failure.is_none())
                {
                    workbench.act(action, &self.jobs, &mut self.store.settings.preferences);
                }
            }
        }
    }

    fn show_notices(&mut self, ui: &mut egui::Ui) {
        self.notices.append(&mut self.store.notices);
        self.notices.extend(self.workbench.iter_mut().flat_map(|workbench| workbench.notices.drain(..)));
        self.notices.extend(
            self.jobs
                .take_failures()
                .into_iter()
                .map(|cause| format!("A calculation failed, which is a bug in tracelane: {cause}")),
        );
        let Some(notice) = self.notices.first().map(|notice| text::printable_lines(notice)) else { return };
        egui::Panel::top("notice").show(ui, |ui| {
            ui.horizontal_top(|ui| {
                if ui.button("Dismiss").on_hover_text("Close this message").clicked() {
                    self.notices.remove(0);
                }
                ui.add(egui::Label::new(egui::RichText::new(notice).color(ui.visuals().warn_fg_color)).wrap());
            });
        });
    }

    fn update_title(&mut self, context: &egui::Context) {
        let name = self.workbench.as_ref().map(|workbench| workbench.view.trace()).map(|trace| {
            text::shortened(&trace.title(), 120)
                + if trace.diagnostics.count(Diagnostic::PartialLoad) > 0 { " (partial)" } else { "" }
        });
        let title = name.map_or("tracelane".into(), |name| format!("{name} - tracelane"));
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let (context, started) = (ui.ctx().clone(), std::time::Instant::now());
        self.finish_loading();
        super::widgets::follow_focus(ui, &mut self.focused);
        Action::pressed(&context, self.was_typing).into_iter().for_each(|action| self.act(action));
        let is_working = self.loading.is_none() && self.failure.is_none();
        let mut choices = Vec::new();
        egui::Panel::top("menus").show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                choices = ui.scope(|ui| menus(ui, self.workbench.as_ref(), &mut self.store.settings)).inner;
                if let Some(workbench) = self.workbench.as_mut().filter(|_| is_working) {
                    workbench.toolbar(ui, &self.jobs);
                }
            });
        });
        self.show_notices(ui);
        self.stopwatch.ui(ui);
        match (&self.loading, &self.failure, &mut self.workbench) {
            (Some(loading), ..) => choices.extend(pages::loading(
                ui,
                &self.source,
                &loading.progress,
                Some(&mut self.alternatives).filter(|_| loading.way == Way::Usual),
            )),
            (_, Some(failure), workbench) => {
                choices.extend(pages::failure(ui, failure, workbench.is_some(), &mut self.alternatives))
            }
            (.., Some(workbench)) => {
                workbench.ui(ui, &self.jobs, &mut self.store.settings.preferences, self.open_dialog.is_native);
                self.stopwatch.end_frame(ui, workbench, &self.jobs, started);
            }
            (.., None) => choices.extend(pages::start(ui, &self.store.settings)),
        }
        choices.extend(
            self.workbench.iter_mut().flat_map(|workbench| workbench.for_the_window.drain(..)).map(Choice::Act),
        );
        match self.open_dialog.ui(&context, &self.jobs) {
            Some(path) if self.asks_for_second => self.open_second(Source::Path(path)),
            path => choices.extend(path.map(Choice::Open)),
        }
        choices.extend(
            context.input(|input| input.raw.dropped_files.first().map(|file| Choice::Open(file.path().into()))),
        );
        self.shows_keys = self.shows_keys && dialogs::keys(&context);
        for choice in choices {
            match choice {
                Choice::Act(action) => self.act(action),
                Choice::Open(path) => {
                    self.asks_for_second = false;
                    self.open(Source::Path(path), ViewOptions::default())
                }
                Choice::OneOfSeveral(path) if self.asks_for_second => self.open_second(Source::Path(path)),
                Choice::OneOfSeveral(path) => self.open(Source::Path(path), self.options.clone()),
                Choice::Reopen(way) => {
                    let Part { ranks, from, to } =
                        if let Way::Part(part) = &way { part.clone() } else { Part::default() };
                    self.open_by(
                        self.source.clone(),
                        way,
                        ViewOptions { ranks, from, to, ..self.options.without_narrowing() },
                    );
                }
                Choice::Back => (self.loading, self.failure) = (None, None),
            }
            context.request_repaint();
        }
        self.was_typing = context.text_edit_focused();
        self.update_title(&context);
        self.remember_soon(&context);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.window_fill.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if self.stopwatch.is_on {
            crate::cli::console::say(&self.stopwatch.summaries().join("\n"));
        }
        self.store.settings.preferences.scale = self.jobs.context.zoom_factor();
        self.remember();
    }
}
