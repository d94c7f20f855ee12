//! How a loss is spread over the run.

use model::Span;
use model::query::Pattern;

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub span: Span,
    pub ticks: f64,
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut sorted: Vec<_> = values.collect();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// `all` is in order of time, in a `range` in which the program takes so many `steps`, if that is known.
pub fn pattern_of(all: &[Occurrence], steps: Option<usize>, range: Span) -> Pattern {
    const NEARLY_ALL: f64 = 0.7;
    /// What happens in fewer of the steps than this does not happen in each.
    const MOST_STEPS: f64 = 0.6;
    let total: f64 = all.iter().map(|one| one.ticks).sum();
    if all.iter().any(|one| one.ticks >= NEARLY_ALL * total) {
        return Pattern::Once;
    }
    if is_growing(all) {
        return Pattern::Growing;
    }
    let notable = notable(all);
    let steps = steps.unwrap_or(all.len());
    if notable.len() as f64 > MOST_STEPS * steps as f64 || all.is_empty() {
        Pattern::Steady
    } else if is_regular(&notable, range) {
        Pattern::Periodic
    } else {
        Pattern::Varying
    }
}

/// Those that are not small beside the one that an average lost tick is in.
pub fn notable(all: &[Occurrence]) -> Vec<Occurrence> {
    let total: f64 = all.iter().map(|one| one.ticks).sum();
    let typical = all.iter().map(|one| one.ticks * one.ticks).sum::<f64>() / total;
    all.iter().copied().filter(|one| one.ticks >= typical / 3.0).collect()
}

/// Medians keep a few outliers from passing as a trend, and three rises keep one step from doing so.
fn is_growing(all: &[Occurrence]) -> bool {
    const PARTS: usize = 4;
    const LEAST_RISE: f64 = 1.1;
    const LEAST_GROWTH: f64 = 1.8;
    let part = |index: usize| &all[all.len() * index / PARTS..all.len() * (index + 1) / PARTS];
    let medians: [f64; PARTS] = std::array::from_fn(|index| median(part(index).iter().map(|one| one.ticks)));
    let growth = medians[PARTS - 1] - medians[0];
    all.len() >= 2 * PARTS
        && medians[PARTS - 1] >= LEAST_GROWTH * medians[0]
        && medians.is_sorted_by(|earlier, later| *later > LEAST_RISE * earlier && later - earlier > growth / 20.0)
}

/// Whether they come at even gaps throughout the range.
fn is_regular(all: &[Occurrence], range: Span) -> bool {
    const TOLERANCE: f64 = 0.3;
    let gaps: Vec<_> = all.array_windows().map(|[a, b]| b.span.end.since(a.span.end) as f64).collect();
    let usual = median(gaps.iter().copied());
    let even = gaps.iter().filter(|&&gap| (gap - usual).abs() <= TOLERANCE * usual).count();
    5 * even >= 4 * gaps.len() && usual * (all.len() + 1) as f64 >= (1.0 - TOLERANCE) * range.ticks() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::span;

    #[test]
    fn each_pattern_is_told_from_the_others() {
        let pattern = |ticks_in: fn(u64) -> u64| {
            let occurrence =
                |step| Occurrence { span: span(100 * step, 100 * step + 99), ticks: ticks_in(step) as f64 };
            pattern_of(&Vec::from_iter((0..30).map(occurrence)), Some(30), span(0, 3000))
        };
        assert_eq!(pattern(|step| 40 + step % 7), Pattern::Steady);
        assert_eq!(pattern(|step| 2 + 3 * step), Pattern::Growing);
        assert_eq!(pattern(|step| if step == 9 { 900 } else { 2 }), Pattern::Once);
        assert_eq!(pattern(|step| if step % 5 == 4 { 90 } else { 2 }), Pattern::Periodic);
        assert_eq!(pattern(|step| if [1, 2, 9, 20, 24].contains(&step) { 90 } else { 2 }), Pattern::Varying);
        assert_eq!(pattern(|step| if step >= 20 { 90 } else { 2 }), Pattern::Varying);
    }
}
