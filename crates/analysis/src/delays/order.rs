//! An order of all waits in which each follows those that it passes its cost on to.

use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems};
use store::{Blocker, Causal, in_causal_order, prefetch_ahead, prefetch_at};

use super::linking::{Delay, Delays, NONE};
use super::synchronisations::Synchronisations;
use crate::waits::{LaneWaits, Wait};

/// The lane of each wait. Where wrong clocks make a cycle, a delay is cut off from the waits that close it.
pub(crate) fn causal_order(
    waits: &IndexVec<LaneId, LaneWaits>,
    delays: &mut Delays,
    cancel: &Cancel,
) -> Result<Vec<LaneId>, Cancelled> {
    let counts = waits.map(|lane| lane.all.len());
    let Delays { lanes, synchronisations } = delays;
    let lanes = waits.iter().zip(lanes).map(|(waits, delays)| LaneOrdering { waits: &waits.all, delays, done: 0 });
    let mut ordering = Ordering {
        lanes: lanes.collect(),
        synchronisations,
        cleared: vec![0; synchronisations.ends.len()],
        order: Vec::with_capacity(counts.iter().sum()),
        cancel,
    };
    in_causal_order(&counts, &mut ordering);
    cancel.check()?;
    Ok(ordering.order)
}

struct LaneOrdering<'a> {
    waits: &'a [Wait],
    delays: &'a mut [Delay],
    done: u32,
}

impl LaneOrdering<'_> {
    /// Whether some of a delay's upstream waits are not done.
    #[inline(always)]
    fn is_pending(&self, delay: u32) -> bool {
        prefetch_ahead(self.delays, delay as usize);
        delay != NONE && {
            let delay = &self.delays[delay as usize];
            self.done < delay.upstream_end && delay.direct < 1.0
        }
    }
}

struct Ordering<'a> {
    lanes: IndexVec<LaneId, LaneOrdering<'a>>,
    synchronisations: &'a Synchronisations,
    /// For each synchronisation, how many of its members' delays are known to have their upstream waits done.
    cleared: Vec<usize>,
    order: Vec<LaneId>,
    cancel: &'a Cancel,
}

/// A delay whose upstream waits are not all done.
struct Pending<'a> {
    lane: LaneId,
    delay: &'a mut Delay,
}

impl Ordering<'_> {
    #[inline(always)]
    fn pending(&mut self, lane: LaneId, wait: usize) -> Option<Pending<'_>> {
        const MEMBERS_AHEAD: usize = 4;
        let waits = self.lanes[lane].waits;
        prefetch_ahead(waits, wait);
        let wait = &waits[wait];
        if !wait.is_shared() {
            let cause = &mut self.lanes[wait.cause];
            let is_pending = cause.is_pending(wait.link);
            return is_pending.then(|| Pending { lane: wait.cause, delay: &mut cause.delays[wait.link as usize] });
        }
        let members = &self.synchronisations.members[self.synchronisations.members_of(wait.link)];
        let cleared = &mut self.cleared[wait.link as usize];
        loop {
            if let Some(later) = members.get(*cleared + MEMBERS_AHEAD) {
                let lane = &self.lanes[later.lane];
                prefetch_at(lane.delays, later.delay as usize);
                prefetch_at(lane.waits, lane.done as usize);
            }
            let member = members.get(*cleared)?;
            if self.lanes[member.lane].is_pending(member.delay) {
                let delay = &mut self.lanes[member.lane].delays[member.delay as usize];
                return Some(Pending { lane: member.lane, delay });
            }
            *cleared += 1;
        }
    }
}

impl Causal for Ordering<'_> {
    #[inline]
    fn blocker(&mut self, lane: LaneId, wait: usize, _: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        self.pending(lane, wait).map(|Pending { lane, delay }| Blocker { lane, until: delay.upstream_end as usize })
    }

    #[inline]
    fn visit(&mut self, lane: LaneId, wait: usize, is_in_cycle: bool) {
        while is_in_cycle && let Some(Pending { delay, .. }) = self.pending(lane, wait) {
            delay.direct = 1.0;
        }
        self.lanes[lane].done += 1;
        self.order.push(lane);
    }

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }
}
