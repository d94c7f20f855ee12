//! Paints a crowd of arrows and bands into the lanes' image. As shapes they would cost software OpenGL 25 ms in every frame.

use std::sync::Arc;

use resvg::tiny_skia::{self, FillRule, PathBuilder, PixmapMut, Stroke, StrokeDash, Transform};

use super::scene::{Area, Point, Scene, Shape};
use crate::legend::Colour;

const FEWEST_SHAPES: usize = 400;

fn path(points: &[Point]) -> Option<tiny_skia::Path> {
    let (mut path, first) = (PathBuilder::new(), points.first()?);
    path.move_to(first.x, first.y);
    points[1..].iter().for_each(|point| path.line_to(point.x, point.y));
    path.finish()
}

fn paint_of(Colour([red, green, blue, opacity]): Colour) -> tiny_skia::Paint<'static> {
    let mut paint = tiny_skia::Paint::default();
    paint.set_color_rgba8(red, green, blue, opacity);
    paint
}

/// Tints each pixel by its share in `area`. Bands are thousands of tiny rectangles, which tiny-skia is slow to start on.
fn tint(pixels: &mut PixmapMut, area: Area, colour: Colour, place: Transform) {
    let (width, height) = (pixels.width() as usize, pixels.height() as usize);
    let covers = |from: f32, to: f32, count: usize| {
        let share = move |nth: usize| (nth, (to.min(nth as f32 + 1.0) - from.max(nth as f32)).max(0.0));
        (from as usize..count.min(to as usize + 1)).map(share)
    };
    let columns = covers(area.left * place.sx + place.tx, area.right * place.sx + place.tx, width);
    let (pixels, solid): (&mut [Colour], _) = (bytemuck::cast_slice_mut(pixels.data_mut()), colour.with_opacity(1.0));
    for (y, down) in covers(area.top * place.sy + place.ty, area.bottom * place.sy + place.ty, height) {
        for (x, across) in columns.clone() {
            let pixel = &mut pixels[y * width + x];
            *pixel = pixel.mixed(solid, colour.opacity() * down * across);
        }
    }
}

/// What a line of this width covers, if it is level or upright.
fn straight(from: Point, to: Point, width: f32) -> Option<Area> {
    const SLANT: f32 = 0.3;
    let (between, around) = (|a: f32, b: f32| a.min(b)..a.max(b), |middle| middle - width / 2.0..middle + width / 2.0);
    if (from.x - to.x).abs() < SLANT {
        return Some(Area::new(around(from.x), between(from.y, to.y)));
    }
    ((from.y - to.y).abs() < SLANT).then(|| Area::new(between(from.x, to.x), around(from.y)))
}

fn draw(shape: &Shape, pixels: &mut PixmapMut, place: Transform) -> Option<()> {
    let mut fill =
        |path: tiny_skia::Path, colour| pixels.fill_path(&path, &paint_of(colour), FillRule::Winding, place, None);
    match *shape {
        Shape::Triangle(ref corners, colour) => fill(path(corners)?, colour),
        Shape::Dot(centre, radius, colour) => fill(PathBuilder::from_circle(centre.x, centre.y, radius)?, colour),
        Shape::Fill(area, colour) => tint(pixels, area, colour, place),
        Shape::Line(ref points, pen) => {
            let sides = points.windows(2).map(|ends| straight(ends[0], ends[1], pen.width));
            if pen.dashes.is_none() && sides.clone().all(|side| side.is_some()) {
                sides.flatten().for_each(|side| tint(pixels, side, pen.colour, place));
            } else {
                let dash = pen.dashes.and_then(|(dash, gap)| StrokeDash::new(vec![dash, gap], 0.0));
                let stroke = Stroke { width: pen.width, dash, ..Default::default() };
                pixels.stroke_path(&path(points)?, &paint_of(pen.colour), &stroke, place, None)
            }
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
    use crate::render::scene::{Image, Pen, point};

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

    #[test]
    fn a_straight_line_tints_the_pixels_that_it_half_covers() {
        let mut pixels = [Colour::WHITE; 4 * 3];
        let line = Shape::Line(vec![point(2.0, 1.0), point(2.0, 9.0)], Pen::solid(Colour::BLACK, 1.0));
        draw(
            &line,
            &mut PixmapMut::from_bytes(bytemuck::cast_slice_mut(&mut pixels), 4, 3).unwrap(),
            Transform::identity(),
        );
        let grey = Colour::WHITE.mixed(Colour::BLACK, 0.5);
        let crossed = [Colour::WHITE, grey, grey, Colour::WHITE];
        assert_eq!(pixels, [[Colour::WHITE; 4], crossed, crossed].as_flattened());
    }
}
