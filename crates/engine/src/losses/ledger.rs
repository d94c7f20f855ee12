//! The losses of a range, by lane, call path and account.

use std::collections::BTreeMap;

use analysis::{Analysis, Cost, Costs, Misordering, WorstDelay};
use model::{CallPathId, Cancelled, Idx, IndexVec, LaneId, MapItems, Span, Topology};
use rayon::prelude::*;

use store::Trace;

use super::joins_collectives;
use super::{Account, Busy, PathTicks, Weights};
use crate::crew::{Charges, Crew};
use crate::scope::Scope;

#[derive(Clone, Copy, Debug)]
pub struct Loss {
    pub lane: LaneId,
    pub path: CallPathId,
    pub account: Account,
    /// The waiting that it causes.
    pub waiting: Cost,
    /// The ticks for which the lane's workers are idle meanwhile, summed over them.
    pub idle: f64,
    /// Its own ticks, if they are lost in themselves.
    pub spent: f64,
    /// What one of the lane's ticks takes from the run.
    pub weight: f64,
    pub worst: Option<WorstDelay>,
}

impl Loss {
    /// The ticks that it takes from an average thread of an average rank.
    pub fn cost(&self) -> f64 {
        self.waiting.weighted + self.weight * (self.idle + self.spent)
    }
}

pub struct Losses {
    /// In order of lane and path.
    pub rows: Vec<Loss>,
    pub costs: Costs,
    /// From the last to the first.
    pub misorderings: Vec<Misordering>,
    pub busy: IndexVec<LaneId, Busy>,
    pub weights: Weights,
}

impl Losses {
    /// Only what the filters keep is lost. A cause of that need not be shown, nor lie in `span`.
    pub fn new(scope: &Scope, analysis: &Analysis, span: Span) -> Result<Losses, Cancelled> {
        Self::with_crew(scope, analysis, &Crew::new(scope, analysis, None), span)
    }

    pub fn with_crew(scope: &Scope, analysis: &Analysis, crew: &Crew, span: Span) -> Result<Losses, Cancelled> {
        let weights = Weights::new(scope, analysis, span);
        let Charges { costs, blamed, misorderings, busy } = crew.charges(&weights, span)?;
        let mut losses = Losses { rows: Vec::new(), costs, misorderings, busy, weights };
        let mut misordered = scope.trace.lanes.map(|_| Vec::new());
        for misordering in &losses.misorderings {
            misordered[misordering.wait.lane].push(misordering);
        }
        let of_lane = |lane| {
            let lane = LaneId::from_usize(lane);
            let mut ledger =
                Ledger { scope, analysis, lane, weight: losses.weights.of_lane[lane], rows: BTreeMap::new() };
            for blamed in &blamed[lane] {
                let account = if joins_collectives(&scope.trace, lane) {
                    Account::LateDevice
                } else {
                    ledger.account_of(blamed.path)
                };
                let row = ledger.row_in(account, blamed.path);
                row.waiting = blamed.cost;
                row.worst = Some(blamed.worst);
            }
            for misordering in &misordered[lane] {
                ledger.add_misordering(misordering);
            }
            ledger.add_spent(&losses.busy[lane]);
            ledger.add_idle_workers(&losses.busy[lane], span);
            ledger.rows.into_values()
        };
        losses.rows = (0..scope.trace.lanes.len()).into_par_iter().flat_map_iter(of_lane).collect();
        if losses.rows.iter().any(|row| row.account == Account::LateDevice) {
            losses.move_to_holders(&scope.trace);
        }
        Ok(losses)
    }

    /// A stream is late for what holds it up, so such a row goes to the lane that runs its path.
    fn move_to_holders(&mut self, trace: &Trace) {
        for row in self.rows.iter_mut().filter(|row| row.account == Account::LateDevice && row.path != CallPathId::ROOT)
        {
            let ticks_on = |lane: LaneId| self.busy[lane].ticks_in(row.path);
            let holder = trace.process_of(row.lane).lane_ids().max_by(|&a, &b| ticks_on(a).total_cmp(&ticks_on(b)));
            row.lane = holder.filter(|&holder| ticks_on(holder) > 0.0).unwrap_or(row.lane);
        }
        self.rows.sort_by_key(|row| (row.lane, row.path, row.account));
        self.rows.dedup_by(|later, kept| {
            // A main thread's wait for a backward pass costs nothing, and would be a second row for the same work.
            let is_free_work =
                kept.account == Account::Work && later.account == Account::LateDevice && kept.cost() == 0.0;
            let is_same =
                (later.lane, later.path) == (kept.lane, kept.path) && (later.account == kept.account || is_free_work);
            if is_same {
                kept.waiting += later.waiting;
                kept.account = later.account;
            }
            is_same
        });
    }
}

/// What calls in which lateness cannot be told take from an average thread, apart from the waiting for them.
pub fn unexplained_ticks(scope: &Scope, analysis: &Analysis, busy: &IndexVec<LaneId, Busy>, weights: &Weights) -> f64 {
    let of_lane = |&lane: &LaneId| {
        let is_unexplained =
            |busy: &&PathTicks| Account::of(&scope.trace, analysis, lane, busy.path) == Account::Unexplained;
        weights.of_lane[lane] * busy[lane].all.iter().filter(is_unexplained).map(|busy| busy.ticks).sum::<f64>()
    };
    scope.shown.lanes.iter().map(of_lane).sum()
}

/// One lane's rows.
struct Ledger<'a> {
    scope: &'a Scope,
    analysis: &'a Analysis,
    lane: LaneId,
    weight: f64,
    rows: BTreeMap<(CallPathId, Account), Loss>,
}

impl Ledger<'_> {
    fn account_of(&self, path: CallPathId) -> Account {
        Account::of(&self.scope.trace, self.analysis, self.lane, path)
    }

    fn row(&mut self, path: CallPathId) -> &mut Loss {
        self.row_in(self.account_of(path), path)
    }

    fn row_in(&mut self, account: Account, path: CallPathId) -> &mut Loss {
        let Ledger { lane, weight, .. } = *self;
        let empty = Loss { lane, path, account, waiting: Cost::default(), idle: 0.0, spent: 0.0, weight, worst: None };
        self.rows.entry((path, account)).or_insert(empty)
    }

    /// Time that is not waiting belongs to no communicator.
    fn counts(&self, path: CallPathId) -> bool {
        let function = self.analysis.call_paths.nodes[path].function;
        self.weight > 0.0
            && self.scope.filter.comms.is_empty()
            && function.is_none_or(|function| self.scope.shown.has_function[function])
    }

    fn add_misordering(&mut self, misordering: &Misordering) {
        let wait = self.analysis.wait(misordering.wait);
        let path = self.analysis.call_paths.after(&self.scope.trace, self.lane, wait.entries);
        let row = self.row_in(Account::WrongOrder, path);
        row.waiting += misordering.cost;
        if row.worst.is_none_or(|worst| worst.ticks < misordering.cost.total()) {
            row.worst = Some(WorstDelay { ticks: misordering.cost.total(), span: wait.span });
        }
    }

    fn add_spent(&mut self, busy: &Busy) {
        for &PathTicks { path, ticks } in &busy.all {
            // A worker's time outside any call is its idle time.
            if path != CallPathId::ROOT && self.counts(path) && self.account_of(path).is_lost_in_itself() {
                self.row(path).spent = ticks;
            }
        }
    }

    fn add_idle_workers(&mut self, busy: &Busy, span: Span) {
        let trace = &self.scope.trace;
        let team = &self.analysis.teams[trace.location(self.lane).process];
        if team.most_workers == 0 || trace.main_lane_of(self.lane) != self.lane {
            return;
        }
        let workers = team.most_workers as f64;
        for &PathTicks { path, ticks } in &busy.serial {
            if self.counts(path) && !matches!(self.account_of(path), Account::StartUp | Account::Blocked) {
                self.row(path).idle = workers * ticks;
            }
        }
        let length = span.ticks() as f64;
        let employed: f64 =
            team.workers.iter().map(|&worker| length - self.analysis.lanes[worker].idle.within(span)).sum();
        let idle_in_regions = workers * (length - team.serial.within(span)) - employed;
        if idle_in_regions >= 1.0 && self.counts(CallPathId::ROOT) {
            self.row_in(Account::ThreadRuntime, CallPathId::ROOT).idle += idle_in_regions;
        }
    }
}
