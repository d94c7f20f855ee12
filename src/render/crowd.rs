//! Draws arrows and bands together, and fainter where they crowd.

use super::arrows::Arrow;
use super::bands::Band;
use super::scene::Scene;
use super::{Geometry, Theme};
use crate::query::Item;
use crate::trace::CollectiveId;

/// How much of each narrow column of the timeline the lines would cover, so that a crowd can be drawn fainter.
struct Ink {
    coverage: Vec<f32>,
    height: f32,
}

impl Ink {
    const COLUMN: f32 = 8.0;

    fn new(geometry: &Geometry) -> Self {
        Ink {
            coverage: vec![0.0; (geometry.width / Self::COLUMN) as usize + 1],
            height: geometry.height().min(geometry.layout.height()),
        }
    }

    fn columns(&mut self, a: f32, b: f32) -> &mut [f32] {
        let [first, last] = [a.min(b), a.max(b)].map(|x| ((x / Self::COLUMN) as usize).min(self.coverage.len() - 1));
        &mut self.coverage[first..=last]
    }

    fn add(&mut self, a: f32, b: f32, length: f32) {
        let area = Self::COLUMN * self.height;
        let columns = self.columns(a, b);
        let each = length / area / columns.len() as f32;
        columns.iter_mut().for_each(|coverage| *coverage += each);
    }

    /// The opacity at which the lines between `a` and `b` leave the lanes visible.
    fn opacity(&mut self, a: f32, b: f32) -> f32 {
        const DARKEST: f32 = 0.2;
        let columns = self.columns(a, b);
        (DARKEST * columns.len() as f32 / columns.iter().sum::<f32>()).clamp(0.04, 1.0)
    }
}

pub fn draw(
    arrows: &[(Item, Arrow)],
    bands: &[(CollectiveId, Band)],
    geometry: &Geometry,
    (theme, is_over_heat): (&Theme, bool),
    scene: &mut Scene,
) {
    const HEAD_AND_DOT: f32 = 12.0;
    let mut ink = Ink::new(geometry);
    arrows.iter().for_each(|(_, arrow)| ink.add(arrow.from.x, arrow.to.x, arrow.length() + HEAD_AND_DOT));
    for piece in bands.iter().flat_map(|(_, band)| &band.pieces) {
        [piece.left, piece.right].into_iter().for_each(|x| ink.add(x, x, piece.height()));
    }
    for (_, band) in bands {
        let opacity = band.pieces.iter().map(|piece| ink.opacity(piece.right, piece.right)).fold(0.65, f32::min);
        band.draw(scene, theme.ink.with_opacity(opacity), 1.0);
    }
    let width = if geometry.layout.lane_height < 14.0 { 0.8 } else { 1.0 };
    for (_, arrow) in arrows {
        let opacity = ink.opacity(arrow.from.x, arrow.to.x).min(0.9);
        // No one colour stands out on both ends of the heat scale.
        if is_over_heat {
            arrow.draw(scene, theme.background.with_opacity(opacity), width + 2.0);
        }
        arrow.draw(scene, theme.ink.with_opacity(opacity), width);
    }
}
