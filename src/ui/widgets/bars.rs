//! A bar chart with a labelled scale.

use eframe::egui::{self, Align2, FontId, Rect, Sense, pos2};

use crate::legend::Colour;
use crate::render::{Theme, font};
use crate::ui::bench::LEAD_HINT;
use crate::ui::style::rgba;

pub struct Bars<'a> {
    pub title: &'a str,
    pub values: &'a [f64],
    pub colour: Colour,
    /// A value with its unit.
    pub format: &'a dyn Fn(f64) -> String,
    /// What stands under a bar.
    pub label: &'a dyn Fn(usize) -> String,
    pub tooltip: &'a dyn Fn(usize) -> String,
}

impl Bars<'_> {
    /// Fills the room left. Returns the bar under the pointer, with the chart's response.
    pub fn ui(&self, ui: &mut egui::Ui, theme: &Theme) -> Option<(usize, egui::Response)> {
        const SIZE: f32 = 11.0;
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK);
        super::name_area(&response, || self.title.into());
        let (area, most) = (response.rect, self.values.iter().copied().fold(0.0, f64::max));
        let put =
            |at, anchor, text: String, colour| painter.text(at, anchor, text, FontId::proportional(SIZE), rgba(colour));
        put(
            area.left_top(),
            Align2::LEFT_TOP,
            font::fitted(self.title, SIZE, area.width()).unwrap_or_default(),
            theme.text,
        );
        let left = area.left() + font::width(&(self.format)(most), SIZE) + 6.0;
        let plot = Rect::from_min_max(pos2(left, area.top() + 20.0), area.max - egui::vec2(4.0, 15.0));
        if self.values.is_empty() || !plot.is_positive() {
            put(area.center(), Align2::CENTER_CENTER, "None in this range".into(), theme.weak_text);
            return None;
        }
        for (y, value) in [(plot.top(), most), (plot.bottom(), 0.0)] {
            painter.hline(plot.x_range(), y, (1.0, rgba(theme.rule)));
            put(pos2(left - 4.0, y), Align2::RIGHT_CENTER, (self.format)(value), theme.weak_text);
        }
        // Where bars would be thinner than two points, each stands for several: dark to their least, light to their most.
        let per_bar = self.values.len().div_ceil((plot.width() / 2.0).max(1.0) as usize);
        let width = (plot.width() / self.values.len().div_ceil(per_bar) as f32).min(64.0);
        let (mut hovered, mut free_from) = (None, area.left());
        for (bar, values) in self.values.chunks(per_bar).enumerate() {
            let xs = egui::Rangef::new(left + bar as f32 * width, left + (bar + 1) as f32 * width);
            let (highest, top) =
                values.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            let is_hovered = response.hover_pos().is_some_and(|pointer| xs.contains(pointer.x));
            let colour = if is_hovered { self.colour.mixed(theme.text, 0.35) } else { self.colour };
            for (value, colour) in
                [(top, colour.mixed(theme.panel, 0.55)), (values.iter().copied().fold(top, f64::min), colour)]
            {
                let height = if value > 0.0 { (plot.height() * (value / most) as f32).max(1.0) } else { 0.0 };
                let rect = Rect::from_x_y_ranges(
                    xs.shrink(if width > 4.0 { 0.5 } else { 0.0 }),
                    plot.bottom() - height..=plot.bottom(),
                );
                painter.rect_filled(rect, 0.0, rgba(colour));
            }
            hovered = is_hovered.then_some(bar * per_bar + highest).or(hovered);
            let label = (self.label)(bar * per_bar);
            let half = font::width(&label, SIZE) / 2.0;
            if xs.center() - half >= free_from && xs.center() + half <= area.right() {
                free_from = put(pos2(xs.center(), plot.bottom() + 2.0), Align2::CENTER_TOP, label, theme.weak_text)
                    .right()
                    + 12.0;
            }
        }
        hovered.map(|bar| (bar, response.on_hover_text_at_pointer(format!("{}\n{LEAD_HINT}", (self.tooltip)(bar)))))
    }
}
