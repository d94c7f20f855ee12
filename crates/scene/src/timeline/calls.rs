//! The calls that can be made out in a lane's cells.

use std::ops::Range;

use model::query::Cell;
use model::{Colour, FunctionId};

use super::request::PictureRequest;
use crate::shapes::Image;

/// Neighbouring cells that one function fills.
pub struct Stretch {
    pub cells: Range<usize>,
    pub function: FunctionId,
    /// Otherwise it is many calls, each too short to make out.
    pub is_one_call: bool,
}

impl Stretch {
    fn merges_with(&self, next: &Stretch) -> bool {
        !self.is_one_call && !next.is_one_call && self.cells.end == next.cells.start && self.function == next.function
    }
}

pub fn stretches(cells: &[Cell]) -> Vec<Stretch> {
    const NARROWEST_CALL: usize = 5;
    let mut stretches = Vec::<Stretch>::new();
    let mut end = 0;
    for piece in cells.chunk_by(|_, next| !next.has_edge) {
        let start = end;
        end += piece.len();
        let Some(function) = piece.last().and_then(Cell::filled_by) else { continue };
        let stretch = Stretch { cells: start..end, function, is_one_call: piece.len() >= NARROWEST_CALL };
        match stretches.last_mut() {
            Some(last) if last.merges_with(&stretch) => last.cells.end = end,
            _ => stretches.push(stretch),
        }
    }
    stretches
}

/// Darkens the first column of each wide call, so that neighbours of one colour stay apart.
pub fn separate(request: &PictureRequest, stretches: &[Stretch], bar: &mut Image) {
    let columns_are_pixels = bar.width as f32 >= request.geometry.width * request.scale / 2.0;
    if !columns_are_pixels {
        return;
    }
    for call in stretches.iter().filter(|stretch| stretch.is_one_call && stretch.cells.start > 0) {
        for pixel in bar.column_mut(call.cells.start) {
            *pixel = pixel.mixed(Colour::BLACK, 0.3);
        }
    }
}
