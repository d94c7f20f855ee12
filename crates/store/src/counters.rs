//! Counters: their samples, and the level that each stretch of time is drawn at.

use std::ops::Range;
use std::sync::Arc;

use model::{CounterId, CounterMode, LaneId, Span, Tick};
use serde::{Deserialize, Serialize};

use crate::column::{Column, Spillable};
use crate::levels::Levels;
use crate::packed::BLOCK;
use crate::readings::{Readings, Trend};
use crate::ticks::Ticks;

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
    pub ticks: Ticks,
    pub values: Readings,
    pub(crate) trend: Trend,
    levels: LevelSource,
    /// Whether the last level holds until the run ends, and not just at its tick.
    pub holds_on: bool,
    /// One for each [`BLOCK`] levels.
    blocks: Column<Levels>,
}

/// What holds from a sample's tick to the next.
#[derive(Serialize, Deserialize)]
enum LevelSource {
    Value,
    NextValue,
    /// The growth per second of a running total that is always a number.
    Rate {
        ticks_per_second: f64,
    },
    StoredRate(Column<f64>),
}

/// lo2s labels running totals "since the last". Amounts per interval don't rise this steadily.
fn is_mislabelled_total(trend: Trend) -> bool {
    const FEWEST_RISES: usize = 30;
    trend.falls == 0 && trend.rises >= FEWEST_RISES
}

/// Growth per second. Samples that share a tick, and running totals that are not numbers, pass their growth on to a neighbour.
fn rates(mode: CounterMode, ticks: &[Tick], values: &[f64], ticks_per_second: f64) -> Vec<f64> {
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
    pub fn new(counter: CounterId, mode: CounterMode, ticks: Ticks, values: Readings, ticks_per_second: u64) -> Self {
        let ticks_per_second = ticks_per_second as f64;
        let trend = values.trend();
        let true_mode = if mode.is_accumulated() && is_mislabelled_total(trend) { CounterMode(0) } else { mode };
        let levels = match true_mode {
            mode if mode.is_running_total() && values.are_all_finite() => LevelSource::Rate { ticks_per_second },
            mode if mode.is_accumulated() => {
                let all = rates(mode, &Vec::from_iter(ticks.iter()), &Vec::from_iter(values.iter()), ticks_per_second);
                LevelSource::StoredRate(all.into())
            }
            mode if mode.looks_back() => LevelSource::NextValue,
            _ => LevelSource::Value,
        };
        let holds_on = mode.looks_ahead() && !mode.is_accumulated();
        let blocks = Column::default();
        let mut series =
            Series { counter, coverage: None, is_synchronous: false, ticks, values, trend, levels, holds_on, blocks };
        let block_count = series.ticks.len().saturating_sub(1) / BLOCK;
        series.blocks = Vec::from_iter((0..block_count).map(|block| series.summary_of(block * BLOCK))).into();
        series
    }

    pub(crate) fn columns(&mut self) -> impl Iterator<Item = &mut dyn Spillable> {
        let rates = if let LevelSource::StoredRate(rates) = &mut self.levels { Some(rates as _) } else { None };
        let packed = self.ticks.0.columns().into_iter().chain(self.values.bits.columns());
        packed.chain([&mut self.blocks as _]).chain(rates)
    }

    /// From a sample's tick to the next: the value that holds, or for an accumulated counter its growth per second.
    #[inline]
    pub fn level(&self, sample: usize) -> f64 {
        match &self.levels {
            LevelSource::Value => self.values.at(sample),
            LevelSource::NextValue => self.values.at((sample + 1).min(self.ticks.len() - 1)),
            LevelSource::Rate { ticks_per_second } => self.rate(sample, *ticks_per_second),
            LevelSource::StoredRate(rates) => rates[sample],
        }
    }

    /// From the first sample of its tick to the first of the next.
    #[inline]
    fn rate(&self, sample: usize, ticks_per_second: f64) -> f64 {
        let Series { ticks, values, .. } = self;
        let tick = ticks.at(sample);
        let is_first = sample == 0 || ticks.at(sample - 1) < tick;
        let from = if is_first { sample } else { ticks.before_near(tick, sample) };
        let to = if ticks.get(sample + 1) == Some(tick) { ticks.until_near(tick, sample) } else { sample + 1 };
        let Some(later) = ticks.get(to) else { return f64::NAN };
        values.growth_between(values.bits.get(from), values.bits.get(to)) * ticks_per_second / later.since(tick) as f64
    }

    /// The same as [`Self::scan`] for the block that starts at `first`, and quicker for the usual kind of counter.
    fn summary_of(&self, first: usize) -> Levels {
        let LevelSource::Rate { ticks_per_second } = self.levels else { return self.scan(first..first + BLOCK) };
        let ticks = self.ticks.0.block_with_next(first);
        let bits = self.values.bits.block_with_next(first);
        let mut earlier = first.checked_sub(1).map(|sample| self.ticks.at(sample).0);
        let mut summary = Levels::NONE;
        for nth in 0..BLOCK {
            let length = ticks[nth + 1] - ticks[nth];
            // Signed numbers convert to reals in one step.
            let is_usual = earlier != Some(ticks[nth]) && length.cast_signed() > 0;
            earlier = Some(ticks[nth]);
            if is_usual {
                let length = length.cast_signed() as f64;
                let level = self.values.growth_between(bits[nth], bits[nth + 1]) * ticks_per_second / length;
                summary.add(level, length);
            } else {
                summary.add(self.rate(first + nth, ticks_per_second), length as f64);
            }
        }
        summary
    }

    /// The whole stretches that start at these samples, none of which is the last.
    fn scan(&self, samples: Range<usize>) -> Levels {
        samples
            .map(|sample| Levels::of(self.level(sample), self.ticks.at(sample + 1).since(self.ticks.at(sample))))
            .fold(Levels::NONE, Levels::and)
    }

    /// The samples in `span`.
    pub fn samples_in(&self, span: Span) -> Range<usize> {
        self.ticks.inside(span)
    }

    /// The level that holds after the first `samples` samples.
    pub fn level_after(&self, samples: usize) -> f64 {
        samples
            .checked_sub(1)
            .filter(|_| samples < self.ticks.len() || self.holds_on)
            .map_or(f64::NAN, |last| self.level(last))
    }

    pub fn level_at(&self, tick: Tick) -> f64 {
        self.level_after(self.ticks.until(tick))
    }

    /// The levels within `span`. A spike shows in `most`, however short it is.
    pub fn levels_in(&self, span: Span) -> Levels {
        let inside = self.samples_in(span);
        let lasting = |level, ticks| if ticks > 0 { Levels::of(level, ticks) } else { Levels::NONE };
        let Some(last) = inside.clone().next_back() else {
            return Levels::of(self.level_after(inside.start), span.ticks());
        };
        let before = lasting(self.level_after(inside.start), self.ticks.at(inside.start).since(span.start));
        let after = lasting(self.level_after(inside.end), span.end.since(self.ticks.at(last)));
        let final_sample = if inside.end == self.ticks.len() { Levels::of(self.level(last), 0) } else { Levels::NONE };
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
        Series::new(CounterId(0), mode, ticks.into_iter().map(Tick).collect(), values.into_iter().collect(), 1)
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
    fn rates_that_are_worked_out_on_demand_agree_with_those_of_one_pass() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut ticks: Vec<_> = (0..700).map(|_| random.u64(..900)).collect();
        ticks.sort_unstable();
        let values: Vec<_> = (0..700).map(|_| f64::from(random.u16(..))).collect();
        let series = series(CounterMode(0), ticks, values.clone());
        let expected = rates(CounterMode(0), &Vec::from_iter(series.ticks.iter()), &values, 1.0);
        let levels: Vec<_> = (0..700).map(|sample| series.level(sample)).collect();
        assert_eq!(format!("{levels:?}"), format!("{expected:?}"));
        assert_eq!(series.summary_of(2 * BLOCK), series.scan(2 * BLOCK..3 * BLOCK));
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
