//! Paints a crowd of arrows and bands into the lanes' image. As shapes they would cost software OpenGL 25 ms in every frame.

use std::sync::Arc;

use resvg::tiny_skia::{self, FillRule, PathBuilder, PixmapMut, Rect, Stroke, StrokeDash, Transform};

use super::scene::{Point, Scene, Shape};
use crate::legend::Colour;

const FEWEST_SHAPES: usize = 400;

fn path(points: &[Point]) -> Option<tiny_skia::Path> {
    let (mut path, first) = (PathBuilder::new(), points.first()?);
    path.move_to(first.x, first.y);
    points[1..].iter().for_each(|point| path.line_to(point.x, point.y));
    path.finish()
}

fn paint_of(Colour([red, green, blue, opacity]): Colour, anti_alias: bool) -> tiny_skia::Paint<'static> {
    let mut paint = tiny_skia::Paint { anti_alias, ..Default::default() };
    paint.set_color_rgba8(red, green, blue, opacity);
    paint
}

fn draw(shape: &Shape, pixels: &mut PixmapMut, place: Transform) -> Option<()> {
    let mut fill = |path: tiny_skia::Path, colour| {
        pixels.fill_path(&path, &paint_of(colour, true), FillRule::Winding, place, None)
    };
    match *shape {
        Shape::Triangle(ref corners, colour) => fill(path(corners)?, colour),
        Shape::Dot(centre, radius, colour) => fill(PathBuilder::from_circle(centre.x, centre.y, radius)?, colour),
        Shape::Fill(area, colour) => {
            let rect = Rect::from_ltrb(area.left, area.top, area.right, area.bottom)?.transform(place)?;
            pixels.fill_rect(rect, &paint_of(colour, false), Transform::identity(), None)
        }
        Shape::Line(ref points, pen) => {
            let dash = pen.dashes.and_then(|(dash, gap)| StrokeDash::new(vec![dash, gap], 0.0));
            let stroke = Stroke { width: pen.width, dash, ..Default::default() };
            pixels.stroke_path(&path(points)?, &paint_of(pen.colour, true), &stroke, place, None)
        }
        Shape::Text { .. } | Shape::Image(..) | Shape::Inset(..) => {}
    }
    Some(())
}

/// The pixels of the image that `lanes` starts with, unless a tick is wider than one of them.
fn canvas(lanes: &mut Scene, scale: f32) -> Option<(PixmapMut<'_>, Transform)> {
    let Shape::Image(area, image) = lanes.0.first_mut()? else { return None };
    let image = Arc::get_mut(image).filter(|image| image.width as f32 > 0.9 * scale * area.width())?;
    let place = Transform::from_translate(-area.left, -area.top).post_scale(image.width as f32 / area.width(), scale);
    let [width, height] = [image.width, image.height()].map(|side| side as u32);
    Some((PixmapMut::from_bytes(bytemuck::cast_slice_mut(&mut image.pixels), width, height)?, place))
}

/// `scale` is the pixels for each point.
pub fn add_flattened(lanes: &mut Scene, shapes: Scene, scale: f32) {
    match canvas(lanes, scale).filter(|_| shapes.0.len() >= FEWEST_SHAPES) {
        Some((mut pixels, place)) => shapes.0.iter().for_each(|shape| _ = draw(shape, &mut pixels, place)),
        None => lanes.0.extend(shapes.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::scene::{Area, Image};

    #[test]
    fn a_crowd_lands_on_its_pixels_and_a_few_stay_shapes() {
        let flattened = |count: usize| {
            let image = Image { width: 20, pixels: vec![Colour::WHITE; 20 * 4] };
            let (mut lanes, mut shapes) =
                (Scene(vec![Shape::Image(Area::new(-1.0..9.0, 0.0..2.0), Arc::new(image))]), Scene::default());
            (0..count).for_each(|_| shapes.fill(Area::new(2.0..3.0, 1.0..2.0), Colour::BLACK));
            add_flattened(&mut lanes, shapes, 2.0);
            let Shape::Image(_, image) = &lanes.0[0] else { panic!("the image is gone") };
            (lanes.0.len(), Vec::from_iter((0..80).filter(|&pixel| image.pixels[pixel] == Colour::BLACK)))
        };
        assert_eq!([flattened(FEWEST_SHAPES), flattened(2)], [(1, vec![46, 47, 66, 67]), (3, Vec::new())]);
    }
}
