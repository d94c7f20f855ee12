//! The profile, and for one function a bar per rank and a histogram of its calls' lengths.

use eframe::egui;

use crate::query::function::{self, Bin};
use crate::query::profile::Totals;
use crate::query::{Filter, Item};
use crate::report::why_empty;
use crate::report::{Target, tables};
use crate::text;
use crate::trace::{FunctionId, ProcessId};
use crate::ui::bench::{Bench, Subject};
use crate::ui::job::Latest;
use crate::ui::widgets::bars::Bars;
use crate::ui::widgets::table::Report;

struct Charts {
    function: FunctionId,
    ranks: Vec<(ProcessId, Totals)>,
    bins: Vec<Bin>,
}

#[derive(Default)]
pub struct ProfilePanel {
    pub report: Report,
    charts: Latest<(Subject, FunctionId), Charts>,
}

impl ProfilePanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let [mut table, mut beside] = super::split(ui, 0.64);
        self.report.ui(&mut table, bench, tables::profile, why_empty::CALLS);
        let first = self.report.shown.as_ref().filter(|table| table.rows() > 0).map(|table| table.target(0));
        let Some(Target::Function(function)) =
            first.map(|first| bench.selected_function().map_or(first, Target::Function))
        else {
            return;
        };
        let charts = bench.ask(&mut self.charts, (bench.subject(), function), |((scope, span), function)| Charts {
            function,
            ranks: function::by_rank(&scope, span, function),
            bins: function::histogram(&scope, span, function),
        });
        let Some(charts) = charts else { return };
        let room = beside.max_rect();
        let [mut ranks, mut lengths] = match room.width() > 3.2 * room.height() {
            true => super::split(&mut beside, 0.5),
            false => super::parts(&mut beside, room.split_top_bottom_at_fraction(0.5).into()),
        };
        charts.by_rank(&mut ranks, bench);
        charts.by_length(&mut lengths, bench);
    }
}

impl Charts {
    fn by_rank(&self, ui: &mut egui::Ui, bench: &mut Bench) {
        let (trace, function) = (bench.trace(), self.function);
        let rank = |bar: usize| trace.processes[self.ranks[bar].0].rank;
        let values: Vec<_> = self.ranks.iter().map(|(_, totals)| trace.clock.seconds(totals.exclusive)).collect();
        let bars = Bars {
            title: &format!("Exclusive time per rank: {}", text::shortened(trace.functions[function].label(), 80)),
            values: &values,
            colour: bench.view.paint().colour_of[function],
            format: &text::duration,
            label: &|bar| rank(bar).to_string(),
            tooltip: &|bar| {
                format!(
                    "Rank {}: {} in {}",
                    rank(bar),
                    text::duration(values[bar]),
                    text::counted(self.ranks[bar].1.calls, "call")
                )
            },
        };
        if let Some((bar, response)) = bars.ui(ui, &bench.theme) {
            let ranks = Some(rank(bar).into());
            bench.lead(&response, move |scope, span| {
                let one_rank = scope.filtered(Filter { ranks, ..scope.filter.clone() });
                Target::Function(function).item(&one_rank, span)
            });
        }
    }

    fn by_length(&self, ui: &mut egui::Ui, bench: &mut Bench) {
        let rate = bench.trace().clock.ticks_per_second as f64;
        let length = |bin: &Bin, ticks: f64| text::instant(ticks / rate, (bin.to - bin.from).max(1.0) / rate);
        let values: Vec<_> = self.bins.iter().map(|bin| bin.calls as f64).collect();
        let bars = Bars {
            title: "Its calls by length",
            values: &values,
            colour: bench.view.paint().colour_of[self.function],
            format: &|calls| text::count(calls as u64),
            label: &|bar| length(&self.bins[bar], self.bins[bar].from),
            tooltip: &|bar| {
                format!(
                    "{} of {} to {}",
                    text::counted(self.bins[bar].calls, "call"),
                    length(&self.bins[bar], self.bins[bar].from),
                    length(&self.bins[bar], self.bins[bar].to)
                )
            },
        };
        if let Some((bar, response)) = bars.ui(ui, &bench.theme)
            && let Some((lane, call)) = self.bins[bar].longest
        {
            bench.lead_to(&response, Target::Item(Item::Call(lane, call)));
        }
    }
}
