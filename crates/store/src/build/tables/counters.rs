//! Counters, and the metrics that sample several of them at once.

use std::sync::Arc;

use model::{CounterId, CounterMode, Diagnostic, Diagnostics, IndexVec, MapItems, Place};
use rustc_hash::FxHashMap;

use crate::readings::Trend;
use crate::{Counter, Coverage, Lane, Series};

#[derive(Clone, Copy)]
pub struct MetricMember {
    pub counter: CounterId,
    /// What a recorded value is multiplied by.
    pub factor: f64,
}

/// What the values of one kind of metric event stand for.
#[derive(Clone)]
pub struct MetricDeclaration {
    /// For each value, unless its counter is undefined.
    pub members: Arc<[Option<MetricMember>]>,
    /// It is sampled at Enters and Leaves.
    pub is_synchronous: bool,
    pub coverage: Option<Arc<Coverage>>,
}

#[derive(PartialEq, Eq, Hash)]
struct CounterKey {
    name: Arc<str>,
    unit: Arc<str>,
    mode: CounterMode,
}

#[derive(Default)]
pub struct CounterTable {
    pub(in crate::build) counters: IndexVec<CounterId, Counter>,
    known: FxHashMap<CounterKey, CounterId>,
    metrics: FxHashMap<u32, MetricDeclaration>,
}

impl CounterTable {
    /// Counters of the same name, unit and mode are one.
    pub fn declare_counter(&mut self, counter: Counter) -> CounterId {
        let key = CounterKey { name: counter.name.clone(), unit: counter.unit.clone(), mode: counter.mode };
        *self.known.entry(key).or_insert_with(|| self.counters.push(counter))
    }

    /// The first declaration of an id holds.
    pub fn declare_metric(&mut self, id: u32, metric: MetricDeclaration) {
        self.metrics.entry(id).or_insert(metric);
    }

    #[inline]
    pub fn metric(&self, id: u32) -> Option<&MetricDeclaration> {
        self.metrics.get(&id)
    }

    /// Some plugins label every reading as accumulated. The rate of a temperature or a frequency would mean nothing.
    pub(in crate::build) fn relabel_gauges(&mut self, lanes: &mut [Lane], diagnostics: &mut Diagnostics) {
        let mut is_gauge = self.counters.map(|_| false);
        for series in lanes.iter().flat_map(|lane| &lane.series) {
            if self.counters[series.counter].mode.is_running_total() {
                is_gauge[series.counter] |= keeps_rising_and_falling(series.trend);
            }
        }
        for (counter, _) in self.counters.iter_mut().zip(&is_gauge).filter(|&(_, &is_gauge)| is_gauge) {
            counter.mode = CounterMode::HELD;
            diagnostics.add(Diagnostic::CounterRelabelled, || Place::elsewhere(counter.name.to_string()));
        }
        for series in lanes.iter_mut().flat_map(|lane| &mut lane.series).filter(|series| is_gauge[series.counter]) {
            let mut held =
                Series::new(series.counter, CounterMode::HELD, series.ticks.clone(), series.values.clone(), 1);
            held.coverage = series.coverage.clone();
            *series = Arc::new(held);
        }
    }
}

fn keeps_rising_and_falling(Trend { rises, falls }: Trend) -> bool {
    const FEWEST_TURNS: usize = 10;
    falls.min(rises) >= FEWEST_TURNS && falls >= rises / 4
}
