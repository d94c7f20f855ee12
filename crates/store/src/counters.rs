//! Counters: their samples, and the level that each stretch of time is drawn at.

use std::ops::Range;
use std::sync::Arc;

use model::{CounterId, CounterMode, LaneId, Span, Tick};
use serde::{Deserialize, Serialize};

use crate::column::{Column, Spillable};
use crate::levels::Levels;

/// Levels for each stored summary.
const BLOCK: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct Counter {
    pub name: Arc<str>,
    pub description: Arc<str>,
    pub unit: Arc<str>,
    pub mode: CounterMode,
}

impl Counter {
    /// The unit of its levels.
    pub fn level_unit(&self) -> String {
        match &*self.unit {
            unit if !self.mode.is_accumulated() => unit.trim_matches('#').into(),
            "J" => "W".into(),
            unit => format!("{}/s", unit.trim_matches('#')),
        }
    }
}

/// What a series measures, where that is not the lane that recorded it.
#[derive(Serialize, Deserialize)]
pub struct Coverage {
    pub name: String,
    pub lanes: Vec<LaneId>,
}

/// One counter on one lane.
#[derive(Serialize, Deserialize)]
pub struct Series {
    pub counter: CounterId,
    pub coverage: Option<Arc<Coverage>>,
    /// It is read at Enters and Leaves, so its growth can be given to functions.
    pub is_synchronous: bool,
    pub ticks: Column<Tick>,
    /// As recorded, times base^exponent.
    pub values: Column<f64>,
    /// From each tick to the next: the value that holds, or for an accumulated counter its growth per second.
    pub levels: Column<f64>,
    /// Whether the last level holds until the run ends, and not just at its tick.
    pub holds_on: bool,
    blocks: Column<Levels>,
}

/// lo2s labels running totals "since the last". Amounts per interval don't rise this steadily.
fn is_mislabelled_total(values: &[f64]) -> bool {
    const FEWEST_RISES: usize = 30;
    !values.windows(2).any(|pair| pair[1] < pair[0])
        && values.windows(2).filter(|pair| pair[1] > pair[0]).count() >= FEWEST_RISES
}

/// Growth per second. Samples that share a tick, and running totals that are not numbers, pass their growth on to a neighbour.
fn rates(mode: CounterMode, ticks: &[Tick], values: &[f64], ticks_per_second: f64) -> Vec<f64> {
    let mode = if is_mislabelled_total(values) { CounterMode(0) } else { mode };
    let mut rates = vec![f64::NAN; ticks.len()];
    let mut from = values.iter().position(|value| value.is_finite() || !mode.is_running_total()).unwrap_or(ticks.len());
    for to in from + 1..ticks.len() {
        if ticks[to] == ticks[from] || (mode.is_running_total() && !values[to].is_finite()) {
            continue;
        }
        let growth: f64 = match mode {
            _ if mode.looks_back() => values[from + 1..=to].iter().sum(),
            _ if mode.looks_ahead() => values[from..to].iter().sum(),
            _ => values[to] - values[from],
        };
        rates[from..to].fill(growth * ticks_per_second / ticks[to].since(ticks[from]) as f64);
        from = to;
    }
    rates
}

impl Series {
    pub fn new(
        counter: CounterId,
        mode: CounterMode,
        ticks: Vec<Tick>,
        values: Vec<f64>,
        ticks_per_second: u64,
    ) -> Self {
        let levels: Vec<f64> = match mode {
            _ if mode.is_accumulated() => rates(mode, &ticks, &values, ticks_per_second as f64),
            _ if mode.looks_back() => values.iter().skip(1).copied().chain(values.last().copied()).collect(),
            _ => values.clone(),
        };
        let holds_on = mode.looks_ahead() && !mode.is_accumulated();
        let mut series = Series {
            counter,
            coverage: None,
            is_synchronous: false,
            ticks: ticks.into(),
            values: values.into(),
            levels: levels.into(),
            holds_on,
            blocks: Column::default(),
        };
        let block_count = series.ticks.len().saturating_sub(1) / BLOCK;
        let blocks: Vec<_> = (0..block_count).map(|block| series.scan(block * BLOCK..(block + 1) * BLOCK)).collect();
        series.blocks = blocks.into();
        series
    }

    pub(crate) fn columns(&mut self) -> [&mut dyn Spillable; 4] {
        [&mut self.ticks, &mut self.values, &mut self.levels, &mut self.blocks]
    }

    /// The whole stretches that start at these samples, none of which is the last.
    fn scan(&self, samples: Range<usize>) -> Levels {
        samples
            .map(|sample| Levels::of(self.levels[sample], self.ticks[sample + 1].since(self.ticks[sample])))
            .fold(Levels::NONE, Levels::and)
    }

    /// The samples in `span`.
    pub fn samples_in(&self, span: Span) -> Range<usize> {
        self.ticks.partition_point(|&tick| tick < span.start)..self.ticks.partition_point(|&tick| tick <= span.end)
    }

    /// The level that holds after the first `samples` samples.
    pub fn level_after(&self, samples: usize) -> f64 {
        samples
            .checked_sub(1)
            .filter(|_| samples < self.ticks.len() || self.holds_on)
            .map_or(f64::NAN, |last| self.levels[last])
    }

    pub fn level_at(&self, tick: Tick) -> f64 {
        self.level_after(self.ticks.partition_point(|&time| time <= tick))
    }

    /// The levels within `span`. A spike shows in `most`, however short it is.
    pub fn levels_in(&self, span: Span) -> Levels {
        let inside = self.samples_in(span);
        let lasting = |level, ticks| if ticks > 0 { Levels::of(level, ticks) } else { Levels::NONE };
        let Some(last) = inside.clone().next_back() else {
            return Levels::of(self.level_after(inside.start), span.ticks());
        };
        let before = lasting(self.level_after(inside.start), self.ticks[inside.start].since(span.start));
        let after = lasting(self.level_after(inside.end), span.end.since(self.ticks[last]));
        let final_sample = if inside.end == self.ticks.len() { Levels::of(self.levels[last], 0) } else { Levels::NONE };
        before.and(self.sum(inside.start..last)).and(after).and(final_sample)
    }

    /// The same as [`Self::scan`], with whole blocks taken from their summaries.
    #[inline]
    fn sum(&self, samples: Range<usize>) -> Levels {
        let blocks = samples.start.div_ceil(BLOCK)..samples.end / BLOCK;
        let Some(summaries) = self.blocks.get(blocks.clone()) else { return self.scan(samples) };
        let head = self.scan(samples.start..blocks.start * BLOCK);
        let tail = self.scan(blocks.end * BLOCK..samples.end);
        summaries.iter().copied().fold(head, Levels::and).and(tail)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(mode: CounterMode, ticks: impl IntoIterator<Item = u64>, values: Vec<f64>) -> Series {
        Series::new(CounterId(0), mode, ticks.into_iter().map(Tick).collect(), values, 1)
    }

    #[test]
    fn every_mode_has_its_levels_and_a_nan_spoils_only_itself() {
        let levels = |mode: u8, values: [f64; 4]| {
            let series = series(CounterMode(mode), [0, 2, 4, 6], values.into());
            format!("{:?}", [1, 3, 5, 7].map(|tick| series.level_at(Tick(tick))))
        };
        let plain = [2.0, 4.0, 8.0, 16.0];
        let spoilt = [2.0, f64::NAN, 8.0, 16.0];
        assert_eq!(levels(0x00, plain), "[1.0, 2.0, 4.0, NaN]");
        assert_eq!(levels(0x00, spoilt), "[1.5, 1.5, 4.0, NaN]");
        assert_eq!(levels(0x20, plain), "[2.0, 4.0, 8.0, NaN]");
        assert_eq!(levels(0x30, spoilt), "[1.0, NaN, 4.0, NaN]");
        assert_eq!(levels(0x11, spoilt), "[2.0, NaN, 8.0, NaN]");
        assert_eq!(levels(0x21, plain), "[4.0, 8.0, 16.0, NaN]");
        assert_eq!(levels(0x31, plain), "[2.0, 4.0, 8.0, 16.0]");
        assert_eq!(levels(0x22, plain), "[4.0, 8.0, 16.0, NaN]");
    }

    #[test]
    fn a_running_total_that_claims_to_restart_is_still_a_total() {
        let series = series(CounterMode(0x20), 0..100, (0..100).map(|at| f64::from(7 * at)).collect());
        assert_eq!(series.level_at(Tick(50)), 7.0);
    }

    #[test]
    fn a_windows_levels_agree_with_a_plain_scan() {
        let mut random = fastrand::Rng::with_seed(6);
        let values = (0..1000).map(|_| if random.u8(..30) == 0 { f64::NAN } else { f64::from(random.i16(..)) });
        let series = series(CounterMode::HELD, (0..1000).map(|sample| 10 + 3 * sample), values.collect());
        let last_sample = 3007;
        for _ in 0..500 {
            let start = random.u64(..3000);
            let end = start + random.u64(10..1500);
            let each: Vec<_> =
                (start..end).map(|tick| series.level_at(Tick(tick))).filter(|level| level.is_finite()).collect();
            let levels = series.levels_in(Span { start: Tick(start), end: Tick(end) });
            assert_eq!(levels.area, each.iter().sum::<f64>());
            assert_eq!(levels.ticks, each.len() as f64);
            assert!(end == last_sample || levels.most == each.iter().copied().fold(f64::NEG_INFINITY, f64::max));
        }
    }
}
