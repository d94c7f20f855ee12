//! Passes the cost of waiting to the delays, and up their chains.

use std::ops::Range;

use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems, WaitRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use store::{prefetch_at, prefetch_behind};

use super::amounts::{Cost, Weighed};
use crate::analysis::Analysis;
use crate::delays::{Delay, NONE, PeriodOrder, Synchronisations};
use crate::waits::Wait;

/// The part of a wait that its lane could have avoided by receiving in another order.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Misordering {
    pub wait: WaitRef,
    /// Of the wait alone.
    pub ticks: f64,
    pub cost: Cost,
}

/// Where a lane's delays of one period are.
pub(super) struct LaneDelays {
    pub lane: LaneId,
    /// Among the lane's.
    pub indices: Range<usize>,
    /// Among the period's.
    pub first_cost: usize,
}

pub(super) struct PeriodCosts {
    /// What the lane's own work in each delay is to answer for. It is one allocation, so that it can go to a scratch file.
    pub of_delays: Vec<Cost>,
    /// Those that have any cost.
    pub lanes: Vec<LaneDelays>,
}

/// Those of some periods. With the misorderings they are all the waiting there.
#[derive(Default)]
pub struct Costs {
    pub(super) periods: Vec<PeriodCosts>,
}

/// One period's.
#[derive(Serialize, Deserialize)]
pub struct CostTally {
    /// From the last to the first.
    pub misorderings: Vec<Misordering>,
    /// How many delays have a cost, and the sum of that.
    pub(super) costly_delays: usize,
    pub(super) of_lanes: IndexVec<LaneId, f64>,
}

/// All that the pass needs of a lane, kept close together since it goes from lane to lane.
struct LanePassing<'a> {
    waits: &'a [Wait],
    waiting_totals: &'a [u64],
    delays: &'a [Delay],
    /// The period's first of each. The two lists below start with them.
    first_wait: usize,
    first_delay: usize,
    of_delays: &'a mut [Cost],
    /// Its waits inherit cost at a rate per tick. This is how the rate changes at each, from the last to the first.
    rate_changes: Vec<Weighed>,
    rate: Weighed,
    /// The waits that the pass has yet to reach.
    left: usize,
    of_all_delays: f64,
}

struct Passing<'a> {
    synchronisations: &'a Synchronisations,
    lanes: IndexVec<LaneId, LanePassing<'a>>,
    /// For each synchronisation that the pass is in, how many of its waits have yet to get their cost.
    outstanding: FxHashMap<u32, usize>,
    misorderings: Vec<Misordering>,
    costly_delays: usize,
}

impl Analysis {
    /// The parts of the run whose costs can be found apart.
    pub fn period_count(&self) -> usize {
        self.periods.len()
    }

    /// With a tally for each of the `periods`.
    pub fn costs(
        &self,
        periods: Range<usize>,
        weigh: impl Fn(LaneId, &Wait) -> Weighed + Sync,
        cancel: &Cancel,
    ) -> Result<(Costs, Vec<CostTally>), Cancelled> {
        let passed = self.periods[periods].par_iter().map(|order| self.pass_through(order, &weigh, cancel));
        let (periods, tallies) = passed.collect::<Result<_, _>>()?;
        Ok((Costs { periods }, tallies))
    }

    fn pass_through(
        &self,
        PeriodOrder { period, lanes: order }: &PeriodOrder,
        weigh: &impl Fn(LaneId, &Wait) -> Weighed,
        cancel: &Cancel,
    ) -> Result<(PeriodCosts, CostTally), Cancelled> {
        let mut places = Vec::with_capacity(self.lanes.len());
        let mut delay_count = 0;
        for (lane, analysed) in self.lanes.iter_enumerated() {
            let indices = period.delays_among(&analysed.delays);
            let first_cost = delay_count;
            delay_count += indices.len();
            places.push(LaneDelays { lane, indices, first_cost });
        }
        let mut of_delays = vec![Cost::default(); delay_count];
        let mut later_costs = &mut of_delays[..];
        let lanes = self.lanes.iter().zip(&places).map(|(lane, LaneDelays { indices: delays, .. })| {
            let waits = period.waits_among(&lane.waits.all);
            LanePassing {
                waits: &lane.waits.all,
                waiting_totals: &lane.waits.totals,
                delays: &lane.delays,
                first_wait: waits.start,
                first_delay: delays.start,
                of_delays: later_costs.split_off_mut(..delays.len()).unwrap_or_default(),
                rate_changes: vec![Weighed::default(); waits.len()],
                rate: Weighed::default(),
                left: waits.end,
                of_all_delays: 0.0,
            }
        });
        let mut passing = Passing {
            synchronisations: &self.synchronisations,
            lanes: lanes.collect(),
            outstanding: FxHashMap::default(),
            misorderings: Vec::new(),
            costly_delays: 0,
        };
        let order = &**order;
        for (place, &lane) in order.iter().enumerate().rev() {
            cancel.check()?;
            if let Some(&later) = order.get(place.wrapping_sub(TURNS_AHEAD)) {
                let later = &passing.lanes[later];
                later.prefetch_wait(later.left.wrapping_sub(1));
            }
            passing.take_wait(lane, weigh);
        }

        let Passing { lanes, misorderings, costly_delays, .. } = passing;
        let tally = CostTally { misorderings, costly_delays, of_lanes: lanes.map(|lane| lane.of_all_delays) };
        places.retain(|place| tally.of_lanes[place.lane] > 0.0);
        Ok((PeriodCosts { of_delays, lanes: places }, tally))
    }
}

/// With many lanes, even what was loaded at a lane's last turn has left the nearest caches by its next.
const TURNS_AHEAD: usize = 8;

impl LanePassing<'_> {
    #[inline(always)]
    fn prefetch_wait(&self, index: usize) {
        prefetch_at(self.waits, index);
        prefetch_at(&self.rate_changes, index.wrapping_sub(self.first_wait));
    }

    #[inline(always)]
    fn prefetch_delay(&self, index: usize) {
        prefetch_at(self.delays, index);
        prefetch_at(self.of_delays, index.wrapping_sub(self.first_delay));
        prefetch_at(self.waiting_totals, self.left);
    }
}

#[inline]
fn cost_of(itself: Weighed, from_below: Weighed) -> Cost {
    Cost { direct: itself.ticks, indirect: from_below.ticks, weighted: itself.weighted + from_below.weighted }
}

impl Passing<'_> {
    /// The last of a lane's that are left.
    #[inline(always)]
    fn take_wait(&mut self, lane: LaneId, weigh: &impl Fn(LaneId, &Wait) -> Weighed) {
        /// What rounding leaves of a rate that has been taken off again.
        const NOISE: f64 = 1e-12;
        let LanePassing { waits, waiting_totals, first_wait, rate_changes, rate, left, .. } = &mut self.lanes[lane];
        *left -= 1;
        let index = *left;
        let wait = &waits[index];
        prefetch_behind(waits, index);
        prefetch_behind(rate_changes, index - *first_wait);
        prefetch_behind(waiting_totals, index);
        let change = &mut rate_changes[index - *first_wait];
        rate.ticks += change.ticks;
        rate.weighted += change.weighted;
        let inherited = |rate: f64| if rate > NOISE { rate * wait.span.ticks() as f64 } else { 0.0 };
        // The rate has done its part, and a shared wait keeps what it inherits here until all of its operation have.
        let from_below = Weighed { ticks: inherited(rate.ticks), weighted: inherited(rate.weighted) };
        *change = from_below;
        if !wait.is_shared() {
            let cost = cost_of(weigh(lane, wait), from_below);
            return self.settle_single(WaitRef { lane, index: index as u32 }, wait, cost);
        }
        let members = &self.synchronisations.members[self.synchronisations.members_of(wait.link)];
        let waiters = || members.iter().filter(|member| member.wait != NONE).count();
        let outstanding = self.outstanding.entry(wait.link).or_insert_with(waiters);
        *outstanding -= 1;
        if *outstanding == 0 {
            self.outstanding.remove(&wait.link);
            self.settle_shared(wait.link, weigh);
        }
    }

    #[inline]
    fn settle_single(&mut self, id: WaitRef, wait: &Wait, cost: Cost) {
        let misordered = wait.misordered_share();
        if misordered > 0.0 && cost.total() > 0.0 {
            let ticks = misordered * wait.span.ticks() as f64;
            self.misorderings.push(Misordering { wait: id, ticks, cost: cost * misordered });
        }
        self.charge(wait.cause, wait.link, cost * (1.0 - misordered));
    }

    /// Each moment's waiting goes in equal parts to the members that have yet to come.
    fn settle_shared(&mut self, operation: u32, weigh: &impl Fn(LaneId, &Wait) -> Weighed) {
        let members = &self.synchronisations.members[self.synchronisations.members_of(operation)];
        let mut per_tick = Cost::default();
        let mut accrued = Cost::default();
        for (place, [earlier, member]) in members.array_windows().enumerate() {
            if let Some(later) = members.get(place + TURNS_AHEAD) {
                self.lanes[later.lane].prefetch_wait(later.wait as usize);
                self.lanes[later.lane].prefetch_delay(later.delay as usize);
            }
            if earlier.wait != NONE {
                let waiter = &self.lanes[earlier.lane];
                let wait = &waiter.waits[earlier.wait as usize];
                let cost =
                    cost_of(weigh(earlier.lane, wait), waiter.rate_changes[earlier.wait as usize - waiter.first_wait]);
                per_tick += cost * (1.0 / wait.span.ticks() as f64);
            }
            let yet_to_come = members.len() - 1 - place;
            accrued += per_tick * (member.arrival.since(earlier.arrival) as f64 / yet_to_come as f64);
            if member.delay != NONE {
                self.charge(member.lane, member.delay, accrued);
            }
        }
    }

    #[inline(always)]
    fn charge(&mut self, lane: LaneId, index: u32, cost: Cost) {
        let LanePassing {
            waiting_totals, delays, first_wait, first_delay, of_delays, rate_changes, of_all_delays, ..
        } = &mut self.lanes[lane];
        let delay = &delays[index as usize];
        prefetch_behind(delays, index as usize);
        prefetch_behind(of_delays, index as usize - *first_delay);
        let direct = f64::from(delay.direct);
        of_delays[index as usize - *first_delay] = cost * direct;
        self.costly_delays += usize::from(cost.total() * direct > 0.0);
        *of_all_delays += cost.total() * direct;
        if direct < 1.0 && cost.total() > 0.0 {
            let first = delay.first_upstream as usize;
            let end = delay.upstream_end as usize;
            let per_tick = (1.0 - direct) / (waiting_totals[end] - waiting_totals[first]).max(1) as f64;
            let mut change = |wait: usize, factor: f64| {
                rate_changes[wait - *first_wait].ticks += cost.total() * factor;
                rate_changes[wait - *first_wait].weighted += cost.weighted * factor;
            };
            change(end - 1, per_tick);
            if first > *first_wait {
                change(first - 1, -per_tick);
            }
        }
    }
}
