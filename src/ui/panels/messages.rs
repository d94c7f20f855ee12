//! The list of messages, and a histogram of their sizes.

use std::collections::BTreeMap;

use eframe::egui;

use crate::query::traffic::{self, Flow};
use crate::report::why_empty;
use crate::report::{Target, tables};
use crate::text;
use crate::ui::bench::{Bench, Subject};
use crate::ui::job::Latest;
use crate::ui::widgets::bars::Bars;
use crate::ui::widgets::table::Report;

#[derive(Default)]
pub struct MessagesPanel {
    pub report: Report,
    sizes: Latest<Subject, BTreeMap<u64, Flow>>,
}

impl MessagesPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let [mut table, mut chart] = super::split(ui, 0.73);
        self.report.ui(&mut table, bench, |scope, span| tables::messages(scope, span, true), why_empty::MESSAGES);
        let Some(sizes) = bench.ask(&mut self.sizes, bench.subject(), |(scope, span)| traffic::sizes(&scope, span))
        else {
            return;
        };
        let (least, most) = (sizes.keys().next().copied(), sizes.keys().next_back().copied());
        let next =
            |&class: &u64| class.checked_mul(2).map(|double| double.max(1)).filter(|&double| Some(double) <= most);
        let classes: Vec<_> = std::iter::successors(least, next).collect();
        let values: Vec<_> =
            classes.iter().map(|class| sizes.get(class).map_or(0.0, |flow| flow.messages as f64)).collect();
        let bars = Bars {
            title: "Messages by size, from this size to under twice it",
            values: &values,
            colour: bench.theme.accent,
            format: &|count| text::count(count as u64),
            label: &|bar| text::bytes(classes[bar]),
            tooltip: &|bar| {
                let total = sizes.get(&classes[bar]).map_or(0, |flow| flow.bytes);
                format!(
                    "{} from {}, {} in all",
                    text::counted(values[bar] as u64, "message"),
                    text::bytes(classes[bar]),
                    text::bytes(total)
                )
            },
        };
        if let Some((bar, response)) = bars.ui(&mut chart, &bench.theme)
            && let Some(flow) = sizes.get(&classes[bar])
        {
            bench.lead_to(&response, Target::Item(flow.slowest.1));
        }
    }
}
