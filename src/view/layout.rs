//! Rows placed in a given height.

use std::ops::Range;

use super::{Row, RowKind};
use crate::trace::{IdVec, LaneId};

/// Thinner rows are merged. At one pixel, a single odd row is easily missed.
const THINNEST: f32 = 2.0;
const TALLEST_FITTED: f32 = 76.0;
const TALLEST: f32 = 160.0;
/// Room for a label, which pinned rows and call stacks always get.
const LABELLED: f32 = 17.0;

pub struct PlacedRow {
    pub row: Row,
    /// In points from the first row's top.
    pub top: f32,
    pub bottom: f32,
}

pub struct Layout {
    pub rows: Vec<PlacedRow>,
    /// Each lane's first row.
    row_of: IdVec<LaneId, Option<u32>>,
    pinned_rows: usize,
    /// Whether some row stands for several lanes.
    pub has_shared_rows: bool,
    pub lane_height: f32,
    pub viewport_height: f32,
}

impl Layout {
    pub fn new(rows: &[Row], lanes: usize, viewport_height: f32, wanted_height: Option<f32>) -> Self {
        let needs_label = |row: &Row| row.is_pinned || row.level().is_some() || row.kind == RowKind::Counter;
        let labelled = rows.iter().filter(|row| needs_label(row)).count() as f32;
        let plots = rows.iter().filter(|row| row.kind == RowKind::Counter).count() as f32;
        let room = (viewport_height - (labelled + plots) * LABELLED).max(viewport_height / 3.0);
        let fitted = (viewport_height / rows.len().max(1) as f32).min(room / (rows.len() as f32 - labelled).max(1.0));
        let lane_height = wanted_height.unwrap_or(fitted.min(TALLEST_FITTED)).clamp(1e-4, TALLEST);
        let per_line = (THINNEST / lane_height).ceil() as usize;

        let (mut placed, mut row_of) = (Vec::new(), IdVec::from(vec![None; lanes]));
        let mut top = 0.0_f64;
        for run in rows.chunk_by(|a, b| !needs_label(a) && !needs_label(b)).flat_map(|run| run.chunks(per_line)) {
            let height = match run {
                [row] if row.level().is_some() => lane_height.clamp(LABELLED, 24.0),
                [row] if row.kind == RowKind::Counter => lane_height.max(2.0 * LABELLED),
                [row] if row.is_pinned => lane_height.max(LABELLED),
                _ => lane_height * run.len() as f32,
            };
            let row = match run {
                [row] => row.clone(),
                _ => Row {
                    kind: RowKind::Merged,
                    lanes: run.iter().flat_map(|row| &row.lanes).copied().collect(),
                    is_pinned: false,
                    plot: run[0].plot.clone().filter(|_| run.iter().all(|row| row.plot.is_some())),
                },
            };
            row.lanes.iter().for_each(|&lane| _ = row_of[lane].get_or_insert(placed.len() as u32));
            placed.push(PlacedRow { row, top: top as f32, bottom: (top + f64::from(height)) as f32 });
            top += f64::from(height);
        }
        // Pins that would fill the screen scroll like other rows.
        let pinned_rows =
            placed.iter().take_while(|own| own.row.is_pinned && own.bottom < viewport_height * 0.7).count();
        Layout {
            has_shared_rows: placed.iter().any(|own| own.row.lanes.len() > 1),
            rows: placed,
            row_of,
            pinned_rows,
            lane_height,
            viewport_height,
        }
    }

    pub fn height(&self) -> f32 {
        self.rows.last().map_or(0.0, |last| last.bottom)
    }

    pub fn pinned_height(&self) -> f32 {
        self.rows[..self.pinned_rows].last().map_or(0.0, |last| last.bottom)
    }

    pub fn most_scroll(&self) -> f32 {
        Some(self.height() - self.viewport_height).filter(|&excess| excess > 0.5).unwrap_or(0.0)
    }

    /// A lane's rows: one, or one for each level of its stack.
    pub fn rows_of(&self, lane: LaneId) -> Option<Range<usize>> {
        let first = self.row_of[lane]? as usize;
        let deeper = self.rows[first + 1..].iter().take_while(|own| own.row.level().is_some_and(|level| level > 1));
        Some(first..first + 1 + deeper.count())
    }

    /// Where a row is in the viewport, which may be outside it or under the pinned rows.
    pub fn extent(&self, row: usize, scroll: f32) -> Range<f32> {
        let shift = if row < self.pinned_rows { 0.0 } else { scroll };
        self.rows[row].top - shift..self.rows[row].bottom - shift
    }

    /// The part of a row that can be seen.
    pub fn visible_extent(&self, row: usize, scroll: f32) -> Range<f32> {
        let (extent, highest) =
            (self.extent(row, scroll), if row < self.pinned_rows { 0.0 } else { self.pinned_height() });
        extent.start.max(highest)..extent.end.min(self.viewport_height)
    }

    /// The rows on screen, from the top.
    pub fn visible_rows(&self, scroll: f32) -> impl Iterator<Item = usize> + use<> {
        let first = self.rows.partition_point(|own| own.bottom <= scroll + self.pinned_height());
        let end = self.rows.partition_point(|own| own.top < scroll + self.viewport_height);
        (0..self.pinned_rows).chain(first.max(self.pinned_rows)..end)
    }

    pub fn row_at(&self, y: f32, scroll: f32) -> Option<usize> {
        let y = if y < self.pinned_height() { y } else { y + scroll };
        Some(self.rows.partition_point(|own| own.bottom <= y)).filter(|&row| y >= 0.0 && row < self.rows.len())
    }

    /// The scroll position nearest to `scroll` at which `lane` is on screen.
    pub fn scroll_to(&self, lane: LaneId, scroll: f32) -> f32 {
        let Some(row) = self.rows_of(lane).map(|rows| rows.start) else { return scroll };
        let is_seen = self.visible_extent(row, scroll) == self.extent(row, scroll);
        if is_seen { scroll } else { (self.rows[row].top - self.viewport_height / 2.0).clamp(0.0, self.most_scroll()) }
    }
}
