//! Metric records to one series for each counter and lane.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::system::{System, first_of_each, string};
use crate::otf2::{Definitions, MetricValues};
use crate::trace::*;

/// What the values of one kind of metric record stand for.
#[derive(Clone)]
struct Metric {
    /// For each value: its counter, if that is defined, and the factor to apply.
    members: Arc<[Option<(CounterId, f64)>]>,
    is_synchronous: bool,
    coverage: Option<Arc<Coverage>>,
}

pub struct CounterTable {
    pub counters: IdVec<CounterId, Counter>,
    metrics: FxHashMap<u32, Metric>,
    ticks_per_second: u64,
}

impl CounterTable {
    pub fn new(
        definitions: &Definitions,
        system: &System,
        ticks_per_second: u64,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let (mut counters, mut known, mut members) = (IdVec::default(), FxHashMap::default(), FxHashMap::default());
        for member in first_of_each(&definitions.metric_members, "metric member", |member| member.id, diagnostics) {
            let name = Some(string(definitions, member.name))
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| format!("<counter {}>", member.id).into());
            let (unit, mode, description) =
                (string(definitions, member.unit), CounterMode(member.mode), string(definitions, member.description));
            let id = *known
                .entry((name.clone(), unit.clone(), mode))
                .or_insert_with(|| counters.push(Counter { name, description, unit, mode }));
            members.insert(member.id, (id, member.factor));
        }
        let mut metrics = FxHashMap::default();
        for class in first_of_each(&definitions.metric_classes, "metric", |class| class.id, diagnostics) {
            let members = class.members.iter().map(|id| members.get(id).copied()).collect();
            metrics.insert(class.id, Metric { members, is_synchronous: class.is_synchronous, coverage: None });
        }
        let coverages = system.coverages(definitions);
        for instance in &definitions.metric_instances {
            if let Some(class) = metrics.get(&instance.class).cloned() {
                metrics
                    .entry(instance.id)
                    .or_insert(Metric { coverage: coverages.get(&instance.scope).cloned(), ..class });
            }
        }
        CounterTable { counters, metrics, ticks_per_second }
    }
}

impl CounterTable {
    /// Some plugins label every reading as accumulated. The rate of a temperature or a frequency would mean nothing.
    pub fn relabel_gauges(&mut self, lanes: &mut [Lane], diagnostics: &mut Diagnostics) {
        const FEWEST_TURNS: usize = 10;
        let mut is_gauge = self.counters.map(|_| false);
        for series in lanes
            .iter()
            .flat_map(|lane| &lane.series)
            .filter(|series| self.counters[series.counter].mode.is_running_total())
        {
            let [falls, rises] = [f64::gt, f64::lt]
                .map(|holds| series.values.windows(2).filter(|pair| holds(&pair[0], &pair[1])).count());
            is_gauge[series.counter] |= falls.min(rises) >= FEWEST_TURNS && falls >= rises / 4;
        }
        for id in is_gauge.ids().filter(|&id| is_gauge[id]) {
            self.counters[id].mode = CounterMode::HELD;
            diagnostics.add(Diagnostic::CounterRelabelled, || Place::elsewhere(self.counters[id].name.to_string()));
        }
        for series in lanes.iter_mut().flat_map(|lane| &mut lane.series).filter(|series| is_gauge[series.counter]) {
            let mut held =
                Series::new(series.counter, CounterMode::HELD, series.ticks.to_vec(), series.values.to_vec(), 1);
            held.coverage = series.coverage.clone();
            *series = Arc::new(held);
        }
    }
}

/// One lane's samples, by metric: their times, and each member's values.
#[derive(Default)]
pub struct Samples {
    by_metric: FxHashMap<u32, (Vec<Tick>, Vec<Vec<f64>>)>,
    pub values: u64,
}

impl Samples {
    /// A tick, a value and a level, with room to grow.
    pub const BYTES_PER_VALUE: u64 = 32;

    /// Returns whether the metric and all its members are defined.
    pub fn add(&mut self, table: &CounterTable, time: Tick, metric: u32, values: MetricValues) -> bool {
        let Some(Metric { members, .. }) = table.metrics.get(&metric) else { return false };
        let (ticks, columns) =
            self.by_metric.entry(metric).or_insert_with(|| (Vec::new(), vec![Vec::new(); members.len()]));
        ticks.push(time);
        for ((column, member), value) in
            columns.iter_mut().zip(members.iter()).zip(values.iter().chain(std::iter::repeat(f64::NAN)))
        {
            column.extend(member.map(|(_, factor)| value * factor));
        }
        self.values += members.len() as u64;
        members.iter().all(Option::is_some)
    }

    pub fn finish(self, table: &CounterTable) -> Vec<Arc<Series>> {
        let (mut by_metric, mut all) = (Vec::from_iter(self.by_metric), Vec::new());
        by_metric.sort_unstable_by_key(|(metric, _)| *metric);
        for (metric, (ticks, columns)) in by_metric {
            let Metric { members, is_synchronous, coverage } = &table.metrics[&metric];
            for (counter, mut values) in
                members.iter().zip(columns).filter_map(|(member, values)| Some((member.as_ref()?.0, values)))
            {
                values.shrink_to_fit();
                let mut series =
                    Series::new(counter, table.counters[counter].mode, ticks.clone(), values, table.ticks_per_second);
                (series.is_synchronous, series.coverage) = (*is_synchronous, coverage.clone());
                all.push(Arc::new(series));
            }
        }
        all
    }
}
