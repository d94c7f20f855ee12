//! Passes the cost of waiting up its chains, and gives it to the calls that took longer than their waiter's did.

use model::{Cancel, Idx, IndexVec, LaneId, MapItems, PathId, Span, WaitRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::{CallPath, Trace};

use crate::analysis::Analysis;
use crate::waits::Wait;

/// Weighted ticks: of the wait itself, and of those further down its chains.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub direct: f64,
    pub indirect: f64,
}

impl Cost {
    pub fn total(self) -> f64 {
        self.direct + self.indirect
    }

    fn add(&mut self, more: Cost, share: f64) {
        self.direct += more.direct * share;
        self.indirect += more.indirect * share;
    }
}

/// For each wait, what its cause's own work is to answer for. Together that is all the waiting.
pub type Costs = IndexVec<LaneId, Vec<Cost>>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Blamed {
    pub cost: Cost,
    /// The wait that adds the most, and how much.
    pub worst: Option<(f64, WaitRef)>,
}

impl Blamed {
    pub fn add(&mut self, more: &Blamed) {
        self.cost.add(more.cost, 1.0);
        self.worst = if more.worst > self.worst { more.worst } else { self.worst };
    }
}

/// For each lane that is to blame for anything: the cost of each path, without that of its callees.
pub type Blame = FxHashMap<LaneId, IndexVec<PathId, Blamed>>;

/// Compares what a wait's cause and its waiter did since they were in step.
struct Comparison<'a> {
    trace: &'a Trace,
    analysis: &'a Analysis,
    /// By slot: the cause's ticks and the waiter's.
    ticks: Vec<[f64; 2]>,
    touched: Vec<usize>,
    /// Where each lane's entries and waits were last looked at.
    hints: IndexVec<LaneId, [usize; 2]>,
    /// The cause's time, in pieces.
    pieces: Vec<(PathId, usize, f64)>,
}

impl<'a> Comparison<'a> {
    /// Slots are these two, and then the functions. Those that ever wait are one, from which the waiting is taken off.
    const OUTSIDE_CALLS: usize = 0;
    const WAITING: usize = 1;

    fn new(trace: &'a Trace, analysis: &'a Analysis) -> Self {
        Comparison {
            trace,
            analysis,
            ticks: vec![[0.0; 2]; trace.functions.len() + 2],
            touched: Vec::new(),
            hints: trace.lanes.map(|_| [0; 2]),
            pieces: Vec::new(),
        }
    }

    /// Reports, in pieces, each of the cause's paths with its share of the blame.
    fn shares(&mut self, waiter: LaneId, wait: &Wait, mut visit: impl FnMut(PathId, f64)) {
        self.pieces.clear();
        let mut waited = [0.0; 2];
        for (side, (lane, end)) in [(wait.cause, wait.span.end), (waiter, wait.span.start)].into_iter().enumerate() {
            let (calls, span) = (&self.trace.lanes[lane].calls, Span { start: wait.since, end });
            let (waits, [entry_hint, wait_hint]) = (&self.analysis.lanes[lane], self.hints[lane]);
            let (entries, around) = (calls.entries_near(span, entry_hint), waits.around_near(span, wait_hint));
            self.hints[lane] = [entries.end, around.end];
            calls.time_by_path(span, entries, &mut |path, ticks| {
                let slot = match calls.paths[path] {
                    _ if ticks == 0 => return,
                    CallPath { depth: 0, .. } => Self::OUTSIDE_CALLS,
                    CallPath { function, .. } if self.analysis.is_waiting_function[function] => Self::WAITING,
                    CallPath { function, .. } => function.index() + 2,
                };
                if self.ticks[slot] == [0.0; 2] {
                    self.touched.push(slot);
                }
                self.ticks[slot][side] += ticks as f64;
                if side == 0 {
                    self.pieces.push((path, slot, ticks as f64));
                }
            });
            waited[side] = waits.ticks_of(around, span) as f64;
        }
        let excess = |slot: usize| {
            let [cause, waiter] = self.ticks[slot];
            let waited_longer = if slot == Self::WAITING { waited[0] - waited[1] } else { 0.0 };
            (cause - waiter - waited_longer).clamp(0.0, cause)
        };
        let total: f64 = self.touched.iter().map(|&slot| excess(slot)).sum();
        for &(path, slot, ticks) in &self.pieces {
            let share = match total > 0.0 {
                true => excess(slot) / total * ticks / self.ticks[slot][0],
                false => ticks / wait.span.end.since(wait.since) as f64,
            };
            if share > 0.0 {
                visit(path, share);
            }
        }
        self.touched.drain(..).for_each(|slot| self.ticks[slot] = [0.0; 2]);
    }
}

impl Analysis {
    /// `weighed` gives the ticks that a wait counts as. After a cancel the costs are incomplete.
    pub fn costs(&self, weighed: impl Fn(LaneId, &Wait) -> f64, cancel: &Cancel) -> Costs {
        /// What rounding leaves of a rate that has been taken off again.
        const NOISE: f64 = 1e-9;
        let mut costs: Costs = self.lanes.map(|own| vec![Cost::default(); own.waits.len()]);
        // Each lane's waits inherit at a rate per tick. Until a wait's turn, its `indirect` holds the change of that rate.
        let (mut rates, mut left) = (self.lanes.map(|_| 0.0), self.lanes.map(|own| own.waits.len()));
        for &lane in self.order.iter().rev().take_while(|_| !cancel.is_set()) {
            left[lane] -= 1;
            let (index, own) = (left[lane], &self.lanes[lane]);
            let (wait, link) = (&own.waits[index], &own.links[index]);
            rates[lane] += costs[lane][index].indirect;
            let inherited = if rates[lane] > NOISE { rates[lane] * wait.span.ticks() as f64 } else { 0.0 };
            let (whole, direct) = (Cost { direct: weighed(lane, wait), indirect: inherited }, f64::from(link.direct));
            costs[lane][index] = Cost::default();
            costs[lane][index].add(whole, direct);
            if direct < 1.0 && whole.total() > 0.0 {
                let ([first, end], totals) = (
                    [link.upstream.start, link.upstream.end].map(|index| index as usize),
                    &self.lanes[wait.cause].totals,
                );
                let rate = whole.total() * (1.0 - direct) / (totals[end] - totals[first]).max(1) as f64;
                costs[wait.cause][end - 1].indirect += rate;
                first.checked_sub(1).into_iter().for_each(|before| costs[wait.cause][before].indirect -= rate);
            }
        }
        costs
    }

    /// After a cancel it is incomplete.
    pub fn blame(&self, trace: &Trace, costs: &Costs, cancel: &Cancel) -> Blame {
        let of_lanes = |lanes: &[LaneId]| {
            let (mut comparison, mut blame) = (Comparison::new(trace, self), Blame::default());
            for &lane in lanes.iter().take_while(|_| !cancel.is_set()) {
                for (index, (wait, &cost)) in (0..)
                    .zip(self.lanes[lane].waits.iter().zip(&costs[lane]))
                    .filter(|(_, (_, cost))| cost.total() > 0.0)
                    .take_while(|_| !cancel.is_set())
                {
                    let paths = blame
                        .entry(wait.cause)
                        .or_insert_with(|| trace.lanes[wait.cause].calls.paths.map(|_| Blamed::default()));
                    comparison.shares(lane, wait, |path, share| {
                        let (blamed, added) = (&mut paths[path], cost.total() * share);
                        blamed.cost.add(cost, share);
                        if blamed.worst.is_none_or(|(most, _)| added > most) {
                            blamed.worst = Some((added, WaitRef { lane, index }));
                        }
                    });
                }
            }
            blame
        };
        // A fixed number of parts, summed in order, gives the same digits on every machine.
        const PARTS: usize = 32;
        let lanes: Vec<_> = self.lanes.indices().collect();
        let parts: Vec<_> = lanes.par_chunks(lanes.len().div_ceil(PARTS).max(1)).map(of_lanes).collect();
        let mut blame = Blame::default();
        for (lane, more) in parts.into_iter().flatten() {
            let paths = blame.entry(lane).or_insert_with(|| more.map(|_| Blamed::default()));
            paths.iter_mut().zip(more.iter()).for_each(|(blamed, more)| blamed.add(more));
        }
        blame
    }

    /// The deepest path of a wait's cause that holds most of what it did in excess of the waiter.
    pub fn delaying_path(&self, trace: &Trace, id: WaitRef) -> PathId {
        let paths = &trace.lanes[self.wait(id).cause].calls.paths;
        let mut shares = paths.map(|_| 0.0);
        Comparison::new(trace, self).shares(id.lane, self.wait(id), |path, share| shares[path] += share);
        paths.iter_enumerated().skip(1).rev().for_each(|(id, path)| shares[path.parent] += shares[id]);
        shares.indices().rfind(|&path| shares[path] > 0.5).unwrap_or(PathId::ROOT)
    }
}
