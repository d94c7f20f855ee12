//! Draws arrows and bands together, and fainter where they are dense.

use std::ops::RangeInclusive;

use super::hit_box::HitBox;
use super::request::PictureRequest;
use crate::arrows::Arrow;
use crate::bands::Band;
use crate::geometry::Geometry;
use crate::shapes::Scene;

/// How much of each narrow, upright strip of the timeline the lines would cover.
struct Coverage {
    shares: Vec<f32>,
    strip_area: f32,
}

impl Coverage {
    const STRIP_WIDTH: f32 = 8.0;

    fn new(geometry: &Geometry, arrows: &[HitBox<Arrow>], bands: &[HitBox<Band>]) -> Self {
        const HEAD_AND_DOT: f32 = 12.0;
        let mut coverage = Coverage {
            shares: vec![0.0; (geometry.width / Self::STRIP_WIDTH) as usize + 1],
            strip_area: Self::STRIP_WIDTH * geometry.height().min(geometry.layout.height()),
        };
        for HitBox { shape: arrow, .. } in arrows {
            coverage.add_line(arrow.from.x, arrow.to.x, arrow.length() + HEAD_AND_DOT);
        }
        for piece in bands.iter().flat_map(|band| &band.shape.pieces) {
            coverage.add_line(piece.left, piece.left, piece.height());
            coverage.add_line(piece.right, piece.right, piece.height());
        }
        coverage
    }

    fn strips(&self, from_x: f32, to_x: f32) -> RangeInclusive<usize> {
        let strip_at = |x: f32| ((x / Self::STRIP_WIDTH) as usize).min(self.shares.len() - 1);
        strip_at(from_x.min(to_x))..=strip_at(from_x.max(to_x))
    }

    fn add_line(&mut self, from_x: f32, to_x: f32, length: f32) {
        let strips = self.strips(from_x, to_x);
        let shares = &mut self.shares[strips];
        let each = length / self.strip_area / shares.len() as f32;
        for share in shares {
            *share += each;
        }
    }

    /// The opacity at which the lines in this range leave the lanes visible.
    fn opacity(&self, from_x: f32, to_x: f32) -> f32 {
        const DARKEST: f32 = 0.2;
        let shares = &self.shares[self.strips(from_x, to_x)];
        (DARKEST * shares.len() as f32 / shares.iter().sum::<f32>()).clamp(0.04, 1.0)
    }
}

pub fn draw(request: &PictureRequest, arrows: &[HitBox<Arrow>], bands: &[HitBox<Band>]) -> Scene {
    let PictureRequest { geometry, paint, theme, .. } = request;
    let coverage = Coverage::new(geometry, arrows, bands);
    let mut scene = Scene::default();
    for HitBox { shape: band, .. } in bands {
        let opacity = band.pieces.iter().map(|piece| coverage.opacity(piece.right, piece.right)).fold(0.65, f32::min);
        band.draw(&mut scene, theme.ink.with_opacity(opacity), 1.0);
    }
    let width = if geometry.layout.lane_height < 14.0 { 0.8 } else { 1.0 };
    for HitBox { shape: arrow, .. } in arrows {
        let opacity = coverage.opacity(arrow.from.x, arrow.to.x).min(0.9);
        // No one colour stands out on both ends of the heat scale.
        if paint.shows_heat() {
            arrow.draw(&mut scene, theme.background.with_opacity(opacity), width + 2.0);
        }
        arrow.draw(&mut scene, theme.ink.with_opacity(opacity), width);
    }
    scene
}
