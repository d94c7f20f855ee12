//! Paints many arrows and bands into the lanes' image. As shapes they would cost software OpenGL 25 ms in every frame.

use std::ops::Range;
use std::sync::Arc;

use model::Colour;
use resvg::tiny_skia::{self, FillRule, Path, PathBuilder, PixmapMut, Stroke, StrokeDash, Transform};

use crate::shapes::{Area, Dashes, Pen, Point, Scene, Shape};

const FEWEST_SHAPES: usize = 400;

/// `scale` is the pixels for each point.
pub fn add_flattened(lanes: &mut Scene, more: Scene, scale: f32) {
    match Raster::of(lanes, scale).filter(|_| more.shapes.len() >= FEWEST_SHAPES) {
        Some(mut raster) => {
            for shape in &more.shapes {
                raster.draw(shape);
            }
        }
        None => lanes.append(more),
    }
}

fn path_through(points: &[Point]) -> Option<Path> {
    let (first, rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(first.x, first.y);
    for point in rest {
        path.line_to(point.x, point.y);
    }
    path.finish()
}

fn paint_of(Colour([red, green, blue, opacity]): Colour) -> tiny_skia::Paint<'static> {
    let mut paint = tiny_skia::Paint::default();
    paint.set_color_rgba8(red, green, blue, opacity);
    paint
}

/// What a line of this width covers, if it is level or upright.
fn straight(from: Point, to: Point, width: f32) -> Option<Area> {
    const SLANT: f32 = 0.3;
    let between = |a: f32, b: f32| a.min(b)..a.max(b);
    let around = |middle: f32| middle - width / 2.0..middle + width / 2.0;
    if (from.x - to.x).abs() < SLANT {
        return Some(Area::new(around(from.x), between(from.y, to.y)));
    }
    ((from.y - to.y).abs() < SLANT).then(|| Area::new(between(from.x, to.x), around(from.y)))
}

/// Which of `count` pixels in a line `extent` touches.
fn touched(extent: &Range<f32>, count: usize) -> Range<usize> {
    extent.start as usize..count.min(extent.end as usize + 1)
}

/// How much of a pixel's side `extent` covers.
#[inline]
fn covered(extent: &Range<f32>, pixel: usize) -> f32 {
    (extent.end.min(pixel as f32 + 1.0) - extent.start.max(pixel as f32)).max(0.0)
}

struct Raster<'a> {
    pixels: PixmapMut<'a>,
    /// From points to pixels.
    transform: Transform,
}

impl<'a> Raster<'a> {
    /// The pixels of the image that `lanes` starts with, unless a tick is wider than one of them.
    fn of(lanes: &'a mut Scene, scale: f32) -> Option<Self> {
        let Shape::Image(area, image) = lanes.shapes.first_mut()? else { return None };
        let image = Arc::get_mut(image).filter(|image| image.width as f32 > 0.9 * scale * area.width())?;
        let width = image.width as u32;
        let height = image.height() as u32;
        Some(Raster {
            transform: Transform::from_translate(-area.left, -area.top).post_scale(width as f32 / area.width(), scale),
            pixels: PixmapMut::from_bytes(bytemuck::cast_slice_mut(&mut image.pixels), width, height)?,
        })
    }

    fn draw(&mut self, shape: &Shape) {
        match shape {
            Shape::Triangle(corners, colour) => self.fill(path_through(corners), *colour),
            Shape::Dot { centre, radius, colour } => {
                self.fill(PathBuilder::from_circle(centre.x, centre.y, *radius), *colour);
            }
            Shape::Fill(area, colour) => self.tint(*area, *colour),
            Shape::Line(points, pen) => self.stroke(points, *pen),
            Shape::Text { .. } | Shape::Image(..) | Shape::Inset(..) => {}
        }
    }

    fn fill(&mut self, path: Option<Path>, colour: Colour) {
        if let Some(path) = path {
            self.pixels.fill_path(&path, &paint_of(colour), FillRule::Winding, self.transform, None);
        }
    }

    fn stroke(&mut self, points: &[Point], pen: Pen) {
        let sides = points.windows(2).map(|ends| straight(ends[0], ends[1], pen.width));
        if pen.dashes.is_none() && sides.clone().all(|side| side.is_some()) {
            for side in sides.flatten() {
                self.tint(side, pen.colour);
            }
        } else if let Some(path) = path_through(points) {
            let dash = pen.dashes.and_then(|Dashes { dash, gap }| StrokeDash::new(vec![dash, gap], 0.0));
            let stroke = Stroke { width: pen.width, dash, ..Stroke::default() };
            self.pixels.stroke_path(&path, &paint_of(pen.colour), &stroke, self.transform, None);
        }
    }

    /// Tints each pixel by its share in `area`. Bands are thousands of tiny rectangles, which tiny-skia is slow to start on.
    fn tint(&mut self, area: Area, colour: Colour) {
        let Transform { sx, sy, tx, ty, .. } = self.transform;
        let xs = area.left * sx + tx..area.right * sx + tx;
        let ys = area.top * sy + ty..area.bottom * sy + ty;
        let width = self.pixels.width() as usize;
        let height = self.pixels.height() as usize;
        let pixels: &mut [Colour] = bytemuck::cast_slice_mut(self.pixels.data_mut());
        let solid = colour.with_opacity(1.0);
        for y in touched(&ys, height) {
            let opacity = colour.opacity() * covered(&ys, y);
            for x in touched(&xs, width) {
                let pixel = &mut pixels[y * width + x];
                *pixel = pixel.mixed(solid, opacity * covered(&xs, x));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shapes::{Image, point};

    /// White lanes with so many black squares.
    fn flattened(squares: usize) -> Scene {
        let mut lanes = Scene::of_image(Area::new(-1.0..9.0, 0.0..2.0), Image::filled(20, 4, Colour::WHITE));
        let square = Shape::Fill(Area::new(2.0..3.0, 1.0..2.0), Colour::BLACK);
        add_flattened(&mut lanes, Scene { shapes: vec![square; squares] }, 2.0);
        lanes
    }

    fn black_pixels(lanes: &Scene) -> Vec<usize> {
        let Shape::Image(_, image) = &lanes.shapes[0] else { panic!("the image is gone") };
        (0..image.pixels.len()).filter(|&pixel| image.pixels[pixel] == Colour::BLACK).collect()
    }

    #[test]
    fn many_shapes_land_on_their_pixels_and_a_few_stay_shapes() {
        let many = flattened(FEWEST_SHAPES);
        assert_eq!(many.shapes.len(), 1);
        assert_eq!(black_pixels(&many), [46, 47, 66, 67]);

        let few = flattened(2);
        assert_eq!(few.shapes.len(), 3);
        assert!(black_pixels(&few).is_empty());
    }

    #[test]
    fn a_straight_line_tints_the_pixels_that_it_half_covers() {
        let mut pixels = [Colour::WHITE; 4 * 3];
        let pixmap = PixmapMut::from_bytes(bytemuck::cast_slice_mut(&mut pixels), 4, 3).unwrap();
        let mut raster = Raster { pixels: pixmap, transform: Transform::identity() };
        raster.draw(&Shape::Line(vec![point(2.0, 1.0), point(2.0, 9.0)], Pen::solid(Colour::BLACK, 1.0)));
        let grey = Colour::WHITE.mixed(Colour::BLACK, 0.5);
        let crossed = [Colour::WHITE, grey, grey, Colour::WHITE];
        assert_eq!(pixels, [[Colour::WHITE; 4], crossed, crossed].as_flattened());
    }
}
