//! The lanes as one image, with labels where calls are wide enough.
//!
//! On software OpenGL, 64 lanes cost 155 ms a frame as rectangles and 8 ms as a texture.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::counters::{self, Scale};
use super::scene::{Align, Area, Image, Scene, Shape, point};
use super::{Geometry, Theme, font, marks, waiting};
use crate::legend::Colour;
use crate::query::Buckets;
use crate::query::Scope;
use crate::query::strips::{self, Cell};
use crate::trace::{FunctionId, IdVec, LaneId, Levels, Series, Span};
use crate::view::{Paint, Row, RowKind, Shading};

/// What all rows of one picture share.
pub struct Canvas<'a> {
    pub scope: &'a Scope,
    pub paint: &'a Paint,
    pub theme: &'a Theme,
    pub geometry: &'a Geometry,
    pub buckets: &'a Buckets,
    /// Pixels per point.
    pub scale: f32,
    pub shaded: Option<Shaded<'a>>,
}

/// The counter that is shown on all lanes, on one scale.
pub struct Shaded<'a> {
    by_lane: IdVec<LaneId, Option<&'a Series>>,
    is_heat: bool,
    pub scale: Scale,
}

impl<'a> Shaded<'a> {
    pub fn new(scope: &Scope, Shading { track, is_heat }: &'a Shading, span: Span) -> Option<Self> {
        let by_lane = track.by_lane(&scope.trace);
        let levels = scope
            .lanes
            .par_iter()
            .filter_map(|&lane| by_lane[lane])
            .map(|series| series.levels_in(span))
            .reduce(|| Levels::NONE, Levels::and);
        Some(Shaded { scale: Scale::covering(levels)?, by_lane, is_heat: *is_heat })
    }
}

pub fn colours(paint: &Paint, theme: &Theme) -> IdVec<FunctionId, Colour> {
    paint
        .colour_of
        .pairs()
        .map(|(id, &colour)| if paint.is_dimmed(id) { theme.dimmed(colour) } else { colour })
        .collect()
}

/// Paints each cell as a column of `pixels`: its layers from the top, and what is idle below them.
///
/// `colour_of` is given a layer's leading function, and that function's share of the layer.
pub fn paint_cells(cells: &[Cell], colour_of: impl Fn(FunctionId, u8) -> Colour, idle: Colour, pixels: &mut [Colour]) {
    let (width, height) = (cells.len(), pixels.len() / cells.len());
    for (x, cell) in cells.iter().enumerate() {
        if x > 0 && *cell == cells[x - 1] {
            pixels.chunks_exact_mut(width).for_each(|line| line[x] = line[x - 1]);
            continue;
        }
        let layers = (0..3).filter(|&layer| cell.shares[layer] > 0);
        let layers = layers.map(|layer| (cell.shares[layer], colour_of(cell.functions[layer], cell.leads[layer])));
        // In 255ths of a pixel, so that a boundary between layers blends within the pixel that it crosses.
        let mut top = 0;
        for (share, colour) in layers.chain([(u8::MAX, idle)]) {
            let bottom = (top + usize::from(share) * height).min(255 * height);
            for y in top / 255..bottom.div_ceil(255) {
                let (pixel, above) = (&mut pixels[y * width + x], top.saturating_sub(y * 255));
                *pixel = if above == 0 {
                    colour
                } else {
                    colour.mixed(*pixel, above as f32 / (bottom - y * 255).min(255) as f32)
                };
            }
            top = bottom;
        }
    }
}

/// A stretch of cells that one function fills.
struct Run {
    cells: Range<usize>,
    function: FunctionId,
    /// Otherwise it is many calls, each too short to make out.
    is_one_call: bool,
}

fn runs(cells: &[Cell]) -> Vec<Run> {
    const NARROWEST_CALL: usize = 5;
    let (mut runs, mut end) = (Vec::<Run>::new(), 0);
    for piece in cells.chunk_by(|_, next| !next.has_edge) {
        let (cells, is_one_call) = (end..end + piece.len(), piece.len() >= NARROWEST_CALL);
        end = cells.end;
        let Some(function) = piece.last().and_then(Cell::filled_by) else { continue };
        match runs.last_mut() {
            Some(run)
                if !is_one_call && !run.is_one_call && (run.cells.end, run.function) == (cells.start, function) =>
            {
                run.cells.end = end
            }
            _ => runs.push(Run { cells, function, is_one_call }),
        }
    }
    runs
}

impl Canvas<'_> {
    pub fn draw(&self) -> Scene {
        let (layout, scroll, width) = (&self.geometry.layout, self.geometry.scroll, self.buckets.count());
        let height = self.pixel(layout.viewport_height.min(layout.height())).max(1) as usize;
        let (mut pixels, colour_of) = (vec![self.theme.background; width * height], colours(self.paint, self.theme));
        let (mut rest, mut painted) = (pixels.as_mut_slice(), 0);
        let mut lines_of = |row: usize| {
            let (whole, visible) = (layout.extent(row, scroll), layout.visible_extent(row, scroll));
            let top = (self.pixel(visible.start).max(0) as usize).clamp(painted, height);
            let bottom = (self.pixel(visible.end).max(0) as usize).clamp(top, height);
            _ = rest.split_off_mut(..(top - painted) * width);
            painted = bottom;
            (
                row,
                (top as i64 - self.pixel(whole.start)).max(0) as usize,
                rest.split_off_mut(..(bottom - top) * width).unwrap_or_default(),
            )
        };
        let rows: Vec<_> = layout.visible_rows(scroll).map(&mut lines_of).collect();
        let labels: Vec<_> =
            rows.into_par_iter().map(|(row, hidden, lines)| self.draw_row(row, hidden, lines, &colour_of)).collect();

        let covered = self.buckets.whole();
        let xs = self.geometry.exact_x(covered.start) as f32..self.geometry.exact_x(covered.end) as f32;
        let image = Shape::Image(Area::new(xs, 0.0..height as f32 / self.scale), Arc::new(Image { width, pixels }));
        Scene([image].into_iter().chain(labels.into_iter().flat_map(|scene| scene.0)).collect())
    }

    fn pixel(&self, points: f32) -> i64 {
        (points * self.scale).round() as i64
    }

    /// Paints a row's `lines`, which follow `hidden` ones that have scrolled away, and returns its labels.
    fn draw_row(
        &self,
        index: usize,
        hidden: usize,
        lines: &mut [Colour],
        colour_of: &IdVec<FunctionId, Colour>,
    ) -> Scene {
        let (layout, width) = (&self.geometry.layout, self.buckets.count());
        let (row, extent) = (&layout.rows[index].row, layout.extent(index, self.geometry.scroll));
        let gap = match extent.end - extent.start {
            _ if row.level().is_some() => 1.0,
            28.0.. => 4.0,
            18.0.. => 2.0,
            4.0.. => 1.0,
            _ => 0.0,
        };
        let height = (self.pixel(extent.end) - self.pixel(extent.start) - self.pixel(gap)).max(0) as usize;
        let shaded = self.shaded.as_ref().filter(|_| row.kind != RowKind::Counter);
        let representatives = self.paint.representatives(self.scope, row, self.geometry.span);
        let lanes_with_calls =
            if row.plot.is_some() || shaded.is_some_and(|shaded| shaded.is_heat) { &[][..] } else { &representatives };
        let cells =
            strips::strip_for_pixels(self.scope, lanes_with_calls, row.level(), self.buckets, &self.paint.class_of);
        let mut bar = vec![self.theme.idle; width * height];
        let idle = if row.level().is_some_and(|level| level > 1) { self.theme.background } else { self.theme.idle };
        paint_cells(&cells, |function, lead| self.layer_colour(function, lead, colour_of), idle, &mut bar);
        let runs = if row.lane().is_some() { runs(&cells) } else { Vec::new() };
        self.separate_calls(&runs, &mut bar);
        if self.paint.shows_waiting {
            waiting::paint_shares(self.scope, lanes_with_calls, row.level(), self.buckets, &mut bar);
        } else if !lanes_with_calls.is_empty() {
            waiting::hatch(
                self.scope,
                row,
                (self.buckets, self.geometry.width * self.scale / width as f32, self.scale),
                &mut bar,
            );
        }
        if let Some(lane) = row.lane().filter(|_| row.has_marks() && !lanes_with_calls.is_empty()) {
            marks::paint(self.scope, lane, (self.buckets, self.scale), self.theme, &mut bar);
        }
        let caption = self.draw_counter(row, shaded, &mut bar);

        let (mut labels, ys) = (Scene::default(), extent.start..extent.end - gap);
        let visible = layout.visible_extent(index, self.geometry.scroll);
        let middle = ys.start.midpoint(ys.end);
        let size = Some((ys.end - ys.start).min(12.0))
            .filter(|&size| size >= 8.5 && (visible.start + 4.0..visible.end - 4.0).contains(&middle));
        let mut label = |span: Span, name: &str, colour: Colour| {
            let xs = self.geometry.x(span.start).max(0.0)..self.geometry.x(span.end).min(self.geometry.width);
            let fitted = size
                .filter(|_| xs.end - xs.start > 24.0)
                .and_then(|size| Some((font::fitted(name, size, xs.end - xs.start - 7.0)?, size)));
            if let Some((text, size)) = fitted {
                labels.text(point(xs.start.midpoint(xs.end), middle), Align::Centre, text, size, colour);
            }
        };
        for Run { cells, function, is_one_call } in runs {
            let ink = if self.paint.shows_waiting || shaded.is_some() {
                self.theme.text
            } else if self.paint.is_dimmed(function) {
                self.theme.weak_text
            } else {
                colour_of[function].legible_ink()
            };
            let (name, span) = (self.scope.trace.functions[function].label(), self.buckets.span(cells.clone()));
            if is_one_call || cells.len() < 300 {
                label(span, name, ink);
            } else {
                label(span, &format!("{}  (many calls)", crate::text::shortened(name, 200)), ink);
            }
        }
        self.mark_gaps(row, &mut bar, &mut label);
        if let Some((caption, size)) = caption.zip(size) {
            let (size, y) = (size.min(11.0), (ys.start + 7.0).max(visible.start + 6.0).min(middle));
            labels.fill(
                Area::new(0.0..font::width(&caption, size) + 8.0, y - size * 0.6..y + size * 0.6),
                self.theme.background.with_opacity(0.75),
            );
            labels.text(point(4.0, y), Align::Left, caption, size, self.theme.text);
        }
        lines.iter_mut().zip(bar.iter().skip(hidden * width)).for_each(|(pixel, &painted)| *pixel = painted);
        labels
    }

    /// Paints the row's counter, if it has one, and returns the caption for a plot on its own scale.
    fn draw_counter(&self, row: &Row, shaded: Option<&Shaded>, bar: &mut [Colour]) -> Option<String> {
        const THINNEST_PLOT: f32 = 10.0;
        let is_thin = ((bar.len() / self.buckets.count()) as f32) < THINNEST_PLOT * self.scale;
        let series: Vec<_> = match shaded {
            Some(shaded) => row.lanes.iter().filter_map(|&lane| shaded.by_lane[lane]).collect(),
            None => vec![&row.plot.as_ref()?.series],
        };
        let levels = counters::levels(&series, self.buckets);
        let scale = shaded
            .map(|shaded| shaded.scale)
            .or_else(|| Scale::covering(levels.iter().flatten().copied().fold(Levels::NONE, Levels::and)))?;
        match shaded.map(|shaded| shaded.is_heat) {
            Some(false) => counters::paint_plot(&levels, scale, self.theme, false, bar),
            None if !is_thin => counters::paint_plot(&levels, scale, self.theme, true, bar),
            _ => counters::paint_heat(&levels, scale, self.theme.idle, bar),
        }
        row.plot.as_ref().filter(|_| shaded.is_none()).map(|plot| scale.describe(&plot.name, &plot.unit))
    }

    /// Where no function has much of a layer, the leader is a matter of chance, and its group's colour is truer.
    fn layer_colour(&self, function: FunctionId, lead: u8, colour_of: &IdVec<FunctionId, Colour>) -> Colour {
        const DOMINANT: u8 = 100;
        const ONE_OF_MANY: u8 = 30;
        if lead >= DOMINANT || self.paint.has_emphasis {
            return colour_of[function];
        }
        self.paint.group_colour_of[function]
            .mixed(colour_of[function], f32::from(lead.saturating_sub(ONE_OF_MANY)) / f32::from(DOMINANT - ONE_OF_MANY))
    }

    /// Darkens the first column of each wide call, so that neighbours of one colour stay apart.
    fn separate_calls(&self, runs: &[Run], bar: &mut [Colour]) {
        let width = self.buckets.count();
        let columns_are_pixels = width as f32 >= self.geometry.width * self.scale / 2.0;
        for run in runs.iter().filter(|run| columns_are_pixels && run.is_one_call && run.cells.start > 0) {
            bar.iter_mut()
                .skip(run.cells.start)
                .step_by(width)
                .for_each(|pixel| *pixel = pixel.mixed(Colour::BLACK, 0.3));
        }
    }

    /// Hatches the spans in which nothing was measured, and what follows the end of a damaged file.
    fn mark_gaps(&self, row: &Row, bar: &mut [Colour], label: &mut impl FnMut(Span, &str, Colour)) {
        let (window, width) = (self.buckets.whole(), self.buckets.count());
        let mut marks = Vec::new();
        for lane in row.lanes.iter().map(|&lane| &self.scope.trace.lanes[lane]) {
            let mut mark = |span: Span, colour| {
                marks.resize(width, None);
                let first = self.buckets.index_of(span.start);
                marks[first..=self.buckets.index_of(span.end).max(first + 1).min(width - 1)].fill(Some(colour));
            };
            for interruption in lane.interruptions.iter().filter(|interruption| interruption.span.touches(window)) {
                mark(interruption.span, self.theme.hatching(interruption.kind));
            }
            let unknown = Span { start: lane.extent.map_or(window.start, |extent| extent.end), end: window.end };
            if lane.incomplete && unknown.start <= window.end {
                mark(unknown, self.theme.warning.mixed(self.theme.idle, 0.7));
                if row.lane().is_some() && row.level().is_none_or(|level| level == 1) {
                    label(
                        unknown,
                        if lane.events == 0 {
                            "No data: its event file is missing or damaged"
                        } else {
                            "Data ends here: its event file is damaged"
                        },
                        self.theme.text,
                    );
                }
            }
        }
        let stripe = (3.0 * self.scale) as usize + 1;
        for (y, line) in bar.chunks_exact_mut(width).enumerate() {
            for (x, (pixel, mark)) in line.iter_mut().zip(&marks).enumerate() {
                let is_edge = x > 0 && marks[x - 1].is_none();
                *pixel = mark.filter(|_| is_edge || ((x + y) / stripe).is_multiple_of(2)).unwrap_or(*pixel);
            }
        }
    }
}
