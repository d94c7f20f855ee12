//! A second run under the first, with linked zoom.

use eframe::egui;
use model::query::{Subject, Target};
use model::{Catalogue, Filter, FunctionId, Span, text};
use scene::{Alignment, ClockMapping, Command, Run, View, carried_filter};

use crate::actions::Action;
use crate::edit::changed;
use crate::frame::{FrameContext, Request};
use crate::lookup::{Effect, Lookup};
use crate::run_pane::RunPane;

pub struct Comparison {
    pub second: RunPane,
    alignment: Alignment,
    /// The first run's filter when it was last carried over.
    followed: Option<Filter>,
}

impl Comparison {
    pub fn new(second: RunPane) -> Self {
        Comparison { second, alignment: Alignment::default(), followed: None }
    }

    fn clocks(&self, first: &View) -> ClockMapping {
        ClockMapping::new(first.catalogue(), self.second.view.catalogue(), self.alignment)
    }

    /// What the table of changes compares with the first run's range.
    pub fn subject(&self, first: &View) -> Subject {
        self.second.view.subject(self.clocks(first).carried(first.focus(), Run::Second))
    }

    /// On the first run's axis: the range that holds both runs without their start-up and shut-down.
    pub fn after_start_up(&self, first: &View) -> Span {
        let of_second = self.clocks(first).carried(self.second.view.catalogue().after_start_up, Run::First);
        first.catalogue().after_start_up.union(of_second)
    }

    /// Looks for the longest call of one of the second run's functions.
    pub fn look_up(&mut self, function: FunctionId, effect: Effect, first: &View) {
        self.second.look_up(Lookup::new(self.subject(first), Target::Function(function), effect));
    }

    /// Gives the second run the first's range, colours and filters.
    pub fn follow(&mut self, first: &mut View) {
        let clocks = self.clocks(first);
        if self.followed.as_ref() != Some(first.filter()) {
            let filter = carried_filter(first.filter(), first.catalogue(), self.second.view.catalogue());
            self.second.view.apply(Command::Filter(filter));
            self.followed = Some(first.filter().clone());
        }
        let before = self.second.view.span();
        self.second.advance();
        let second = &mut self.second.view;
        if second.span() != before {
            first.apply(Command::Show(clocks.carried(second.span(), Run::First)));
        }
        first.apply(Command::Bound(clocks.bounds(Run::First)));
        second.apply(Command::Bound(clocks.bounds(Run::Second)));
        second.apply(Command::KeepShowing(clocks.carried(first.span(), Run::Second)));
        let colouring = changed(first.colouring(), |colouring| {
            colouring.highlighted = second.colouring().highlighted.clone();
            colouring.shading = None;
        });
        if colouring != *second.colouring() {
            second.apply(Command::Colour(colouring));
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, first: &mut FrameContext) {
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| self.heading(ui, first));
        let RunPane { view, connection, timeline, .. } = &mut self.second;
        let mut frame =
            FrameContext { view, connection, theme: first.theme, is_calm: first.is_calm, requests: Vec::new() };
        let below = egui::UiBuilder::new().id_salt("second").max_rect(ui.available_rect_before_wrap());
        timeline.ui(&mut ui.new_child(below), &mut frame);
        for request in frame.requests {
            self.carry_out(request, first);
            ui.ctx().request_repaint();
        }
    }

    /// What concerns both runs goes to the first, which the second follows.
    fn carry_out(&mut self, request: Request, first: &mut FrameContext) {
        let clocks = self.clocks(first.view);
        let carried = |span: Span| clocks.carried(span, Run::First);
        match request {
            Request::View(Command::Show(span)) => first.apply(Command::Show(carried(span))),
            Request::View(Command::Measure(span)) => first.apply(Command::Measure(span.map(carried))),
            Request::Glide(span) => first.request(Request::Glide(carried(span))),
            Request::View(Command::Filter(filter)) => self.filter_both(filter, first),
            Request::View(command) => self.second.apply(command),
            Request::Act(action) => first.act(action),
            Request::LookUp(lookup) => self.second.look_up(lookup),
            Request::SortLanesBy(function) => self.second.sort_lanes_by(function),
            Request::Point { .. }
            | Request::LookUpInSecondRun { .. }
            | Request::ChooseCounters { .. }
            | Request::ChangeClocks(_)
            | Request::SaveTable { .. } => {}
        }
    }

    /// What only the second run has stays hidden until the first run's filters change.
    fn filter_both(&mut self, filter: Filter, first: &mut FrameContext) {
        let second = &mut self.second.view;
        let mut carried = carried_filter(&filter, second.catalogue(), first.catalogue());
        if filter.comms == second.filter().comms {
            carried.comms.clone_from(&first.view.filter().comms);
        }
        if carried == *first.view.filter() {
            second.apply(Command::Filter(filter))
        } else {
            first.apply(Command::Filter(carried))
        }
    }

    fn heading(&mut self, ui: &mut egui::Ui, first: &mut FrameContext) {
        let second = &self.second.view;
        ui.add_space(6.0);
        first.button(ui, "Close B", Action::StopComparing);
        ui.label(format!("A, above: {}.  B, below: {}.", describe(first.catalogue()), describe(second.catalogue())));
        if second.filter().comms.len() < first.view.filter().comms.len() {
            ui.colored_label(ui.visuals().warn_fg_color, "B lacks a chosen communicator.");
        }
        ui.separator();
        ui.label("Align at");
        let mut choice = |alignment: Alignment, label: &str, hint: &str| {
            if ui.selectable_value(&mut self.alignment, alignment, label).on_hover_text(hint).changed() {
                ui.ctx().request_repaint();
            }
        };
        choice(Alignment::Start, "the start", "Time zero of both stands level");
        choice(Alignment::AfterInit, "MPI_Init", "The last returns from MPI_Init stand level");
        choice(Alignment::End, "the end", "The last events stand level");
        choice(Alignment::Stretched, "both ends", "Each run is stretched to the same width");
    }
}

fn describe(catalogue: &Catalogue) -> String {
    let clock = &catalogue.clock;
    format!("{} ({})", text::shortened(&catalogue.facts.title(), 30), clock.duration(clock.run.ticks()))
}
