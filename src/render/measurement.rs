//! A measured or dragged range: its edges and length, with the rest dimmed.

use super::scene::{Align, Area, Pen, Scene, point};
use super::{Geometry, Theme, font};
use crate::trace::{Clock, Span};

/// The edges reach `above` points over the lanes, and the length stands at their top.
pub fn scene(clock: &Clock, geometry: &Geometry, span: Span, above: f32, theme: &Theme) -> Scene {
    const TEXT_SIZE: f32 = 13.0;
    let (mut scene, xs, bottom) = (Scene::default(), geometry.xs(span), geometry.height());
    let [left, right] = [xs.start.max(0.0), xs.end.min(geometry.width)];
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
