//! What every part of a session is handed for a frame: the view to read, and an outbox for requests.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui;
use model::query::{Lead, Subject, Table, Target};
use model::{Catalogue, Filter, FunctionId, LaneId, Priority, Span, Tick, text};
use scene::{Arrangement, Colouring, Command, Theme, View};

use crate::actions::Action;
use crate::clocks::ClockChange;
use crate::edit::{changed, toggle};
use crate::lookup::{Effect, Lookup};
use crate::widgets::Explained;
use crate::work::{Answered, Connection, Latest, Superseded, Task};

pub enum Request {
    View(Command),
    Act(Action),
    /// A step of a wheel, key or drag gesture.
    Glide(Span),
    LookUp(Lookup),
    LookUpInSecondRun {
        function: FunctionId,
        effect: Effect,
    },
    /// Brings a lane on screen, and marks a place in it.
    Point {
        lane: LaneId,
        time: Option<Tick>,
    },
    ChangeClocks(ClockChange),
    SortLanesBy(FunctionId),
    /// Without a set, the group goes back to the default one.
    ChooseCounters {
        group: String,
        set: Option<BTreeSet<String>>,
    },
    SaveTable {
        /// The end of the file's name.
        name: &'static str,
        table: Table,
    },
}

/// What is the same for all runs in one frame.
#[derive(Clone, Copy)]
pub struct FrameState {
    pub theme: Theme,
    pub is_calm: bool,
}

pub struct FrameContext<'a> {
    pub view: &'a View,
    pub connection: &'a Connection,
    pub theme: Theme,
    /// No gesture is under way, so the panels may take processor time from the timeline.
    pub is_calm: bool,
    pub requests: Vec<Request>,
}

impl<'a> FrameContext<'a> {
    pub fn new(view: &'a View, connection: &'a Connection, FrameState { theme, is_calm }: FrameState) -> Self {
        FrameContext { view, connection, theme, is_calm, requests: Vec::new() }
    }

    pub fn catalogue(&self) -> &'a Arc<Catalogue> {
        self.view.catalogue()
    }

    /// What a panel reports on.
    pub fn subject(&self) -> Subject {
        self.view.subject(self.view.focus())
    }

    pub fn whole_run(&self) -> Subject {
        self.view.subject(self.catalogue().clock.run)
    }

    /// Like [`Latest::ask`], but waits for calm.
    pub fn ask<T: Task>(&self, latest: &mut Latest<T>, question: T) -> Option<Arc<Answered<T>>> {
        self.ask_at(Priority::Normal, latest, question, Superseded::Cancel)
    }

    pub fn ask_at<T: Task>(
        &self,
        priority: Priority,
        latest: &mut Latest<T>,
        question: T,
        superseded: Superseded,
    ) -> Option<Arc<Answered<T>>> {
        if self.is_calm {
            latest.ask_at(priority, self.connection, question, superseded)
        } else {
            latest.put_off(&question)
        }
    }

    pub fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub fn apply(&mut self, command: Command) {
        self.request(Request::View(command));
    }

    pub fn act(&mut self, action: Action) {
        self.request(Request::Act(action));
    }

    pub fn filter(&mut self, change: impl FnOnce(&mut Filter)) {
        self.apply(Command::Filter(changed(self.view.filter(), change)));
    }

    pub fn arrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        self.apply(Command::Arrange(changed(self.view.arrangement(), change)));
    }

    pub fn colour(&mut self, change: impl FnOnce(&mut Colouring)) {
        self.apply(Command::Colour(changed(self.view.colouring(), change)));
    }

    /// Zooms to a span, with some of its surroundings.
    pub fn zoom_to(&mut self, span: Span) {
        self.apply(Command::Show(self.view.zoom().framing(span)));
    }

    pub fn look_up(&mut self, target: Target, effect: Effect) {
        self.request(Request::LookUp(Lookup::new(self.subject(), target, effect)));
    }

    /// Makes a row, bar or cell lead back to the timeline.
    pub fn lead(&mut self, response: &egui::Response, lead: &Lead) {
        let Some(effect) = effect_of_click(response) else { return };
        match *lead {
            Lead::To(ref target) => self.look_up(target.clone(), effect),
            Lead::InSecondRun(function) => self.request(Request::LookUpInSecondRun { function, effect }),
            Lead::Place { lane, time } => {
                self.request(Request::Point { lane, time });
                if let Some(time) = time.filter(|_| response.double_clicked()) {
                    self.zoom_to(Span::at(time));
                }
            }
            Lead::Nowhere => {}
        }
    }

    /// A toolbar button for an action.
    pub fn button(&mut self, ui: &mut egui::Ui, label: &str, action: Action) {
        let button = ui.add_enabled(action.is_possible(self.view), egui::Button::new(label));
        if button.explained(&action.tooltip(ui.ctx())).clicked() {
            self.act(action);
        }
    }

    /// The entries that every right-click on a function offers.
    pub fn function_menu(&mut self, ui: &mut egui::Ui, function: FunctionId) {
        let mut entry = |label: &str, hint: &str| ui.button(label).on_hover_text(hint).clicked();
        let is_highlighted = self.view.colouring().highlighted.contains(&function);
        let highlight = if is_highlighted { "Stop highlighting" } else { "Highlight function" };
        if entry(highlight, "Grey out all but the highlighted functions") {
            self.colour(|colouring| toggle(&mut colouring.highlighted, function));
        }
        if entry("Hide function", "Show its caller in its place") {
            self.filter(|filter| {
                filter.hidden_functions.insert(function);
            });
        }
        if entry("Sort lanes by it", "Put the ranks with the most time in it, within the visible range, at the top") {
            self.request(Request::SortLanesBy(function));
        }
        if entry("Go to its longest call", "Within the visible range") {
            self.look_up(Target::Function(function), Effect::Reveal);
        }
        if entry("Copy name", "Copy the whole name") {
            ui.ctx().copy_text(text::printable(&self.catalogue().functions[function].name).into_owned());
        }
    }
}

/// A click marks what it leads to. A double-click or a key goes there.
pub fn effect_of_click(response: &egui::Response) -> Option<Effect> {
    let goes = response.double_clicked() || !response.clicked_by(egui::PointerButton::Primary);
    response.clicked().then_some(if goes { Effect::Reveal } else { Effect::Mark })
}
