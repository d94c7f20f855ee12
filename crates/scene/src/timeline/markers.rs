//! The archive's markers, each as a line with a flag.

use model::{Item, Marker, text};
use rustc_hash::FxHashSet;

use super::hit_box::HitBox;
use super::request::PictureRequest;
use crate::font;
use crate::geometry::Geometry;
use crate::shapes::{Align, Area, Pen, Scene, point};

const FLAG_HEIGHT: f32 = 14.0;
const TEXT_SIZE: f32 = 11.0;

/// Markers with the same place would be drawn on each other.
#[derive(PartialEq, Eq, Hash)]
struct CoarsePlace {
    x: i32,
    y: i32,
}

/// On its lane if it has one, and otherwise across all.
fn area_of(marker: &Marker, geometry: &Geometry) -> Option<Area> {
    match marker.lane {
        Some(lane) => geometry.area(geometry.first_row_of(lane)?, marker.span),
        None => marker.span.touches(geometry.span).then(|| Area::new(geometry.xs(marker.span), 0.0..geometry.height())),
    }
}

/// Returns the flags. Markers whose flags would overlap get only the line.
pub fn draw(request: &PictureRequest, scene: &mut Scene) -> Vec<HitBox<Area>> {
    let PictureRequest { catalogue, geometry, theme, .. } = request;
    let mut flags = Vec::<HitBox<Area>>::new();
    let mut outlined = FxHashSet::default();
    for (index, marker) in catalogue.markers.iter().enumerate() {
        let Some(area) = area_of(marker, geometry) else { continue };
        if outlined.insert(CoarsePlace { x: (area.left / 3.0) as i32, y: area.top as i32 }) {
            scene.outline(area, Pen::solid(theme.accent, 1.0));
        }
        let is_clear_of = |flag: Area| flag.right < area.left || (flag.top - area.top).abs() >= FLAG_HEIGHT;
        if flags.iter().all(|flag| is_clear_of(flag.shape)) {
            let label = text::shortened(&marker.text, 28);
            let left = area.left.max(0.0);
            let flag = Area::new(left..left + font::width(&label, TEXT_SIZE) + 8.0, area.top..area.top + FLAG_HEIGHT);
            scene.fill(flag, theme.accent);
            scene.text(
                point(left + 4.0, area.top + FLAG_HEIGHT / 2.0),
                Align::Left,
                label,
                TEXT_SIZE,
                theme.background,
            );
            flags.push(HitBox { item: Item::Marker(index), shape: flag });
        }
    }
    flags
}
