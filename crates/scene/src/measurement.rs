//! A measured or dragged range: its edges and length, with the rest dimmed.

use model::{Clock, Span};

use crate::font;
use crate::geometry::Geometry;
use crate::shapes::{Align, Area, Pen, Scene, point};
use crate::theme::Theme;

/// The edges reach `above` points over the lanes, and the length stands at their top.
pub fn measurement(clock: &Clock, geometry: &Geometry, span: Span, above: f32, theme: &Theme) -> Scene {
    const TEXT_SIZE: f32 = 13.0;
    let xs = geometry.xs(span);
    let left = xs.start.max(0.0);
    let right = xs.end.min(geometry.width);
    let bottom = geometry.height();
    let mut scene = Scene::default();
    for outside in [0.0..left, right..geometry.width] {
        scene.fill(Area::new(outside, 0.0..bottom), theme.background.with_opacity(0.5));
    }
    for x in [xs.start, xs.end] {
        scene.line(point(x, -above), point(x, bottom), Pen::solid(theme.accent, 1.5));
    }
    let label = clock.duration(span.ticks());
    let half = font::width(&label, TEXT_SIZE) / 2.0 + 6.0;
    let middle = point(left.midpoint(right).min(geometry.width - half).max(half), 11.0 - above);
    scene.fill(Area::new(middle.x - half..middle.x + half, middle.y - 9.0..middle.y + 9.0), theme.accent);
    scene.text(middle, Align::Centre, label, TEXT_SIZE, theme.background);
    scene
}
