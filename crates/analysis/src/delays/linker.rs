//! Finds the delays of some processes' lanes. It only reads the others' waits, so the ranks of a job can share it.

use model::{Cancel, Cancelled, Idx, IndexVec, LaneId, Span, Tick, Topology, WaitKind};
use rayon::prelude::*;
use store::{Column, Spill, Trace};

use super::in_step::{PairHints, RecentSynchronisations, WaitsBetween};
use super::linking::{Delay, NONE, bare_delays};
use super::synchronisations::Synchronisations;
use crate::detect::InStep;
use crate::waits::LaneWaits;

pub(crate) struct Linker<'a> {
    pub trace: &'a Trace,
    pub waits: &'a IndexVec<LaneId, LaneWaits>,
    pub synchronisations: &'a Synchronisations,
    pub first_lane: usize,
    /// For each lane whose delays are wanted, from `first_lane` on.
    pub in_step: &'a [Vec<InStep>],
}

impl Linker<'_> {
    /// Each lane's are in order of their end.
    pub fn delays(&self, spill: &Spill, cancel: &Cancel) -> Result<Vec<Column<Delay>>, Cancelled> {
        let wanted = self.first_lane..self.first_lane + self.in_step.len();
        let mut lanes = bare_delays(&wanted, self.waits, self.synchronisations);
        let between = WaitsBetween::new(self.waits, wanted);
        let batch_length = Spill::batch_length(lanes.len());
        lanes.par_chunks_mut(batch_length).enumerate().try_for_each(|(batch, lanes)| {
            for (lane, of_lane) in (self.first_lane + batch * batch_length..).zip(&mut *lanes) {
                of_lane.sort_by_key(|delay| delay.span.end);
                self.link(LaneId::from_usize(lane), &between, of_lane);
                cancel.check()?;
            }
            spill.columns(lanes.iter_mut().map(|of_lane| of_lane as _))
        })?;
        Ok(lanes)
    }

    /// Finds since when each of a lane's delays has built up, and how much of it the lane's own waiting explains.
    fn link(&self, lane: LaneId, between: &WaitsBetween, delays: &mut [Delay]) {
        const DELAYS_AHEAD: usize = 8;
        let trace = self.trace;
        let mut synchronisations =
            RecentSynchronisations::new(&self.in_step[trace.main_lane_of(lane).index() - self.first_lane]);
        let mut pair_hints = PairHints::default();
        let mut hint = 0;
        for index in 0..delays.len() {
            if let Some(later) = delays.get(index + DELAYS_AHEAD) {
                self.waits[later.reference.lane].prefetch_up_to(later.reference.index as usize);
            }
            let delay = &mut delays[index];
            let other = delay.reference.lane;
            let wait = &self.waits[other].all[delay.reference.index as usize];
            let mut since = delay.span.start.max(trace.clock.run.start);
            // Threads of one team are in step at its barriers, whatever their process does with others.
            if wait.kind() != WaitKind::OmpBarrier || delay.span.start == Tick(0) {
                let synchronised = synchronisations.last_with(trace, trace.location(other).process, delay.span.end);
                since = since.max(synchronised.unwrap_or_default());
            }
            if delay.member == NONE {
                since = since.max(between.last(lane, other, wait.span.start, &mut pair_hints).unwrap_or_default());
            }
            delay.span.start = since.min(wait.span.start);

            let upstream = self.waits[lane].around_near(delay.span, &mut hint);
            let before_wait = Span { start: delay.span.start, end: wait.span.start };
            let earlier = self.waits[other].around_near(before_wait, &mut (delay.reference.index as usize));
            let waited = self.waits[lane].ticks_of(upstream.clone(), delay.span);
            let waited_longer = waited.saturating_sub(self.waits[other].ticks_of(earlier, before_wait));
            let lateness = delay.span.end.since(wait.span.start).max(1);
            delay.direct = 1.0 - (waited_longer as f32 / lateness as f32).min(1.0);
            delay.first_upstream = upstream.start as u32;
            delay.upstream_end = upstream.end as u32;
        }
    }
}
