//! The communication matrix: a heat map with labelled axes and a scale, and its table.

use eframe::egui::{self, Align2, FontId, Rect, Sense, pos2, vec2};

use crate::render::Theme;
use crate::render::heat::{Heat, Measure, ramp};
use crate::render::ruler::round_step;
use crate::report::why_empty;
use crate::report::{Target, tables};
use crate::text;
use crate::ui::bench::{Bench, LEAD_HINT, Subject};
use crate::ui::canvas::Texture;
use crate::ui::job::Latest;
use crate::ui::style::rgba;
use crate::ui::widgets::name_area;
use crate::ui::widgets::table::Report;

const LABEL_SIZE: f32 = 11.0;

#[derive(Default)]
pub struct MatrixPanel {
    pub report: Report,
    measure: Measure,
    heat: Latest<(Subject, Measure, usize, Theme), Heat>,
    texture: Texture,
}

fn label(ui: &egui::Ui, at: egui::Pos2, anchor: Align2, text: impl ToString) {
    ui.painter().text(at, anchor, text, FontId::proportional(LABEL_SIZE), ui.visuals().weak_text_color());
}

impl MatrixPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let [mut map, mut table] = super::split(ui, 0.58);
        self.report.ui(&mut table, bench, tables::matrix, why_empty::MESSAGES);
        let room = map.max_rect();
        let choices = [
            (Measure::Count, "Count", "Messages sent"),
            (Measure::Bytes, "Bytes", "Bytes sent"),
            (Measure::Time, "Time", "Time from send to receive, summed"),
        ];
        for (measure, name, hint) in choices {
            map.radio_value(&mut self.measure, measure, name).on_hover_text(hint);
        }
        let free = Rect::from_min_max(room.min + vec2(135.0, 16.0), room.max - vec2(90.0, 4.0));
        // Wider than high where the panel is low, so that the cells stay large enough to point at.
        let plot = Rect::from_min_size(
            free.min,
            vec2(free.width().min(free.height() * 2.0), free.height()).max(vec2(8.0, 8.0)),
        );
        let question = (bench.subject(), self.measure, (plot.size().min_elem() / 2.0) as usize, bench.theme);
        let heat = bench.ask(&mut self.heat, question, |((scope, span), measure, bins, theme)| {
            Heat::new(&scope, span, measure, bins, &theme)
        });
        if let Some(heat) = heat.filter(|heat| !heat.cells.is_empty()) {
            self.texture.paint(map.painter(), plot, &heat.image);
            map.painter().rect_stroke(plot, 0.0, (1.0, rgba(bench.theme.rule)), egui::StrokeKind::Outside);
            axes(&map, bench, &heat, plot);
            scale(
                &map,
                bench,
                &heat,
                Rect::from_min_size(plot.right_top() + vec2(12.0, 0.0), vec2(10.0, plot.height())),
            );
            point(&map, bench, &heat, plot);
        }
    }
}

fn axes(ui: &egui::Ui, bench: &Bench, heat: &Heat, plot: Rect) {
    let places = (heat.bins() * heat.bin(0).len()) as f32;
    for (length, room) in [(plot.width(), 36.0), (plot.height(), 16.0)] {
        let step = round_step(f64::from(places * room / length).max(1.0)) as usize;
        for (place, &process) in heat.processes.iter().enumerate().step_by(step) {
            let (offset, rank) = ((place as f32 + 0.5) / places * length, bench.trace().processes[process].rank);
            match room > 20.0 {
                true => label(ui, plot.min + vec2(offset, -2.0), Align2::CENTER_BOTTOM, rank),
                false => label(ui, plot.min + vec2(-4.0, offset.max(5.0)), Align2::RIGHT_CENTER, rank),
            }
        }
    }
    label(ui, plot.min - vec2(10.0, 3.0), Align2::RIGHT_BOTTOM, "To rank");
    label(ui, pos2(plot.left() - 38.0, plot.bottom()), Align2::RIGHT_BOTTOM, "From rank");
}

fn scale(ui: &egui::Ui, bench: &Bench, heat: &Heat, rect: Rect) {
    const STEPS: usize = 32;
    for step in 0..STEPS {
        let y = |step: usize| rect.bottom() - rect.height() * step as f32 / STEPS as f32;
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(rect.x_range(), y(step + 1)..=y(step)),
            0.0,
            rgba(ramp(step as f32 / (STEPS - 1) as f32)),
        );
    }
    for (corner, anchor, value) in
        [(rect.right_top(), Align2::LEFT_TOP, heat.most), (rect.right_bottom(), Align2::LEFT_BOTTOM, 0)]
    {
        label(ui, corner + vec2(4.0, 0.0), anchor, heat.measure.format(value, &bench.trace().clock));
    }
}

fn point(ui: &egui::Ui, bench: &mut Bench, heat: &Heat, plot: Rect) {
    let (trace, response) = (bench.trace(), ui.interact(plot, ui.scope_id().with("heat"), Sense::CLICK));
    name_area(&response, || "Heat map".into());
    let Some(share) = response.hover_pos().map(|pointer| (pointer - plot.min) / plot.size()) else { return };
    let [row, column] = [share.y, share.x].map(|share| ((share * heat.bins() as f32) as usize).min(heat.bins() - 1));
    let [from, to] =
        [row, column].map(|bin| text::shortened(&trace.rank_list(heat.processes[heat.bin(bin)].iter().copied()), 40));
    let amounts = heat.cells.get(&(row, column)).map_or("nothing".into(), |flow| {
        bench.lead_to(&response, Target::Item(flow.slowest.1));
        let (count, time) = (text::counted(flow.messages, "message"), trace.clock.duration(flow.ticks));
        let time = if flow.is_timed { format!(", {time} in flight") } else { String::new() };
        format!("{count}, {}{time}\n{LEAD_HINT}", text::bytes(flow.bytes))
    });
    response.on_hover_text_at_pointer(format!("Rank {from} to rank {to}: {amounts}"));
}
