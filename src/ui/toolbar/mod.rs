//! The two bars above the timeline: tools, and the range with the active filters.

mod bookmarks;
mod chips;
mod comms;
mod filters;
mod search;

use eframe::egui;

use super::actions::Action;
use super::bench::Bench;
use super::widgets::{Field, dropdown};
use crate::query::parse;
use crate::trace::Span;
use crate::ui::widgets::Explained;
use crate::view::{Blend, ColourBy, Command};

#[derive(Default)]
pub struct Toolbar {
    search: search::SearchBox,
    comms: comms::CommList,
    filters: filters::FilterForm,
    from: Field,
    to: Field,
    /// The range that the fields last showed.
    shown: Span,
}

impl Toolbar {
    pub fn focus_search(&mut self) {
        self.search.wants_focus = true;
    }

    pub fn focus_range(&mut self) {
        self.from.wants_focus = true;
    }

    pub fn tools(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        ui.separator();
        self.comms.ui(ui, bench);
        self.filters.ui(ui, bench);
        colours(ui, bench);
        bookmarks::bookmarks(ui, bench);
        ui.separator();
        self.search.ui(ui, bench);
        ui.separator();
    }

    pub fn range_and_filters(&mut self, ui: &mut egui::Ui, bench: &mut Bench, has_shared_rows: bool) {
        ui.horizontal_wrapped(|ui| {
            bench.button(ui, "Undo zoom", Action::UndoZoom);
            bench.button(ui, "Redo", Action::RedoZoom);
            bench.button(ui, "Show all", Action::ShowAll);
            if super::bench::is_possible(bench.view, Action::SkipStartUp) {
                bench.button(ui, Action::SkipStartUp.label(), Action::SkipStartUp);
            }
            ui.separator();
            self.range(ui, bench);
            if has_shared_rows {
                blend(ui, bench);
            }
            chips::clock_repair(ui, bench);
            chips::chips(ui, bench);
        });
    }

    fn range(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let (clock, span) = (&bench.trace().clock, bench.view.span());
        if std::mem::replace(&mut self.shown, span) != span {
            [&mut self.from, &mut self.to].into_iter().filter(|field| field.problem.is_some()).for_each(Field::reset);
        }
        let shown = |tick| clock.instant(tick, span.ticks() / 2000);
        // A start beyond the visible end keeps the length, so that a later range can be typed start first.
        let from = self.from.ui(ui, ["From", "1.5 ms"], 96.0, shown(span.start), |typed| {
            let start = parse::window(clock, Some(parse::seconds(typed)?), None)?.start;
            Ok(Span {
                start,
                end: if start < span.end { span.end } else { start.plus(span.ticks()).min(clock.run.end) },
            })
        });
        let to = self.to.ui(ui, ["to", "2 s"], 96.0, shown(span.end), |typed| {
            match parse::window(clock, None, Some(parse::seconds(typed)?))?.end {
                end if end > span.start => Ok(Span { start: span.start, end }),
                _ => Err("The range ends before it starts.".into()),
            }
        });
        from.or(to).into_iter().for_each(|span| bench.apply(Command::Show(span)));
        [&self.from, &self.to].into_iter().for_each(|field| field.show_problem(ui));
    }
}

fn blend(ui: &mut egui::Ui, bench: &mut Bench) {
    ui.separator();
    ui.label("Shared rows show");
    let choices = [
        (Blend::Sum, "the sum", "Each row sums its lanes"),
        (
            Blend::LeastMpi,
            "least MPI",
            "Each row shows its lane with the least time in MPI, so a rank that the others wait for stands out",
        ),
        (Blend::MostMpi, "most MPI", "Each row shows its lane with the most time in MPI"),
    ];
    for (blend, label, hint) in choices {
        if ui.selectable_label(bench.view.colouring().blend == blend, label).on_hover_text(hint).clicked() {
            bench.colour(|colouring| colouring.blend = blend);
        }
    }
}

fn colours(ui: &mut egui::Ui, bench: &mut Bench) {
    let colouring = bench.view.colouring();
    let label = match colouring.by {
        ColourBy::Function => "Colour: function",
        ColourBy::Group => "Colour: group",
        ColourBy::Waiting => "Colour: waiting",
    };
    dropdown(ui, label, "What the colours stand for", false, |ui| {
        for (by, label, hint) in [
            (ColourBy::Function, "By function", "Each function has a shade of its group's colour"),
            (ColourBy::Group, "By group", "One colour each for MPI, OpenMP, user code and so on"),
            (ColourBy::Waiting, "By kind of waiting", "Waiting in colour, over greyed calls"),
        ] {
            if ui.radio(colouring.by == by, label).on_hover_text(hint).clicked() {
                bench.colour(|colouring| colouring.by = by);
                ui.close();
            }
        }
        ui.separator();
        ui.weak("To pick a function's colour, click its square in the legend.");
        if ui
            .add_enabled(!colouring.picked.is_empty(), egui::Button::new("Forget the picked colours"))
            .explained("Give every function its default colour")
            .clicked()
        {
            bench.colour(|colouring| colouring.picked.clear());
        }
    });
}
