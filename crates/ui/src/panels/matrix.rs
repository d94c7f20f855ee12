//! The communication matrix: a heat map with labelled axes and a scale, and its table.

use eframe::egui::{self, Align2, FontId, Pos2, Rect, Sense, vec2};
use model::query::{Flow, Lead, Matrix, TableKind, Target};
use model::{Asker, Catalogue, Clock, Failure, Topology, text};
use report::why_empty;
use scene::{HeatMap, Measure, Theme, font, ramp, round_step};

use crate::canvas::Texture;
use crate::frame::FrameContext;
use crate::style::rgba;
use crate::table::PagedTable;
use crate::widgets::{ChartCell, LEAD_HINT, Split, chart_pointer, explain_point, name_area};
use crate::work::{Latest, Task};

#[derive(Clone, PartialEq)]
struct DrawHeatMap {
    matrix: Matrix,
    measure: Measure,
    theme: Theme,
}

impl Task for DrawHeatMap {
    type Output = HeatMap;

    fn run(self, asker: &Asker) -> Result<HeatMap, Failure> {
        Ok(HeatMap::new(asker.ask(self.matrix)?, self.measure, &self.theme))
    }
}

#[derive(Default)]
pub struct MatrixPanel {
    pub table: PagedTable,
    measure: Measure,
    heat_maps: Latest<DrawHeatMap>,
    texture: Texture,
}

impl MatrixPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let mut split = Split::side_by_side(ui, 0.58);
        self.table.ui(&mut split.second, frame, TableKind::Matrix, why_empty::MESSAGES);
        self.heat_map(&mut split.first, frame);
    }

    fn heat_map(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let room = ui.max_rect();
        ui.radio_value(&mut self.measure, Measure::Count, "Count").on_hover_text("Messages sent");
        ui.radio_value(&mut self.measure, Measure::Bytes, "Bytes").on_hover_text("Bytes sent");
        ui.radio_value(&mut self.measure, Measure::Time, "Time").on_hover_text("Time from send to receive, summed");
        let free = Rect::from_min_max(room.min + vec2(135.0, 28.0), room.max - vec2(90.0, 4.0));
        // Wider than high where the panel is low, so that the cells stay large enough to point at.
        let size = vec2(free.width().min(free.height() * 2.0), free.height()).max(vec2(8.0, 8.0));
        let plot = Rect::from_min_size(free.min, size);
        let matrix = Matrix { subject: frame.subject(), most_bins: (plot.size().min_elem() / 2.0) as usize };
        let last = frame.ask(&mut self.heat_maps, DrawHeatMap { matrix, measure: self.measure, theme: frame.theme });
        let Some(heat) = last.as_ref().map(|last| &last.answer).filter(|heat| !heat.is_empty()) else { return };
        self.texture.paint(ui.painter(), plot, &heat.image);
        ui.painter().rect_stroke(plot, 0.0, (1.0, rgba(frame.theme.rule)), egui::StrokeKind::Outside);
        axes(ui, frame.catalogue(), heat, plot);
        let beside = Rect::from_min_size(plot.right_top() + vec2(12.0, 0.0), vec2(10.0, plot.height()));
        scale(ui, &frame.catalogue().clock, heat, beside);
        pointer(ui, frame, heat, plot);
    }
}

fn label(ui: &egui::Ui, at: Pos2, anchor: Align2, text: impl ToString) {
    ui.painter().text(at, anchor, text, FontId::proportional(11.0), ui.visuals().weak_text_color());
}

struct AxisMark {
    offset: f32,
    rank: u32,
}

/// The ranks to name along an axis of this `length`, at least `spacing` points apart.
fn axis_marks(catalogue: &Catalogue, heat: &HeatMap, length: f32, spacing: f32) -> Vec<AxisMark> {
    let places = (heat.bins() * heat.bin(0).len()) as f32;
    let step = round_step(f64::from(places * spacing / length).max(1.0)) as usize;
    let mark = |place: usize| AxisMark {
        offset: (place as f32 + 0.5) / places * length,
        rank: catalogue.processes[heat.processes[place]].rank,
    };
    (0..heat.processes.len()).step_by(step).map(mark).collect()
}

fn axes(ui: &egui::Ui, catalogue: &Catalogue, heat: &HeatMap, plot: Rect) {
    for AxisMark { offset, rank } in axis_marks(catalogue, heat, plot.width(), 36.0) {
        label(ui, plot.min + vec2(offset, -2.0), Align2::CENTER_BOTTOM, rank);
    }
    for AxisMark { offset, rank } in axis_marks(catalogue, heat, plot.height(), 16.0) {
        label(ui, plot.min + vec2(-4.0, offset.max(5.0)), Align2::RIGHT_CENTER, rank);
    }
    label(ui, plot.center_top() - vec2(0.0, 15.0), Align2::CENTER_BOTTOM, "To rank");
    let colour = ui.visuals().weak_text_color();
    let title = ui.painter().layout_no_wrap("From rank".into(), FontId::proportional(11.0), colour);
    let widest = catalogue.processes.last().map_or(0.0, |last| font::width(&last.rank.to_string(), 11.0));
    let corner = plot.left_center() + vec2(-widest - 8.0 - title.size().y, title.size().x / 2.0);
    ui.painter().add(egui::epaint::TextShape::new(corner, title, colour).with_angle(-std::f32::consts::FRAC_PI_2));
}

fn scale(ui: &egui::Ui, clock: &Clock, heat: &HeatMap, rect: Rect) {
    const STEPS: usize = 32;
    let y = |step: usize| rect.bottom() - rect.height() * step as f32 / STEPS as f32;
    for step in 0..STEPS {
        let colour = rgba(ramp(step as f32 / (STEPS - 1) as f32));
        ui.painter().rect_filled(Rect::from_x_y_ranges(rect.x_range(), y(step + 1)..=y(step)), 0.0, colour);
    }
    label(ui, rect.right_top() + vec2(4.0, 0.0), Align2::LEFT_TOP, heat.measure.format(heat.most, clock));
    label(ui, rect.right_bottom() + vec2(4.0, 0.0), Align2::LEFT_BOTTOM, heat.measure.format(0, clock));
}

fn pointer(ui: &egui::Ui, frame: &mut FrameContext, heat: &HeatMap, plot: Rect) {
    let catalogue = frame.catalogue();
    let response = ui.interact(plot, ui.scope_id().with("heat"), Sense::click());
    name_area(&response, || "Heat map".into());
    let Some(pointer) = chart_pointer(ui, &response, plot, ChartCell { column: heat.bins(), row: heat.bins() }) else {
        return;
    };
    let share = (pointer - plot.min) / plot.size();
    let bin_at = |share: f32| ((share * heat.bins() as f32) as usize).min(heat.bins() - 1);
    let ranks = |bin: usize| text::shortened(&catalogue.rank_list(heat.processes[heat.bin(bin)].iter().copied()), 40);
    let sender = bin_at(share.y);
    let receiver = bin_at(share.x);
    let flow = heat.flow(sender, receiver);
    if let Some(flow) = flow {
        frame.lead(&response, &Lead::To(Target::Item(flow.slowest)));
    }
    let amounts = flow.map_or("nothing".into(), |flow| describe(&catalogue.clock, flow));
    let size = plot.size() / heat.bins() as f32;
    let cell = Rect::from_min_size(plot.min + size * vec2(receiver as f32, sender as f32), size);
    ui.painter().rect_stroke(cell, 0.0, (1.5, rgba(frame.theme.warning)), egui::StrokeKind::Outside);
    explain_point(&response, pointer, format!("Rank {} to rank {}: {amounts}", ranks(sender), ranks(receiver)));
}

fn describe(clock: &Clock, flow: &Flow) -> String {
    let time = if flow.is_timed { format!(", {} in flight", clock.duration(flow.ticks)) } else { String::new() };
    format!("{}, {}{time}\n{LEAD_HINT}", text::counted(flow.messages, "message"), text::bytes(flow.bytes))
}
