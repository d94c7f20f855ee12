//! Where times and lanes are in the timeline's area.

use std::ops::Range;
use std::sync::Arc;

use model::{LaneId, Span, Tick};

use crate::shapes::Area;
use crate::view::{Layout, Row};

#[derive(Clone)]
pub struct Geometry {
    pub span: Span,
    pub width: f32,
    pub layout: Arc<Layout>,
    pub scroll: f32,
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span
            && self.width == other.width
            && self.scroll == other.scroll
            && Arc::ptr_eq(&self.layout, &other.layout)
    }
}

impl Geometry {
    pub fn height(&self) -> f32 {
        self.layout.viewport_height
    }

    /// It may lie billions of points off screen, hence the `f64`.
    pub fn exact_x(&self, tick: Tick) -> f64 {
        tick.offset_from(self.span.start) / self.span.ticks().max(1) as f64 * f64::from(self.width)
    }

    /// Held just outside the area, so that an edge which is off screen stays so.
    pub fn x(&self, tick: Tick) -> f32 {
        self.exact_x(tick).clamp(-4.0, f64::from(self.width) + 4.0) as f32
    }

    pub(crate) fn xs(&self, span: Span) -> Range<f32> {
        self.x(span.start)..self.x(span.end)
    }

    /// For an image, which must not be squeezed where it reaches off screen.
    pub(crate) fn exact_xs(&self, span: Span) -> Range<f32> {
        self.exact_x(span.start) as f32..self.exact_x(span.end) as f32
    }

    pub fn tick_at(&self, x: f32) -> Tick {
        self.span.tick_at(f64::from(x / self.width))
    }

    /// The tick that is drawn at `x`: it reaches from its own position to the next one's.
    pub(crate) fn tick_under(&self, x: f32) -> Tick {
        self.span.start.plus((f64::from(x / self.width) * self.span.ticks() as f64) as u64)
    }

    pub(crate) fn span_under(&self, xs: Range<f32>) -> Span {
        Span::between(self.tick_under(xs.start), self.tick_under(xs.end))
    }

    pub(crate) fn row(&self, index: usize) -> &Row {
        &self.layout.rows[index].row
    }

    pub(crate) fn row_at(&self, y: f32) -> Option<usize> {
        self.layout.row_at(y, self.scroll)
    }

    pub(crate) fn visible_rows(&self) -> impl Iterator<Item = usize> + use<> {
        self.layout.visible_rows(self.scroll)
    }

    pub(crate) fn extent(&self, row: usize) -> Range<f32> {
        self.layout.extent(row, self.scroll)
    }

    pub(crate) fn visible_extent(&self, row: usize) -> Range<f32> {
        self.layout.visible_extent(row, self.scroll)
    }

    /// The row in which a record shows, given how many shown calls are open around it. It may be the lane's last.
    pub(crate) fn row_of_level(&self, lane: LaneId, level: u32) -> Option<usize> {
        let rows = self.layout.rows_of(lane)?;
        Some(rows.start + (level as usize).min(rows.len()).saturating_sub(1))
    }

    pub(crate) fn first_row_of(&self, lane: LaneId) -> Option<usize> {
        self.row_of_level(lane, 1)
    }

    /// Where the critical path runs along a row.
    pub fn row_middle(&self, row: usize) -> f32 {
        let extent = self.extent(row);
        let visible = self.visible_extent(row);
        let middle = extent.start.midpoint(extent.end);
        // A row that has scrolled under the pinned ones must not seem to be one of them.
        let is_covered = visible.start > extent.start && self.layout.pinned_height() > 0.0;
        if is_covered { middle.max(visible.start) } else { middle }
    }

    /// Where `span` is in the visible part of a row, also if that time is off screen.
    pub(crate) fn area_in_row(&self, row: usize, span: Span) -> Option<Area> {
        let ys = self.visible_extent(row);
        (ys.end > ys.start).then(|| Area::new(self.xs(span), ys))
    }

    /// The visible part of `span` in a row.
    pub fn area(&self, row: usize, span: Span) -> Option<Area> {
        self.area_in_row(row, span).filter(|_| span.touches(self.span))
    }
}
