//! What a session holds.

use std::collections::VecDeque;
use std::time::Duration;

use eframe::egui;
use model::Span;
use scene::Command;

use super::opening::Origin;
use crate::actions::Action;
use crate::analyst::Analyst;
use crate::clocks::{ClockChange, ClockForm};
use crate::comparison::Comparison;
use crate::dialogs::{Prompt, SaveDialog};
use crate::frame::Request;
use crate::panels::Panels;
use crate::run_pane::RunPane;
use crate::settings::{Preferences, SavedBookmark, SavedView, Settings, Tab};
use crate::sidebar::Sidebar;
use crate::steps::StepsPane;
use crate::toolbar::Toolbar;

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
    pub(super) analyst: Analyst,
    pub(super) steps: StepsPane,
    pub(super) shows_steps: bool,
    pub(super) toolbar: Toolbar,
    pub(super) sidebar: Sidebar,
    pub(super) panels: Panels,
    pub(super) shows_trust: bool,
    pub(super) clock_form: ClockForm,
    pub(super) bookmark_prompt: Option<Prompt>,
    pub(super) save_dialog: Option<SaveDialog>,
    /// From the toolbar, which is drawn first.
    pub(super) early_requests: Vec<Request>,
    /// Actions that wait for the selection that the one before leads to.
    pub(super) queued: VecDeque<Action>,
    /// On egui's clock.
    last_glide: f64,
}

impl Session {
    pub fn new(run: RunPane, origin: Origin) -> Self {
        let catalogue = run.view.catalogue();
        Session {
            analyst: Analyst::new(catalogue),
            panels: Panels::new(catalogue),
            run,
            origin,
            comparison: None,
            for_the_window: None,
            steps: StepsPane::default(),
            shows_steps: false,
            toolbar: Toolbar::default(),
            sidebar: Sidebar::default(),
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

    pub fn settings_key(&self) -> Option<String> {
        self.origin.settings_key(self.run.view.catalogue())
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
        }
    }

    pub fn compare_with(&mut self, mut second: RunPane, preferences: &mut Preferences) {
        let width = self.run.timeline.names.width().max(second.timeline.names.width());
        for timeline in [&mut self.run.timeline, &mut second.timeline] {
            timeline.names = timeline.names.at_least(width);
        }
        let replaced = self.comparison.replace(Comparison::new(second));
        self.run.connection.jobs().discard(replaced);
        self.panels.start_comparing();
        preferences.tab = Tab::Changes;
    }

    pub(super) fn stop_comparing(&mut self) {
        self.run.connection.jobs().discard(self.comparison.take());
        self.panels.stop_comparing();
        self.run.apply(Command::Bound(self.run.view.catalogue().clock.run));
    }

    /// Whether an action would do anything.
    pub fn allows(&self, action: Action) -> bool {
        match action {
            Action::StopComparing => self.comparison.is_some(),
            Action::Analyse => self.analyst.can_start(),
            Action::StopAnalysis => self.analyst.is_running(),
            _ => action.is_possible(&self.run.view),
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
        self.analyst.hold_for(Duration::from_secs_f64(GESTURE_PAUSE), &self.run.connection);
        self.run.apply(if continues { Command::KeepShowing(span) } else { Command::Show(span) });
    }
}
