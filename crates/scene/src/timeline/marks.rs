//! Records that are neither calls nor arrows, as a thin strip along the bottom of their lane.

use model::query::MarkShare;
use model::{Colour, Location, Mark};

use super::request::PictureRequest;
use crate::shapes::Image;

/// In points.
pub const STRIP_HEIGHT: f32 = 5.0;

const TASK_COLOURS: [u32; MarkShare::VARIANTS] = [0xd944b5, 0x18a9d9, 0x7ac143, 0x6a4fd0, 0xf5e663, 0xff7a59];

/// How many buckets on either side of a point count as its neighbourhood.
const NEIGHBOURHOOD: u32 = 16;

/// A record of no length has no share of the time. It shows in full only while few others are near.
fn opacity_of_point(points: &[u32], bucket: u32) -> f32 {
    const FEW: f32 = 3.0;
    let first = points.partition_point(|&other| other + NEIGHBOURHOOD < bucket);
    let end = points.partition_point(|&other| other <= bucket + NEIGHBOURHOOD);
    (FEW / (end - first) as f32).min(1.0)
}

/// Each gets ink by its share of the bucket. A stream does nothing else while it copies, so its copies fill what is idle.
pub fn paint(request: &PictureRequest, location: &Location, marks: &[MarkShare], bar: &mut Image) {
    let theme = &request.theme;
    let height = bar.height();
    let strip = ((STRIP_HEIGHT * request.scale) as usize).min(height / 4);
    let points: Vec<_> = marks.iter().filter(|share| share.mark == Mark::Point).map(|point| point.bucket).collect();
    for &MarkShare { bucket, mark, variant, share } in marks {
        let colour =
            if mark == Mark::Task { Colour::rgb(TASK_COLOURS[usize::from(variant)]) } else { theme.mark(mark) };
        let opacity = if mark == Mark::Point { opacity_of_point(&points, bucket) } else { f32::from(share) / 255.0 };
        let column = bar.column_mut(bucket as usize);
        if mark == Mark::Copy && location.device.is_some() {
            let mut lines_left = opacity * height as f32;
            for pixel in column.filter(|pixel| **pixel == theme.idle) {
                *pixel = pixel.mixed(colour, lines_left.clamp(0.0, 1.0));
                lines_left -= 1.0;
            }
        } else {
            for pixel in column.skip(height - if mark == Mark::Team { strip.div_ceil(2) } else { strip }) {
                *pixel = pixel.mixed(colour, opacity);
            }
        }
    }
}
