//! A lane's metric events, as one series for each counter.

use std::sync::Arc;

use model::Tick;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::build::tables::{CounterTable, MetricDeclaration};
use crate::packed::PackedBuilder;
use crate::readings::ReadingsBuilder;
use crate::{Reading, Series, Ticks};

struct MetricSamples<'a> {
    id: u32,
    metric: &'a MetricDeclaration,
    has_all_members: bool,
    ticks: PackedBuilder,
    /// For each member.
    values: Vec<ReadingsBuilder>,
}

pub struct SeriesBuilder<'a> {
    table: &'a CounterTable,
    metrics: Vec<MetricSamples<'a>>,
    /// Indices into `metrics`, as is `latest`.
    by_id: FxHashMap<u32, usize>,
    latest: usize,
    /// As it was last summed, and the samples since.
    used_bytes: usize,
    unsummed: usize,
}

impl<'a> SeriesBuilder<'a> {
    pub fn new(table: &'a CounterTable) -> Self {
        SeriesBuilder { table, metrics: Vec::new(), by_id: FxHashMap::default(), latest: 0, used_bytes: 0, unsummed: 0 }
    }

    pub fn used_bytes(&self) -> usize {
        self.used_bytes
    }

    /// Each member's series gets its own ticks, and a byte for each sample's share of the summaries.
    fn sum_bytes(&mut self) {
        let of_metric = |MetricSamples { ticks, values, .. }: &MetricSamples| {
            values.iter().map(|values| ticks.used_bytes() + values.used_bytes() + ticks.len()).sum::<usize>()
        };
        self.used_bytes = self.metrics.iter().map(of_metric).sum();
        self.unsummed = 0;
    }

    /// Returns whether the metric and all its members are defined.
    #[inline]
    pub fn add(&mut self, time: Tick, id: u32, values: &[Reading]) -> bool {
        const SAMPLES_PER_SUM: usize = 256;
        if self.metrics.get(self.latest).is_none_or(|latest| latest.id != id) && !self.turn_to(id) {
            return false;
        }
        self.unsummed += 1;
        if self.unsummed > SAMPLES_PER_SUM * self.metrics.len() {
            self.sum_bytes();
        }
        let samples = &mut self.metrics[self.latest];
        samples.ticks.push(time.0);
        for (member, column) in samples.values.iter_mut().enumerate() {
            column.push(values.get(member).copied().unwrap_or(Reading::Real(f64::NAN)));
        }
        samples.has_all_members
    }

    /// Returns whether the metric is defined.
    fn turn_to(&mut self, id: u32) -> bool {
        let Some(metric) = self.table.metric(id) else { return false };
        self.latest = *self.by_id.entry(id).or_insert_with(|| {
            let values = metric.members.iter().map(|_| ReadingsBuilder::default()).collect();
            let has_all_members = metric.members.iter().all(Option::is_some);
            self.metrics.push(MetricSamples { id, metric, has_all_members, ticks: PackedBuilder::default(), values });
            self.metrics.len() - 1
        });
        true
    }

    pub fn finish(mut self, ticks_per_second: u64) -> Vec<Arc<Series>> {
        self.metrics.sort_unstable_by_key(|samples| samples.id);
        let mut all = Vec::new();
        for MetricSamples { metric, ticks, values, .. } in self.metrics {
            let ticks = Ticks(ticks.finish());
            all.par_extend(metric.members.par_iter().zip(values).filter_map(|(member, values)| {
                let member = member.as_ref()?;
                let mode = self.table.counters[member.counter].mode;
                let values = values.finish(member.factor);
                let mut series = Series::new(member.counter, mode, ticks.clone(), values, ticks_per_second);
                series.is_synchronous = metric.is_synchronous;
                series.coverage = metric.coverage.clone();
                Some(Arc::new(series))
            }));
        }
        all
    }
}
