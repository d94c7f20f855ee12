//! Counters: their samples, and the level that each stretch of time is drawn at.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{Column, CounterId, LaneId, Span, Spillable, Tick};

/// Levels for each stored summary.
const BLOCK: usize = 64;

/// OTF2's number for what a value means, and for which stretch of time it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct CounterMode(pub u8);

impl CounterMode {
    /// An absolute value that holds until the next.
    pub const HELD: CounterMode = CounterMode(0x31);

    pub fn is_accumulated(self) -> bool {
        self.0 & 0xf == 0
    }

    fn looks_back(self) -> bool {
        self.0 >> 4 == 2
    }

    fn looks_ahead(self) -> bool {
        self.0 >> 4 == 3
    }

    /// Each value is the total so far.
    pub fn is_running_total(self) -> bool {
        self.is_accumulated() && !self.looks_back() && !self.looks_ahead()
    }

    pub fn name(self) -> String {
        let value = ["accumulated", "absolute", "relative"].get(usize::from(self.0 & 0xf)).unwrap_or(&"unknown");
        format!(
            "{value} {}",
            ["since the start", "at a point", "since the last", "until the next"][usize::from(self.0 >> 4 & 3)]
        )
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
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
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Coverage {
    pub name: String,
    pub lanes: Vec<LaneId>,
}

/// What some levels add up to. Those that are not numbers count for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Levels {
    pub least: f64,
    pub most: f64,
    /// The sum of level times ticks, and of those ticks.
    pub area: f64,
    pub ticks: f64,
}

impl Levels {
    pub const NONE: Levels = Levels { least: f64::INFINITY, most: f64::NEG_INFINITY, area: 0.0, ticks: 0.0 };

    #[inline]
    fn of(level: f64, ticks: u64) -> Levels {
        if level.is_finite() {
            Levels { least: level, most: level, area: level * ticks as f64, ticks: ticks as f64 }
        } else {
            Levels::NONE
        }
    }

    #[inline]
    pub fn and(self, other: Levels) -> Levels {
        Levels {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            area: self.area + other.area,
            ticks: self.ticks + other.ticks,
        }
    }

    pub fn some(self) -> Option<Levels> {
        (self.least <= self.most).then_some(self)
    }

    /// Weighted by time.
    pub fn mean(self) -> f64 {
        if self.ticks > 0.0 { self.area / self.ticks } else { self.least.midpoint(self.most) }
    }
}

/// One counter on one lane.
#[derive(serde::Serialize, serde::Deserialize)]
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
        series.blocks = (0..series.ticks.len().saturating_sub(1) / BLOCK)
            .map(|block| series.scan(block * BLOCK..(block + 1) * BLOCK))
            .collect::<Vec<_>>()
            .into();
        series
    }

    pub(super) fn columns(&mut self) -> [&mut dyn Spillable; 4] {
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
        self.level_after(self.ticks.partition_point(|&own| own <= tick))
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
        let blocks = inside.start.div_ceil(BLOCK)..last / BLOCK;
        let middle = match self.blocks.get(blocks.clone()) {
            Some(whole) => whole
                .iter()
                .copied()
                .fold(self.scan(inside.start..blocks.start * BLOCK), Levels::and)
                .and(self.scan(blocks.end * BLOCK..last)),
            None => self.scan(inside.start..last),
        };
        before.and(middle).and(after).and(final_sample)
    }
}
