//! A bar chart with a labelled scale.

use eframe::egui::{self, Align2, FontId, Painter, Pos2, Rangef, Rect, Sense, pos2, vec2};
use model::Colour;
use scene::{Theme, font};

use super::basics::{LEAD_HINT, name_area};
use super::chart_cursor::{ChartCell, chart_pointer, explain_point};
use crate::style::rgba;

const TEXT_SIZE: f32 = 11.0;

/// One that stands for several values is dark to their least, and light to their most.
#[derive(Clone, Copy)]
pub struct Bar {
    pub least: f64,
    pub most: f64,
}

impl Bar {
    pub fn of(value: f64) -> Self {
        Bar { least: value, most: value }
    }

    fn union(bars: &[Bar]) -> Self {
        let least = bars.iter().map(|bar| bar.least).fold(f64::INFINITY, f64::min);
        Bar { least, most: bars.iter().map(|bar| bar.most).fold(0.0, f64::max) }
    }
}

pub struct BarChart<'a> {
    pub title: &'a str,
    pub bars: &'a [Bar],
    pub colour: Colour,
    /// A value with its unit.
    pub format: &'a dyn Fn(f64) -> String,
    /// What stands under a bar.
    pub label: &'a dyn Fn(usize) -> String,
    pub tooltip: &'a dyn Fn(usize) -> String,
}

pub struct HoveredBar {
    pub index: usize,
    /// The chart's.
    pub response: egui::Response,
}

struct Plot<'a> {
    painter: Painter,
    theme: &'a Theme,
    rect: Rect,
    /// The value at the top.
    most: f64,
}

impl Plot<'_> {
    fn text(&self, at: Pos2, anchor: Align2, text: String, colour: Colour) -> Rect {
        self.painter.text(at, anchor, text, FontId::proportional(TEXT_SIZE), rgba(colour))
    }

    fn bar(&self, xs: Rangef, bar: Bar, colour: Colour) {
        let bottom = self.rect.bottom();
        for (value, colour) in [(bar.most, colour.mixed(self.theme.panel, 0.55)), (bar.least, colour)] {
            let height = if value > 0.0 { (self.rect.height() * (value / self.most) as f32).max(1.0) } else { 0.0 };
            self.painter.rect_filled(Rect::from_x_y_ranges(xs, bottom - height..=bottom), 0.0, rgba(colour));
        }
    }
}

impl BarChart<'_> {
    /// Fills the room left.
    pub fn ui(&self, ui: &mut egui::Ui, theme: &Theme) -> Option<HoveredBar> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click());
        name_area(&response, || self.title.into());
        let area = response.rect;
        let most = Bar::union(self.bars).most;
        let left = area.left() + font::width(&(self.format)(most), TEXT_SIZE) + 6.0;
        let rect = Rect::from_min_max(pos2(left, area.top() + 20.0), area.max - vec2(4.0, 15.0));
        let plot = Plot { painter, theme, rect, most };
        let title = font::fitted(self.title, TEXT_SIZE, area.width()).unwrap_or_default();
        plot.text(area.left_top(), Align2::LEFT_TOP, title, theme.text);
        if self.bars.is_empty() || !rect.is_positive() {
            plot.text(area.center(), Align2::CENTER_CENTER, "None in this range".into(), theme.weak_text);
            return None;
        }
        for (y, value) in [(rect.top(), most), (rect.bottom(), 0.0)] {
            plot.painter.hline(rect.x_range(), y, (1.0, rgba(theme.rule)));
            plot.text(pos2(left - 4.0, y), Align2::RIGHT_CENTER, (self.format)(value), theme.weak_text);
        }
        let slots = self.bars.len().div_ceil(self.bars_per_slot(&plot));
        let used = rect.with_max_x(rect.left() + slots as f32 * self.slot_width(&plot));
        let pointer = chart_pointer(ui, &response, used, ChartCell { column: slots, row: 1 });
        let index = self.paint_bars(&plot, area, pointer)?;
        explain_point(&response, pointer?, format!("{}\n{LEAD_HINT}", (self.tooltip)(index)));
        Some(HoveredBar { index, response })
    }

    /// Bars that would be thinner than two points are merged.
    fn bars_per_slot(&self, plot: &Plot) -> usize {
        self.bars.len().div_ceil((plot.rect.width() / 2.0).max(1.0) as usize)
    }

    fn slot_width(&self, plot: &Plot) -> f32 {
        (plot.rect.width() / self.bars.len().div_ceil(self.bars_per_slot(plot)) as f32).min(64.0)
    }

    /// Returns the highest of those under the pointer.
    fn paint_bars(&self, plot: &Plot, area: Rect, pointer: Option<Pos2>) -> Option<usize> {
        let per_slot = self.bars_per_slot(plot);
        let width = self.slot_width(plot);
        let gap = if width > 4.0 { 0.5 } else { 0.0 };
        let mut hovered = None;
        let mut free_from = area.left();
        for (slot, bars) in self.bars.chunks(per_slot).enumerate() {
            let first = slot * per_slot;
            let xs = Rangef::new(plot.rect.left() + slot as f32 * width, plot.rect.left() + (slot + 1) as f32 * width);
            let mut colour = self.colour;
            if pointer.is_some_and(|pointer| xs.contains(pointer.x)) {
                colour = colour.mixed(plot.theme.text, 0.35);
                hovered = (first..first + bars.len()).max_by(|&a, &b| self.bars[a].most.total_cmp(&self.bars[b].most));
            }
            plot.bar(xs.shrink(gap), Bar::union(bars), colour);
            let label = (self.label)(first);
            let half = font::width(&label, TEXT_SIZE) / 2.0;
            if xs.center() - half >= free_from && xs.center() + half <= area.right() {
                let at = pos2(xs.center(), plot.rect.bottom() + 2.0);
                free_from = plot.text(at, Align2::CENTER_TOP, label, plot.theme.weak_text).right() + 12.0;
            }
        }
        hovered
    }
}
