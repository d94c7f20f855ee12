//! A row's pixels as rectangles, which stay sharp in a paper.

use model::Colour;

use crate::shapes::{Area, Shape};

/// `pixels` are lines of `width` that fill `area`. Nothing if it takes more than `most` rectangles.
pub fn rectangles(pixels: &[Colour], width: usize, area: Area, most: usize) -> Option<Vec<Shape>> {
    let height = pixels.len() / width;
    let column = |x: usize| pixels.iter().skip(x).step_by(width);
    let x_of = |x: usize| area.left + area.width() * x as f32 / width as f32;
    let y_of = |y: usize| area.top + area.height() * y as f32 / height as f32;
    let mut shapes = Vec::new();
    let mut left = 0;
    while left < width && shapes.len() <= most {
        let right = (left + 1..width).find(|&x| !column(x).eq(column(left))).unwrap_or(width);
        let colours: Vec<_> = column(left).copied().collect();
        let mut top = 0;
        for run in colours.chunk_by(|upper, lower| upper == lower) {
            // Each reaches under the next, so that no seam shows where a reader smooths their edges.
            let xs = x_of(left)..x_of(width.min(right + 2));
            let ys = y_of(top)..y_of(height.min(top + run.len() + 1));
            shapes.push(Shape::Fill(Area::new(xs, ys), run[0]));
            top += run.len();
        }
        left = right;
    }
    (shapes.len() <= most).then_some(shapes)
}
