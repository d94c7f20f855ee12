//! The POP efficiencies of the range, and over time.

use eframe::egui::{self, Align2, FontId, Painter, Pos2, Rect, RichText, Sense, pos2, vec2};
use model::query::{Efficiencies, Efficiency, Table, TableKind};
use model::{Catalogue, Clock, Colour, text};
use report::efficiency::{Figure, NO_EFFICIENCY, efficiency_lines};
use report::findings::{Trimmed, describe_range};
use scene::{Command, Theme};

use crate::frame::{FrameContext, Request, effect_of_click};
use crate::lookup::Effect;
use crate::style::rgba;
use crate::widgets::{ChartCell, Split, chart_pointer, explain_point, name_area, placeholder, scroll_by_keys};
use crate::work::Latest;

const PARTS: usize = 40;

struct Curve {
    figure: Figure,
    colour: Colour,
    thickness: f32,
}

const CURVES: [Curve; 4] = [
    Curve { figure: Figure::Hybrid, colour: Colour::rgb(0xcc79a7), thickness: 3.5 },
    Curve { figure: Figure::Parallel, colour: Colour::rgb(0x3f88c5), thickness: 3.5 },
    Curve { figure: Figure::LoadBalance, colour: Colour::rgb(0xe69f00), thickness: 1.5 },
    Curve { figure: Figure::Communication, colour: Colour::rgb(0x009e73), thickness: 1.5 },
];

#[derive(Default)]
pub struct EfficiencyPanel {
    efficiencies: Latest<Efficiencies>,
    counts_start_up: bool,
}

impl EfficiencyPanel {
    /// The figures that are on screen.
    pub fn table(&self) -> Option<Table> {
        Some(Table::whole(self.efficiencies.last()?.question.subject.clone(), TableKind::Efficiency { parts: PARTS }))
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let catalogue = frame.catalogue();
        let focus = frame.view.focus().within(catalogue.clock.run);
        let trimmed = focus.within(catalogue.after_start_up);
        let span = if self.counts_start_up || trimmed.ticks() == 0 { focus } else { trimmed };
        let question = Efficiencies { subject: frame.view.subject(span), parts: PARTS };
        let Some(last) = frame.ask(&mut self.efficiencies, question) else { return placeholder(ui, "Counting…") };
        let Some((whole, parts)) = last.answer.split_first() else { return placeholder(ui, NO_EFFICIENCY) };
        let range = Trimmed { span: whole.span, asked: if span == focus { whole.span } else { focus } };
        let mut split = Split::side_by_side(ui, 0.6);
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut split.first, |ui| {
            egui::Grid::new("figures").num_columns(3).spacing([10.0, 1.0]).show(ui, |ui| figures(ui, frame, whole));
            ui.weak(format!("{}.", describe_range(&catalogue.clock, range)));
            scroll_by_keys(ui);
            if catalogue.after_start_up != catalogue.clock.run {
                ui.checkbox(&mut self.counts_start_up, "Count start-up and shut-down")
                    .on_hover_text("MPI_Init and MPI_Finalize can dwarf a short run");
            }
        });
        over_time(&mut split.second, frame, parts);
    }
}

fn figures(ui: &mut egui::Ui, frame: &FrameContext, whole: &Efficiency) {
    for line in efficiency_lines(frame.catalogue(), whole) {
        let curve = CURVES.iter().find(|curve| curve.figure == line.figure);
        let colour = curve.map_or(frame.theme.text, |curve| curve.colour.mixed(frame.theme.text, 0.25));
        ui.label(RichText::new(text::percent(line.share)).size(16.0).color(rgba(colour)));
        ui.label(line.figure.name());
        ui.add(egui::Label::new(RichText::new(line.meaning).weak()).truncate());
        ui.end_row();
    }
}

struct Chart<'a> {
    painter: Painter,
    theme: Theme,
    plot: Rect,
    /// Never empty.
    parts: &'a [Efficiency],
}

impl Chart<'_> {
    fn part_width(&self) -> f32 {
        self.plot.width() / self.parts.len() as f32
    }

    /// Where a part starts.
    fn x(&self, part: usize) -> f32 {
        self.plot.left() + part as f32 * self.part_width()
    }

    fn y(&self, share: f64) -> f32 {
        self.plot.bottom() - self.plot.height() * share as f32
    }

    fn label(&self, at: Pos2, anchor: Align2, words: String) {
        self.painter.text(at, anchor, words, FontId::proportional(11.0), rgba(self.theme.weak_text));
    }

    fn paint_axes(&self, clock: &Clock) {
        let plot = self.plot;
        for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
            self.painter.hline(plot.x_range(), self.y(share), (1.0, rgba(self.theme.rule)));
            self.label(pos2(plot.left() - 4.0, self.y(share)), Align2::RIGHT_CENTER, format!("{}%", share * 100.0));
        }
        let first = self.parts[0].span;
        let last = self.parts[self.parts.len() - 1].span;
        let instant = |tick| clock.instant(tick, first.ticks() / 10);
        self.label(plot.left_bottom() + vec2(0.0, 3.0), Align2::LEFT_TOP, instant(first.start));
        self.label(plot.right_bottom() + vec2(0.0, 3.0), Align2::RIGHT_TOP, instant(last.end));
    }

    fn paint_curve(&self, curve: &Curve) {
        let mut corners = Vec::new();
        for (nth, part) in self.parts.iter().enumerate() {
            let Some(y) = curve.figure.share(part).map(|share| self.y(share)) else { continue };
            corners.extend([pos2(self.x(nth), y), pos2(self.x(nth + 1), y)]);
        }
        self.painter.line(corners, egui::Stroke::new(curve.thickness, rgba(curve.colour)));
    }

    /// Lights up the part at `x`, and returns it.
    fn hover(&self, x: f32) -> &Efficiency {
        let nth = (((x - self.plot.left()) / self.part_width()) as usize).min(self.parts.len() - 1);
        let lit = self.plot.with_min_x(self.x(nth)).with_max_x(self.x(nth + 1));
        self.painter.rect_filled(lit, 0.0, rgba(self.theme.accent.with_opacity(0.15)));
        &self.parts[nth]
    }
}

fn over_time(ui: &mut egui::Ui, frame: &mut FrameContext, parts: &[Efficiency]) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click());
    name_area(&response, || "Efficiency over time".into());
    let plot = Rect::from_min_max(response.rect.min + vec2(36.0, 8.0), response.rect.max - vec2(6.0, 17.0));
    if parts.is_empty() || !plot.is_positive() {
        return;
    }
    let chart = Chart { painter, theme: frame.theme, plot, parts };
    chart.paint_axes(&frame.catalogue().clock);
    for curve in &CURVES {
        chart.paint_curve(curve);
    }
    let Some(pointer) = chart_pointer(ui, &response, plot, ChartCell { column: parts.len(), row: 1 }) else { return };
    let part = chart.hover(pointer.x);
    if response.clicked() {
        frame.request(Request::Point { lane: part.busiest, time: Some(part.span.tick_at(0.5)) });
    }
    if effect_of_click(&response) == Some(Effect::Reveal) {
        frame.apply(Command::Show(part.span));
    }
    explain_point(&response, pointer, describe(frame.catalogue(), part));
}

fn describe(catalogue: &Catalogue, part: &Efficiency) -> String {
    let range = describe_range(&catalogue.clock, Trimmed { span: part.span, asked: part.span });
    let lines =
        efficiency_lines(catalogue, part).map(|line| format!("{} {}", line.figure.name(), text::percent(line.share)));
    format!(
        "{range}\n{}\nClick to mark the busiest rank, double-click or Enter to zoom in",
        Vec::from_iter(lines).join("\n")
    )
}
