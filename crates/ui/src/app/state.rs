//! What the window holds, and how opening and closing change it.

use std::path::PathBuf;
use std::task::Poll;

use eframe::egui::{self, ViewportCommand};
use model::query::{Access, Input, Part};
use model::{Connect, Failure, ViewOptions};

use super::load::{Load, Loader, Role};
use super::rescue::Rescue;
use crate::actions::Action;
use crate::clocks::{ClockChange, is_repaired};
use crate::dialogs::{FileDialogs, OpenDialog, Wanted};
use crate::pages::{Alternatives, Choice};
use crate::session::{Opened, Origin, Session};
use crate::settings::{SettingsStore, Tab};
use crate::stopwatch::Stopwatch;
use crate::style;
use crate::work::Jobs;

/// While there is one, its page covers the session.
pub enum Opening {
    UnderWay(Load),
    Failed(Failure),
}

pub struct App {
    pub jobs: Jobs,
    pub store: SettingsStore,
    /// It stays while another archive loads or fails, so that a slip loses nothing.
    pub session: Option<Session>,
    /// The run to compare with, once the first is open.
    pub to_compare: Option<Input>,
    pub(crate) stopwatch: Stopwatch,
    connect: Connect,
    pub(super) opening: Option<Opening>,
    /// What is being opened, or failed to be. Its options also hold for the archive that is picked from several.
    pub(super) attempt: Origin,
    pub(super) alternatives: Alternatives,
    pub(super) open_dialog: OpenDialog,
    /// What the open dialog is asking for.
    asked_role: Role,
    pub(super) rescue: Rescue,
    pub(super) shows_keys: bool,
    pub(super) notices: Vec<String>,
    pub(super) title: String,
    pub(super) was_typing: bool,
    pub(super) focused: Option<egui::Id>,
    /// On egui's clock.
    pub(super) save_due: Option<f64>,
}

impl App {
    pub fn new(context: &egui::Context, store: SettingsStore, connect: Connect, file_dialogs: FileDialogs) -> Self {
        style::install(context, &store.settings.preferences);
        App {
            jobs: Jobs::new(context),
            store,
            session: None,
            to_compare: None,
            stopwatch: Stopwatch::default(),
            connect,
            opening: None,
            attempt: Origin::new(Input::Example, ViewOptions::default()),
            alternatives: Alternatives::default(),
            open_dialog: OpenDialog::new(file_dialogs),
            asked_role: Role::Main,
            rescue: Rescue::default(),
            shows_keys: false,
            notices: Vec::new(),
            title: String::new(),
            was_typing: false,
            focused: None,
            save_due: None,
        }
    }

    pub fn open(&mut self, origin: Origin) {
        self.open_as(Role::Main, origin);
    }

    fn open_second(&mut self, input: Input) {
        if let Some(first) = &self.session {
            // Typed offsets are one recording's.
            let options = ViewOptions { clock_offsets: Vec::new(), ..first.origin.options.without_narrowing() };
            self.open_as(Role::Second, Origin::new(input, options));
        }
    }

    fn open_as(&mut self, role: Role, origin: Origin) {
        self.remember();
        self.attempt = origin.clone();
        let loader = Loader {
            connect: self.connect.clone(),
            jobs: self.jobs.clone(),
            origin,
            settings: self.store.settings.clone(),
            configuration: self.store.folder.clone(),
            prints_timings: self.stopwatch.is_on,
        };
        self.opening = Some(Opening::UnderWay(loader.start(role)));
    }

    /// Opens a path as what the open dialog asked for.
    pub(super) fn open_chosen(&mut self, path: PathBuf, options: ViewOptions) {
        let is_view = self.open_dialog.wanted == Wanted::View
            || path.extension().is_some_and(|ending| ending == Wanted::VIEW_ENDING);
        self.open_dialog.wanted = Wanted::Archive;
        if is_view {
            return match &mut self.session {
                Some(session) => session.open_view(path),
                None => self.notices.push("A view file needs its archive. Open that first.".into()),
            };
        }
        self.open_as_asked(Input::Path(path.into()), options);
    }

    fn open_as_asked(&mut self, input: Input, options: ViewOptions) {
        match self.asked_role {
            Role::Main => self.open(Origin::new(input, options)),
            Role::Second => self.open_second(input),
        }
    }

    pub(super) fn finish_loading(&mut self) {
        let Some(Opening::UnderWay(load)) = &self.opening else { return };
        let Poll::Ready(outcome) = load.job.poll() else { return };
        let role = load.role;
        self.opening = None;
        match outcome {
            Some(Ok(opened)) if role == Role::Main => self.start_session(opened),
            Some(Ok(second)) => {
                if let Some(first) = &mut self.session {
                    first.compare_with(second.run, &mut self.store.settings.preferences);
                }
            }
            Some(Err(failure)) => {
                self.opening = Some(Opening::Failed(failure));
                self.to_compare = None;
            }
            None => {}
        }
    }

    fn start_session(&mut self, Opened { run, origin, notices }: Opened) {
        self.close();
        if run.is_untouched {
            self.store.settings.preferences.tab = Tab::Findings;
        }
        self.session = Some(Session::new(run, origin));
        self.notices.extend(notices);
        if let Some(second) = self.to_compare.take() {
            self.open_second(second);
        }
    }

    fn close(&mut self) {
        self.remember();
        self.jobs.discard(self.session.take());
    }

    pub(super) fn remember(&mut self) {
        if let Some(session) = &self.session {
            session.remember(&mut self.store.settings);
        }
        if self.store.save() {
            // To say so if it fails.
            self.jobs.context.request_repaint_after_secs(1.0);
        }
    }

    pub(super) fn choose(&mut self, choice: Choice) {
        match choice {
            Choice::Act(action) => self.act(action),
            Choice::Open(path) => {
                self.open_dialog.wanted = Wanted::Archive;
                self.asked_role = Role::Main;
                self.open_chosen(path, ViewOptions::default());
            }
            Choice::OneOfSeveral(path) => self.open_chosen(path, self.attempt.options.clone()),
            Choice::Merged(folder) => self.open_as_asked(Input::Merged(folder.into()), self.attempt.options.clone()),
            Choice::Reopen(access) => self.reopen(access),
            Choice::Back => self.opening = None,
        }
    }

    fn reopen(&mut self, access: Access) {
        let Part { ranks, from, to } = if let Access::Part(part) = &access { part.clone() } else { Part::default() };
        let options = ViewOptions { ranks, from, to, ..self.attempt.options.without_narrowing() };
        self.open(Origin { input: self.attempt.input.clone(), access, options });
    }

    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Open => self.browse_for(Role::Main),
            Action::Compare => self.browse_for(Role::Second),
            Action::OpenView => {
                self.open_dialog.wanted = Wanted::View;
                self.open_dialog.browse(&self.jobs);
            }
            Action::JoinNumbered => self.reopen_with(|options| options.joins_numbered ^= true),
            Action::OpenPath => {
                self.open_dialog.wanted = Wanted::Archive;
                self.asked_role = Role::Main;
                self.open_dialog.type_path();
            }
            Action::OpenRemote => {
                self.asked_role = Role::Main;
                self.open_dialog
                    .type_remote_path(self.store.settings.archives.iter().map(|archive| archive.anchor.as_ref()));
            }
            Action::OpenExample => self.open(Origin::new(Input::Example, ViewOptions::default())),
            Action::RepairClocks => self.toggle_clock_repair(),
            Action::Reload => self.reload(),
            Action::BuildIndex => self.build_index(),
            Action::ToggleTimes => self.stopwatch.is_on ^= true,
            Action::Close => self.close(),
            Action::Quit => self.jobs.context.send_viewport_cmd(ViewportCommand::Close),
            Action::ShowKeys => self.shows_keys = true,
            Action::ClearSelection if self.opening.is_some() => self.opening = None,
            _ => {
                if let Some(session) = self.session.as_mut().filter(|_| self.opening.is_none()) {
                    session.act(action, &mut self.store.settings.preferences);
                }
            }
        }
    }

    fn browse_for(&mut self, role: Role) {
        self.asked_role = role;
        self.open_dialog.wanted = Wanted::Archive;
        self.open_dialog.browse(&self.jobs);
    }

    fn toggle_clock_repair(&mut self) {
        let is_repaired = self.session.as_ref().is_some_and(|session| is_repaired(session.run.view.catalogue()));
        self.reopen_with(|options| options.repair_clocks = Some(!is_repaired));
    }

    pub(super) fn change_clocks(&mut self, change: ClockChange) {
        self.reopen_with(|options| match change {
            ClockChange::Add(offset) => options.clock_offsets.push(offset),
            ClockChange::DropTyped => options.clock_offsets.clear(),
        });
    }

    pub(super) fn reopen_with_view(&mut self, file: PathBuf) {
        self.reopen_with(|options| {
            *options = ViewOptions { legend: options.legend.take(), view_file: Some(file), ..ViewOptions::default() };
        });
    }

    fn reload(&mut self) {
        let second = self.session.as_ref().and_then(|session| session.comparison.as_ref());
        self.to_compare =
            second.map(|comparison| Input::Merged(comparison.second.view.catalogue().facts.anchor.clone()));
        let is_whole = self.session.as_ref().is_some_and(|session| session.settings_key().is_some());
        // The view as it is now is remembered, and must not give way to the options that it started with.
        self.reopen_with(|options| {
            if is_whole {
                *options = options.without_narrowing()
            }
        });
    }

    fn reopen_with(&mut self, change: impl FnOnce(&mut ViewOptions)) {
        let Some(session) = &self.session else { return };
        let mut origin = session.origin.clone();
        change(&mut origin.options);
        if origin.access == Access::BuildIndex {
            origin.access = Access::PreferIndex;
        }
        self.open(origin);
    }

    fn build_index(&mut self) {
        let Some(session) = self.session.as_ref().filter(|session| session.settings_key().is_some()) else {
            return self.notices.push("Only a whole archive of your own can be indexed.".into());
        };
        // An anchor is a folder of several archives only if they were merged.
        let input = Input::Merged(session.run.view.catalogue().facts.anchor.clone());
        self.open(Origin { input, access: Access::BuildIndex, options: session.origin.options.without_narrowing() });
    }
}
