//! The words on one row.

use model::{Colour, Span};

use crate::font;
use crate::geometry::Geometry;
use crate::shapes::{Align, Area, Scene, point};
use crate::theme::Theme;

pub struct Labels<'a> {
    geometry: &'a Geometry,
    size: f32,
    middle: f32,
    caption_middle: f32,
    scene: Scene,
}

impl<'a> Labels<'a> {
    /// None if the row, without the `gap` below it, is too thin for text or has its middle out of sight.
    pub fn of_row(geometry: &'a Geometry, row: usize, gap: f32) -> Option<Self> {
        let extent = geometry.extent(row);
        let visible = geometry.visible_extent(row);
        let bottom = extent.end - gap;
        let size = (bottom - extent.start).min(12.0);
        let middle = extent.start.midpoint(bottom);
        let caption_middle = (extent.start + 7.0).max(visible.start + 6.0).min(middle);
        let has_room = size >= 8.5 && (visible.start + 4.0..visible.end - 4.0).contains(&middle);
        has_room.then(|| Labels { geometry, size, middle, caption_middle, scene: Scene::default() })
    }

    /// In the middle of what is on screen of `span`, if it fits there.
    pub fn centre(&mut self, span: Span, text: &str, colour: Colour) {
        const NARROWEST: f32 = 24.0;
        let left = self.geometry.x(span.start).max(0.0);
        let right = self.geometry.x(span.end).min(self.geometry.width);
        if right - left > NARROWEST
            && let Some(text) = font::fitted(text, self.size, right - left - 7.0)
        {
            self.scene.text(point(left.midpoint(right), self.middle), Align::Centre, text, self.size, colour);
        }
    }

    /// At the top left, on a backing.
    pub fn caption(&mut self, text: String, theme: &Theme) {
        let size = self.size.min(11.0);
        let y = self.caption_middle;
        let backing = Area::new(0.0..font::width(&text, size) + 8.0, y - size * 0.6..y + size * 0.6);
        self.scene.fill(backing, theme.background.with_opacity(0.75));
        self.scene.text(point(4.0, y), Align::Left, text, size, theme.text);
    }

    pub fn into_scene(self) -> Scene {
        self.scene
    }
}
