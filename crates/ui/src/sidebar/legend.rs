//! The legend: groups and functions with their share of the visible time, and the symbols between them.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{self, vec2};
use model::query::{Share, Shares, TimeShares};
use model::{GroupId, Priority, WaitKind, text};
use scene::{NamedSymbol, StripScale, Symbol, View, legend_symbols};

use super::legend_rows::{
    ROW_HEIGHT, function_row, group_row, other_comms_row, remark_row, rule_row, symbol_row, wait_row,
};
use crate::frame::FrameContext;
use crate::table::rows_around;
use crate::widgets::Field;
use crate::work::{Answered, Latest, Superseded};

/// A row above the functions.
enum Entry {
    Wait(Share<WaitKind>),
    Group(Share<GroupId>),
    /// With its share.
    OtherComms(f64),
    Symbol(NamedSymbol),
    /// It shows or hides the scales of so many counters.
    StripSwitch(usize),
    StripName(StripScale),
    StripEnds(String),
    Rule,
}

/// Many would push the functions out of sight, so they wait for a click.
fn strip_entries(strips: &[StripScale], shows_many: bool) -> Vec<Entry> {
    const FEW: usize = 3;
    let mut entries = Vec::from_iter((strips.len() > FEW).then_some(Entry::StripSwitch(strips.len())));
    for strip in strips.iter().filter(|_| shows_many || strips.len() <= FEW) {
        entries.extend([Entry::StripName(strip.clone()), Entry::StripEnds(strip.ends())]);
    }
    entries
}

fn entries(view: &View, strips: Vec<Entry>, Answered { question, answer }: &Answered<Shares>) -> Vec<Entry> {
    let mut entries = Vec::new();
    if question.with_waits {
        entries.extend(answer.waits.iter().copied().map(Entry::Wait));
        entries.push(Entry::Rule);
    }
    entries.extend(answer.groups.iter().copied().map(Entry::Group));
    entries.extend((answer.other_comms > 0.0).then_some(Entry::OtherComms(answer.other_comms)));
    entries.push(Entry::Rule);
    entries
        .extend(legend_symbols(view).into_iter().filter(|named| named.symbol != Symbol::OtherComms).map(Entry::Symbol));
    entries.extend(strips);
    entries.push(Entry::Rule);
    entries.dedup_by(|a, b| matches!(a, Entry::Rule) && matches!(b, Entry::Rule));
    entries
}

#[derive(Default)]
pub struct LegendList {
    shares: Latest<Shares>,
    /// The functions that were on screen in the last frame.
    functions_on_screen: Range<usize>,
    hex_field: Field,
    shows_many_scales: bool,
}

impl LegendList {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, strips: &[StripScale]) {
        heading(ui, frame);
        let last = self.ask(frame);
        let strips = strip_entries(strips, self.shows_many_scales);
        let entries = last.as_ref().map(|last| entries(frame.view, strips, last)).unwrap_or_default();
        let none = TimeShares::default();
        let shares = last.as_ref().map_or(&none, |last| &last.answer);
        if shares.total_functions == 0 {
            ui.weak("No calls in this range.");
        }
        ui.spacing_mut().item_spacing = vec2(3.0, 0.0);
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        let list = egui::ScrollArea::vertical().id_salt("legend").auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, entries.len() + shares.total_functions, |ui, rows| {
            self.scroll_to(ui, rows.start.saturating_sub(entries.len())..rows.end.saturating_sub(entries.len()));
            for row in rows {
                ui.horizontal(|ui| match entries.get(row) {
                    Some(entry) => show_entry(ui, frame, entry, &mut self.shows_many_scales),
                    None => self.show_function(ui, frame, shares, row - entries.len()),
                });
            }
        });
    }

    fn ask(&mut self, frame: &FrameContext) -> Option<Arc<Answered<Shares>>> {
        let question = Shares {
            subject: frame.subject(),
            with_hidden: true,
            with_waits: frame.view.paint().shows_waiting,
            functions: rows_around(self.functions_on_screen.clone()),
        };
        let only_scrolled = self.shares.last().is_some_and(|last| last.question.subject == question.subject);
        // Or else a long drag of the scroll bar would see no page at all.
        let superseded = if only_scrolled { Superseded::CancelUnlessStarved } else { Superseded::Cancel };
        frame.ask_at(Priority::Normal, &mut self.shares, question, superseded)
    }

    fn scroll_to(&mut self, ui: &egui::Ui, functions: Range<usize>) {
        if rows_around(functions.clone()) != rows_around(self.functions_on_screen.clone()) {
            ui.ctx().request_repaint();
        }
        self.functions_on_screen = functions;
    }

    /// A row stays blank until a page has it.
    fn show_function(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext, shares: &TimeShares, place: usize) {
        match place.checked_sub(shares.first_function).and_then(|index| shares.functions.get(index)) {
            Some(&share) => {
                ui.push_id(share.of, |ui| function_row(ui, frame, share, &mut self.hex_field));
            }
            None => ui.set_min_height(ROW_HEIGHT),
        }
    }
}

fn heading(ui: &mut egui::Ui, frame: &FrameContext) {
    ui.horizontal(|ui| {
        ui.label(egui::RichText::new("Legend").size(15.0));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.weak("share of the time"));
    });
    if let Some(shading) = frame.view.colouring().shading.as_ref().filter(|shading| shading.is_heat) {
        let name = format!("{}, low to high", text::shortened(&shading.track.name, 20));
        ui.horizontal(|ui| symbol_row(ui, &frame.theme, Symbol::Ramp, &name));
    }
}

fn show_entry(ui: &mut egui::Ui, frame: &mut FrameContext, entry: &Entry, shows_many_scales: &mut bool) {
    match entry {
        Entry::Wait(share) => wait_row(ui, &frame.theme, *share),
        Entry::Group(share) => group_row(ui, frame, *share),
        Entry::OtherComms(share) => other_comms_row(ui, &frame.theme, *share),
        Entry::Symbol(named) => symbol_row(ui, &frame.theme, named.symbol, named.name),
        Entry::StripSwitch(count) => {
            ui.checkbox(shows_many_scales, format!("Scales of {}", text::counted(*count as u64, "counter")))
                .on_hover_text("Rows that are too thin for a caption have one scale for each counter");
        }
        Entry::StripName(strip) => symbol_row(ui, &frame.theme, Symbol::of_strip(strip), strip.name()),
        Entry::StripEnds(ends) => remark_row(ui, ends),
        Entry::Rule => rule_row(ui, &frame.theme),
    }
}
