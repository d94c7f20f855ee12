//! Lets the arrow keys stand in for the pointer on a chart. Enter then counts as a click.

use eframe::egui::{self, Key, Pos2, Rect};

use super::basics::LEAD_HINT;
use super::focus::mark_focus;

/// A place in a chart, or how many places it has.
#[derive(Clone, Copy, Default)]
pub struct ChartCell {
    pub column: usize,
    pub row: usize,
}

/// Where the keys point, while the chart has the focus. `columns_in` is asked about a row.
pub fn chart_cursor(
    ui: &egui::Ui,
    chart: &egui::Response,
    rows: usize,
    columns_in: impl Fn(usize) -> usize,
) -> Option<ChartCell> {
    if !chart.has_focus() || rows == 0 {
        return None;
    }
    mark_focus(ui, chart);
    let arrows = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(chart.id, arrows));
    let moved = |place: usize, [back, on]: [Key; 2], places: usize| {
        let presses = |key| ui.input(|input| input.num_presses(key));
        (place + presses(on)).saturating_sub(presses(back)).min(places.saturating_sub(1))
    };
    let before: ChartCell = ui.data(|data| data.get_temp(chart.id)).unwrap_or_default();
    let row = moved(before.row, [Key::ArrowUp, Key::ArrowDown], rows);
    let cell = ChartCell { column: moved(before.column, [Key::ArrowLeft, Key::ArrowRight], columns_in(row)), row };
    ui.data_mut(|data| data.insert_temp(chart.id, cell));
    Some(cell).filter(|_| columns_in(row) > 0)
}

/// The same on a `plot` of equal cells, as a place on screen, or else where the pointer is.
pub fn chart_pointer(ui: &egui::Ui, chart: &egui::Response, plot: Rect, cells: ChartCell) -> Option<Pos2> {
    let Some(cell) = chart_cursor(ui, chart, cells.row, |_| cells.column) else { return chart.hover_pos() };
    let middle = |place: usize, places: usize| (place as f32 + 0.5) / places as f32;
    Some(plot.lerp_inside(egui::vec2(middle(cell.column, cells.column), middle(cell.row, cells.row))))
}

/// A tooltip for what the pointer or the keys point at.
pub fn explain_point(chart: &egui::Response, at: Pos2, words: String) {
    if chart.has_focus() {
        let words = words.replace(LEAD_HINT, "Enter goes there");
        egui::Tooltip::always_open(chart.ctx.clone(), chart.layer_id, chart.id, at)
            .gap(12.0)
            .show(|ui| ui.label(words));
    } else {
        chart.clone().on_hover_text_at_pointer(words);
    }
}
