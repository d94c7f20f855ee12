//! Matches two runs' functions or call paths by name.

use std::iter::successors;
use std::sync::Arc;

use model::query::{RunTimes, TimedItem};
use rustc_hash::FxHashMap;

/// One function or call path in one run. All is zero if the run lacks it.
#[derive(Default)]
pub struct InRun {
    pub sums: TimedItem,
    pub ranks: usize,
}

impl InRun {
    pub fn per_rank(&self, sum: f64) -> f64 {
        sum / self.ranks.max(1) as f64
    }

    pub fn mean(&self) -> f64 {
        self.per_rank(self.sums.exclusive)
    }

    pub fn is_absent(&self) -> bool {
        self.sums.name.is_empty() && self.sums.function.is_none()
    }
}

pub struct Change {
    pub name: Arc<str>,
    /// An index into all changes.
    pub caller: Option<usize>,
    pub first: InRun,
    pub second: InRun,
}

impl Change {
    /// Of the exclusive time per rank.
    pub fn seconds(&self) -> f64 {
        self.second.mean() - self.first.mean()
    }

    pub fn ratio(&self) -> Option<f64> {
        Some(self.second.mean() / self.first.mean()).filter(|ratio| ratio.is_finite())
    }

    /// Of any sum, per rank.
    pub fn change_of(&self, sum: impl Fn(&TimedItem) -> f64) -> f64 {
        self.second.per_rank(sum(&self.second.sums)) - self.first.per_rank(sum(&self.first.sums))
    }
}

pub struct Changes {
    pub all: Vec<Change>,
    /// Those whose caused waiting grew the most, and shrank the most.
    pub(super) more_caused: Option<usize>,
    pub(super) less_caused: Option<usize>,
}

impl Changes {
    pub fn new(first: &RunTimes, second: &RunTimes) -> Self {
        let mut all = Vec::<Change>::new();
        let mut by_name = FxHashMap::default();
        let sides: [fn(&mut Change) -> &mut InRun; 2] = [|change| &mut change.first, |change| &mut change.second];
        for (run, side) in [first, second].into_iter().zip(sides) {
            let mut places = Vec::with_capacity(run.items.len());
            for item in &run.items {
                let caller = item.caller.and_then(|caller| places.get(caller).copied());
                let place = *by_name.entry((caller, &item.name)).or_insert(all.len());
                if place == all.len() {
                    let absent = |run: &RunTimes| InRun { ranks: run.ranks, ..InRun::default() };
                    all.push(Change { name: item.name.clone(), caller, first: absent(first), second: absent(second) });
                }
                side(&mut all[place]).sums = item.clone();
                places.push(place);
            }
        }
        let by_caused = |&a: &usize, &b: &usize| {
            all[a].change_of(|sums| sums.caused).total_cmp(&all[b].change_of(|sums| sums.caused))
        };
        Changes { more_caused: (0..all.len()).max_by(by_caused), less_caused: (0..all.len()).min_by(by_caused), all }
    }

    /// Those that changed the most come first.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.all.len()).collect();
        order.sort_by(|&a, &b| {
            let [a, b] = [&self.all[a], &self.all[b]];
            b.seconds().abs().total_cmp(&a.seconds().abs()).then_with(|| a.name.cmp(&b.name))
        });
        order
    }

    /// Outermost first.
    pub fn call_path(&self, change: usize) -> Vec<Arc<str>> {
        let upwards = successors(Some(change), |&change| self.all[change].caller);
        let mut names: Vec<_> = upwards.map(|change| self.all[change].name.clone()).collect();
        names.reverse();
        names
    }
}
