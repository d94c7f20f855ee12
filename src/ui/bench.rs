//! What every part of the workbench is handed for a frame: the view to read, and an outbox for requests.

use std::sync::Arc;

use eframe::egui;

use super::actions::Action;
use super::job::{Jobs, Latest};
use super::widgets::Explained;
use crate::query::{Filter, Item, Scope};
use crate::render::Theme;
use crate::report::{Table, Target};
use crate::trace::{Diagnostic, FunctionId, LaneId, Span, Tick, Trace};
use crate::view::{Arrangement, Colouring, Command, View};

/// What a panel reports on.
pub type Subject = (Arc<Scope>, Span);

pub type Finder = Box<dyn FnOnce() -> Option<Item> + Send>;

pub enum Request {
    View(Command),
    Act(Action),
    /// A step of a wheel, key or drag gesture.
    Glide(Span),
    /// Looks for an item in the background, then selects it, and moves to it if `go`.
    Find {
        find: Finder,
        go: bool,
    },
    FindInSecondRun {
        function: FunctionId,
        go: bool,
    },
    /// Brings a lane on screen, and marks a place in it.
    Point {
        lane: LaneId,
        time: Option<Tick>,
    },
    SortLanesBy(FunctionId),
    /// Without a set, the group goes back to the default one.
    ChooseCounters {
        group: String,
        set: Option<std::collections::BTreeSet<String>>,
    },
    SaveTable {
        name: &'static str,
        table: Arc<dyn Table>,
    },
}

pub struct Bench<'a> {
    pub view: &'a View,
    pub theme: Theme,
    pub jobs: &'a Jobs,
    /// No gesture is under way, so the panels may take processor time from the timeline.
    pub is_calm: bool,
    pub requests: Vec<Request>,
}

pub const LEAD_HINT: &str = "Click to mark it on the timeline, double-click to go there";

impl<'a> Bench<'a> {
    pub fn trace(&self) -> &'a Trace {
        self.view.trace()
    }

    pub fn subject(&self) -> Subject {
        (self.view.scope().clone(), self.view.focus())
    }

    pub fn apply(&mut self, command: Command) {
        self.requests.push(Request::View(command));
    }

    pub fn act(&mut self, action: Action) {
        self.requests.push(Request::Act(action));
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

    /// Like [`Latest::ask`], but waits for calm.
    pub fn ask<Question: Clone + PartialEq + Send + 'static, Answer: Send + 'static>(
        &self,
        latest: &mut Latest<Question, Answer>,
        question: Question,
        answer: impl FnOnce(Question) -> Answer + Send + 'static,
    ) -> Option<Arc<Answer>> {
        if self.is_calm { latest.ask(self.jobs, question, answer) } else { latest.last() }
    }

    /// Makes a row, bar or cell lead back to the timeline.
    pub fn lead(
        &mut self,
        response: &egui::Response,
        find: impl FnOnce(&Scope, Span) -> Option<Item> + Send + 'static,
    ) {
        if response.clicked() {
            let (scope, span) = self.subject();
            self.requests.push(Request::Find { find: Box::new(move || find(&scope, span)), go: means_go(response) });
        }
    }

    pub fn lead_to(&mut self, response: &egui::Response, target: Target) {
        match target {
            Target::Place(lane, time) if response.clicked() => {
                self.requests.push(Request::Point { lane, time });
                time.filter(|_| response.double_clicked())
                    .into_iter()
                    .for_each(|time| self.apply(Command::Show(self.view.zoom().framing(Span::at(time)))));
            }
            Target::InSecondRun(function) if response.clicked() => {
                self.requests.push(Request::FindInSecondRun { function, go: means_go(response) })
            }
            Target::Place(..) | Target::InSecondRun(_) | Target::Nowhere => {}
            _ => self.lead(response, move |scope, span| target.item(scope, span)),
        }
    }

    /// A toolbar button for an action.
    pub fn button(&mut self, ui: &mut egui::Ui, label: &str, action: Action) {
        let button = ui.add_enabled(is_possible(self.view, action), egui::Button::new(label));
        if button.explained(&action.tooltip(ui.ctx())).clicked() {
            self.act(action);
        }
    }

    /// The function of the selected call.
    pub fn selected_function(&self) -> Option<FunctionId> {
        let Item::Call(lane, call) = self.view.selected()? else { return None };
        Some(self.trace().lanes[lane].calls.paths[call.path].function)
    }

    /// The entries that every right-click on a function offers.
    pub fn function_menu(&mut self, ui: &mut egui::Ui, function: FunctionId) {
        let is_highlighted = self.view.colouring().highlighted.contains(&function);
        let entry = |ui: &mut egui::Ui, label: &str, hint: &str| ui.button(label).on_hover_text(hint).clicked();
        if entry(
            ui,
            if is_highlighted { "Stop highlighting" } else { "Highlight function" },
            "Grey out all but the highlighted functions",
        ) {
            self.colour(|colouring| toggle(&mut colouring.highlighted, function));
        }
        if entry(ui, "Hide function", "Show its caller in its place") {
            self.filter(|filter| _ = filter.hidden_functions.insert(function));
        }
        if entry(ui, "Sort lanes by it", "Put the ranks with the most time in it, within the visible range, at the top")
        {
            self.requests.push(Request::SortLanesBy(function));
        }
        if entry(ui, "Go to its longest call", "Within the visible range") {
            let (scope, span) = self.subject();
            self.requests.push(Request::Find {
                find: Box::new(move || Target::Function(function).item(&scope, span)),
                go: true,
            });
        }
        if entry(ui, "Copy name", "Copy the whole name") {
            ui.ctx().copy_text(crate::text::printable(&self.trace().functions[function].name).into_owned());
        }
    }
}

/// Of a response that was clicked: twice, or by key.
fn means_go(response: &egui::Response) -> bool {
    response.double_clicked() || !response.clicked_by(egui::PointerButton::Primary)
}

pub fn changed<T: Clone>(value: &T, change: impl FnOnce(&mut T)) -> T {
    let mut value = value.clone();
    change(&mut value);
    value
}

pub fn toggle<T: Ord>(set: &mut std::collections::BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

/// Whether an action would do anything in this view.
pub fn is_possible(view: &View, action: Action) -> bool {
    match action {
        Action::UndoZoom => view.zoom().can_undo(),
        Action::SkipStartUp => view.after_start_up() != view.trace().clock.run,
        Action::RedoZoom => view.zoom().can_redo(),
        Action::FrameSelection => view.selected().is_some() || view.measured().is_some(),
        Action::ClearFilters => *view.filter() != Filter::default(),
        Action::NextMatch | Action::PreviousMatch | Action::LongestMatch => matches!(view.paint().found, Some(Ok(_))),
        Action::ToSender | Action::ToReceiver | Action::Measure => view.selected().is_some(),
        Action::ToggleStack
        | Action::ToggleProcess
        | Action::TogglePin
        | Action::HideLane
        | Action::MoveLaneUp
        | Action::MoveLaneDown => view.selected_lane().is_some(),
        Action::JumpBack => view.can_jump_back(),
        Action::ToCause => view.selected_wait().is_some(),
        Action::ToggleWaiting | Action::TogglePath => view.scope().analysis.is_some(),
        Action::ToggleSteps => view.trace().has_communication(),
        Action::RepairClocks => {
            view.trace().repair.is_some() || view.trace().diagnostics.count(Diagnostic::ReceiveBeforeSend) > 0
        }
        _ => true,
    }
}
