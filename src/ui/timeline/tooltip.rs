//! The tooltip on the lanes.

use eframe::egui::{self};

use crate::query::Item;
use crate::report::details::Details;
use crate::text;
use crate::ui::bench::Bench;
use crate::view::Row;

pub fn describe_summed(bench: &Bench, row: &Row) -> String {
    /// Finding the shown lane costs a profile for each, which must stay small on this thread.
    const MOST_COMPARED: usize = 512;
    let shown = (row.lanes.len() <= MOST_COMPARED)
        .then(|| bench.view.paint().representatives(bench.view.scope(), row, bench.view.span()));
    let which = match shown.as_deref() {
        Some(&[lane]) => format!("{}, one of ", text::shortened(&bench.trace().lane_name(lane), 80)),
        _ => String::new(),
    };
    format!("{which}{} lanes. Click the row's name to see each.", row.lanes.len())
}

pub fn tooltip(ui: &egui::Ui, bench: &Bench, response: &egui::Response, item: Option<Item>, note: Option<String>) {
    if item.is_none() && note.is_none() {
        return;
    }
    egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), response.id, egui::PopupAnchor::Pointer)
        .gap(16.0)
        .show(|ui| {
            ui.set_max_width(420.0);
            note.into_iter().for_each(|note| _ = ui.label(note));
            let Some(details) = item.map(|item| Details::of(bench.view.scope(), item)) else { return };
            ui.label(egui::RichText::new(Details::shown(&details.title)).size(14.5));
            egui::Grid::new("tooltip").spacing([10.0, 0.0]).min_row_height(16.0).max_col_width(340.0).show(ui, |ui| {
                for line in details.lines.iter().filter(|line| line.is_brief) {
                    ui.weak(&line.label);
                    ui.add(egui::Label::new(text::shortened(&line.value, 300)).wrap_mode(if line.value.len() > 55 {
                        egui::TextWrapMode::Wrap
                    } else {
                        egui::TextWrapMode::Extend
                    }));
                    ui.end_row();
                }
            });
        });
}
