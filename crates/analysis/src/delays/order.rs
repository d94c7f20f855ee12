//! An order of all waits in which each follows those that it passes its cost on to.

use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems};
use store::{Blocker, Causal, in_causal_order, prefetch_ahead};

use super::linking::{Delay, Delays, NONE};
use crate::waits::LaneWaits;

/// The lane of each wait. Where wrong clocks make a cycle, a delay is cut off from the waits that close it.
pub(crate) fn causal_order(
    waits: &IndexVec<LaneId, LaneWaits>,
    delays: &mut Delays,
    cancel: &Cancel,
) -> Result<Vec<LaneId>, Cancelled> {
    let counts = waits.map(|lane| lane.all.len());
    let mut ordering = Ordering {
        waits,
        cleared: vec![0; delays.synchronisations.ends.len()],
        delays,
        done: waits.map(|_| 0),
        order: Vec::with_capacity(counts.iter().sum()),
        cancel,
    };
    in_causal_order(&counts, &mut ordering);
    cancel.check()?;
    Ok(ordering.order)
}

struct Ordering<'a> {
    waits: &'a IndexVec<LaneId, LaneWaits>,
    delays: &'a mut Delays,
    /// For each synchronisation, how many of its members' delays are known to have their upstream waits done.
    cleared: Vec<usize>,
    done: IndexVec<LaneId, u32>,
    order: Vec<LaneId>,
    cancel: &'a Cancel,
}

/// A delay whose upstream waits are not all done.
struct Pending<'a> {
    lane: LaneId,
    delay: &'a mut Delay,
}

impl Ordering<'_> {
    #[inline]
    fn pending(&mut self, lane: LaneId, wait: usize) -> Option<Pending<'_>> {
        prefetch_ahead(&self.waits[lane].all, wait);
        let wait = &self.waits[lane].all[wait];
        let Delays { lanes, synchronisations } = &mut *self.delays;
        let is_pending = |lane: LaneId, index: u32| {
            let is_blocked = |delay: &Delay| delay.direct < 1.0 && self.done[lane] < delay.upstream_end;
            prefetch_ahead(&lanes[lane], index as usize);
            index != NONE && is_blocked(&lanes[lane][index as usize])
        };
        if !wait.is_shared() {
            let lane = wait.cause;
            return is_pending(lane, wait.link).then(|| Pending { lane, delay: &mut lanes[lane][wait.link as usize] });
        }
        let members = &synchronisations.members[synchronisations.members_of(wait.link)];
        let cleared = &mut self.cleared[wait.link as usize];
        *cleared += members[*cleared..].iter().take_while(|member| !is_pending(member.lane, member.delay)).count();
        let member = members.get(*cleared)?;
        Some(Pending { lane: member.lane, delay: &mut lanes[member.lane][member.delay as usize] })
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
        self.done[lane] += 1;
        self.order.push(lane);
    }

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }
}
