//! When, and against whom, a hotspot makes its lanes late.

use std::collections::BTreeMap;

use analysis::{Excess, Savings, SpanSums};
use model::query::Pattern;
use model::{CallPathId, Cancelled, FunctionId, LaneId, MapItems, Span, Topology, WaitKind};
use rayon::prelude::*;

use super::placement::Placement;
use crate::findings::case::Case;
use crate::findings::hotspots::Hotspot;
use crate::findings::pattern::{Occurrence, notable, pattern_of};

pub struct LaneStudy {
    pub lane: LaneId,
    /// Never empty.
    excesses: Vec<Excess>,
    /// The same with no tick counted twice, as where several lanes wait for one delay.
    pub saved: SpanSums,
    pub occurrences: Vec<Occurrence>,
}

pub struct Study {
    /// Those with a notable part of the cost, the costliest first. Never empty.
    pub lanes: Vec<LaneStudy>,
    /// Where most of the waiting at the head of the chains is.
    pub waiting: WaitingPlace,
    path: CallPathId,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WaitingPlace {
    pub kind: WaitKind,
    pub function: Option<FunctionId>,
}

impl LaneStudy {
    /// `excesses` are one lane's, and at least one.
    fn new(case: &Case, hotspot: &Hotspot, mut excesses: Vec<Excess>) -> Self {
        let lane = excesses[0].lane;
        excesses.sort_by_key(|excess| (excess.span.end, excess.span.start));
        let mut placement = Placement::new(case, lane, &hotspot.paths);
        let mut occurrences = Vec::<Occurrence>::new();
        for &Excess { span, ticks, .. } in &excesses {
            let more = placement.raise_to(span, ticks);
            match occurrences.last_mut() {
                Some(last) if last.span.start == span.start || more < ticks / 10.0 => last.ticks += more,
                _ => occurrences.push(Occurrence { span, ticks: more }),
            }
        }
        LaneStudy { lane, excesses, saved: placement.finish(), occurrences }
    }
}

impl Study {
    pub fn new(case: &Case, hotspot: &Hotspot) -> Result<Option<Study>, Cancelled> {
        /// Of the costliest lane's cost.
        const LEAST_SHARE: f64 = 0.02;
        let by_lane = case.crew.excesses(&case.losses.costs, &hotspot.rows.lanes_above(LEAST_SHARE), &hotspot.paths)?;
        let lanes: Vec<_> = by_lane.into_par_iter().map(|excesses| LaneStudy::new(case, hotspot, excesses)).collect();
        let mut places = BTreeMap::<_, f64>::new();
        for excess in lanes.iter().flat_map(|lane| &lane.excesses) {
            let wait = case.analysis.wait(excess.wait);
            let function = case.trace.lanes[excess.wait.lane].calls.function_after(wait.entries);
            *places.entry(WaitingPlace { kind: wait.kind(), function }).or_default() += excess.direct_cost;
        }
        // Ranks with nothing to do wait in MPI_Finalize for all that happens, which tells less than any other place.
        let telling =
            |place: &WaitingPlace, cost: f64| if place.kind == WaitKind::Finalize { cost / 4.0 } else { cost };
        let waiting = places.into_iter().max_by(|(a, of_a), (b, of_b)| telling(a, *of_a).total_cmp(&telling(b, *of_b)));
        Ok(waiting.map(|(waiting, _)| Study { lanes, waiting, path: hotspot.path }))
    }

    pub fn leader(&self) -> &LaneStudy {
        &self.lanes[0]
    }

    fn excesses(&self) -> impl Iterator<Item = &Excess> {
        self.lanes.iter().flat_map(|lane| &lane.excesses)
    }

    /// The share of the cost that is in such delays.
    pub fn share_where(&self, holds: impl Fn(&Excess) -> bool) -> f64 {
        let all: f64 = self.excesses().map(|excess| excess.weighted_cost).sum();
        self.excesses().filter(|excess| holds(excess)).map(|excess| excess.weighted_cost).sum::<f64>() / all
    }

    /// The share of the cost that arises while the leading lane is late too.
    pub fn persistence(&self) -> f64 {
        let lateness =
            |excess: &Excess| Span { start: excess.span.end.minus(excess.ticks.ceil() as u64), end: excess.span.end };
        let mut spans: Vec<_> = self.leader().excesses.iter().map(lateness).collect();
        spans.sort_by_key(|span| span.start);
        let mut leader_is_late = SpanSums::default();
        for span in spans {
            leader_is_late.push_ticks(span);
        }
        let with_leader = |excess: &Excess| {
            excess.weighted_cost * leader_is_late.within(lateness(excess)) / excess.ticks.ceil().max(1.0)
        };
        self.excesses().map(with_leader).sum::<f64>() / self.excesses().map(|excess| excess.weighted_cost).sum::<f64>()
    }

    /// One with the kind of waiting that the finding names, if there is any. `lanes` is sorted.
    pub fn worst_among(&self, case: &Case, lanes: &[LaneId]) -> &Excess {
        let among = self.excesses().filter(|excess| lanes.binary_search(&excess.lane).is_ok());
        let is_named = |excess: &Excess| case.analysis.wait(excess.wait).kind() == self.waiting.kind;
        among
            .max_by(|a, b| is_named(a).cmp(&is_named(b)).then(a.ticks.total_cmp(&b.ticks)))
            .unwrap_or(&self.leader().excesses[0])
    }

    /// The lanes that wait for the hotspot at the head of the chains, if they have a notable part of that. The one with
    /// the most comes first.
    pub fn waiters(&self) -> Vec<LaneId> {
        let mut costs = BTreeMap::<_, f64>::new();
        for excess in self.excesses() {
            *costs.entry(excess.wait.lane).or_default() += excess.weighted_cost;
        }
        let most = costs.values().copied().fold(0.0, f64::max);
        let mut lanes: Vec<_> = costs.keys().copied().filter(|lane| costs[lane] >= most / 4.0).collect();
        lanes.sort_by(|a, b| costs[b].total_cmp(&costs[a]));
        lanes
    }

    /// Of the leading lane.
    pub fn pattern(&self, case: &Case) -> Pattern {
        self.pattern_of(case, &self.leader().occurrences)
    }

    /// Of lanes that take turns.
    pub fn joint_pattern(&self, case: &Case) -> Pattern {
        let mut all: Vec<_> = self.lanes.iter().flat_map(|lane| &lane.occurrences).copied().collect();
        all.sort_by_key(|occurrence| occurrence.span.end);
        self.pattern_of(case, &all)
    }

    fn pattern_of(&self, case: &Case, occurrences: &[Occurrence]) -> Pattern {
        let leader = self.leader().lane;
        let count = notable(occurrences).len();
        let waiter = self.worst_among(case, &[leader]).wait.lane;
        let steps = [leader, waiter].map(|lane| case.steps_around(lane, self.path, count));
        // A lane that does nothing else shows no steps.
        pattern_of(occurrences, steps.into_iter().flatten().min(), case.span)
    }

    /// `lanes` is sorted.
    pub fn savings(&self, case: &Case, hotspot: &Hotspot, lanes: &[LaneId]) -> Savings {
        let mut saved = case.trace.lanes.map(|_| SpanSums::default());
        let mut against_other_ranks = BTreeMap::<_, Vec<&Excess>>::new();
        for study in self.lanes.iter().filter(|study| lanes.binary_search(&study.lane).is_ok()) {
            saved[study.lane] = study.saved.clone();
            let process = case.trace.location(study.lane).process;
            if !case.analysis.teams[process].workers.is_empty() {
                let is_elsewhere = |excess: &&Excess| case.trace.location(excess.wait.lane).process != process;
                against_other_ranks.entry(process).or_default().extend(study.excesses.iter().filter(is_elsewhere));
            }
        }
        // Only one thread of a slow rank gets the blame, but the rank gains only if its whole team keeps up.
        for (process, mut excesses) in against_other_ranks {
            excesses.sort_by_key(|excess| (excess.span.end, excess.span.start));
            for &worker in &case.analysis.teams[process].workers {
                let mut placement = Placement::new(case, worker, &hotspot.paths);
                for excess in &excesses {
                    placement.lower_to(excess.span, excess.spent - excess.ticks);
                }
                let with_team = placement.finish();
                if with_team.total() > saved[worker].total() {
                    saved[worker] = with_team;
                }
            }
        }
        Savings::InSpans(saved)
    }
}
