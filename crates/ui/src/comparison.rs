//! A second run under the first, with linked zoom.

use std::sync::Arc;

use eframe::egui;
use model::query::Subject;
use model::{Catalogue, Filter, Span, text};
use report::comparison::{Lengths, RunLength};
use scene::{
    Alignment, ClockMapping, Colouring, Command, Run, View, borrowed_colours, carried_colouring, carried_filter,
};

use crate::actions::Action;
use crate::edit::changed;
use crate::frame::FrameContext;
use crate::panels::SecondRun;
use crate::run_pane::RunPane;

/// What both runs' views have in common.
#[derive(PartialEq)]
struct Linked {
    span: Span,
    measured: Option<Span>,
    filter: Filter,
    colouring: Colouring,
}

impl Linked {
    fn of(view: &View) -> Self {
        Linked {
            span: view.span(),
            measured: view.measured(),
            filter: view.filter().clone(),
            colouring: view.colouring().clone(),
        }
    }
}

pub struct Comparison {
    pub second: RunPane,
    alignment: Alignment,
    /// Of the first run and of the second, when they were last brought in line.
    last: Option<[Linked; 2]>,
}

impl Comparison {
    pub fn new(mut second: RunPane, first: &Catalogue) -> Self {
        let borrowed = Arc::new(borrowed_colours(first, second.view.catalogue()));
        second.view.apply(Command::Colour(changed(second.view.colouring(), |colouring| colouring.borrowed = borrowed)));
        Comparison { second, alignment: Alignment::default(), last: None }
    }

    fn clocks(&self, first: &View) -> ClockMapping {
        ClockMapping::new(first.catalogue(), self.second.view.catalogue(), self.alignment)
    }

    /// What the table of changes compares with the first run's range.
    pub fn subject(&self, first: &View) -> Subject {
        self.second.view.subject(self.clocks(first).carried(first.focus(), Run::Second))
    }

    pub fn for_changes(&self, first: &View) -> SecondRun {
        let length = |view: &View| RunLength {
            seconds: view.catalogue().clock.seconds(view.catalogue().after_start_up.ticks()),
            ranks: view.shown().processes.len(),
        };
        let lengths = Lengths { first: length(first), second: length(&self.second.view) };
        SecondRun { connection: self.second.connection.clone(), subject: self.subject(first), lengths }
    }

    pub fn in_first(&self, span: Span, first: &View) -> Span {
        self.clocks(first).carried(span, Run::First)
    }

    /// On the first run's axis: the range that holds both runs without their start-up and shut-down.
    pub fn after_start_up(&self, first: &View) -> Span {
        let of_second = self.clocks(first).carried(self.second.view.catalogue().after_start_up, Run::First);
        first.catalogue().after_start_up.union(of_second)
    }

    /// Carries what changed in either run's range, filters and colours to the other.
    pub fn follow(&mut self, first: &mut View) {
        let clocks = self.clocks(first);
        let second = &mut self.second.view;
        let last = self.last.take();
        let has_new_filter = last.as_ref().is_none_or(|[last, _]| last.filter != *first.filter());
        let has_new_colours = last.as_ref().is_none_or(|[last, _]| last.colouring != *first.colouring());
        if let Some([_, last]) = &last {
            lead_from_second(second, last, first, &clocks);
        }
        if has_new_filter {
            second.apply(Command::Filter(carried_filter(first.filter(), first.catalogue(), second.catalogue())));
        }
        if has_new_colours {
            let colouring =
                carried_colouring(first.colouring(), first.catalogue(), second.catalogue(), second.colouring());
            second.apply(Command::Colour(colouring));
        }
        first.apply(Command::Bound(clocks.bounds(Run::First)));
        second.apply(Command::Bound(clocks.bounds(Run::Second)));
        second.apply(Command::KeepShowing(clocks.carried(first.span(), Run::Second)));
        second.apply(Command::Measure(first.measured().map(|span| clocks.carried(span, Run::Second))));
        self.last = Some([Linked::of(first), Linked::of(second)]);
    }

    /// The line between the two timelines. `active` is the run that the sidebar and the panels are about.
    pub fn heading(&mut self, ui: &mut egui::Ui, first: &mut FrameContext, active: Run) {
        let second = &self.second.view;
        ui.add_space(6.0);
        first.button(ui, "Close B", Action::StopComparing);
        ui.label("Inspect");
        let above = describe(first.catalogue());
        let mut choice = |run: Run, words: String| {
            let hint = Action::SwitchRun.tooltip(ui.ctx());
            if ui.selectable_label(active == run, words).on_hover_text(hint).clicked() && active != run {
                first.act(Action::SwitchRun);
            }
        };
        choice(Run::First, format!("A, above: {above}"));
        choice(Run::Second, format!("B, below: {}", describe(second.catalogue())));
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

/// What only the second run has stays hidden or highlighted until the first run's view changes.
fn lead_from_second(second: &View, last: &Linked, first: &mut View, clocks: &ClockMapping) {
    if second.span() != last.span {
        first.apply(Command::Show(clocks.carried(second.span(), Run::First)));
    }
    if second.measured() != last.measured {
        first.apply(Command::Measure(second.measured().map(|span| clocks.carried(span, Run::First))));
    }
    if *second.filter() != last.filter {
        let mut carried = carried_filter(second.filter(), second.catalogue(), first.catalogue());
        if second.filter().comms == last.filter.comms {
            carried.comms.clone_from(&first.filter().comms);
        }
        first.apply(Command::Filter(carried));
    }
    if *second.colouring() != last.colouring {
        first.apply(Command::Colour(carried_colouring(
            second.colouring(),
            second.catalogue(),
            first.catalogue(),
            first.colouring(),
        )));
    }
}

fn describe(catalogue: &Catalogue) -> String {
    let clock = &catalogue.clock;
    format!("{} ({})", text::shortened(&catalogue.facts.title(), 30), clock.duration(clock.run.ticks()))
}
