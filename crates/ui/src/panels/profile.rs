//! The profile, and for one function a bar per rank and a histogram of its calls' lengths.

use eframe::egui;
use model::query::{Lead, LengthBin, LengthHistogram, RankBar, RankBars, Subject, Table, TableKind, Target};
use model::{Asker, Failure, Filter, FunctionId, Item, text};
use report::why_empty;

use crate::frame::{FrameContext, Request, effect_of_click};
use crate::lookup::Lookup;
use crate::table::PagedTable;
use crate::widgets::{Bar, BarChart, Split};
use crate::work::{Latest, Task};

/// More than any screen has room for, so that resizing never asks.
const MOST_BARS: usize = 4096;

#[derive(Clone, PartialEq)]
struct ChartFunction {
    subject: Subject,
    function: FunctionId,
}

struct Charts {
    function: FunctionId,
    ranks: Vec<RankBar>,
    lengths: Vec<LengthBin>,
}

impl Task for ChartFunction {
    type Output = Charts;

    fn run(self, asker: &Asker) -> Result<Charts, Failure> {
        let ChartFunction { subject, function } = self;
        let ranks = asker.ask(RankBars { subject: subject.clone(), function, most_bars: MOST_BARS })?;
        let lengths = asker.ask(LengthHistogram { subject, function })?;
        Ok(Charts { function, ranks, lengths })
    }
}

#[derive(Default)]
pub struct ProfilePanel {
    pub table: PagedTable,
    /// For when the table is scrolled so far that its page lacks that row.
    first_row: Latest<Table>,
    charts: Latest<ChartFunction>,
}

impl ProfilePanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let mut split = Split::side_by_side(ui, 0.7);
        self.table.ui(&mut split.first, frame, TableKind::Profile { splits_comms: true }, why_empty::CALLS);
        let Some(function) = self.charted_function(frame) else { return };
        let Some(last) = frame.ask(&mut self.charts, ChartFunction { subject: frame.subject(), function }) else {
            return;
        };
        let beside = &mut split.second;
        let room = beside.max_rect();
        let mut charts =
            if room.width() > 3.2 * room.height() { Split::side_by_side(beside, 0.5) } else { Split::stacked(beside) };
        last.answer.by_rank(&mut charts.first, frame);
        last.answer.by_length(&mut charts.second, frame);
    }

    /// That of the selected call, or else of the table's first row.
    fn charted_function(&mut self, frame: &FrameContext) -> Option<FunctionId> {
        let page = self.table.page()?;
        let first_of_page = page.rows.first()?.function;
        if frame.view.selected_function().is_some() || page.first_row == 0 {
            return frame.view.selected_function().or(first_of_page);
        }
        let question = Table { rows: 0..1, ..self.table.whole()? };
        match frame.ask(&mut self.first_row, question.clone()).filter(|last| last.question == question) {
            Some(last) => last.answer.rows.first()?.function,
            None => Some(self.charts.last()?.question.function),
        }
    }
}

impl Charts {
    fn by_rank(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let catalogue = frame.catalogue();
        let clock = &catalogue.clock;
        let highest_rank = |bar: usize| catalogue.processes[self.ranks[bar].highest].rank;
        let to_bar = |bar: &RankBar| Bar { least: clock.seconds(bar.least_ticks), most: clock.seconds(bar.most_ticks) };
        let bars: Vec<_> = self.ranks.iter().map(to_bar).collect();
        let name = text::shortened(catalogue.functions[self.function].label(), 80);
        let chart = BarChart {
            title: &format!("Exclusive time per rank: {name}"),
            bars: &bars,
            colour: frame.view.paint().colour_of[self.function],
            format: &text::duration,
            label: &|bar| catalogue.processes[self.ranks[bar].first].rank.to_string(),
            tooltip: &|bar| {
                let calls = text::counted(self.ranks[bar].calls, "call");
                format!("Rank {}: {} in {calls}", highest_rank(bar), text::duration(bars[bar].most))
            },
        };
        if let Some(hovered) = chart.ui(ui, &frame.theme)
            && let Some(effect) = effect_of_click(&hovered.response)
        {
            let one_rank = Filter { ranks: Some(highest_rank(hovered.index).into()), ..frame.view.filter().clone() };
            let lookup = Lookup::new(frame.subject().filtered(one_rank), Target::Function(self.function), effect);
            frame.request(Request::LookUp(lookup));
        }
    }

    fn by_length(&self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let rate = frame.catalogue().clock.ticks_per_second as f64;
        let length = |bin: &LengthBin, ticks: f64| text::instant(ticks / rate, (bin.to - bin.from).max(1.0) / rate);
        let bars: Vec<_> = self.lengths.iter().map(|bin| Bar::of(bin.calls as f64)).collect();
        let chart = BarChart {
            title: "Its calls by length",
            bars: &bars,
            colour: frame.view.paint().colour_of[self.function],
            format: &|calls| text::count(calls as u64),
            label: &|bar| length(&self.lengths[bar], self.lengths[bar].from),
            tooltip: &|bar| {
                let bin = &self.lengths[bar];
                format!("{} of {} to {}", text::counted(bin.calls, "call"), length(bin, bin.from), length(bin, bin.to))
            },
        };
        if let Some(hovered) = chart.ui(ui, &frame.theme)
            && let Some(longest) = self.lengths[hovered.index].longest
        {
            frame.lead(&hovered.response, &Lead::To(Target::Item(Item::Call(longest))));
        }
    }
}
