//! The words on one row.

use model::{Colour, Span};

use super::ink::Ink;
use crate::font;
use crate::geometry::Geometry;
use crate::shapes::{Align, Area, Point, Scene, point};
use crate::theme::Theme;

/// The line above a plot that says what it shows.
pub const CAPTION_HEIGHT: f32 = 12.0;

pub struct Label {
    text: String,
    centre: Point,
    size: f32,
    colour: Colour,
    /// What it stands on.
    ground: Colour,
}

impl Label {
    pub fn area(&self) -> Area {
        let Point { x, y } = self.centre;
        let half_width = font::width(&self.text, self.size) / 2.0 + 1.5;
        Area::new(x - half_width..x + half_width, y - self.size / 2.0..y + self.size / 2.0)
    }

    /// Lines pass behind it.
    pub fn draw(self, lines: &Ink, scene: &mut Scene) {
        if lines.touches(self.area()) {
            scene.fill(self.area(), self.ground);
        }
        scene.text(self.centre, Align::Centre, self.text, self.size, self.colour);
    }
}

pub struct Labels<'a> {
    geometry: &'a Geometry,
    size: f32,
    middle: f32,
    top: f32,
    pub all: Vec<Label>,
}

impl<'a> Labels<'a> {
    /// None if the row, without the `gap` below it, is too thin for text or has its middle out of sight.
    pub fn of_row(geometry: &'a Geometry, row: usize, gap: f32) -> Option<Self> {
        let extent = geometry.extent(row);
        let visible = geometry.visible_extent(row);
        let bottom = extent.end - gap;
        let size = (bottom - extent.start).min(12.0);
        let middle = extent.start.midpoint(bottom);
        let has_room = size >= 8.5 && (visible.start + 4.0..visible.end - 4.0).contains(&middle);
        has_room.then(|| Labels { geometry, size, middle, top: visible.start, all: Vec::new() })
    }

    /// In the middle of what is on screen of `span`, if it fits there.
    pub fn centre(&mut self, span: Span, text: &str, colour: Colour, ground: Colour) {
        const NARROWEST: f32 = 24.0;
        let left = self.geometry.x(span.start).max(0.0);
        let right = self.geometry.x(span.end).min(self.geometry.width);
        if right - left > NARROWEST
            && let Some(text) = font::fitted(text, self.size, right - left - 7.0)
        {
            let centre = point(left.midpoint(right), self.middle);
            self.all.push(Label { text, centre, size: self.size, colour, ground });
        }
    }

    /// At the top left.
    pub fn caption(&mut self, text: String, theme: &Theme) {
        const SIZE: f32 = CAPTION_HEIGHT - 1.0;
        let centre = point(4.0 + font::width(&text, SIZE) / 2.0, self.top + CAPTION_HEIGHT / 2.0);
        self.all.push(Label { text, centre, size: SIZE, colour: theme.text, ground: theme.background });
    }
}
