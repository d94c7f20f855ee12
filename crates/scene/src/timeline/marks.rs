//! Records that are neither calls nor arrows, as a thin strip along the bottom of their lane.

use model::query::MarkCell;
use model::{Colour, Location, Mark};

use super::request::PictureRequest;
use crate::shapes::Image;

/// In points.
pub const STRIP_HEIGHT: f32 = 5.0;

const TASK_COLOURS: [u32; MarkCell::VARIANTS] = [0xd944b5, 0x18a9d9, 0x7ac143, 0x6a4fd0, 0xf5e663, 0xff7a59];

/// A stream does nothing else while it copies, so its copies fill the lane where it is idle.
pub fn paint(request: &PictureRequest, location: &Location, marks: &[Option<MarkCell>], bar: &mut Image) {
    let theme = &request.theme;
    let height = bar.height();
    let strip = ((STRIP_HEIGHT * request.scale) as usize).min(height / 4);
    for (x, &cell) in marks.iter().enumerate() {
        let Some(MarkCell { mark, variant }) = cell else { continue };
        let colour =
            if mark == Mark::Task { Colour::rgb(TASK_COLOURS[usize::from(variant)]) } else { theme.mark(mark) };
        let top = height - if mark == Mark::Team { strip.div_ceil(2) } else { strip };
        let fills_idle = mark == Mark::Copy && location.device.is_some();
        for (y, pixel) in bar.column_mut(x).enumerate() {
            if y >= top || (fills_idle && *pixel == theme.idle) {
                *pixel = colour;
            }
        }
    }
}
