//! One run on screen: its source, view, timeline and panels, and the queries whose answers change the view.

use std::task::Poll;

use model::query::{Find, Found, LanesByTime, StackDepths, Subject, Target};
use model::{FunctionId, LaneId, Priority};
use scene::{Command, Layout, Order, View, lanes_to_pin};

use crate::analyst::Analyst;
use crate::edit::changed;
use crate::lookup::{Effect, IfMissing, Lookup};
use crate::panels::Panels;
use crate::sidebar::Sidebar;
use crate::timeline::Timeline;
use crate::work::{Connection, Job, Latest, Superseded};

struct RunningLookup {
    job: Job<Option<Found>>,
    subject: Subject,
    effect: Effect,
    if_missing: IfMissing,
}

pub struct RunPane {
    pub connection: Connection,
    pub view: View,
    pub timeline: Timeline,
    pub(crate) analyst: Analyst,
    pub(crate) sidebar: Sidebar,
    pub(crate) panels: Panels,
    /// The view is neither a remembered one nor the user's, so the first finding may still shape it.
    pub(crate) is_untouched: bool,
    /// The outcome of the last command, where the timeline does not show it.
    pub status: String,
    lookup: Option<RunningLookup>,
    /// The question that the selection's details answer, or will once `refresh` has ended.
    described: Option<Find>,
    refresh: Option<Job<Option<Found>>>,
    depths: Latest<StackDepths>,
    sorting: Option<Job<Vec<LaneId>>>,
}

impl RunPane {
    pub fn new(connection: Connection, view: View) -> Self {
        RunPane {
            timeline: Timeline::new(view.catalogue()),
            analyst: Analyst::new(view.catalogue()),
            sidebar: Sidebar::default(),
            panels: Panels::new(view.catalogue()),
            is_untouched: false,
            connection,
            view,
            status: String::new(),
            lookup: None,
            described: None,
            refresh: None,
            depths: Latest::default(),
            sorting: None,
        }
    }

    /// Carries out a command of the user's.
    pub fn apply(&mut self, command: Command) {
        if matches!(command, Command::Select(_)) {
            self.lookup = None;
        }
        self.is_untouched &= !matches!(command, Command::Arrange(_) | Command::MoveLanes { .. });
        let jumps = matches!(command, Command::Reveal(_) | Command::JumpBack | Command::FrameSelection);
        self.view.apply(command);
        self.status.clear();
        if jumps {
            self.timeline.viewport.scroll_to(self.view.selected_lane());
        }
    }

    /// It supersedes the lookup before.
    pub fn look_up(&mut self, Lookup { subject, goal, effect, if_missing }: Lookup) {
        let asked = subject.clone();
        let job = self.connection.start(Priority::Normal, |asker| goal.find(asker, asked));
        self.lookup = Some(RunningLookup { job, subject, effect, if_missing });
    }

    pub fn sort_lanes_by(&mut self, function: FunctionId) {
        let question = LanesByTime { subject: self.view.subject(self.view.focus()), function };
        self.sorting = Some(self.connection.ask(question, Priority::Normal));
    }

    /// Whether an answer is on its way that may change what is selected or measured.
    pub fn is_selecting(&self) -> bool {
        self.lookup.is_some() || self.refresh.is_some() || self.timeline.is_snapping()
    }

    /// Carries out the answers that have come, and asks what the view needs to know.
    pub fn advance(&mut self) {
        // The first picture has the cores to itself.
        if self.timeline.pictures.shown.is_some() {
            self.analyst.advance(&mut self.view, &self.connection);
        }
        self.show_the_blamed();
        self.finish_sorting();
        self.finish_lookup();
        self.refresh_selection();
        self.refresh_depths();
    }

    /// Pins the lanes of the first finding, where they would be lost among the others.
    fn show_the_blamed(&mut self) {
        let Some(diagnosis) = self.analyst.diagnosis() else { return };
        let has_thin_lanes = self.timeline.viewport.layout().is_some_and(Layout::has_thin_lanes);
        if std::mem::take(&mut self.is_untouched)
            && has_thin_lanes
            && let Some(first) = diagnosis.findings.first()
            && (1..=self.view.shown().lanes.len() / 2).contains(&first.lanes.len())
        {
            let arrangement = changed(self.view.arrangement(), |arrangement| arrangement.pinned = lanes_to_pin(first));
            self.view.apply(Command::Arrange(arrangement));
            self.status = "Pinned: what the first finding blames".into();
        }
    }

    fn finish_sorting(&mut self) {
        let Some(lanes) = Job::finish(&mut self.sorting) else { return };
        self.timeline.viewport.scroll_to(lanes.first().copied());
        let arrangement = changed(self.view.arrangement(), |arrangement| arrangement.order = Order::Listed(lanes));
        self.view.apply(Command::Arrange(arrangement));
    }

    fn finish_lookup(&mut self) {
        let Some(lookup) = self.lookup.take() else { return };
        match lookup.job.poll() {
            Poll::Pending => self.lookup = Some(lookup),
            Poll::Ready(Some(Some(found))) => self.show_found(found, &lookup),
            Poll::Ready(Some(None)) => match lookup.if_missing {
                IfMissing::Ignore => {}
                IfMissing::Deselect => self.apply(Command::Select(None)),
                IfMissing::SaySo => self.status = "No such call on the shown lanes".into(),
            },
            Poll::Ready(None) => {}
        }
    }

    fn show_found(&mut self, found: Found, lookup: &RunningLookup) {
        let selection = found.selection.clone();
        let subject = lookup.subject.during(self.view.catalogue().clock.run);
        self.described = Some(Find { subject, target: Target::Item(selection.item) });
        self.refresh = None;
        self.apply(match lookup.effect {
            Effect::Reveal => Command::Reveal(found),
            Effect::Select | Effect::Mark | Effect::Frame => Command::Select(Some(found.selection)),
        });
        match lookup.effect {
            Effect::Mark => self.timeline.viewport.scroll_to(selection.lane),
            Effect::Frame => self.apply(Command::Show(self.view.zoom().framing(selection.span))),
            Effect::Select | Effect::Reveal => {}
        }
    }

    fn refresh_selection(&mut self) {
        let question = self.view.selection_question();
        if question != self.described {
            self.refresh = question.clone().map(|question| self.connection.ask(question, Priority::Normal));
            self.described = question;
        }
        if let Some(found) = Job::finish(&mut self.refresh).flatten() {
            self.view.apply(Command::RefreshSelection(found.selection));
        }
    }

    fn refresh_depths(&mut self) {
        let Some(question) = self.view.depths_question() else { return self.depths.cancel() };
        if let Some(last) = self.depths.ask(&self.connection, question, Superseded::Cancel) {
            self.view.apply(Command::StackDepths { question: last.question.clone(), depths: last.answer.clone() });
        }
    }
}
