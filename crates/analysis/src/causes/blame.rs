//! Gives the cost of a lane's delays to the call paths that took longer than on the lanes that waited.

use std::collections::BTreeMap;

use model::{CallPathId, Cancel, Cancelled, IndexVec, LaneId, MapItems, Span, WaitRef};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use store::Trace;

use super::amounts::Cost;
use super::comparison::Comparison;
use super::costs::{Costs, LaneDelays};
use super::pooling::{Charged, pooled};
use crate::analysis::Analysis;
use crate::delays::Delay;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Blamed {
    pub path: CallPathId,
    /// Without that of its callees.
    pub cost: Cost,
    pub worst: WorstDelay,
}

/// The delay that adds the most to a path's cost.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct WorstDelay {
    pub ticks: f64,
    pub span: Span,
}

/// The part of one delay that is due to some call paths.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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

/// What some of a lane's delays are put down to.
#[derive(Serialize, Deserialize)]
pub struct LaneBlame {
    lane: LaneId,
    paths: Vec<Blamed>,
}

/// Some of a lane's delays, in order of their end.
#[derive(Clone, Copy)]
struct CostedDelays<'a> {
    lane: LaneId,
    delays: &'a [Delay],
    costs: &'a [Cost],
}

impl Costs {
    fn parts<'a>(&'a self, analysis: &'a Analysis) -> impl Iterator<Item = CostedDelays<'a>> {
        self.periods.iter().flat_map(move |period| {
            period.lanes.iter().map(move |&LaneDelays { lane, ref indices, first_cost }| CostedDelays {
                lane,
                delays: &analysis.lanes[lane].delays[indices.clone()],
                costs: &period.of_delays[first_cost..][..indices.len()],
            })
        })
    }

    /// Delays that cost less than their lane's `least` are pooled. [`blame_by_lane`] adds the results up.
    pub fn blame(
        &self,
        trace: &Trace,
        analysis: &Analysis,
        least: &IndexVec<LaneId, f64>,
        cancel: &Cancel,
    ) -> Result<Vec<LaneBlame>, Cancelled> {
        let of_part =
            |comparison: &mut Comparison, part: CostedDelays| comparison.blame(part, least[part.lane], cancel);
        Vec::from_iter(self.parts(analysis))
            .into_par_iter()
            .map_init(|| Comparison::new(trace, analysis), of_part)
            .collect()
    }

    /// What the `wanted` paths add to each delay of the `lanes`. Each list is of one lane, and a lane's lists are in order.
    pub fn excesses(
        &self,
        trace: &Trace,
        analysis: &Analysis,
        lanes: &[LaneId],
        wanted: &IndexVec<CallPathId, bool>,
        cancel: &Cancel,
    ) -> Result<Vec<Vec<Excess>>, Cancelled> {
        /// So that the cores share a lane.
        const DELAYS_AT_A_TIME: usize = 4096;
        let lanes: FxHashSet<_> = lanes.iter().collect();
        let mut chunks = Vec::new();
        for CostedDelays { lane, delays, costs } in self.parts(analysis).filter(|part| lanes.contains(&part.lane)) {
            let pairs = delays.chunks(DELAYS_AT_A_TIME).zip(costs.chunks(DELAYS_AT_A_TIME));
            chunks.extend(pairs.map(|(delays, costs)| CostedDelays { lane, delays, costs }));
        }
        let of_chunk = |comparison: &mut Comparison, chunk| comparison.excesses(chunk, wanted, cancel);
        chunks.into_par_iter().map_init(|| Comparison::new(trace, analysis), of_chunk).collect()
    }
}

/// Each lane's are in order of path.
pub fn blame_by_lane(trace: &Trace, parts: impl IntoIterator<Item = LaneBlame>) -> IndexVec<LaneId, Vec<Blamed>> {
    let mut lanes = trace.lanes.map(|_| Vec::new());
    for LaneBlame { lane, paths } in parts {
        lanes[lane].extend(paths);
    }
    lanes.raw.par_iter_mut().for_each(|all| {
        all.sort_by_key(|blamed| blamed.path);
        all.dedup_by(|later, kept| {
            let is_same = later.path == kept.path;
            if is_same {
                kept.add(later.cost, later.worst);
            }
            is_same
        });
    });
    lanes
}

impl Blamed {
    #[inline]
    fn add(&mut self, cost: Cost, worst: WorstDelay) {
        self.cost += cost;
        if worst.ticks > self.worst.ticks {
            self.worst = worst;
        }
    }
}

impl Comparison<'_> {
    /// Compares each of the delays that has a cost, and visits it. Those that cost less than `least` are pooled.
    ///
    /// Many lanes may wait for one that has gone through many paths. Delays that differ little then share a comparison.
    fn visit_delays(
        &mut self,
        CostedDelays { lane, delays, costs }: CostedDelays,
        least: f64,
        cancel: &Cancel,
        mut visit: impl FnMut(&Self, Charged),
    ) -> Result<(), Cancelled> {
        const MANY_PATHS: usize = 256;
        const MOST_DIFFERENCE: u64 = 32;
        let mut costly = pooled(delays, costs, least).peekable();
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

    fn blame(&mut self, delays: CostedDelays, least: f64, cancel: &Cancel) -> Result<LaneBlame, Cancelled> {
        let mut by_path = FxHashMap::<_, Blamed>::default();
        self.visit_delays(delays, least, cancel, |comparison, Charged { delay, cost, own_ticks }| {
            for part in &comparison.shares {
                let worst = WorstDelay { ticks: own_ticks * part.share, span: delay.span };
                let unblamed = Blamed { path: part.path, cost: Cost::default(), worst };
                by_path.entry(part.path).or_insert(unblamed).add(cost * part.share, worst);
            }
        })?;
        Ok(LaneBlame { lane: delays.lane, paths: by_path.into_values().collect() })
    }

    fn excesses(
        &mut self,
        delays: CostedDelays,
        wanted: &IndexVec<CallPathId, bool>,
        cancel: &Cancel,
    ) -> Result<Vec<Excess>, Cancelled> {
        let analysis = self.analysis;
        let lane = delays.lane;
        let mut all = Vec::new();
        self.visit_delays(delays, 0.0, cancel, |comparison, Charged { delay, cost, .. }| {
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
