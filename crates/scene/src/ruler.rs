//! The time axis: round times, with their unit.

use model::{Catalogue, Clock, Span, Topology, text};

use crate::font;
use crate::shapes::{Align, Pen, Scene, point};
use crate::theme::Theme;

pub const RULER_HEIGHT: f32 = 22.0;
const TEXT_SIZE: f32 = 12.0;

pub struct Ruler {
    /// Deep in a long run, the labels count from this time, since their own digits would not fit.
    pub(crate) base: Option<String>,
    pub(crate) marks: Vec<RulerMark>,
}

pub struct RulerMark {
    pub x: f32,
    pub label: Option<String>,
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
        // All of these are seconds.
        let start = clock.seconds_at(span.start);
        let length = clock.seconds(span.ticks().max(1));
        let one_tick = clock.seconds(1u64);
        let step = round_step((length * POINTS_PER_LABEL / f64::from(width.max(1.0))).max(one_tick));
        let coarse = 10f64.powf(length.log10().ceil() + 1.0);
        let base = if start / step > MOST_DIGITS { (start / coarse).floor() * coarse } else { 0.0 };
        let left = start - base;

        let unit = text::time_unit(left + length);
        let decimals = text::decimals_for(step / unit.seconds);
        let sign = if base > 0.0 { "+" } else { "" };
        let marks_per_label = if step / 5.0 >= one_tick * 0.999 { 5 } else { 1 };
        let minor_step = step / marks_per_label as f64;
        let mark = |number: i64| {
            let seconds = number as f64 * minor_step;
            let label = || format!("{sign}{:.decimals$} {}", seconds / unit.seconds, unit.symbol);
            RulerMark {
                x: ((seconds - left) / length * f64::from(width)) as f32,
                label: (number % marks_per_label == 0).then(label),
            }
        };
        let first = (left / minor_step - 1e-6).ceil() as i64;
        let numbers = (0..=(length / minor_step) as i64 + 1).map(|nth| first.saturating_add(nth));
        Ruler {
            base: (base > 0.0).then(|| text::instant(base, coarse)),
            marks: numbers.map(mark).filter(|mark| (-0.5..=width + 0.5).contains(&mark.x)).collect(),
        }
    }

    pub fn scene(&self, width: f32, theme: &Theme) -> Scene {
        let pen = Pen::solid(theme.weak_text.mixed(theme.panel, 0.4), 1.0);
        let mut scene = Scene::default();
        for RulerMark { x, label } in &self.marks {
            let x = x.floor() + 0.5;
            let length = if label.is_some() { RULER_HEIGHT - 5.0 } else { 3.0 };
            scene.line(point(x, RULER_HEIGHT - length), point(x, RULER_HEIGHT), pen);
            if let Some(label) = label.as_ref().filter(|label| x + 4.0 + font::width(label, TEXT_SIZE) <= width) {
                scene.text(point(x + 4.0, 10.0), Align::Left, label.clone(), TEXT_SIZE, theme.text);
            }
        }
        scene
    }

    /// What stands above the lane names, beside the ruler and the density strip.
    pub fn corner(&self, width: f32, catalogue: &Catalogue, theme: &Theme) -> Scene {
        let right = width - 6.0;
        let mut scene = Scene::default();
        if let Some(base) = &self.base {
            scene.text(point(right, 10.0), Align::Right, base.clone(), TEXT_SIZE, theme.text);
        }
        if catalogue.has_communication() {
            scene.text(point(right, RULER_HEIGHT + 7.0), Align::Right, "Message density".into(), 10.5, theme.weak_text);
        }
        scene
    }
}

#[cfg(test)]
mod tests {
    use model::Tick;

    use super::*;

    /// In nanoseconds after the start of a long run on a far clock.
    fn ruler(from: u64, length: u64) -> Ruler {
        let zero = Tick(1 << 62);
        let clock = Clock { ticks_per_second: 1_000_000_000, run: Span::between(zero, zero.plus(100_000_000_000)) };
        Ruler::new(&clock, Span::between(zero.plus(from), zero.plus(from + length)), 400.0)
    }

    fn labels(ruler: &Ruler) -> Vec<String> {
        let placed = |mark: &RulerMark| Some(format!("{} at {}", mark.label.as_ref()?, mark.x.round().abs()));
        ruler.marks.iter().filter_map(placed).collect()
    }

    #[test]
    fn the_ruler_has_round_times_at_any_depth() {
        let early = ruler(500_000, 2_000_000);
        assert_eq!(early.base, None);
        assert_eq!(labels(&early), ["0.5 ms at 0", "1.0 ms at 100", "1.5 ms at 200", "2.0 ms at 300", "2.5 ms at 400"]);

        let deep = ruler(12_000_000_123, 2);
        assert_eq!(deep.base.as_deref(), Some("12.0000001 s"));
        assert_eq!(labels(&deep), ["+23 ns at 0", "+24 ns at 200", "+25 ns at 400"]);
    }
}
