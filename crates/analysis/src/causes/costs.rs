//! Passes the cost of waiting to the delays, and up their chains.

use std::ops::{AddAssign, Mul};

use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems, WaitRef};
use store::prefetch;

use crate::analysis::Analysis;
use crate::delays::NONE;
use crate::waits::Wait;

/// Ticks of waiting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Of those that wait for the lane itself.
    pub direct: f64,
    /// Of those further down the chains.
    pub indirect: f64,
    /// Of both, as the caller weighs them.
    pub weighted: f64,
}

impl Cost {
    pub fn total(self) -> f64 {
        self.direct + self.indirect
    }
}

impl AddAssign for Cost {
    #[inline]
    fn add_assign(&mut self, more: Cost) {
        self.direct += more.direct;
        self.indirect += more.indirect;
        self.weighted += more.weighted;
    }
}

impl Mul<f64> for Cost {
    type Output = Cost;

    #[inline]
    fn mul(self, factor: f64) -> Cost {
        Cost { direct: self.direct * factor, indirect: self.indirect * factor, weighted: self.weighted * factor }
    }
}

/// What a wait counts as.
#[derive(Clone, Copy, Default)]
pub struct Weighed {
    pub ticks: f64,
    pub weighted: f64,
}

/// The part of a wait that its lane could have avoided by receiving in another order.
#[derive(Clone, Copy)]
pub struct Misordering {
    pub wait: WaitRef,
    /// Of the wait alone.
    pub ticks: f64,
    pub cost: Cost,
}

/// Together these are all the waiting.
pub struct Costs {
    /// What the lane's own work in each of its delays is to answer for.
    pub(crate) of_delays: IndexVec<LaneId, Vec<Cost>>,
    pub misorderings: Vec<Misordering>,
    /// How many delays have a cost, and the sum of that.
    pub(crate) costly_delays: usize,
    pub(crate) of_all_delays: f64,
}

struct Passing<'a> {
    analysis: &'a Analysis,
    costs: Costs,
    /// A lane's waits inherit cost at a rate per tick. This is how the rate changes at each, from the last to the first.
    rate_changes: IndexVec<LaneId, Vec<Weighed>>,
    /// For each synchronisation, how many of its waits have yet to get their cost.
    outstanding: Vec<u32>,
}

impl Analysis {
    pub fn costs(&self, weigh: impl Fn(LaneId, &Wait) -> Weighed, cancel: &Cancel) -> Result<Costs, Cancelled> {
        /// What rounding leaves of a rate that has been taken off again.
        const NOISE: f64 = 1e-12;
        let synchronisations = &self.synchronisations;
        let waits_of = |operation| {
            let members = &synchronisations.members[synchronisations.members_of(operation)];
            members.iter().filter(|member| member.wait != NONE).count() as u32
        };
        let mut passing = Passing {
            analysis: self,
            costs: Costs {
                of_delays: self.lanes.map(|lane| vec![Cost::default(); lane.delays.len()]),
                misorderings: Vec::new(),
                costly_delays: 0,
                of_all_delays: 0.0,
            },
            rate_changes: self.lanes.map(|lane| vec![Weighed::default(); lane.waits.all.len()]),
            outstanding: (0..synchronisations.ends.len() as u32).map(waits_of).collect(),
        };
        let mut rates = self.lanes.map(|_| Weighed::default());
        let mut left = self.lanes.map(|lane| lane.waits.all.len());
        let inherited = |rate: f64, wait: &Wait| if rate > NOISE { rate * wait.span.ticks() as f64 } else { 0.0 };
        for &lane in self.order.iter().rev() {
            cancel.check()?;
            left[lane] -= 1;
            let index = left[lane];
            let wait = &self.lanes[lane].waits.all[index];
            prefetch_behind(&self.lanes[lane].waits.all, index);
            prefetch_behind(&passing.rate_changes[lane], index);
            rates[lane].ticks += passing.rate_changes[lane][index].ticks;
            rates[lane].weighted += passing.rate_changes[lane][index].weighted;
            // The rate has done its part, and a shared wait keeps what it inherits here until all of its operation have.
            let from_below =
                Weighed { ticks: inherited(rates[lane].ticks, wait), weighted: inherited(rates[lane].weighted, wait) };
            passing.rate_changes[lane][index] = from_below;
            if wait.is_shared() {
                passing.settle_shared(wait.link, &weigh);
            } else {
                passing.settle_single(WaitRef { lane, index: index as u32 }, cost_of(weigh(lane, wait), from_below));
            }
        }
        Ok(passing.costs)
    }
}

/// The pass goes backwards through all lanes in turns, which the processor does not foresee.
#[inline(always)]
fn prefetch_behind<T>(items: &[T], index: usize) {
    const ITEMS_BEHIND: usize = 6;
    prefetch(&items[index.saturating_sub(ITEMS_BEHIND)..][..1]);
}

#[inline]
fn cost_of(itself: Weighed, from_below: Weighed) -> Cost {
    Cost { direct: itself.ticks, indirect: from_below.ticks, weighted: itself.weighted + from_below.weighted }
}

impl Passing<'_> {
    #[inline]
    fn settle_single(&mut self, id: WaitRef, cost: Cost) {
        let wait = self.analysis.wait(id);
        let misordered = wait.misordered_share();
        if misordered > 0.0 && cost.total() > 0.0 {
            let ticks = misordered * wait.span.ticks() as f64;
            self.costs.misorderings.push(Misordering { wait: id, ticks, cost: cost * misordered });
        }
        self.charge(wait.cause, wait.link, cost * (1.0 - misordered));
    }

    /// Each moment's waiting goes in equal parts to the members that have yet to come.
    fn settle_shared(&mut self, operation: u32, weigh: &impl Fn(LaneId, &Wait) -> Weighed) {
        self.outstanding[operation as usize] -= 1;
        if self.outstanding[operation as usize] > 0 {
            return;
        }
        let analysis = self.analysis;
        let members = &analysis.synchronisations.members[analysis.synchronisations.members_of(operation)];
        let mut per_tick = Cost::default();
        let mut accrued = Cost::default();
        for (place, [earlier, member]) in members.array_windows().enumerate() {
            if earlier.wait != NONE {
                let wait = analysis.wait(WaitRef { lane: earlier.lane, index: earlier.wait });
                let cost = cost_of(weigh(earlier.lane, wait), self.rate_changes[earlier.lane][earlier.wait as usize]);
                per_tick += cost * (1.0 / wait.span.ticks() as f64);
            }
            let yet_to_come = members.len() - 1 - place;
            accrued += per_tick * (member.arrival.since(earlier.arrival) as f64 / yet_to_come as f64);
            if member.delay != NONE {
                self.charge(member.lane, member.delay, accrued);
            }
        }
    }

    #[inline]
    fn charge(&mut self, lane: LaneId, index: u32, cost: Cost) {
        let analysed = &self.analysis.lanes[lane];
        let delay = &analysed.delays[index as usize];
        prefetch_behind(&analysed.delays, index as usize);
        prefetch_behind(&self.costs.of_delays[lane], index as usize);
        let direct = f64::from(delay.direct);
        self.costs.of_delays[lane][index as usize] = cost * direct;
        self.costs.costly_delays += usize::from(cost.total() * direct > 0.0);
        self.costs.of_all_delays += cost.total() * direct;
        if direct < 1.0 && cost.total() > 0.0 {
            let first = delay.first_upstream as usize;
            let end = delay.upstream_end as usize;
            let per_tick = (1.0 - direct) / (analysed.waits.totals[end] - analysed.waits.totals[first]).max(1) as f64;
            let mut change = |wait: usize, factor: f64| {
                self.rate_changes[lane][wait].ticks += cost.total() * factor;
                self.rate_changes[lane][wait].weighted += cost.weighted * factor;
            };
            change(end - 1, per_tick);
            if first > 0 {
                change(first - 1, -per_tick);
            }
        }
    }
}
