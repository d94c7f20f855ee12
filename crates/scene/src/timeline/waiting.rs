//! Waiting, painted into a lane's pixels.

use model::query::{Buckets, WaitShare};
use model::{Colour, Span};

use super::request::PictureRequest;
use crate::shapes::{Area, Image, Pen, Scene, point};
use crate::theme::wait_colour;

/// In points.
const NARROWEST: f32 = 4.0;
const STRIPE: f32 = 2.0;
const LIGHTENING: f32 = 0.42;

/// The same stripes as [`hatch`] paints, as lines.
pub fn hatch_with_lines(area: Area, scene: &mut Scene) {
    const PERIOD: f32 = 4.0 * STRIPE;
    if area.width() < NARROWEST {
        return;
    }
    let pen = Pen::solid(Colour::WHITE.with_opacity(LIGHTENING), STRIPE / std::f32::consts::SQRT_2);
    let mut stripes = Scene::default();
    let mut x = -area.height() - (area.left - area.top).rem_euclid(PERIOD);
    while x < area.width() {
        stripes.line(point(x - 1.0, -1.0), point(x + area.height() + 1.0, area.height() + 1.0), pen);
        x += PERIOD;
    }
    scene.inset(area, stripes);
}

/// Hatches the waits that are wide enough to make out.
pub fn hatch(request: &PictureRequest, buckets: &Buckets, waits: &[Span], bar: &mut Image) {
    let pixels_per_bucket = request.pixels_per_bucket(buckets);
    // Where a bucket is a wide tick, slanted stripes would be stretched into blocks.
    let slant = usize::from(!request.has_wide_buckets(buckets));
    let stripe = (STRIPE * request.scale).round() as usize;
    let period = 4 * stripe;
    for wait in waits {
        let reaches_the_end = wait.end >= buckets.whole().end;
        let columns = buckets.index_of(wait.start)..buckets.index_of(wait.end) + usize::from(reaches_the_end);
        if columns.len() as f32 * pixels_per_bucket < NARROWEST * request.scale {
            continue;
        }
        for (y, line) in bar.lines_mut().enumerate() {
            for x in columns.clone().filter(|x| (slant * x + y * (period - 1)) % period < stripe) {
                line[x] = line[x].mixed(Colour::WHITE, LIGHTENING);
            }
        }
    }
}

/// Stacks each kind's share of the time of so many `lanes` from the bottom of each column.
pub fn paint_shares(buckets: &Buckets, shares: &[WaitShare], lanes: usize, bar: &mut Image) {
    let height = bar.height();
    for shares in shares.chunk_by(|a, b| a.bucket == b.bucket) {
        let x = shares[0].bucket as usize;
        let pixels_per_tick = height as f32 / (buckets.span(x..x + 1).ticks() as f32 * lanes as f32);
        let mut below = 0.0_f32;
        for share in shares {
            let above = (below + share.ticks * pixels_per_tick).min(height as f32);
            for line in below as usize..above.ceil() as usize {
                let floor = line as f32;
                let covered = (above.min(floor + 1.0) - below.max(floor)).clamp(0.0, 1.0);
                let pixel = bar.pixel_mut(x, height - 1 - line);
                *pixel = pixel.mixed(wait_colour(share.kind), covered);
            }
            below = above;
        }
    }
}
