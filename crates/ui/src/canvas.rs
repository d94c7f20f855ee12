//! Paints a scene with egui.

use std::sync::Arc;

use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, TextureHandle, TextureOptions, pos2};
use model::Colour;
use scene::{Align, Area, Image, Pen, Point, Scene, Shape, Symbol, Theme};

use crate::style::rgba;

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
        if let Shape::Image(area, _) = scene.shapes.first()? { Some(self.rect(*area)) } else { None }
    }

    pub fn rect(self, area: Area) -> Rect {
        Rect::from_min_max(
            self.point(Point { x: area.left, y: area.top }),
            self.point(Point { x: area.right, y: area.bottom }),
        )
    }

    fn point(self, Point { x, y }: Point) -> Pos2 {
        pos2(self.origin.x + x * self.stretch, self.origin.y + y)
    }

    fn points(self, points: &[Point]) -> Vec<Pos2> {
        points.iter().map(|&point| self.point(point)).collect()
    }
}

/// The longest side that an image may have. A texture cannot be wider than the driver allows.
pub fn most_pixels(ui: &egui::Ui) -> usize {
    ui.input(|input| input.max_texture_side) - 2
}

/// The pixels per point for an image that fills `area`.
pub fn image_scale(ui: &egui::Ui, area: Rect) -> f32 {
    ui.pixels_per_point().min(most_pixels(ui) as f32 / area.size().max_elem())
}

struct Upload {
    image: Arc<Image>,
    handle: TextureHandle,
}

/// The texture of a scene's one image. It is uploaded only when the image changes.
#[derive(Default)]
pub struct Texture(Option<Upload>);

impl Texture {
    pub fn paint(&mut self, painter: &Painter, rect: Rect, image: &Arc<Image>) {
        let upload = self.0.get_or_insert_with(|| Upload {
            image: image.clone(),
            handle: painter.ctx().load_texture("scene", pixels(image), TextureOptions::NEAREST),
        });
        if !Arc::ptr_eq(&upload.image, image) {
            upload.handle.set(pixels(image), TextureOptions::NEAREST);
            upload.image = image.clone();
        }
        painter.image(upload.handle.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    }
}

fn pixels(image: &Image) -> egui::ColorImage {
    let colours = image.pixels.iter().map(|&Colour([red, green, blue, _])| Color32::from_rgb(red, green, blue));
    egui::ColorImage::new([image.width, image.height()], colours.collect())
}

/// Fills what `covered` leaves of `rect`. A software renderer pays for every pixel, also for one that is painted over.
pub fn fill_around(painter: &Painter, rect: Rect, covered: Option<Rect>, colour: Colour) {
    // A little smaller, so that no seam shows.
    let hole = covered.map(|covered| covered.shrink(2.0).intersect(rect)).filter(Rect::is_positive);
    let parts = match hole {
        Some(hole) => vec![
            rect.with_max_x(hole.left()),
            rect.with_min_x(hole.right()),
            rect.with_max_y(hole.top()),
            rect.with_min_y(hole.bottom()),
        ],
        None => vec![rect],
    };
    for part in parts.into_iter().filter(Rect::is_positive) {
        painter.rect_filled(part, 0.0, rgba(colour));
    }
}

/// A legend's symbol, `indent` points from the left of `rect`.
pub fn paint_symbol(painter: &Painter, rect: Rect, indent: f32, symbol: Symbol, theme: &Theme) {
    let mut sample = Scene::default();
    symbol.draw(&mut sample, indent, rect.height() / 2.0, theme);
    paint_shapes(painter, rect.min, &sample);
}

/// For a scene without an image.
pub fn paint_shapes(painter: &Painter, origin: Pos2, scene: &Scene) {
    paint(painter, Placement::at(origin), scene, &mut Texture::default());
}

pub fn paint(painter: &Painter, placement: Placement, scene: &Scene, texture: &mut Texture) {
    /// Beyond this, lines and labels would be far from what they belong to, and dashes beyond counting.
    const MOST_STRETCH: std::ops::Range<f32> = 0.7..1.5;
    for shape in &scene.shapes {
        if matches!(shape, Shape::Image(..)) || MOST_STRETCH.contains(&placement.stretch) {
            paint_shape(painter, placement, shape, texture);
        }
    }
}

fn paint_shape(painter: &Painter, placement: Placement, shape: &Shape, texture: &mut Texture) {
    match shape {
        Shape::Image(area, image) => texture.paint(painter, placement.rect(*area), image),
        Shape::Fill(area, colour) => {
            painter.rect_filled(placement.rect(*area), 0.0, rgba(*colour));
        }
        Shape::Line(points, pen) => paint_line(painter, placement.points(points), pen),
        Shape::Triangle(corners, colour) => {
            painter.add(egui::Shape::convex_polygon(placement.points(corners), rgba(*colour), Stroke::NONE));
        }
        Shape::Dot { centre, radius, colour } => {
            painter.circle_filled(placement.point(*centre), *radius, rgba(*colour));
        }
        Shape::Text { at, align, text, size, colour } => {
            let anchor = match align {
                Align::Left => Align2::LEFT_CENTER,
                Align::Centre => Align2::CENTER_CENTER,
                Align::Right => Align2::RIGHT_CENTER,
            };
            // Each size takes its own room in the font atlas, so sizes are rounded.
            let font = FontId::proportional((size * 2.0).floor() / 2.0);
            painter.text(placement.point(*at), anchor, text, font, rgba(*colour));
        }
        Shape::Inset(area, inset) => {
            let rect = placement.rect(*area);
            paint(&painter.with_clip_rect(rect), Placement::at(rect.min), inset, texture);
        }
    }
}

fn paint_line(painter: &Painter, points: Vec<Pos2>, pen: &Pen) {
    let stroke = Stroke::new(pen.width, rgba(pen.colour));
    if let Some(dashes) = pen.dashes {
        painter.extend(egui::Shape::dashed_line(&points, stroke, dashes.dash, dashes.gap));
    } else {
        painter.add(egui::Shape::line(points, stroke));
    }
}
