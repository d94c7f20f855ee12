//! Gives the cost of a lane's delays to the call paths that took longer than on the lanes that waited.

use std::collections::BTreeMap;
use std::ops::Range;

use model::{CallPathId, Cancel, Cancelled, IndexVec, LaneId, Span, WaitRef};
use rustc_hash::FxHashMap;

use super::comparison::Comparison;
use super::costs::{Cost, Costs};
use super::pooling::{Charged, least_own_cost, pooled};
use crate::delays::Delay;

#[derive(Clone, Copy, Debug)]
pub struct Blamed {
    pub path: CallPathId,
    /// Without that of its callees.
    pub cost: Cost,
    pub worst: WorstDelay,
}

/// The delay that adds the most to a path's cost.
#[derive(Clone, Copy, Debug)]
pub struct WorstDelay {
    pub ticks: f64,
    pub span: Span,
}

/// The part of one delay that is due to some call paths.
#[derive(Clone, Copy, Debug)]
pub struct Excess {
    pub lane: LaneId,
    /// From when the lane was last in step with the waiter until it came.
    pub span: Span,
    /// By how much these paths made it late.
    pub ticks: f64,
    pub weighted_cost: f64,
    /// The ticks of those that wait for the lane itself.
    pub direct_cost: f64,
    pub wait: WaitRef,
    /// The lane's ticks in these paths, and the waiter's.
    pub spent: f64,
    pub spent_by_waiter: f64,
    /// The lane waited for a message itself while the waiter already waited for one from it.
    pub is_in_chain: bool,
}

/// Some of a lane's delays, in order of their end.
#[derive(Clone)]
pub struct LaneDelays {
    pub lane: LaneId,
    indices: Range<usize>,
}

impl Costs {
    /// In parts that the cores can share, and that do not depend on their number.
    pub fn delays_of(&self, lane: LaneId) -> impl Iterator<Item = LaneDelays> + use<> {
        const PART: usize = 4096;
        let count = self.of_delays[lane].len();
        (0..count).step_by(PART).map(move |first| LaneDelays { lane, indices: first..count.min(first + PART) })
    }
}

impl Comparison<'_> {
    /// Compares each of the delays that has a cost, and visits it. Those that cost less than `least` are pooled.
    ///
    /// Many lanes may wait for one that has gone through many paths. Delays that differ little then share a comparison.
    fn visit_delays(
        &mut self,
        LaneDelays { lane, indices }: LaneDelays,
        costs: &Costs,
        least: f64,
        cancel: &Cancel,
        mut visit: impl FnMut(&Self, Charged),
    ) -> Result<(), Cancelled> {
        const MANY_PATHS: usize = 256;
        const MOST_DIFFERENCE: u64 = 32;
        let delays = &self.analysis.lanes[lane].delays[indices.clone()];
        let mut costly = pooled(delays, &costs.of_delays[lane][indices], least).peekable();
        while let Some(mut charged) = costly.next() {
            cancel.check()?;
            let delay = charged.delay;
            self.compare(lane, delay);
            let is_alike = |other: &Delay| {
                other.span.start == delay.span.start
                    && other.span.end.since(delay.span.end) <= delay.span.ticks() / MOST_DIFFERENCE
            };
            while self.late.paths().len() > MANY_PATHS
                && let Some(more) = costly.next_if(|other| is_alike(other.delay))
            {
                charged.cost += more.cost;
                charged.own_ticks += more.own_ticks;
            }
            visit(self, charged);
        }
        Ok(())
    }

    /// In order of path.
    pub fn blame(&mut self, lane: LaneId, costs: &Costs, cancel: &Cancel) -> Result<Vec<Blamed>, Cancelled> {
        let mut by_path = FxHashMap::<_, Blamed>::default();
        let least = least_own_cost(costs, lane);
        let delays = LaneDelays { lane, indices: 0..costs.of_delays[lane].len() };
        self.visit_delays(delays, costs, least, cancel, |comparison, Charged { delay, cost, own_ticks }| {
            for part in &comparison.shares {
                let worst = WorstDelay { ticks: own_ticks * part.share, span: delay.span };
                let blamed =
                    by_path.entry(part.path).or_insert(Blamed { path: part.path, cost: Cost::default(), worst });
                blamed.cost += cost * part.share;
                if worst.ticks > blamed.worst.ticks {
                    blamed.worst = worst;
                }
            }
        })?;
        let mut all: Vec<_> = by_path.into_values().collect();
        all.sort_unstable_by_key(|blamed| blamed.path);
        Ok(all)
    }

    /// What the `wanted` paths add to each of the delays.
    pub fn excesses(
        &mut self,
        delays: LaneDelays,
        costs: &Costs,
        wanted: &IndexVec<CallPathId, bool>,
        cancel: &Cancel,
    ) -> Result<Vec<Excess>, Cancelled> {
        let analysis = self.analysis;
        let lane = delays.lane;
        let mut all = Vec::new();
        self.visit_delays(delays, costs, 0.0, cancel, |comparison, Charged { delay, cost, .. }| {
            let share: f64 = comparison.shares.iter().filter(|part| wanted[part.path]).map(|part| part.share).sum();
            if share == 0.0 {
                return;
            }
            let wait = analysis.wait(delay.reference);
            let paths = || comparison.late.paths().iter().filter(|&&path| wanted[path]);
            let upstream = delay.upstream().next_back().map(|index| analysis.wait(WaitRef { lane, index }));
            all.push(Excess {
                lane,
                span: delay.span,
                ticks: delay.span.end.since(wait.span.start) as f64 * f64::from(delay.direct) * share,
                weighted_cost: cost.weighted * share,
                direct_cost: cost.direct * share,
                wait: delay.reference,
                spent: paths().map(|&path| comparison.late.ticks(path)).sum(),
                spent_by_waiter: paths().map(|&path| comparison.waiter.ticks(path)).sum(),
                is_in_chain: wait.kind().is_for_a_message()
                    && upstream
                        .is_some_and(|before| before.kind().is_for_a_message() && before.span.end > wait.span.start),
            });
        })?;
        Ok(all)
    }

    /// The deepest path of a wait's cause that holds most of what it did in excess of the waiter.
    pub fn delaying_path(&mut self, id: WaitRef) -> CallPathId {
        let analysis = self.analysis;
        self.compare(analysis.wait(id).cause, &analysis.delay_behind(id));
        let mut inclusive: BTreeMap<_, _> = self.shares.iter().map(|part| (part.path, part.share)).collect();
        while let Some((path, share)) = inclusive.pop_last() {
            if share > 0.5 || path == CallPathId::ROOT {
                return path;
            }
            *inclusive.entry(analysis.call_paths.nodes[path].parent).or_default() += share;
        }
        CallPathId::ROOT
    }
}
