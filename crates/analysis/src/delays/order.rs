//! An order of a period's waits in which each follows those that it passes its cost on to.

use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use store::{Blocker, Causal, Column, Spill, in_causal_order, prefetch_ahead, prefetch_at};

use super::linking::{Delay, Delays, NONE};
use super::periods::Period;
use super::synchronisations::Synchronisations;
use crate::waits::{LaneWaits, Wait};

#[derive(Serialize, Deserialize)]
pub(crate) struct PeriodOrder {
    pub period: Period,
    /// The lane of each wait.
    pub lanes: Column<LaneId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct DelayRef {
    lane: LaneId,
    index: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    of_period: PeriodOrder,
    /// Where wrong clocks make a cycle, a delay is cut off from the waits that close it.
    cut_off: FxHashSet<DelayRef>,
}

impl Delays {
    pub fn order(
        &self,
        waits: &IndexVec<LaneId, LaneWaits>,
        periods: &[Period],
        spill: &Spill,
        cancel: &Cancel,
    ) -> Result<Vec<Order>, Cancelled> {
        let mut all: Vec<_> = periods.par_iter().map(|&period| self.order_one(waits, period, cancel)).collect();
        cancel.check()?;
        spill.columns(all.iter_mut().map(|order| &mut order.of_period.lanes as _))?;
        Ok(all)
    }

    fn order_one(&self, waits: &IndexVec<LaneId, LaneWaits>, period: Period, cancel: &Cancel) -> Order {
        let mut lanes = IndexVec::with_capacity(waits.len());
        for (waits, delays) in waits.iter().zip(&self.lanes) {
            let inside = period.waits_among(&waits.all);
            let first = inside.start as u32;
            lanes.push(LaneOrdering { waits: &waits.all[inside], delays, first, done: first });
        }
        let counts = lanes.map(|lane| lane.waits.len());
        let mut ordering = Ordering {
            lanes,
            synchronisations: &self.synchronisations,
            cleared: FxHashMap::default(),
            cut_off: FxHashSet::default(),
            order: Vec::with_capacity(counts.iter().sum()),
            cancel,
        };
        in_causal_order(&counts, &mut ordering);
        Order { of_period: PeriodOrder { period, lanes: ordering.order.into() }, cut_off: ordering.cut_off }
    }

    /// Cuts the cycles that ordering all periods has found.
    pub fn settle(&mut self, orders: Vec<Order>) -> Vec<PeriodOrder> {
        for &DelayRef { lane, index } in orders.iter().flat_map(|order| &order.cut_off) {
            self.lanes[lane][index as usize].direct = 1.0;
        }
        orders.into_iter().map(|order| order.of_period).collect()
    }
}

struct LaneOrdering<'a> {
    /// Those of the period.
    waits: &'a [Wait],
    delays: &'a [Delay],
    /// How many of the lane's waits precede the period, and how many are done with those.
    first: u32,
    done: u32,
}

impl LaneOrdering<'_> {
    /// Whether some of a delay's upstream waits are not done.
    #[inline(always)]
    fn is_pending(&self, delay: DelayRef, cut_off: &FxHashSet<DelayRef>) -> bool {
        prefetch_ahead(self.delays, delay.index as usize);
        delay.index != NONE && {
            let Delay { upstream_end, direct, .. } = self.delays[delay.index as usize];
            self.done < upstream_end && direct < 1.0 && (cut_off.is_empty() || !cut_off.contains(&delay))
        }
    }
}

struct Ordering<'a> {
    lanes: IndexVec<LaneId, LaneOrdering<'a>>,
    synchronisations: &'a Synchronisations,
    /// For each synchronisation, how many of its members' delays are known to have their upstream waits done.
    cleared: FxHashMap<u32, u32>,
    cut_off: FxHashSet<DelayRef>,
    order: Vec<LaneId>,
    cancel: &'a Cancel,
}

impl Ordering<'_> {
    /// A delay behind the wait whose upstream waits are not all done.
    #[inline(always)]
    fn pending(&mut self, lane: LaneId, wait: usize) -> Option<DelayRef> {
        const MEMBERS_AHEAD: usize = 4;
        let waits = self.lanes[lane].waits;
        prefetch_ahead(waits, wait);
        let wait = &waits[wait];
        if !wait.is_shared() {
            let delay = DelayRef { lane: wait.cause, index: wait.link };
            return self.lanes[delay.lane].is_pending(delay, &self.cut_off).then_some(delay);
        }
        let members = &self.synchronisations.members[self.synchronisations.members_of(wait.link)];
        let cleared = self.cleared.entry(wait.link).or_default();
        loop {
            if let Some(later) = members.get(*cleared as usize + MEMBERS_AHEAD) {
                let lane = &self.lanes[later.lane];
                prefetch_at(lane.delays, later.delay as usize);
                prefetch_at(lane.waits, (lane.done - lane.first) as usize);
            }
            let member = members.get(*cleared as usize)?;
            let delay = DelayRef { lane: member.lane, index: member.delay };
            if self.lanes[delay.lane].is_pending(delay, &self.cut_off) {
                return Some(delay);
            }
            *cleared += 1;
        }
    }
}

impl Causal for Ordering<'_> {
    #[inline]
    fn blocker(&mut self, lane: LaneId, wait: usize, _: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        let DelayRef { lane, index } = self.pending(lane, wait)?;
        let LaneOrdering { delays, first, .. } = self.lanes[lane];
        Some(Blocker { lane, until: (delays[index as usize].upstream_end - first) as usize })
    }

    #[inline]
    fn visit(&mut self, lane: LaneId, wait: usize, is_in_cycle: bool) {
        while is_in_cycle && let Some(delay) = self.pending(lane, wait) {
            self.cut_off.insert(delay);
        }
        self.lanes[lane].done += 1;
        self.order.push(lane);
    }

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }
}
