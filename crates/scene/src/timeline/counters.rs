//! Counters painted into a lane's pixels: as a plot, as heat, or as a line over the calls.

use std::sync::Arc;

use model::query::LevelRange;
use model::{Track, text};

use crate::shapes::Image;
use crate::theme::{Theme, ramp};
use crate::view::ShadedTrack;

/// The levels that the bottom and the top of a lane stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    bottom: f64,
    top: f64,
}

impl Scale {
    /// It starts at zero, unless that would flatten all variation.
    fn covering(LevelRange { least, most }: LevelRange) -> Scale {
        let starts_at_zero = least > 0.0 && (least < 0.8 * most || least == most);
        Scale { bottom: if starts_at_zero { 0.0 } else { least }, top: most }
    }

    pub fn covering_all(levels: &[Option<LevelRange>]) -> Option<Scale> {
        levels.iter().flatten().copied().reduce(LevelRange::union).map(Scale::covering)
    }

    fn share(self, level: f64) -> f32 {
        if self.top > self.bottom {
            (((level - self.bottom) / (self.top - self.bottom)) as f32).clamp(0.0, 1.0)
        } else {
            0.0
        }
    }

    fn ends(self, track: &Track) -> String {
        format!("{} to {}", text::measure(self.bottom, &track.unit), text::measure(self.top, &track.unit))
    }

    pub fn describe(self, track: &Track) -> String {
        format!("{}: {}", text::shortened(&track.name, 60), self.ends(track))
    }
}

/// The one scale of a counter's rows that are too thin for a caption. A legend gives it.
#[derive(Clone, PartialEq)]
pub struct StripScale {
    pub(super) track: Arc<Track>,
    pub(super) range: LevelRange,
    pub is_heat: bool,
}

impl StripScale {
    pub(super) fn scale(&self) -> Scale {
        Scale::covering(self.range)
    }

    pub fn name(&self) -> &str {
        &self.track.name
    }

    pub fn ends(&self) -> String {
        self.scale().ends(&self.track)
    }

    pub fn describe(&self) -> String {
        self.scale().describe(&self.track)
    }
}

/// The counter that is shown on all lanes, and its one scale.
#[derive(Clone, Copy)]
pub struct SharedScale<'a> {
    pub track: &'a Track,
    pub is_heat: bool,
    pub scale: Scale,
}

impl<'a> SharedScale<'a> {
    pub fn new(shading: &'a ShadedTrack, range: Option<LevelRange>) -> Option<Self> {
        Some(SharedScale { track: &shading.track, is_heat: shading.is_heat, scale: Scale::covering(range?) })
    }

    pub fn paint(self, levels: &[Option<LevelRange>], theme: &Theme, bar: &mut Image) {
        if self.is_heat {
            paint_heat(levels, self.scale, theme, bar);
        } else {
            paint_plot(levels, self.scale, theme, PlotStyle::OverCalls, bar);
        }
    }
}

/// By each bucket's highest level, so that a spike survives.
pub fn paint_heat(levels: &[Option<LevelRange>], scale: Scale, theme: &Theme, bar: &mut Image) {
    let colour = |range: &Option<LevelRange>| range.map_or(theme.idle, |range| ramp(scale.share(range.most)));
    let colours: Vec<_> = levels.iter().map(colour).collect();
    for line in bar.lines_mut() {
        line[..colours.len()].copy_from_slice(&colours);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum PlotStyle {
    /// The area under the line is tinted.
    Filled,
    /// What is above the line is faded.
    OverCalls,
}

/// The lines of pixels from a bucket's highest level down to its lowest, both included.
#[derive(Clone, Copy)]
struct Stroke {
    top: usize,
    bottom: usize,
}

impl Stroke {
    /// Reaching to the neighbour's level joins the steps into one line.
    fn reaching(self, neighbour: Stroke) -> Stroke {
        Stroke { top: self.top.min(neighbour.bottom), bottom: self.bottom.max(neighbour.top) }
    }
}

/// A line that spans each bucket's least to its most.
pub fn paint_plot(levels: &[Option<LevelRange>], scale: Scale, theme: &Theme, style: PlotStyle, bar: &mut Image) {
    let lowest_line = bar.height().saturating_sub(1) as f32;
    let y_of = |level: f64| ((1.0 - scale.share(level)) * lowest_line).round() as usize;
    let ink = if style == PlotStyle::Filled { theme.accent } else { theme.ink };
    let mut before = None;
    for (x, range) in levels.iter().enumerate() {
        let stroke = range.map(|range| Stroke { top: y_of(range.most), bottom: y_of(range.least) });
        if let Some(stroke) = stroke {
            let Stroke { top, bottom } = before.map_or(stroke, |before| stroke.reaching(before));
            for (y, pixel) in bar.column_mut(x).enumerate() {
                *pixel = match style {
                    _ if (top..=bottom).contains(&y) => ink,
                    PlotStyle::Filled if y > bottom => pixel.mixed(theme.accent, 0.25),
                    PlotStyle::OverCalls if y < top => pixel.mixed(theme.background, 0.6),
                    _ => *pixel,
                };
            }
        }
        before = stroke;
    }
}
