//! The lanes as one image, with labels where calls are wide enough.
//!
//! On software OpenGL, 64 lanes cost 155 ms a frame as rectangles and 8 ms as a texture.

use std::collections::BTreeMap;

use model::query::{Buckets, LevelRange, RowData, RowKind};
use model::{Colour, FunctionId, IndexVec, Topology, TrackId, text};
use rayon::prelude::*;

use super::calls::{self, Stretch};
use super::counters::{self, PlotStyle, Scale, SharedScale, StripScale};
use super::labels::{CAPTION_HEIGHT, Label, Labels};
use super::request::{Medium, PictureRequest};
use super::{gaps, marks, vector, waiting};
use crate::cells::{self, Dimming};
use crate::shapes::{Area, Image, Scene, Shape};
use crate::view::Row;

/// In points. A thinner plot has no caption, and a much thinner one is a strip of heat.
const THINNEST_CAPTIONED: f32 = 30.0;
const THINNEST_PLOT: f32 = 12.0;
/// Beyond these, a figure has its lanes as an image.
const MOST_RECTANGLES: usize = 20_000;

pub struct Lanes {
    pub scene: Scene,
    pub labels: Vec<Label>,
    pub strip_scales: Vec<StripScale>,
}

/// `data` has an item for each row on screen.
pub fn draw(request: &PictureRequest, buckets: &Buckets, shading: Option<SharedScale>, data: &[RowData]) -> Lanes {
    let PictureRequest { geometry, paint, theme, scale, .. } = request;
    let strip_scales = strip_scales(request, shading.is_some(), data);
    let canvas = Canvas { request, buckets, shading, strip_scales, colour_of: paint.colours(theme) };
    let height = canvas.pixel(geometry.height().min(geometry.layout.height())).max(1) as usize;
    let mut image = Image::filled(buckets.count(), height, theme.background);
    let slices = canvas.slice_into_rows(&mut image);
    let mut rows: Vec<_> = slices.into_par_iter().zip(data).map(|(slice, data)| canvas.draw_row(slice, data)).collect();

    let rectangles: Option<Vec<_>> = rows.iter_mut().map(|row| row.rectangles.take()).collect();
    let mut scene = match rectangles.map(|rows| rows.concat()) {
        Some(shapes) if (1..=MOST_RECTANGLES).contains(&shapes.len()) => Scene { shapes },
        _ => Scene::of_image(Area::new(geometry.exact_xs(buckets.whole()), 0.0..height as f32 / scale), image),
    };
    let mut labels = Vec::new();
    for row in rows {
        scene.append(row.hatching);
        labels.extend(row.labels);
    }
    Lanes { scene, labels, strip_scales: canvas.strip_scales.into_values().collect() }
}

fn strip_scales(request: &PictureRequest, is_shaded: bool, data: &[RowData]) -> BTreeMap<TrackId, StripScale> {
    let geometry = &request.geometry;
    let mut scales = BTreeMap::<_, StripScale>::new();
    for (index, data) in geometry.visible_rows().zip(data) {
        let row = geometry.row(index);
        let extent = geometry.extent(index);
        let height = extent.end - extent.start;
        if let Some(plot) = row.plot.as_ref().filter(|_| !is_shaded && height < THINNEST_CAPTIONED)
            && let Some(range) = data.levels.iter().flatten().copied().reduce(LevelRange::union)
        {
            let first = StripScale { track: plot.track.clone(), range, is_heat: height < THINNEST_PLOT };
            let scale = scales.entry(plot.track.id).or_insert(first);
            scale.range = scale.range.union(range);
        }
    }
    scales
}

/// What a row has beside its pixels.
#[derive(Default)]
struct DrawnRow {
    labels: Vec<Label>,
    /// For a figure, in place of the pixels.
    rectangles: Option<Vec<Shape>>,
    hatching: Scene,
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
    strip_scales: BTreeMap<TrackId, StripScale>,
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

    fn draw_row(&self, slice: RowSlice, data: &RowData) -> DrawnRow {
        let PictureRequest { geometry, theme, medium, .. } = self.request;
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
            let dimming = Dimming { shares: &data.other_comms, colour_of: &|function| self.on_other_comms(function) };
            cells::paint_dimmed(
                &data.cells,
                &dimming,
                |function, lead| self.layer_colour(function, lead),
                idle,
                &mut bar,
            );
            calls::separate(self.request, &stretches, &mut bar);
            self.paint_waits_and_marks(row, data, &mut bar);
        }
        let caption = match shading {
            Some(shading) => {
                shading.paint(&data.levels, theme, &mut bar);
                None
            }
            None => self.paint_plot(row, data, extent.end - extent.start, &mut bar),
        };
        gaps::paint(self.request, &data.gaps, &mut bar);
        for (pixel, &painted) in slice.pixels.iter_mut().zip(bar.pixels.iter().skip(slice.hidden_lines * bar.width)) {
            *pixel = painted;
        }

        let mut drawn = DrawnRow::default();
        if *medium == Medium::Vector {
            self.add_shapes(&slice, data, gap, &mut drawn);
        }
        let Some(mut labels) = Labels::of_row(geometry, slice.index, gap) else { return drawn };
        for stretch in &stretches {
            self.label_stretch(stretch, data, &mut labels);
        }
        gaps::label_lost_data(self.request, self.buckets, row, &mut labels);
        if let Some(caption) = caption {
            labels.caption(caption, theme);
        }
        DrawnRow { labels: labels.all, ..drawn }
    }

    fn add_shapes(&self, slice: &RowSlice, data: &RowData, gap: f32, drawn: &mut DrawnRow) {
        let geometry = &self.request.geometry;
        let area = Area::new(geometry.exact_xs(self.buckets.whole()), geometry.visible_extent(slice.index));
        drawn.rectangles = vector::rectangles(slice.pixels, self.buckets.count(), area, MOST_RECTANGLES / 8);
        let bottom = geometry.extent(slice.index).end - gap;
        for wait in data.waits.iter().filter_map(|&wait| geometry.area(slice.index, wait)) {
            waiting::hatch_with_lines(Area { bottom: wait.bottom.min(bottom), ..wait }, &mut drawn.hatching);
        }
    }

    /// The colour of a function's calls on communicators that are not chosen, if it can have any.
    fn on_other_comms(&self, function: FunctionId) -> Option<Colour> {
        let PictureRequest { paint, theme, .. } = self.request;
        paint.communicating.contains(&function).then(|| theme.dimmed(paint.colour_of[function]))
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
        if self.request.medium != Medium::Vector {
            waiting::hatch(self.request, self.buckets, &data.waits, bar);
        }
        if let Some(lane) = row.lane() {
            marks::paint(self.request, self.request.catalogue.location(lane), &data.marks, bar);
        }
    }

    /// Paints the row's plot, if it has one. Returns the caption that goes above it, if it has a scale of its own.
    fn paint_plot(&self, row: &Row, data: &RowData, height: f32, bar: &mut Image) -> Option<String> {
        let PictureRequest { theme, .. } = self.request;
        let plot = row.plot.as_ref()?;
        if let Some(shared) = self.strip_scales.get(&plot.track.id).filter(|_| height < THINNEST_CAPTIONED) {
            match shared.is_heat {
                true => counters::paint_heat(&data.levels, shared.scale(), theme, bar),
                false => counters::paint_plot(&data.levels, shared.scale(), theme, PlotStyle::Filled, bar),
            }
            return None;
        }
        let scale = Scale::covering_all(&data.levels)?;
        let caption_lines = (self.pixel(CAPTION_HEIGHT) as usize).min(bar.height());
        let mut below = Image::filled(bar.width, bar.height() - caption_lines, theme.idle);
        counters::paint_plot(&data.levels, scale, theme, PlotStyle::Filled, &mut below);
        let (caption, rest) = bar.pixels.split_at_mut(caption_lines * bar.width);
        caption.fill(theme.background);
        rest.copy_from_slice(&below.pixels);
        Some(scale.describe(&plot.track))
    }

    fn label_stretch(&self, stretch: &Stretch, data: &RowData, labels: &mut Labels) {
        /// In points. A narrower stretch has no room to say that it is many calls.
        const WIDE: f32 = 300.0;
        let PictureRequest { catalogue, paint, theme, .. } = self.request;
        let middle = stretch.cells.start.midpoint(stretch.cells.end);
        let is_on_other_comms = data.other_comms.get(middle).is_some_and(|&share| share > u8::MAX / 2);
        let greyed = self.on_other_comms(stretch.function).filter(|_| is_on_other_comms);
        let ground = greyed.unwrap_or(self.colour_of[stretch.function]);
        let ink = if paint.shows_waiting || self.shading.is_some() {
            theme.text
        } else if paint.is_dimmed(stretch.function) || is_on_other_comms {
            theme.weak_text
        } else {
            ground.legible_ink()
        };
        let ground = if self.shading.is_some() { theme.background } else { ground };
        let name = catalogue.functions[stretch.function].label();
        let span = self.buckets.span(stretch.cells.clone());
        if stretch.is_one_call || (stretch.cells.len() as f32) < WIDE * self.request.scale {
            labels.centre(span, name, ink, ground);
        } else {
            labels.centre(span, &format!("{}  (many calls)", text::shortened(name, 200)), ink, ground);
        }
    }
}
