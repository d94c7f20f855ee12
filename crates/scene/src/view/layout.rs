//! Rows placed in a given height.

use std::ops::Range;
use std::sync::Arc;

use model::query::RowKind;
use model::{IndexVec, LaneId};

use super::rows::Row;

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
    pub(crate) row_of: Arc<IndexVec<LaneId, Option<u32>>>,
    pinned_rows: usize,
    /// Whether some row stands for several lanes.
    pub has_shared_rows: bool,
    pub lane_height: f32,
    pub viewport_height: f32,
}

fn needs_label(row: &Row) -> bool {
    row.is_pinned || row.level().is_some() || row.kind == RowKind::Counter
}

/// The lane height at which all rows fit the viewport.
fn fitted_height(rows: &[Row], viewport_height: f32) -> f32 {
    let labelled = rows.iter().filter(|row| needs_label(row)).count() as f32;
    let plots = rows.iter().filter(|row| row.kind == RowKind::Counter).count() as f32;
    let room = (viewport_height - (labelled + plots) * LABELLED).max(viewport_height / 3.0);
    let even_share = viewport_height / rows.len().max(1) as f32;
    even_share.min(room / (rows.len() as f32 - labelled).max(1.0)).min(TALLEST_FITTED)
}

fn merged_height(neighbours: &[Row], lane_height: f32) -> f32 {
    match neighbours {
        [row] if row.level().is_some() => lane_height.clamp(LABELLED, 24.0),
        [row] if row.kind == RowKind::Counter => lane_height.max(2.0 * LABELLED),
        [row] if row.is_pinned => lane_height.max(LABELLED),
        _ => lane_height * neighbours.len() as f32,
    }
}

fn merged(neighbours: &[Row]) -> Row {
    match neighbours {
        [row] => row.clone(),
        _ => Row {
            kind: RowKind::Merged,
            lanes: neighbours.iter().flat_map(|row| &row.lanes).copied().collect(),
            is_pinned: false,
            plot: neighbours[0].plot.clone().filter(|_| neighbours.iter().all(|row| row.plot.is_some())),
        },
    }
}

fn place(rows: &[Row], lane_height: f32) -> Vec<PlacedRow> {
    let per_line = (THINNEST / lane_height).ceil() as usize;
    let mergeable = rows.chunk_by(|upper, lower| !needs_label(upper) && !needs_label(lower));
    let mut placed = Vec::new();
    let mut top = 0.0_f64;
    for neighbours in mergeable.flat_map(|rows| rows.chunks(per_line)) {
        let bottom = top + f64::from(merged_height(neighbours, lane_height));
        placed.push(PlacedRow { row: merged(neighbours), top: top as f32, bottom: bottom as f32 });
        top = bottom;
    }
    placed
}

fn first_rows(rows: &[PlacedRow], lanes: usize) -> IndexVec<LaneId, Option<u32>> {
    let mut row_of = IndexVec::from(vec![None; lanes]);
    for (index, placed) in rows.iter().enumerate() {
        for &lane in &placed.row.lanes {
            row_of[lane].get_or_insert(index as u32);
        }
    }
    row_of
}

impl Layout {
    /// `lanes` is how many the run has, shown or not.
    pub fn new(rows: &[Row], lanes: usize, viewport_height: f32, wanted_height: Option<f32>) -> Self {
        let lane_height = wanted_height.unwrap_or_else(|| fitted_height(rows, viewport_height)).clamp(1e-4, TALLEST);
        let rows = place(rows, lane_height);
        // Pins that would fill the screen scroll like other rows.
        let stays = |placed: &&PlacedRow| placed.row.is_pinned && placed.bottom < viewport_height * 0.7;
        Layout {
            row_of: Arc::new(first_rows(&rows, lanes)),
            pinned_rows: rows.iter().take_while(stays).count(),
            has_shared_rows: rows.iter().any(|placed| placed.row.lanes.len() > 1),
            rows,
            lane_height,
            viewport_height,
        }
    }

    pub fn height(&self) -> f32 {
        self.rows.last().map_or(0.0, |last| last.bottom)
    }

    pub(crate) fn pinned_height(&self) -> f32 {
        self.rows[..self.pinned_rows].last().map_or(0.0, |last| last.bottom)
    }

    /// Whether one lane among the others could be missed.
    pub fn has_thin_lanes(&self) -> bool {
        self.lane_height < LABELLED / 2.0
    }

    pub fn most_scroll(&self) -> f32 {
        let excess = self.height() - self.viewport_height;
        if excess > 0.5 { excess } else { 0.0 }
    }

    /// A lane's rows: one, or one for each level of its stack.
    pub fn rows_of(&self, lane: LaneId) -> Option<Range<usize>> {
        let first = self.row_of[lane]? as usize;
        let deeper = self.rows[first + 1..].iter().take_while(|placed| placed.row.continues_a_stack());
        Some(first..first + 1 + deeper.count())
    }

    /// Where a row is in the viewport, which may be outside it or under the pinned rows.
    pub fn extent(&self, row: usize, scroll: f32) -> Range<f32> {
        let shift = if row < self.pinned_rows { 0.0 } else { scroll };
        self.rows[row].top - shift..self.rows[row].bottom - shift
    }

    /// The part of a row that can be seen.
    pub fn visible_extent(&self, row: usize, scroll: f32) -> Range<f32> {
        let extent = self.extent(row, scroll);
        let highest = if row < self.pinned_rows { 0.0 } else { self.pinned_height() };
        extent.start.max(highest)..extent.end.min(self.viewport_height)
    }

    /// The rows on screen, from the top.
    pub fn visible_rows(&self, scroll: f32) -> impl Iterator<Item = usize> + use<> {
        let first = self.rows.partition_point(|placed| placed.bottom <= scroll + self.pinned_height());
        let end = self.rows.partition_point(|placed| placed.top < scroll + self.viewport_height);
        (0..self.pinned_rows).chain(first.max(self.pinned_rows)..end)
    }

    pub fn row_at(&self, y: f32, scroll: f32) -> Option<usize> {
        let y = if y < self.pinned_height() { y } else { y + scroll };
        let row = self.rows.partition_point(|placed| placed.bottom <= y);
        (y >= 0.0 && row < self.rows.len()).then_some(row)
    }

    /// The scroll position nearest to `scroll` at which `lane` is on screen.
    pub fn scroll_to(&self, lane: LaneId, scroll: f32) -> f32 {
        let Some(row) = self.rows_of(lane).map(|rows| rows.start) else { return scroll };
        let is_seen = self.visible_extent(row, scroll) == self.extent(row, scroll);
        if is_seen { scroll } else { (self.rows[row].top - self.viewport_height / 2.0).clamp(0.0, self.most_scroll()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_lanes_than_pixels_are_merged_and_none_is_lost() {
        let rows: Vec<_> = (0..10_000)
            .map(|lane| Row { kind: RowKind::Lane, lanes: vec![LaneId(lane)], is_pinned: lane == 0, plot: None })
            .collect();
        let fitted = Layout::new(&rows, rows.len(), 500.0, None);
        assert!(fitted.rows.len() <= 250);
        assert_eq!(fitted.most_scroll(), 0.0);
        assert_eq!(fitted.rows.iter().map(|placed| placed.row.lanes.len()).sum::<usize>(), 10_000);

        let tall = Layout::new(&rows, rows.len(), 500.0, Some(20.0));
        let scroll = tall.scroll_to(LaneId(3413), 0.0);
        assert_eq!(tall.row_at(10.0, scroll), Some(0));
        assert_eq!(tall.row_at(255.0, scroll), Some(3413));
        assert_eq!(tall.visible_rows(scroll).count(), 26);
    }
}
