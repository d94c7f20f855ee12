//! The filters on ranks, kind of communication, tag and size.

use eframe::egui;

use crate::query::Kind;
use crate::query::parse::{self, NumberList};
use crate::text;
use crate::ui::bench::{Bench, toggle};
use crate::ui::widgets::{Field, dropdown};

#[derive(Default)]
pub struct FilterForm {
    ranks: Field,
    tags: Field,
    least: Field,
    most: Field,
}

/// An empty field removes its filter.
fn optional<T>(parse: impl FnOnce(&str) -> Result<T, String>) -> impl FnOnce(&str) -> Result<Option<T>, String> {
    |typed| Some(typed).filter(|typed| !typed.trim().is_empty()).map(parse).transpose()
}

impl FilterForm {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        dropdown(ui, "Filter", "Ranks, kinds of communication, tags and sizes", false, |ui| {
            ui.set_width(290.0);
            egui::Grid::new("filters").num_columns(2).show(ui, |ui| self.fields(ui, bench));
            [&self.ranks, &self.tags, &self.least, &self.most].into_iter().for_each(|field| field.show_problem(ui));
            ui.separator();
            for kind in Kind::ALL {
                if ui
                    .checkbox(&mut !bench.view.filter().hidden_kinds.contains(&kind), kind.name())
                    .on_hover_text("Untick to leave these out of the timeline and the tables")
                    .changed()
                {
                    bench.filter(|filter| toggle(&mut filter.hidden_kinds, kind));
                }
            }
            ui.separator();
            ui.weak("To hide a function or a group, untick it in the legend.");
        });
    }

    fn fields(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        const WIDTH: f32 = 170.0;
        let (filter, trace) = (bench.view.filter(), bench.trace());
        let list = |list: &Option<NumberList>| list.as_ref().map(NumberList::to_string).unwrap_or_default();
        let ranks = |typed: &str| NumberList::parse(typed).and_then(|ranks| ranks.check_ranks(trace).map(|()| ranks));
        if let Some(ranks) = self.ranks.ui(ui, ["Ranks", "0-7, 12"], WIDTH, list(&filter.ranks), optional(ranks)) {
            bench.filter(|filter| filter.ranks = ranks);
        }
        ui.end_row();
        if let Some(tags) =
            self.tags.ui(ui, ["Tags", "1, 20-29"], WIDTH, list(&filter.tags), optional(NumberList::parse))
        {
            bench.filter(|filter| filter.tags = tags);
        }
        ui.end_row();
        let size = |bytes: Option<u64>| bytes.map(text::bytes).unwrap_or_default();
        if let Some(bytes) =
            self.least.ui(ui, ["Size at least", "8 KiB"], WIDTH, size(filter.least_bytes), optional(parse::bytes))
        {
            bench.filter(|filter| filter.least_bytes = bytes);
        }
        ui.end_row();
        if let Some(bytes) =
            self.most.ui(ui, ["Size at most", "1 MiB"], WIDTH, size(filter.most_bytes), optional(parse::bytes))
        {
            bench.filter(|filter| filter.most_bytes = bytes);
        }
        ui.end_row();
    }
}
