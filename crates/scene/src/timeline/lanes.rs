//! The lanes as one image, with labels where calls are wide enough.
//!
//! On software OpenGL, 64 lanes cost 155 ms a frame as rectangles and 8 ms as a texture.

use model::query::{Buckets, RowData, RowKind};
use model::{Colour, FunctionId, IndexVec, Topology, text};
use rayon::prelude::*;

use super::calls::{self, Stretch};
use super::counters::{self, PlotStyle, Scale, SharedScale};
use super::labels::Labels;
use super::request::PictureRequest;
use super::{gaps, marks, waiting};
use crate::cells;
use crate::shapes::{Area, Image, Scene};
use crate::view::Row;

/// `data` has an item for each row on screen.
pub fn draw(request: &PictureRequest, buckets: &Buckets, shading: Option<SharedScale>, data: &[RowData]) -> Scene {
    let PictureRequest { geometry, paint, theme, scale, .. } = request;
    let canvas = Canvas { request, buckets, shading, colour_of: paint.colours(theme) };
    let height = canvas.pixel(geometry.height().min(geometry.layout.height())).max(1) as usize;
    let mut image = Image::filled(buckets.count(), height, theme.background);
    let slices = canvas.slice_into_rows(&mut image);
    let labels: Vec<_> = slices.into_par_iter().zip(data).map(|(slice, data)| canvas.draw_row(slice, data)).collect();

    let area = Area::new(geometry.exact_xs(buckets.whole()), 0.0..height as f32 / scale);
    let mut scene = Scene::of_image(area, image);
    for labels in labels {
        scene.append(labels);
    }
    scene
}

/// A row's part of the image.
struct RowSlice<'a> {
    /// In the layout.
    index: usize,
    /// How many of its lines have scrolled away, above `pixels`.
    hidden_lines: usize,
    pixels: &'a mut [Colour],
}

/// What all rows of one picture share.
struct Canvas<'a> {
    request: &'a PictureRequest,
    buckets: &'a Buckets,
    shading: Option<SharedScale<'a>>,
    colour_of: IndexVec<FunctionId, Colour>,
}

/// In points.
fn gap_below(row: &Row, height: f32) -> f32 {
    match height {
        _ if row.level().is_some() => 1.0,
        28.0.. => 4.0,
        18.0.. => 2.0,
        4.0.. => 1.0,
        _ => 0.0,
    }
}

impl Canvas<'_> {
    fn pixel(&self, points: f32) -> i64 {
        (points * self.request.scale).round() as i64
    }

    fn slice_into_rows<'a>(&self, image: &'a mut Image) -> Vec<RowSlice<'a>> {
        let geometry = &self.request.geometry;
        let width = image.width;
        let height = image.height();
        let mut slices = Vec::new();
        let mut rest = image.pixels.as_mut_slice();
        let mut lines_taken = 0;
        for index in geometry.visible_rows() {
            let visible = geometry.visible_extent(index);
            let top = (self.pixel(visible.start).max(0) as usize).clamp(lines_taken, height);
            let bottom = (self.pixel(visible.end).max(0) as usize).clamp(top, height);
            let (pixels, below) = rest[(top - lines_taken) * width..].split_at_mut((bottom - top) * width);
            let hidden_lines = (top as i64 - self.pixel(geometry.extent(index).start)).max(0) as usize;
            slices.push(RowSlice { index, hidden_lines, pixels });
            rest = below;
            lines_taken = bottom;
        }
        slices
    }

    /// Paints a row's pixels, and returns its labels.
    fn draw_row(&self, slice: RowSlice, data: &RowData) -> Scene {
        let PictureRequest { geometry, theme, .. } = self.request;
        let row = geometry.row(slice.index);
        let extent = geometry.extent(slice.index);
        let gap = gap_below(row, extent.end - extent.start);
        let height = (self.pixel(extent.end) - self.pixel(extent.start) - self.pixel(gap)).max(0) as usize;
        let shading = self.shading.filter(|_| row.kind != RowKind::Counter);
        let shows_calls = row.plot.is_none() && !shading.is_some_and(|shading| shading.is_heat);
        let stretches = if row.lane().is_some() { calls::stretches(&data.cells) } else { Vec::new() };

        let idle = if shows_calls && row.continues_a_stack() { theme.background } else { theme.idle };
        let mut bar = Image::filled(self.buckets.count(), height, idle);
        if shows_calls {
            cells::paint(&data.cells, |function, lead| self.layer_colour(function, lead), idle, &mut bar);
            calls::separate(self.request, &stretches, &mut bar);
            self.paint_waits_and_marks(row, data, &mut bar);
        }
        let caption = match shading {
            Some(shading) => {
                shading.paint(&data.levels, theme, &mut bar);
                None
            }
            None => self.paint_plot(row, data, &mut bar),
        };
        gaps::paint(self.request, &data.gaps, &mut bar);
        for (pixel, &painted) in slice.pixels.iter_mut().zip(bar.pixels.iter().skip(slice.hidden_lines * bar.width)) {
            *pixel = painted;
        }

        let Some(mut labels) = Labels::of_row(geometry, slice.index, gap) else { return Scene::default() };
        for stretch in &stretches {
            self.label_stretch(stretch, &mut labels);
        }
        gaps::label_lost_data(self.request, self.buckets, row, &mut labels);
        if let Some(caption) = caption {
            labels.caption(caption, theme);
        }
        labels.into_scene()
    }

    /// Where no function has much of a layer, the leader is a matter of chance, and its group's colour is truer.
    fn layer_colour(&self, function: FunctionId, lead: u8) -> Colour {
        const DOMINANT: u8 = 100;
        const ONE_OF_MANY: u8 = 30;
        let paint = &self.request.paint;
        if lead >= DOMINANT || paint.has_emphasis {
            return self.colour_of[function];
        }
        let dominance = f32::from(lead.saturating_sub(ONE_OF_MANY)) / f32::from(DOMINANT - ONE_OF_MANY);
        paint.group_colour_of[function].mixed(self.colour_of[function], dominance)
    }

    fn paint_waits_and_marks(&self, row: &Row, data: &RowData, bar: &mut Image) {
        let lanes = if data.representative.is_some() { 1 } else { row.lanes.len() };
        waiting::paint_shares(self.buckets, &data.wait_shares, lanes, bar);
        waiting::hatch(self.request, self.buckets, &data.waits, bar);
        if let Some(lane) = row.lane() {
            marks::paint(self.request, self.request.catalogue.location(lane), &data.marks, bar);
        }
    }

    /// Paints the row's plot, if it has one, on a scale of its own. Returns the caption that gives the scale.
    fn paint_plot(&self, row: &Row, data: &RowData, bar: &mut Image) -> Option<String> {
        const THINNEST_PLOT: f32 = 10.0;
        let PictureRequest { theme, .. } = self.request;
        let plot = row.plot.as_ref()?;
        let scale = Scale::covering_all(&data.levels)?;
        if (bar.height() as f32) < THINNEST_PLOT * self.request.scale {
            counters::paint_heat(&data.levels, scale, theme, bar);
        } else {
            counters::paint_plot(&data.levels, scale, theme, PlotStyle::Filled, bar);
        }
        Some(scale.describe(&plot.track))
    }

    fn label_stretch(&self, stretch: &Stretch, labels: &mut Labels) {
        /// In buckets. A narrower stretch has no room to say that it is many calls.
        const WIDE: usize = 300;
        let PictureRequest { catalogue, paint, theme, .. } = self.request;
        let ink = if paint.shows_waiting || self.shading.is_some() {
            theme.text
        } else if paint.is_dimmed(stretch.function) {
            theme.weak_text
        } else {
            self.colour_of[stretch.function].legible_ink()
        };
        let name = catalogue.functions[stretch.function].label();
        let span = self.buckets.span(stretch.cells.clone());
        if stretch.is_one_call || stretch.cells.len() < WIDE {
            labels.centre(span, name, ink);
        } else {
            labels.centre(span, &format!("{}  (many calls)", text::shortened(name, 200)), ink);
        }
    }
}
