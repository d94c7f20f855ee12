//! Where lines lie on the timeline, and how much of each part of it they cover.

use crate::geometry::Geometry;
use crate::shapes::{Area, Point, point};

/// In points. Lines that are closer than this are one line to the eye.
const DOT: f32 = 2.0;
const DOTS_PER_TILE: usize = 16;

pub struct Ink {
    columns: usize,
    rows: usize,
    is_inked: Vec<bool>,
    /// The inked dots of each tile.
    tiles: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Dot {
    column: usize,
    row: usize,
}

fn along(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let steps = ((to.x - from.x).abs().max((to.y - from.y).abs()) / DOT).ceil().max(1.0);
    (0..=steps as usize).map(move |step| {
        let share = step as f32 / steps;
        point(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share)
    })
}

impl Ink {
    pub fn new(geometry: &Geometry) -> Self {
        let dots = |length: f32| ((length / DOT) as usize + 1).next_multiple_of(DOTS_PER_TILE);
        let columns = dots(geometry.width);
        let rows = dots(geometry.height());
        Ink {
            columns,
            rows,
            is_inked: vec![false; columns * rows],
            tiles: vec![0; columns * rows / DOTS_PER_TILE.pow(2)],
        }
    }

    fn dot_at(&self, at: Point) -> Dot {
        Dot { column: ((at.x / DOT) as usize).min(self.columns - 1), row: ((at.y / DOT) as usize).min(self.rows - 1) }
    }

    fn tile_of(&self, dot: Dot) -> usize {
        dot.row / DOTS_PER_TILE * (self.columns / DOTS_PER_TILE) + dot.column / DOTS_PER_TILE
    }

    pub fn add_line(&mut self, from: Point, to: Point) {
        for at in along(from, to) {
            let dot = self.dot_at(at);
            let tile = self.tile_of(dot);
            let was_inked = std::mem::replace(&mut self.is_inked[dot.row * self.columns + dot.column], true);
            self.tiles[tile] += u16::from(!was_inked);
        }
    }

    /// How much is covered where a line runs, from 0 to 1.
    pub fn density_along(&self, from: Point, to: Point) -> f32 {
        let mut inked = 0.0;
        let mut dots = 0.0;
        for at in along(from, to).step_by(4) {
            inked += f32::from(self.tiles[self.tile_of(self.dot_at(at))]);
            dots += DOTS_PER_TILE.pow(2) as f32;
        }
        inked / dots
    }

    pub fn touches(&self, area: Area) -> bool {
        let first = self.dot_at(point(area.left, area.top));
        let last = self.dot_at(point(area.right, area.bottom));
        (first.row..=last.row)
            .any(|row| self.is_inked[row * self.columns..][first.column..=last.column].contains(&true))
    }
}
