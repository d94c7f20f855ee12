//! Paints a scene with egui.

use std::sync::Arc;

use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, TextureHandle, TextureOptions, pos2};

use super::style::rgba;
use crate::legend::Colour;
use crate::render::scene::{Align, Area, Image, Point, Scene, Shape};

/// Where a scene goes on screen. An outdated one is stretched along the time axis until the next arrives.
#[derive(Clone, Copy)]
pub struct Placement {
    origin: Pos2,
    stretch: f32,
}

impl Placement {
    pub fn at(origin: Pos2) -> Self {
        Placement { origin, stretch: 1.0 }
    }

    pub fn stretched(self, shift: f32, stretch: f32) -> Self {
        Placement { origin: pos2(self.origin.x + shift, self.origin.y), stretch }
    }

    /// Where the image is that `scene` starts with.
    pub fn image_rect(self, scene: &Scene) -> Option<Rect> {
        if let Shape::Image(area, _) = scene.0.first()? { Some(self.rect(*area)) } else { None }
    }

    fn point(self, Point { x, y }: Point) -> Pos2 {
        pos2(self.origin.x + x * self.stretch, self.origin.y + y)
    }

    fn rect(self, area: Area) -> Rect {
        Rect::from_min_max(
            self.point(Point { x: area.left, y: area.top }),
            self.point(Point { x: area.right, y: area.bottom }),
        )
    }
}

/// The texture of a scene's one image. It is uploaded only when the image changes.
#[derive(Default)]
pub struct Texture(Option<(Arc<Image>, TextureHandle)>);

impl Texture {
    pub fn paint(&mut self, painter: &Painter, rect: Rect, image: &Arc<Image>) {
        let pixels = || {
            let colours = image.pixels.iter().map(|&Colour([red, green, blue, _])| Color32::from_rgb(red, green, blue));
            egui::ColorImage::new([image.width, image.height()], colours.collect())
        };
        let upload = || (image.clone(), painter.ctx().load_texture("scene", pixels(), TextureOptions::NEAREST));
        let (uploaded, handle) = self.0.get_or_insert_with(upload);
        if !Arc::ptr_eq(uploaded, image) {
            handle.set(pixels(), TextureOptions::NEAREST);
            *uploaded = image.clone();
        }
        painter.image(handle.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    }
}

/// Fills what `covered` leaves of `rect`. A software renderer pays for every pixel, also for one that is painted over.
pub fn fill_around(painter: &Painter, rect: Rect, covered: Option<Rect>, colour: Colour) {
    // A little smaller, so that no seam shows.
    let hole = covered.map(|covered| covered.shrink(2.0).intersect(rect)).filter(Rect::is_positive);
    let parts = hole.map_or(vec![rect], |hole| {
        let (left, right) = (rect.with_max_x(hole.left()), rect.with_min_x(hole.right()));
        vec![left, right, rect.with_max_y(hole.top()), rect.with_min_y(hole.bottom())]
    });
    parts.into_iter().filter(Rect::is_positive).for_each(|part| _ = painter.rect_filled(part, 0.0, rgba(colour)));
}

/// For a scene without an image.
pub fn paint_shapes(painter: &Painter, origin: Pos2, scene: &Scene) {
    paint(painter, Placement::at(origin), scene, &mut Texture::default());
}

pub fn paint(painter: &Painter, placement: Placement, scene: &Scene, texture: &mut Texture) {
    /// Beyond this, lines and labels would be far from what they belong to, and dashes beyond counting.
    const MOST_STRETCH: std::ops::Range<f32> = 0.7..1.5;
    let points = |points: &[Point]| points.iter().map(|&point| placement.point(point)).collect::<Vec<_>>();
    for shape in &scene.0 {
        match shape {
            Shape::Image(area, image) => texture.paint(painter, placement.rect(*area), image),
            _ if !MOST_STRETCH.contains(&placement.stretch) => {}
            Shape::Fill(area, colour) => _ = painter.rect_filled(placement.rect(*area), 0.0, rgba(*colour)),
            Shape::Line(line, pen) => match (pen.dashes, Stroke::new(pen.width, rgba(pen.colour))) {
                (Some((dash, gap)), stroke) => {
                    painter.extend(egui::Shape::dashed_line(&points(line), stroke, dash, gap))
                }
                (None, stroke) => _ = painter.add(egui::Shape::line(points(line), stroke)),
            },
            Shape::Triangle(corners, colour) => {
                _ = painter.add(egui::Shape::convex_polygon(points(corners), rgba(*colour), Stroke::NONE))
            }
            Shape::Dot(centre, radius, colour) => {
                _ = painter.circle_filled(placement.point(*centre), *radius, rgba(*colour))
            }
            Shape::Text { at, align, text, size, colour } => {
                let anchor = match align {
                    Align::Left => Align2::LEFT_CENTER,
                    Align::Centre => Align2::CENTER_CENTER,
                    Align::Right => Align2::RIGHT_CENTER,
                };
                // Each size takes its own room in the font atlas, so sizes are rounded.
                painter.text(
                    placement.point(*at),
                    anchor,
                    text,
                    FontId::proportional((size * 2.0).floor() / 2.0),
                    rgba(*colour),
                );
            }
            Shape::Inset(area, inset) => {
                let rect = placement.rect(*area);
                paint(&painter.with_clip_rect(rect), Placement::at(rect.min), inset, texture);
            }
        }
    }
}
