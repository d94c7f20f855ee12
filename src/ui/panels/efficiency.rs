//! The POP efficiencies of the range, and over time.

use std::sync::Arc;

use eframe::egui::{self, Align2, FontId, Rect, RichText, Sense, pos2, vec2};

use crate::legend::Colour;
use crate::query::efficiency::{Efficiency, efficiencies};
use crate::report::Table;
use crate::report::efficiency::{NO_EFFICIENCY, efficiency_lines, efficiency_table};
use crate::report::findings::{Trimmed, describe_range};
use crate::text;
use crate::ui::bench::{Bench, Request, Subject};
use crate::ui::job::Latest;
use crate::ui::style::rgba;
use crate::ui::widgets::{name_area, placeholder};
use crate::view::Command;

const PARTS: usize = 40;
/// In the order of [`efficiency_lines`].
const COLOURS: [Colour; 3] = [Colour::rgb(0x3f88c5), Colour::rgb(0xe69f00), Colour::rgb(0x009e73)];

#[derive(Default)]
pub struct EfficiencyPanel {
    /// The whole range, and then its parts.
    answer: Latest<Subject, Vec<Efficiency>>,
    has_start_up: bool,
    pub table: Option<Arc<dyn Table>>,
}

impl EfficiencyPanel {
    pub fn ui(&mut self, ui: &mut egui::Ui, bench: &mut Bench) {
        let (focus, after) = (bench.view.focus().within(bench.trace().clock.run), bench.view.after_start_up());
        let span = if self.has_start_up || focus.within(after).ticks() == 0 { focus } else { focus.within(after) };
        let ask = |(scope, span): Subject| [1, PARTS].map(|parts| efficiencies(&scope, span, parts)).concat();
        let Some(answer) = bench.ask(&mut self.answer, (bench.view.scope().clone(), span), ask) else {
            return placeholder(ui, "Counting…");
        };
        self.table = Some(efficiency_table(bench.view.scope(), answer.to_vec()).into());
        let Some((whole, parts)) = answer.split_first() else { return placeholder(ui, NO_EFFICIENCY) };
        let [mut figures, mut chart] = super::split(ui, 0.42);
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut figures, |ui| {
            egui::Grid::new("figures").spacing([10.0, 3.0]).show(ui, |ui| {
                for ((name, share, meaning), colour) in efficiency_lines(bench.trace(), whole).into_iter().zip(COLOURS)
                {
                    ui.label(
                        RichText::new(text::percent(share))
                            .size(21.0)
                            .color(rgba(colour.mixed(bench.theme.text, 0.25))),
                    );
                    ui.vertical(|ui| {
                        ui.spacing_mut().item_spacing.y = 0.0;
                        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                        ui.label(name);
                        ui.weak(meaning);
                    });
                    ui.end_row();
                }
            });
            ui.weak(format!(
                "{}.",
                describe_range(
                    bench.trace(),
                    Trimmed { span: whole.span, asked: if span == focus { whole.span } else { focus } }
                )
            ));
            crate::ui::widgets::scroll_by_keys(ui);
            if after != bench.trace().clock.run {
                ui.checkbox(&mut self.has_start_up, "Count start-up and shut-down")
                    .on_hover_text("MPI_Init and MPI_Finalize can dwarf a short run");
            }
        });
        over_time(&mut chart, bench, parts);
    }
}

fn over_time(ui: &mut egui::Ui, bench: &mut Bench, parts: &[Efficiency]) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK);
    name_area(&response, || "Efficiency over time".into());
    let (plot, theme, trace) = (
        Rect::from_min_max(response.rect.min + vec2(36.0, 8.0), response.rect.max - vec2(6.0, 17.0)),
        bench.theme,
        bench.trace(),
    );
    let (Some(first), Some(last), true) = (parts.first(), parts.last(), plot.is_positive()) else { return };
    let put = |at, anchor, words: String| {
        _ = painter.text(at, anchor, words, FontId::proportional(11.0), rgba(theme.weak_text))
    };
    let (y, width) = (|share: f64| plot.bottom() - plot.height() * share as f32, plot.width() / parts.len() as f32);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        painter.hline(plot.x_range(), y(share), (1.0, rgba(theme.rule)));
        put(pos2(plot.left() - 4.0, y(share)), Align2::RIGHT_CENTER, format!("{}%", share * 100.0));
    }
    for (corner, anchor, tick) in [
        (plot.left_bottom(), Align2::LEFT_TOP, first.span.start),
        (plot.right_bottom(), Align2::RIGHT_TOP, last.span.end),
    ] {
        put(corner + vec2(0.0, 3.0), anchor, trace.clock.instant(tick, first.span.ticks() / 10));
    }
    let figures = [Efficiency::parallel, Efficiency::load_balance, Efficiency::communication];
    for ((figure, colour), thickness) in figures.into_iter().zip(COLOURS).zip([3.5, 1.5, 1.5]) {
        let corners = parts.iter().enumerate().flat_map(|(nth, part)| {
            [nth, nth + 1].map(|edge| pos2(plot.left() + edge as f32 * width, y(figure(part))))
        });
        painter.line(corners.collect(), egui::Stroke::new(thickness, rgba(colour)));
    }
    let Some(nth) =
        response.hover_pos().map(|pointer| (((pointer.x - plot.left()) / width) as usize).min(parts.len() - 1))
    else {
        return;
    };
    let (part, left) = (&parts[nth], plot.left() + nth as f32 * width);
    painter.rect_filled(plot.with_min_x(left).with_max_x(left + width), 0.0, rgba(theme.accent.with_opacity(0.15)));
    if response.clicked() {
        bench.requests.push(Request::Point { lane: part.busiest, time: Some(part.span.tick_at(0.5)) });
    }
    if response.double_clicked() {
        bench.apply(Command::Show(part.span));
    }
    let lines =
        efficiency_lines(trace, part).map(|(name, share, _)| format!("{name} {}", text::percent(share))).join("\n");
    response.on_hover_text_at_pointer(format!(
        "{}\n{lines}\nClick to mark the busiest rank, double-click to zoom in",
        describe_range(trace, Trimmed { span: part.span, asked: part.span })
    ));
}
