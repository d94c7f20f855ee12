//! What a session holds.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use eframe::egui;
use model::Span;
use scene::{Command, Run, SavedBookmark, SavedView};

use super::opening::Origin;
use super::sharing::OpenedView;
use crate::actions::Action;
use crate::clocks::{ClockChange, ClockForm};
use crate::comparison::Comparison;
use crate::dialogs::{Prompt, SaveDialog};
use crate::frame::Request;
use crate::outage_bar::OutageBar;
use crate::run_pane::RunPane;
use crate::settings::{Preferences, Settings, Tab};
use crate::steps::StepsPane;
use crate::toolbar::Toolbar;
use crate::work::Job;

/// Steps closer together than this many seconds are one gesture.
const GESTURE_PAUSE: f64 = 0.25;

pub struct Session {
    pub run: RunPane,
    pub origin: Origin,
    pub comparison: Option<Comparison>,
    /// An action that replaces the session itself.
    pub for_the_window: Option<Action>,
    /// So does this.
    pub clock_change: Option<ClockChange>,
    /// The run that the sidebar, the panels and the keys are about.
    pub active: Run,
    /// For each run.
    pub(super) outage_bars: [OutageBar; 2],
    pub(super) steps: StepsPane,
    pub(super) shows_steps: bool,
    pub(super) toolbar: Toolbar,
    pub(super) shows_trust: bool,
    pub(super) clock_form: ClockForm,
    pub(super) bookmark_prompt: Option<Prompt>,
    pub(super) save_dialog: Option<SaveDialog>,
    pub(super) opening_view: Option<Job<OpenedView>>,
    /// A view file for which the archive must be opened in another way.
    pub reopen_with_view: Option<PathBuf>,
    /// From the toolbar, which is drawn first.
    pub(super) early_requests: Vec<Request>,
    /// Actions that wait for the selection that the one before leads to.
    pub(super) queued: VecDeque<Action>,
    /// On egui's clock.
    last_glide: f64,
}

impl Session {
    pub fn new(run: RunPane, origin: Origin) -> Self {
        let mut toolbar = Toolbar::default();
        toolbar.joins_numbered = origin.options.joins_numbered;
        Session {
            active: Run::First,
            toolbar,
            outage_bars: Default::default(),
            opening_view: None,
            reopen_with_view: None,
            run,
            origin,
            comparison: None,
            for_the_window: None,
            steps: StepsPane::default(),
            shows_steps: false,
            shows_trust: false,
            clock_change: None,
            clock_form: ClockForm::default(),
            bookmark_prompt: None,
            save_dialog: None,
            early_requests: Vec::new(),
            queued: VecDeque::new(),
            last_glide: f64::MIN,
        }
    }

    /// That of the active run.
    pub fn pane(&self) -> &RunPane {
        self.comparison
            .as_ref()
            .filter(|_| self.active == Run::Second)
            .map_or(&self.run, |comparison| &comparison.second)
    }

    pub(super) fn pane_mut(&mut self) -> &mut RunPane {
        self.pane_of(self.active)
    }

    pub(super) fn pane_of(&mut self, run: Run) -> &mut RunPane {
        self.comparison
            .as_mut()
            .filter(|_| run == Run::Second)
            .map_or(&mut self.run, |comparison| &mut comparison.second)
    }

    pub(super) fn panes(&mut self) -> impl Iterator<Item = &mut RunPane> {
        std::iter::once(&mut self.run).chain(self.comparison.as_mut().map(|comparison| &mut comparison.second))
    }

    pub fn settings_key(&self) -> Option<String> {
        self.origin.settings_key(self.run.view.catalogue())
    }

    /// A local anchor is absolute, and any other starts with its host.
    pub fn is_remote(&self) -> bool {
        let second = self.comparison.as_ref().map(|comparison| &comparison.second);
        std::iter::once(&self.run).chain(second).any(|pane| pane.view.catalogue().facts.anchor.is_relative())
    }

    pub fn has_bookmarks_beyond(&self, settings: &Settings) -> bool {
        let remembered = |key: String| settings.archive(&key).map_or(0, |memory| memory.bookmarks.len());
        self.settings_key().is_some_and(|key| self.run.view.bookmarks().len() > remembered(key))
    }

    pub fn remember(&self, settings: &mut Settings) {
        let view = &self.run.view;
        settings.preferences.colour_by = view.colouring().by;
        settings.colours = view.colouring().picked.clone();
        if let Some(key) = self.settings_key() {
            let clock = &view.catalogue().clock;
            let memory = settings.touch(&key);
            memory.view = Some(SavedView::of(view));
            memory.bookmarks = view.bookmarks().iter().map(|bookmark| SavedBookmark::of(bookmark, clock)).collect();
            memory.notes = view.notes().into();
        }
    }

    pub fn compare_with(&mut self, mut second: RunPane, preferences: &mut Preferences) {
        let width = self.run.timeline.names.width().max(second.timeline.names.width());
        for timeline in [&mut self.run.timeline, &mut second.timeline] {
            timeline.names = timeline.names.at_least(width);
        }
        second.panels.start_comparing();
        let first = &self.run.view;
        let skips_start_up =
            first.span() == first.catalogue().after_start_up && first.span() != first.catalogue().clock.run;
        let mut comparison = Comparison::new(second, first.catalogue());
        // The first run's range would cut a longer run short, and so make it look the faster.
        if skips_start_up {
            comparison.follow(&mut self.run.view);
            self.run.apply(Command::KeepShowing(comparison.after_start_up(&self.run.view)));
        }
        let replaced = self.comparison.replace(comparison);
        self.run.connection.jobs().discard(replaced);
        self.run.panels.start_comparing();
        preferences.tab = Tab::Changes;
    }

    pub(super) fn stop_comparing(&mut self) {
        self.run.connection.jobs().discard(self.comparison.take());
        self.run.panels.stop_comparing();
        self.active = Run::First;
        self.run.apply(Command::Bound(self.run.view.catalogue().clock.run));
    }

    /// Whether an action would do anything.
    pub fn allows(&self, action: Action) -> bool {
        match action {
            Action::StopComparing | Action::SwitchRun => self.comparison.is_some(),
            Action::Analyse => self.pane().analyst.can_start(),
            Action::StopAnalysis => self.pane().analyst.is_running(),
            Action::UndoZoom | Action::RedoZoom | Action::RepairClocks => action.is_possible(&self.run.view),
            _ => action.is_possible(&self.pane().view),
        }
    }

    pub(super) fn context(&self) -> &egui::Context {
        &self.run.connection.jobs().context
    }

    /// Whether no gesture is under way. If one is, the window wakes when it would end.
    pub fn is_calm(&self) -> bool {
        let quiet_for = self.context().input(|input| input.time) - self.last_glide;
        if quiet_for < GESTURE_PAUSE {
            self.context().request_repaint_after_secs((GESTURE_PAUSE - quiet_for) as f32);
        }
        quiet_for >= GESTURE_PAUSE
    }

    /// A step of a gesture.
    pub(super) fn glide(&mut self, span: Span) {
        let now = self.context().input(|input| input.time);
        let continues = now - self.last_glide < GESTURE_PAUSE;
        self.last_glide = now;
        for RunPane { analyst, connection, .. } in self.panes() {
            analyst.hold_for(Duration::from_secs_f64(GESTURE_PAUSE), connection);
        }
        self.run.apply(if continues { Command::KeepShowing(span) } else { Command::Show(span) });
    }
}
