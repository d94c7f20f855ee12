//! A lane's metric events, as one series for each counter.

use std::sync::Arc;

use model::Tick;
use rustc_hash::FxHashMap;

use crate::Series;
use crate::build::tables::{CounterTable, MetricDeclaration};

/// A tick, a value and a level, with room to grow.
const BYTES_PER_VALUE: u64 = 32;

struct MetricSamples<'a> {
    metric: &'a MetricDeclaration,
    ticks: Vec<Tick>,
    /// For each member.
    values: Vec<Vec<f64>>,
}

pub struct SeriesBuilder<'a> {
    table: &'a CounterTable,
    by_metric: FxHashMap<u32, MetricSamples<'a>>,
    value_count: u64,
}

impl<'a> SeriesBuilder<'a> {
    pub fn new(table: &'a CounterTable) -> Self {
        SeriesBuilder { table, by_metric: FxHashMap::default(), value_count: 0 }
    }

    pub fn grown_bytes(&self) -> u64 {
        self.value_count * BYTES_PER_VALUE
    }

    /// Returns whether the metric and all its members are defined.
    pub fn add(&mut self, time: Tick, id: u32, values: &[f64]) -> bool {
        let Some(metric) = self.table.metric(id) else { return false };
        let samples = self.by_metric.entry(id).or_insert_with(|| MetricSamples {
            metric,
            ticks: Vec::new(),
            values: vec![Vec::new(); metric.members.len()],
        });
        samples.ticks.push(time);
        let values = values.iter().copied().chain(std::iter::repeat(f64::NAN));
        for ((column, member), value) in samples.values.iter_mut().zip(metric.members.iter()).zip(values) {
            if let Some(member) = member {
                column.push(value * member.factor);
            }
        }
        self.value_count += metric.members.len() as u64;
        metric.members.iter().all(Option::is_some)
    }

    pub fn finish(self, ticks_per_second: u64) -> Vec<Arc<Series>> {
        let mut by_metric = Vec::from_iter(self.by_metric);
        by_metric.sort_unstable_by_key(|&(id, _)| id);
        let mut all = Vec::new();
        for (_, MetricSamples { metric, ticks, values }) in by_metric {
            for (member, mut values) in metric.members.iter().zip(values) {
                let Some(member) = member else { continue };
                values.shrink_to_fit();
                let mode = self.table.counters[member.counter].mode;
                let mut series = Series::new(member.counter, mode, ticks.clone(), values, ticks_per_second);
                series.is_synchronous = metric.is_synchronous;
                series.coverage = metric.coverage.clone();
                all.push(Arc::new(series));
            }
        }
        all
    }
}
