//! Where times and lanes are in the timeline's area.

use std::ops::Range;
use std::sync::Arc;

use super::scene::Area;
use crate::query::Scope;
use crate::trace::{LaneId, Span, Tick};
use crate::view::Layout;

#[derive(Clone)]
pub struct Geometry {
    pub span: Span,
    pub width: f32,
    pub layout: Arc<Layout>,
    pub scroll: f32,
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        (self.span, self.width, self.scroll) == (other.span, other.width, other.scroll)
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

    pub fn xs(&self, span: Span) -> Range<f32> {
        self.x(span.start)..self.x(span.end)
    }

    pub fn tick_at(&self, x: f32) -> Tick {
        self.span.tick_at(f64::from(x / self.width))
    }

    /// The tick that is drawn at `x`: it reaches from its own position to the next one's.
    pub fn tick_under(&self, x: f32) -> Tick {
        self.span.start.plus((f64::from(x / self.width) * self.span.ticks() as f64) as u64)
    }

    /// The row in which a record shows, given how many of its lane's entries precede it.
    pub fn row_of_record(&self, scope: &Scope, lane: LaneId, entries: u32) -> Option<usize> {
        let (rows, calls) = (self.layout.rows_of(lane)?, &scope.trace.lanes[lane].calls);
        let shown =
            calls.ancestors(calls.stack_after(entries as usize)).filter(|path| scope.shows_function[path.function]);
        Some(rows.start + shown.take(rows.len()).count().saturating_sub(1))
    }

    /// The height at which arrows meet a row.
    pub fn row_middle(&self, row: usize) -> f32 {
        let (extent, visible) = (self.layout.extent(row, self.scroll), self.layout.visible_extent(row, self.scroll));
        // A row that has scrolled under the pinned ones must not seem to be one of them.
        let is_covered = visible.start > extent.start && self.layout.pinned_height() > 0.0;
        extent.start.midpoint(extent.end).max(if is_covered { visible.start } else { f32::MIN })
    }

    /// The visible part of `span` in a row.
    pub fn area(&self, row: usize, span: Span) -> Option<Area> {
        let ys = self.layout.visible_extent(row, self.scroll);
        (ys.end > ys.start && span.touches(self.span)).then(|| Area::new(self.xs(span), ys))
    }
}
