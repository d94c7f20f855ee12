//! A second run under the first, with linked zoom.

use std::sync::Arc;

use eframe::egui;

use super::actions::Action;
use super::bench::{Bench, Request, Subject, changed};
use super::errands::Errands;
use super::timeline::Timeline;
use crate::query::{Filter, Scope};
use crate::text;
use crate::trace::Span;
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

    /// Gives the second run the first's range, colours, and those filters that mean the same in both.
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
            let (scope, functions) = (first.scope(), &self.view.trace().functions);
            let names: rustc_hash::FxHashSet<_> =
                scope.filter.hidden_functions.iter().map(|&id| &scope.trace.functions[id].name).collect();
            let hidden_functions = functions.ids().filter(|&id| names.contains(&functions[id].name)).collect();
            let filter = Filter {
                comms: [].into(),
                hidden_lanes: self.view.filter().hidden_lanes.clone(),
                hidden_functions,
                ..scope.filter.clone()
            };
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
                Request::View(command) => self.view.apply(command),
                Request::Act(action) => first.act(action),
                Request::Find { find, go } => self.errands.find(find, go, first.jobs),
                Request::SortLanesBy(function) => self.errands.sort_lanes(&self.view, function, first.jobs),
                Request::Point { .. } | Request::ChooseCounters { .. } | Request::SaveTable { .. } => {}
            }
            ui.ctx().request_repaint();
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
