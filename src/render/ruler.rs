//! The time axis: round times, with their unit.

use super::scene::{Align, Pen, Scene, point};
use super::{Theme, font};
use crate::text;
use crate::trace::{Clock, Span};

pub const HEIGHT: f32 = 22.0;
const TEXT_SIZE: f32 = 12.0;

pub struct Ruler {
    /// Deep in a long run, the labels count from this time, since their own digits would not fit.
    pub base: Option<String>,
    /// The position of each mark, and the label of those that have one.
    pub marks: Vec<(f32, Option<String>)>,
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= least * 0.999_999)
        .unwrap_or(10.0 * power)
}

impl Ruler {
    pub fn new(clock: &Clock, span: Span, width: f32) -> Self {
        const POINTS_PER_LABEL: f64 = 90.0;
        const MOST_DIGITS: f64 = 1e6;
        let (start, length) = (clock.seconds_at(span.start), clock.seconds(span.ticks().max(1)));
        let step = round_step((length * POINTS_PER_LABEL / f64::from(width.max(1.0))).max(clock.seconds(1u64)));
        let coarse = 10f64.powf(length.log10().ceil() + 1.0);
        let base = if start / step > MOST_DIGITS { (start / coarse).floor() * coarse } else { 0.0 };
        let (unit, unit_length) = text::time_unit(start - base + length);
        let (decimals, sign) = (text::decimals_for(step / unit_length), if base > 0.0 { "+" } else { "" });
        let parts = if step / 5.0 >= clock.seconds(1u64) * 0.999 { 5 } else { 1 };
        let minor = step / parts as f64;
        let first = ((start - base) / minor - 1e-6).ceil() as i64;
        let marks = (0..=(length / minor) as i64 + 1).map(|nth| first.saturating_add(nth)).map(|mark| {
            let seconds = mark as f64 * minor;
            let label = (mark % parts == 0).then(|| format!("{sign}{:.decimals$} {unit}", seconds / unit_length));
            (((seconds - (start - base)) / length * f64::from(width)) as f32, label)
        });
        let marks = marks.filter(|(x, _)| (-0.5..=width + 0.5).contains(x)).collect();
        Ruler { base: (base > 0.0).then(|| text::instant(base, coarse)), marks }
    }

    pub fn scene(&self, width: f32, theme: &Theme) -> Scene {
        let mut scene = Scene::default();
        for (x, label) in &self.marks {
            let (x, length) = (x.floor() + 0.5, if label.is_some() { HEIGHT - 5.0 } else { 3.0 });
            scene.line(
                point(x, HEIGHT - length),
                point(x, HEIGHT),
                Pen::solid(theme.weak_text.mixed(theme.panel, 0.4), 1.0),
            );
            if let Some(label) = label.as_ref().filter(|label| x + 4.0 + font::width(label, TEXT_SIZE) <= width) {
                scene.text(point(x + 4.0, 10.0), Align::Left, label.clone(), TEXT_SIZE, theme.text);
            }
        }
        scene
    }

    /// What stands above the lane names, beside the ruler and the density strip.
    pub fn corner(&self, width: f32, has_density: bool, theme: &Theme) -> Scene {
        let mut scene = Scene::default();
        if let Some(base) = &self.base {
            scene.text(point(width - 6.0, 10.0), Align::Right, base.clone(), TEXT_SIZE, theme.text);
        }
        if has_density {
            scene.text(point(width - 6.0, HEIGHT + 7.0), Align::Right, "Message density".into(), 10.5, theme.weak_text);
        }
        scene
    }
}
