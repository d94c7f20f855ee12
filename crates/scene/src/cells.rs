//! Cells as columns of pixels.

use model::query::Cell;
use model::{Colour, FunctionId};

use crate::shapes::Image;

/// Paints each cell as a column of `image`: its layers from the top, and what is idle below them.
///
/// `colour_of` is given a layer's leading function, and that function's share of the layer.
pub fn paint(cells: &[Cell], colour_of: impl Fn(FunctionId, u8) -> Colour, idle: Colour, image: &mut Image) {
    paint_dimmed(cells, &Dimming { shares: &[], colour_of: &|_| None }, colour_of, idle, image);
}

/// A part of some cells that is greyed out.
pub struct Dimming<'a> {
    /// For each cell in 255ths, or empty.
    pub shares: &'a [u8],
    /// For a layer that this function leads, if the part may be of that.
    pub colour_of: &'a dyn Fn(FunctionId) -> Option<Colour>,
}

pub fn paint_dimmed(
    cells: &[Cell],
    dimming: &Dimming,
    colour_of: impl Fn(FunctionId, u8) -> Colour,
    idle: Colour,
    image: &mut Image,
) {
    let height = image.height();
    for (x, cell) in cells.iter().enumerate() {
        if x > 0 && *cell == cells[x - 1] && dimming.shares.get(x) == dimming.shares.get(x - 1) {
            for line in image.lines_mut() {
                line[x] = line[x - 1];
            }
            continue;
        }
        let mut stack = LayerStack { image, x, height, top: 0 };
        let mut to_dim = dimming.shares.get(x).copied().unwrap_or(0);
        for layer in (0..cell.shares.len()).filter(|&layer| cell.shares[layer] > 0) {
            let mut share = cell.shares[layer];
            if to_dim > 0
                && let Some(grey) = (dimming.colour_of)(cell.functions[layer])
            {
                let dimmed = to_dim.min(share);
                stack.add(dimmed, grey);
                share -= dimmed;
                to_dim -= dimmed;
            }
            if share > 0 {
                stack.add(share, colour_of(cell.functions[layer], cell.leads[layer]));
            }
        }
        stack.add(u8::MAX, idle);
    }
}

/// One column of an image, as it is filled from the top.
struct LayerStack<'a> {
    image: &'a mut Image,
    x: usize,
    height: usize,
    /// In 255ths of a pixel, so that a boundary between layers blends within the pixel that it crosses.
    top: usize,
}

impl LayerStack<'_> {
    #[inline]
    fn add(&mut self, share: u8, colour: Colour) {
        let bottom = (self.top + usize::from(share) * self.height).min(255 * self.height);
        for y in self.top / 255..bottom.div_ceil(255) {
            let pixel = self.image.pixel_mut(self.x, y);
            *pixel = match self.top.saturating_sub(y * 255) {
                0 => colour,
                above => colour.mixed(*pixel, above as f32 / (bottom - y * 255).min(255) as f32),
            };
        }
        self.top = bottom;
    }
}
