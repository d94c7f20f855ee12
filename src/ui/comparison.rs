//! A second run under the first, with linked zoom.

use std::sync::Arc;

use eframe::egui;

use super::actions::Action;
use super::bench::{Bench, Request, Subject, changed};
use super::errands::Errands;
use super::job::Jobs;
use super::timeline::Timeline;
use crate::query::counterparts::carried_filter;
use crate::query::{Filter, Scope};
use crate::report::Target;
use crate::text;
use crate::trace::{FunctionId, Span};
use crate::view::{Alignment, Command, Tie, View};

pub struct Comparison {
    pub view: View,
    pub timeline: Timeline,
    errands: Errands,
    alignment: Alignment,
    /// The first run's scope when its filters were last carried over.
    followed: Option<Arc<Scope>>,
}

impl Comparison {
    pub fn new(view: View) -> Self {
        Comparison {
            timeline: Timeline::new(view.trace()),
            view,
            errands: Errands::default(),
            alignment: Alignment::default(),
            followed: None,
        }
    }

    fn tie(&self, first: &View) -> Tie {
        Tie::new([first, &self.view], self.alignment)
    }

    /// What the table of changes compares with the first run's range.
    pub fn subject(&self, first: &View) -> Subject {
        (self.view.scope().clone(), self.tie(first).carried(first.focus(), 1))
    }

    /// On the first run's axis: the range that holds both runs without their start-up and shut-down.
    pub fn after_start_up(&self, first: &View) -> Span {
        first.after_start_up().union(self.tie(first).carried(self.view.after_start_up(), 0))
    }

    /// Selects the longest call of one of the second run's functions, and moves to it if `go`.
    pub fn find(&mut self, function: FunctionId, go: bool, first: &View, jobs: &Jobs) {
        let (scope, span) = self.subject(first);
        self.errands.find(Box::new(move || Target::Function(function).item(&scope, span)), go, jobs);
    }

    /// Gives the second run the first's range, colours and filters.
    pub fn follow(&mut self, first: &mut View) {
        let tie = self.tie(first);
        let before = self.view.span();
        self.errands.finish(&mut self.view, &mut self.timeline);
        if self.view.span() != before {
            first.apply(Command::Show(tie.carried(self.view.span(), 0)));
        }
        first.apply(Command::Bound(tie.bounds(0)));
        self.view.apply(Command::Bound(tie.bounds(1)));
        self.view.apply(Command::KeepShowing(tie.carried(first.span(), 1)));
        let colouring = changed(first.colouring(), |own| {
            (own.highlighted, own.shading) = (self.view.colouring().highlighted.clone(), None)
        });
        if colouring != *self.view.colouring() {
            self.view.apply(Command::Colour(colouring));
        }
        if self.followed.replace(first.scope().clone()).as_ref() != Some(first.scope()) {
            let filter = carried_filter(first.filter(), first.trace(), self.view.trace());
            self.view.apply(Command::Filter(filter));
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, first: &mut Bench) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| self.heading(ui, first));
        let mut own = Bench {
            view: &self.view,
            theme: first.theme,
            jobs: first.jobs,
            is_calm: first.is_calm,
            requests: Vec::new(),
        };
        self.timeline.ui(
            &mut ui.new_child(egui::UiBuilder::new().id_salt("second").max_rect(ui.available_rect_before_wrap())),
            &mut own,
        );
        let tie = self.tie(first.view);
        let carried = |span: Span| tie.carried(span, 0);
        for request in own.requests {
            match request {
                Request::View(Command::Show(span)) => first.apply(Command::Show(carried(span))),
                Request::View(Command::Measure(span)) => first.apply(Command::Measure(span.map(carried))),
                Request::Glide(span) => first.requests.push(Request::Glide(carried(span))),
                Request::View(Command::Filter(own)) => self.filter_both(own, first),
                Request::View(command) => self.view.apply(command),
                Request::Act(action) => first.act(action),
                Request::Find { find, go } => self.errands.find(find, go, first.jobs),
                Request::SortLanesBy(function) => self.errands.sort_lanes(&self.view, function, first.jobs),
                Request::Point { .. }
                | Request::FindInSecondRun { .. }
                | Request::ChooseCounters { .. }
                | Request::SaveTable { .. } => {}
            }
            ui.ctx().request_repaint();
        }
    }

    /// What only the second run has stays hidden until the first run's filters change.
    fn filter_both(&mut self, own: Filter, first: &mut Bench) {
        let mut carried = carried_filter(&own, self.view.trace(), first.trace());
        if own.comms == self.view.filter().comms {
            carried.comms.clone_from(&first.view.filter().comms);
        }
        if carried == *first.view.filter() {
            self.view.apply(Command::Filter(own))
        } else {
            first.apply(Command::Filter(carried))
        }
    }

    fn heading(&mut self, ui: &mut egui::Ui, first: &mut Bench) {
        ui.add_space(6.0);
        first.button(ui, "Close B", Action::StopComparing);
        let [a, b] = [first.view, &self.view].map(|view| {
            format!(
                "{} ({})",
                text::shortened(&view.trace().title(), 30),
                view.trace().clock.duration(view.trace().clock.run.ticks())
            )
        });
        ui.label(format!("A, above: {a}.  B, below: {b}."));
        if self.view.filter().comms.len() < first.view.filter().comms.len() {
            ui.colored_label(ui.visuals().warn_fg_color, "B lacks a chosen communicator.");
        }
        ui.separator();
        ui.label("Align at");
        let choices = [
            (Alignment::Start, "the start", "Time zero of both stands level"),
            (Alignment::AfterInit, "MPI_Init", "The last returns from MPI_Init stand level"),
            (Alignment::End, "the end", "The last events stand level"),
            (Alignment::Stretched, "both ends", "Each run is stretched to the same width"),
        ];
        for (alignment, label, hint) in choices {
            if ui.selectable_value(&mut self.alignment, alignment, label).on_hover_text(hint).changed() {
                ui.ctx().request_repaint();
            }
        }
    }
}
