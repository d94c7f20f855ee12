//! Bars for how many messages, transfers and collectives start at each time.

use model::query::{Buckets, Folded, TimelineData};

use super::request::{Medium, PictureRequest};
use crate::shapes::{Area, Image, Scene};

pub const DENSITY_HEIGHT: f32 = 14.0;

/// In pixels.
struct Bar {
    x: usize,
    height: f32,
}

/// Each count's mean with those up to `reach` buckets away.
fn smoothed(counts: &[u32], reach: usize) -> Vec<f32> {
    let mean_around = |index: usize| {
        let near = &counts[index.saturating_sub(reach)..counts.len().min(index + reach + 1)];
        near.iter().map(|&count| count as f32).sum::<f32>() / near.len() as f32
    };
    (0..counts.len()).map(mean_around).collect()
}

pub fn draw(request: &PictureRequest, buckets: &Buckets, data: &TimelineData) -> Scene {
    let PictureRequest { geometry, theme, scale, .. } = request;
    // A periodic code beats against the pixels, and would look like a comb without some smoothing.
    let is_dense = data.folded != Folded::default();
    let counts = smoothed(&data.density, if is_dense { 3 } else { 0 });
    let most = counts.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let height = (DENSITY_HEIGHT * scale).round();
    let colour = theme.weak_text.mixed(theme.panel, 0.3);
    let xs = geometry.exact_xs(buckets.whole());
    let bars = counts.iter().enumerate().filter(|&(_, &count)| count > 0.0);
    let bars = bars.map(|(x, count)| Bar { x, height: (count / most * (height - 3.0)).max(2.0) });
    if request.medium == Medium::Vector {
        let x_of = |x: usize| xs.start + (xs.end - xs.start) * x as f32 / buckets.count() as f32;
        let mut scene = Scene::default();
        for bar in bars {
            // Each reaches under the next, so that no seam shows.
            let xs = x_of(bar.x)..x_of(bar.x + 2);
            scene.fill(Area::new(xs, DENSITY_HEIGHT - bar.height / scale..DENSITY_HEIGHT), colour);
        }
        return scene;
    }
    let mut image = Image::filled(buckets.count(), height as usize, theme.panel);
    for Bar { x, height: bar_height } in bars {
        for (y, pixel) in image.column_mut(x).enumerate() {
            let covered = bar_height - (height - 1.0 - y as f32);
            *pixel = pixel.mixed(colour, covered.clamp(0.0, 1.0));
        }
    }
    Scene::of_image(Area::new(xs, 0.0..DENSITY_HEIGHT), image)
}
