//! A scene as pixels. resvg draws the shapes. Images are copied, since by way of SVG each would be a PNG file first.

use std::ops::Range;

use resvg::tiny_skia::{IntRect, Pixmap, Transform};
use resvg::usvg;

use super::error::PictureError;
use super::svg;
use crate::font;
use crate::shapes::{Area, Image, Point, Scene, Shape, Size, point};

const PIXEL_BYTES: usize = 4;

struct Canvas {
    pixels: Pixmap,
    /// Where the scene's top left is, in pixels.
    origin: Point,
    scale: f32,
}

/// `size` is in points, and there are `scale` pixels for each.
pub fn rasterised(scene: &Scene, size: Size, scale: f32) -> Result<Pixmap, PictureError> {
    let width = (size.width * scale).round() as u32;
    let height = (size.height * scale).round() as u32;
    let pixels = Pixmap::new(width, height).ok_or(PictureError::NoArea)?;
    let mut canvas = Canvas { pixels, origin: Point::default(), scale };
    canvas.draw(scene)?;
    Ok(canvas.pixels)
}

/// Those of so many pixels whose centres lie between two edges.
fn covered(from: f32, to: f32, pixels: u32) -> Range<usize> {
    let edge = |at: f32| ((at - 0.5).ceil() as usize).min(pixels as usize);
    edge(from)..edge(to)
}

/// For each covered pixel, the one of an image's `count` that lies under its centre.
fn nearest(from: f32, to: f32, pixels: u32, count: usize) -> impl Iterator<Item = usize> {
    let of_pixel = move |pixel| ((pixel as f32 + 0.5 - from) / (to - from) * count as f32) as usize;
    covered(from, to, pixels).map(move |pixel| of_pixel(pixel).min(count - 1))
}

impl Canvas {
    fn draw(&mut self, scene: &Scene) -> Result<(), PictureError> {
        let is_plain = |shape: &Shape| !matches!(shape, Shape::Image(..) | Shape::Inset(..));
        for shapes in scene.shapes.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
            match shapes {
                [Shape::Image(area, image)] => self.copy(self.in_pixels(*area), image),
                [Shape::Inset(area, inset)] => self.draw_inset(self.in_pixels(*area), inset)?,
                plain => self.draw_plain(plain)?,
            }
        }
        Ok(())
    }

    fn in_pixels(&self, area: Area) -> Area {
        let x = |points: f32| self.origin.x + points * self.scale;
        let y = |points: f32| self.origin.y + points * self.scale;
        Area::new(x(area.left)..x(area.right), y(area.top)..y(area.bottom))
    }

    /// The bytes of each line's part in `area`, which is in pixels.
    fn lines_in(&mut self, area: Area) -> impl Iterator<Item = &mut [u8]> {
        let xs = covered(area.left, area.right, self.pixels.width());
        let ys = covered(area.top, area.bottom, self.pixels.height());
        let line_bytes = self.pixels.width() as usize * PIXEL_BYTES;
        let lines = self.pixels.data_mut().chunks_exact_mut(line_bytes).skip(ys.start).take(ys.len());
        lines.map(move |line| &mut line[xs.start * PIXEL_BYTES..][..xs.len() * PIXEL_BYTES])
    }

    fn copy(&mut self, area: Area, image: &Image) {
        if image.pixels.is_empty() {
            return;
        }
        let xs = Vec::from_iter(nearest(area.left, area.right, self.pixels.width(), image.width));
        let ys = nearest(area.top, area.bottom, self.pixels.height(), image.height());
        for (line, y) in self.lines_in(area).zip(ys) {
            let source = &image.pixels[y * image.width..][..image.width];
            for (pixel, &x) in line.chunks_exact_mut(PIXEL_BYTES).zip(&xs) {
                pixel.copy_from_slice(&source[x].0);
            }
        }
    }

    /// It is drawn on a copy of the pixels that it covers, which cuts it to those.
    fn draw_inset(&mut self, area: Area, inset: &Scene) -> Result<(), PictureError> {
        let xs = covered(area.left, area.right, self.pixels.width());
        let ys = covered(area.top, area.bottom, self.pixels.height());
        let frame = IntRect::from_xywh(xs.start as i32, ys.start as i32, xs.len() as u32, ys.len() as u32);
        let Some(pixels) = frame.filter(|_| !inset.shapes.is_empty()).and_then(|frame| self.pixels.clone_rect(frame))
        else {
            return Ok(());
        };
        let origin = point(area.left - xs.start as f32, area.top - ys.start as f32);
        let mut part = Canvas { pixels, origin, scale: self.scale };
        part.draw(inset)?;
        for (line, drawn) in self.lines_in(area).zip(part.pixels.data().chunks_exact(xs.len() * PIXEL_BYTES)) {
            line.copy_from_slice(drawn);
        }
        Ok(())
    }

    fn draw_plain(&mut self, shapes: &[Shape]) -> Result<(), PictureError> {
        let size =
            Size { width: self.pixels.width() as f32 / self.scale, height: self.pixels.height() as f32 / self.scale };
        let resolvers = usvg::Resolvers { font: &BuiltInFont, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&svg::of_shapes(shapes, size)?, &usvg::Options::default(), &resolvers)?;
        let transform = Transform::from_scale(self.scale, self.scale).post_translate(self.origin.x, self.origin.y);
        resvg::render(&tree, transform, &mut self.pixels.as_mut());
        Ok(())
    }
}

struct BuiltInFont;

impl usvg::FontResolver for BuiltInFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(font::FONT, 0))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use model::Colour;

    use super::*;

    #[test]
    fn it_draws_what_resvg_draws_from_the_whole_document() {
        let pixels = (0..12).map(|nth| Colour([20 * nth, 255 - 20 * nth, 7, 255])).collect();
        let mut inner = Scene::default();
        inner.fill(Area::new(-5.0..50.0, 1.0..50.0), Colour([0, 0, 255, 255]));
        let mut outer = Scene::default();
        outer.add(Shape::Image(Area::new(-3.0..17.0, 2.0..11.0), Arc::new(Image { width: 4, pixels })));
        outer.fill(Area::new(4.0..6.0, 0.0..40.0), Colour([9, 9, 9, 255]));
        outer.inset(Area::new(10.0..30.0, 5.0..8.0), inner);
        let mut scene = Scene::default();
        scene.fill(Area::new(0.0..24.0, 0.0..20.0), Colour::WHITE);
        scene.inset(Area::new(2.0..18.0, 3.0..13.0), outer.clone());
        scene.inset(Area::new(-4.0..8.0, 15.0..30.0), outer.clone());
        scene.inset(Area::new(30.0..40.0, 0.0..10.0), outer);
        let size = Size { width: 24.0, height: 20.0 };
        for scale in [1.0, 2.0] {
            let ours = rasterised(&scene, size, scale).unwrap();
            let document = svg::document(&scene, size).unwrap();
            let tree = usvg::Tree::from_str(&document, &usvg::Options::default(), &usvg::Resolvers::default()).unwrap();
            let mut theirs = Pixmap::new(ours.width(), ours.height()).unwrap();
            resvg::render(&tree, Transform::from_scale(scale, scale), &mut theirs.as_mut());
            assert_eq!(ours.data(), theirs.data());
        }
    }
}
