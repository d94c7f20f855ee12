//! Counters painted into a lane's pixels: as a plot, as heat, or as a line over the calls.

use super::Theme;
use super::heat::ramp;
use crate::legend::Colour;
use crate::query::Buckets;
use crate::trace::{Levels, Series};

/// The levels that the bottom and the top of a lane stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub bottom: f64,
    pub top: f64,
}

impl Scale {
    /// It starts at zero, unless that would flatten all variation.
    pub fn covering(levels: Levels) -> Option<Scale> {
        let Levels { least, most, .. } = levels.some()?;
        Some(Scale {
            bottom: if least > 0.0 && (least < 0.8 * most || least == most) { 0.0 } else { least },
            top: most,
        })
    }

    fn share(self, level: f64) -> f32 {
        if self.top > self.bottom {
            (((level - self.bottom) / (self.top - self.bottom)) as f32).clamp(0.0, 1.0)
        } else {
            0.0
        }
    }

    pub fn describe(self, name: &str, unit: &str) -> String {
        let [bottom, top] = [self.bottom, self.top].map(|level| crate::text::measure(level, unit));
        format!("{}: {bottom} to {top}", crate::text::shortened(name, 60))
    }
}

/// Each bucket's levels over all of `series`.
pub fn levels(series: &[&Series], buckets: &Buckets) -> Vec<Option<Levels>> {
    let of_bucket = |bucket: usize| {
        series
            .iter()
            .map(|series| series.levels_in(buckets.span(bucket..bucket + 1)))
            .fold(Levels::NONE, Levels::and)
            .some()
    };
    (0..buckets.count()).map(of_bucket).collect()
}

/// By each bucket's highest level, so that a spike survives.
pub fn paint_heat(levels: &[Option<Levels>], scale: Scale, idle: Colour, bar: &mut [Colour]) {
    let line: Vec<_> = levels.iter().map(|own| own.map_or(idle, |own| ramp(scale.share(own.most)))).collect();
    bar.chunks_exact_mut(line.len()).for_each(|pixels| pixels.copy_from_slice(&line));
}

/// A line that spans each bucket's least to its most. With `is_filled`, the area under it is shaded.
pub fn paint_plot(levels: &[Option<Levels>], scale: Scale, theme: &Theme, is_filled: bool, bar: &mut [Colour]) {
    let (width, height) = (levels.len(), bar.len() / levels.len());
    let y_of = |level: f64| ((1.0 - scale.share(level)) * height.saturating_sub(1) as f32).round() as usize;
    let (line, mut before) = (if is_filled { theme.accent } else { theme.ink }, None);
    for (x, own) in levels.iter().enumerate() {
        let extent = own.map(|own| (y_of(own.most), y_of(own.least)));
        if let Some((top, bottom)) = extent {
            // Reaching to the neighbour's level joins the steps into one line.
            let (top, bottom) = before.map_or((top, bottom), |(other_top, other_bottom): (usize, usize)| {
                (top.min(other_bottom), bottom.max(other_top))
            });
            for y in 0..height {
                let pixel = &mut bar[y * width + x];
                *pixel = match y {
                    _ if (top..=bottom).contains(&y) => line,
                    _ if is_filled && y > bottom => pixel.mixed(theme.accent, 0.25),
                    _ if !is_filled && y < top => pixel.mixed(theme.background, 0.6),
                    _ => *pixel,
                };
            }
        }
        before = extent;
    }
}
