//! The two bars above the timeline: tools, and the range with the active filters.

mod comms;
mod filters;
mod search;

use eframe::egui;

use super::actions::Action;
use super::bench::Bench;
use super::widgets::{Field, dropdown};
use crate::query::parse;
use crate::report::filters::describe_filters;
use crate::report::info::describe_repair;
use crate::text;
use crate::trace::{Diagnostic, Span};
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
        bookmarks(ui, bench);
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
            clock_repair(ui, bench);
            chips(ui, bench);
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

fn clock_repair(ui: &mut egui::Ui, bench: &mut Bench) {
    let backwards = bench.trace().diagnostics.count(Diagnostic::ReceiveBeforeSend);
    match describe_repair(bench.trace()) {
        Some(shifts) if chip(ui, &format!("Clock repair: {shifts}"), "Show the times as recorded") => {
            bench.act(Action::RepairClocks)
        }
        None if backwards > 0 => {
            ui.separator();
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!(
                    "{} backwards.",
                    text::counted(backwards, "message") + if backwards == 1 { " runs" } else { " run" }
                ),
            );
            bench.button(ui, "Repair clocks", Action::RepairClocks);
        }
        _ => {}
    }
}

fn chip(ui: &mut egui::Ui, words: &str, hint: &str) -> bool {
    let button = egui::Button::new(format!("{words}  ×"))
        .selected(true)
        .corner_radius(9.0)
        .wrap_mode(egui::TextWrapMode::Extend);
    ui.add(button).on_hover_text(hint).clicked()
}

/// Everything that narrows what is shown, each with one click to undo it.
fn chips(ui: &mut egui::Ui, bench: &mut Bench) {
    if let Some(measured) = bench.view.measured()
        && chip(
            ui,
            &format!("Measured {}", bench.trace().clock.duration(measured.ticks())),
            "The panels report on this range. Click to drop it.",
        )
    {
        bench.apply(Command::Measure(None));
    }
    let highlighted = bench.view.colouring().highlighted.len() as u64;
    if highlighted > 0
        && chip(
            ui,
            &format!("{} highlighted", text::counted(highlighted, "function")),
            "Give all functions their colours back",
        )
    {
        bench.colour(|colouring| colouring.highlighted.clear());
    }
    if let Some(shading) = &bench.view.colouring().shading
        && chip(ui, &format!("Showing {}", text::shortened(&shading.track.name, 32)), "Take this counter off the lanes")
    {
        bench.colour(|colouring| colouring.shading = None);
    }
    if bench.view.colouring().shows_critical_path && chip(ui, "Critical path", "Take it off the lanes") {
        bench.act(Action::TogglePath);
    }
    let filters = describe_filters(bench.view.scope());
    let count = filters.len();
    for (words, without) in filters {
        if chip(ui, &words, "Remove this filter") {
            bench.apply(Command::Filter(without));
        }
    }
    if count > 0 {
        bench.button(ui, Action::ClearFilters.label(), Action::ClearFilters);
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
        for (by, label) in [
            (ColourBy::Function, "By function"),
            (ColourBy::Group, "By group (MPI, OpenMP, user code…)"),
            (ColourBy::Waiting, "By kind of waiting"),
        ] {
            if ui.radio(colouring.by == by, label).clicked() {
                bench.colour(|colouring| colouring.by = by);
                ui.close();
            }
        }
        ui.separator();
        ui.weak("To pick a function's colour, click its square in the legend.");
        if ui.add_enabled(!colouring.picked.is_empty(), egui::Button::new("Forget the picked colours")).clicked() {
            bench.colour(|colouring| colouring.picked.clear());
        }
    });
}

fn bookmarks(ui: &mut egui::Ui, bench: &mut Bench) {
    let clock = &bench.trace().clock;
    dropdown(ui, "Bookmarks", "Named time ranges, remembered with this archive", false, |ui| {
        egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            for bookmark in bench.view.bookmarks() {
                ui.horizontal(|ui| {
                    let name = text::shortened(&bookmark.name, 50);
                    if ui
                        .small_button("×")
                        .accessible_name(format!("Delete {name}"))
                        .on_hover_text("Delete this bookmark")
                        .clicked()
                    {
                        bench.apply(Command::RemoveBookmark(bookmark.name.clone()));
                    }
                    if ui.link(name).clicked() {
                        bench.apply(Command::Show(bookmark.span));
                        ui.close();
                    }
                    let span = bookmark.span;
                    ui.weak(format!(
                        "{} from {}",
                        clock.duration(span.ticks()),
                        clock.instant(span.start, span.ticks() / 10)
                    ));
                });
            }
        });
        if Action::AddBookmark.entry(ui, true) {
            bench.act(Action::AddBookmark);
            ui.close();
        }
    });
}
