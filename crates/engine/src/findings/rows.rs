//! Some of the losses, and who and what leads among them.

use std::collections::BTreeMap;

use analysis::Analysis;
use model::{CallPathId, FunctionId, IndexVec, LaneId, MapItems};
use rustc_hash::FxHashSet;

use crate::losses::Loss;

#[derive(Clone)]
pub struct Rows<'a> {
    pub all: Vec<&'a Loss>,
    /// The part of a row's cost that is meant.
    pub cost_of: fn(&Loss) -> f64,
}

#[derive(Clone, Copy)]
pub struct Charge<K> {
    pub key: K,
    pub cost: f64,
}

impl<'a> Rows<'a> {
    pub fn new(mut all: Vec<&'a Loss>, cost_of: fn(&Loss) -> f64) -> Self {
        all.retain(|row| cost_of(row) > 0.0);
        Rows { all, cost_of }
    }

    pub fn filtered(&self, keep: impl Fn(&Loss) -> bool) -> Self {
        Rows { all: self.all.iter().copied().filter(|row| keep(row)).collect(), ..*self }
    }

    pub fn cost(&self) -> f64 {
        self.sum(self.cost_of)
    }

    pub fn sum(&self, of: impl Fn(&Loss) -> f64) -> f64 {
        self.all.iter().map(|row| of(row)).sum()
    }

    /// The costliest first.
    pub fn by<K: Copy + Ord>(&self, key_of: impl Fn(&Loss) -> K) -> Vec<Charge<K>> {
        let mut sums = BTreeMap::<K, f64>::new();
        for row in &self.all {
            *sums.entry(key_of(row)).or_default() += (self.cost_of)(row);
        }
        let mut charges: Vec<_> = sums.into_iter().map(|(key, cost)| Charge { key, cost }).collect();
        charges.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        charges
    }

    pub fn by_function(&self, analysis: &Analysis) -> Vec<Charge<Option<FunctionId>>> {
        self.by(|row| analysis.call_paths.nodes[row.path].function)
    }

    /// The lanes with at least this share of what the costliest has, the costliest first.
    pub fn lanes_above(&self, share: f64) -> Vec<LaneId> {
        let lanes = self.by(|row| row.lane);
        lanes.iter().take_while(|lane| lane.cost >= share * lanes[0].cost).map(|lane| lane.key).collect()
    }

    pub fn leading_lanes(&self) -> Vec<LaneId> {
        self.lanes_above(0.25)
    }

    /// The rows of the costliest function. There must be some.
    pub fn of_leading_function(&self, analysis: &Analysis) -> Self {
        let function = self.by_function(analysis)[0].key;
        self.filtered(|row| analysis.call_paths.nodes[row.path].function == function)
    }

    /// The costliest row of the costliest path of the costliest function. There must be some.
    pub fn leader(&self, analysis: &Analysis) -> &'a Loss {
        let rows = self.of_leading_function(analysis);
        let path = rows.by(|row| row.path)[0].key;
        let of_path = rows.all.iter().copied().rev().filter(|row| row.path == path);
        of_path.max_by(|a, b| (self.cost_of)(a).total_cmp(&(self.cost_of)(b))).unwrap_or(rows.all[0])
    }

    pub fn keys(&self) -> FxHashSet<(LaneId, CallPathId)> {
        self.all.iter().map(|row| (row.lane, row.path)).collect()
    }

    pub fn paths(&self, analysis: &Analysis) -> IndexVec<CallPathId, bool> {
        let mut is_among = analysis.call_paths.nodes.map(|_| false);
        for row in &self.all {
            is_among[row.path] = true;
        }
        is_among
    }

    /// Whether the waiting of others is most of their cost.
    pub fn mostly_keep_others_waiting(&self) -> bool {
        self.sum(|row| row.waiting.weighted) >= self.cost() / 2.0
    }
}
