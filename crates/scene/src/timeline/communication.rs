//! Arrows and bands: fainter where they are dense, and folded where they would hide the lanes.

use model::LinkKind;
use model::query::Folded;

use super::hit_box::HitBox;
use super::ink::Ink;
use super::request::PictureRequest;
use crate::arrows::Arrow;
use crate::bands::Band;
use crate::geometry::Geometry;
use crate::shapes::{Scene, point};

/// Arrows fade from the first density on, and are folded at the second, where they lie about six points apart.
const FADING_FROM: f32 = 0.14;
const FOLDED_FROM: f32 = 0.34;

pub struct Communication {
    pub arrows: Vec<HitBox<Arrow>>,
    pub bands: Vec<HitBox<Band>>,
    pub scene: Scene,
    /// Of all that is drawn.
    pub ink: Ink,
}

fn add_arrow(ink: &mut Ink, arrow: &Arrow) {
    const HEAD: f32 = 3.0;
    ink.add_line(arrow.from, arrow.to);
    ink.add_line(point(arrow.to.x - HEAD, arrow.to.y), point(arrow.to.x + HEAD, arrow.to.y));
}

/// Leaves out the arrows that are too dense, and counts them.
fn fold(geometry: &Geometry, arrows: &mut Vec<HitBox<Arrow>>, folded: &mut Folded) {
    let mut ink = Ink::new(geometry);
    for arrow in arrows.iter() {
        add_arrow(&mut ink, &arrow.shape);
    }
    for HitBox { shape: arrow, .. } in arrows.iter_mut() {
        let density = ink.density_along(arrow.from, arrow.to);
        arrow.crowding = ((density - FADING_FROM) / (FOLDED_FROM - FADING_FROM)).max(0.0);
    }
    for dense in arrows.extract_if(.., |arrow| arrow.shape.crowding >= 1.0) {
        *match dense.shape.kind {
            LinkKind::Transfer => &mut folded.transfers,
            LinkKind::Thread => &mut folded.thread_links,
            _ => &mut folded.messages,
        } += 1;
    }
}

/// An outline is two points wide however short the collective is, so a narrower one gets less ink.
fn opacity_of_band(band: &Band, ink: &Ink) -> f32 {
    const OUTLINE: f32 = 2.0;
    const FAINTEST: f32 = 0.1;
    let widest = band.pieces.iter().map(|piece| piece.width()).fold(0.0, f32::max);
    let densities = band
        .pieces
        .iter()
        .map(|piece| ink.density_along(point(piece.right, piece.top), point(piece.right, piece.bottom)));
    let room = (FADING_FROM / densities.fold(FADING_FROM, f32::max)).min(widest / OUTLINE);
    0.65 * room.max(FAINTEST)
}

pub fn draw(
    request: &PictureRequest,
    mut arrows: Vec<HitBox<Arrow>>,
    bands: Vec<HitBox<Band>>,
    folded: &mut Folded,
) -> Communication {
    let PictureRequest { geometry, paint, theme, .. } = request;
    fold(geometry, &mut arrows, folded);
    let mut ink = Ink::new(geometry);
    for piece in bands.iter().flat_map(|band| &band.shape.pieces) {
        for x in [piece.left, piece.right] {
            ink.add_line(point(x, piece.top), point(x, piece.bottom));
        }
    }
    let mut scene = Scene::default();
    for HitBox { shape: band, .. } in &bands {
        band.draw(&mut scene, theme.ink.with_opacity(opacity_of_band(band, &ink)), 1.0);
    }
    let width = if geometry.layout.lane_height < 14.0 { 0.8 } else { 1.0 };
    for HitBox { shape: arrow, .. } in &arrows {
        let opacity = 0.9 - 0.6 * arrow.crowding;
        // No one colour stands out on both ends of the heat scale.
        if paint.shows_heat() {
            arrow.draw(&mut scene, theme.background.with_opacity(opacity), width + 2.0);
        }
        arrow.draw(&mut scene, theme.ink.with_opacity(opacity), width);
        add_arrow(&mut ink, arrow);
    }
    Communication { arrows, bands, scene, ink }
}
