//! Callers above callees, each as wide as its inclusive time.

use eframe::egui::{self, Align2, FontId, Rect, Sense, vec2};
use model::query::{Flame, FlameGraph, Lead, Subject};
use model::{Catalogue, text};
use scene::font;

use crate::frame::FrameContext;
use crate::style::rgba;
use crate::widgets::{LEAD_HINT, chart_cursor, explain_point, name_area};
use crate::work::Latest;

const LEVEL_HEIGHT: f32 = 20.0;
const MOST_LEVELS: usize = 200;
const TEXT_SIZE: f32 = 12.0;

struct PlacedFlame<'a> {
    flame: &'a Flame,
    rect: Rect,
}

#[derive(Default)]
pub struct FlameChart {
    flames: Latest<FlameGraph>,
}

impl FlameChart {
    pub fn ui(&mut self, ui: &mut egui::Ui, frame: &mut FrameContext) {
        let origin = ui.cursor().min;
        let width = ui.available_width();
        // Rounded, so that resizing seldom asks.
        let least_share = 1.0 / (width.ceil() as usize).next_power_of_two() as f64;
        let question = FlameGraph {
            subject: Subject { with_analysis: false, ..frame.subject() },
            least_share,
            most_levels: MOST_LEVELS,
        };
        let Some(last) = frame.ask(&mut self.flames, question) else { return };
        let mut placed = Vec::new();
        for flame in last.answer.iter().filter(|flame| flame.share as f32 * width >= 1.0) {
            let corner = origin + vec2(flame.offset as f32 * width, flame.level as f32 * LEVEL_HEIGHT);
            let rect = Rect::from_min_size(corner, vec2(flame.share as f32 * width, LEVEL_HEIGHT));
            placed.push(PlacedFlame { flame, rect });
        }
        let height = placed.iter().map(|placed| placed.rect.bottom() - origin.y).fold(0.0, f32::max);
        let (response, painter) = ui.allocate_painter(vec2(width, height), Sense::click());
        name_area(&response, || "Flame graph".into());
        paint(&painter, frame, placed.iter().filter(|placed| ui.is_rect_visible(placed.rect)));
        placed.sort_by(|a, b| a.rect.left().total_cmp(&b.rect.left()));
        let on_level = |level| placed.iter().filter(move |placed| placed.flame.level == level);
        let pointed = match chart_cursor(ui, &response, (height / LEVEL_HEIGHT).round() as usize, |level| {
            on_level(level).count()
        }) {
            Some(cell) => on_level(cell.row).nth(cell.column),
            None => {
                placed.iter().find(|placed| response.hover_pos().is_some_and(|pointer| placed.rect.contains(pointer)))
            }
        };
        let Some(PlacedFlame { flame, rect }) = pointed else { return };
        if response.has_focus() && !ui.clip_rect().contains(rect.center()) {
            ui.scroll_to_rect(*rect, None);
        }
        painter.rect_stroke(*rect, 1.0, (1.5, rgba(frame.theme.ink)), egui::StrokeKind::Inside);
        frame.lead(&response, &Lead::To(flame.target.clone()));
        explain_point(&response, rect.center_bottom(), describe(frame.catalogue(), flame));
    }
}

fn paint<'a>(painter: &egui::Painter, frame: &FrameContext, flames: impl Iterator<Item = &'a PlacedFlame<'a>>) {
    let colour_of = frame.view.paint().colours(&frame.theme);
    for PlacedFlame { flame, rect } in flames {
        let colour = colour_of[flame.function];
        painter.rect_filled(rect.shrink(0.5), 1.0, rgba(colour));
        let name = frame.catalogue().functions[flame.function].label();
        if let Some(label) = font::fitted(name, TEXT_SIZE, rect.width() - 6.0) {
            let font = FontId::proportional(TEXT_SIZE);
            painter.text(rect.center(), Align2::CENTER_CENTER, label, font, rgba(colour.legible_ink()));
        }
    }
}

fn describe(catalogue: &Catalogue, flame: &Flame) -> String {
    format!(
        "{}\n{} inclusive ({}), {}\n{LEAD_HINT}",
        text::shortened(catalogue.functions[flame.function].label(), 600),
        catalogue.clock.duration(flame.inclusive_ticks),
        text::percent(flame.share),
        text::counted(flame.calls, "call")
    )
}
