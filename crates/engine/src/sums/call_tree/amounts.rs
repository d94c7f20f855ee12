//! What each of a lane's call paths adds to the tree.

use analysis::Stretch;
use model::{CallPathId, Cancelled, IndexVec, LaneId, MapItems, PathId, Span};
use rustc_hash::FxHashMap;

use crate::cancellable::Cancellable;
use crate::losses::Losses;
use crate::scope::Scope;

/// Ticks that the analysis gives to a call path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amounts {
    pub waiting: f64,
    pub caused: f64,
    pub critical: f64,
}

impl std::ops::AddAssign for Amounts {
    fn add_assign(&mut self, more: Amounts) {
        self.waiting += more.waiting;
        self.caused += more.caused;
        self.critical += more.critical;
    }
}

/// All are empty without the analysis. They are what `waits`, `causes` and `critical-path` list.
#[derive(Default)]
pub struct RunAmounts {
    by_lane: FxHashMap<LaneId, IndexVec<PathId, Amounts>>,
    pub of_tracer: Amounts,
}

impl RunAmounts {
    pub fn new(scope: &Scope, span: Span) -> Result<Self, Cancelled> {
        let mut all = RunAmounts::default();
        let Some(analysis) = &scope.analysis else { return Ok(all) };
        let losses = Losses::new(scope, analysis, span)?.rows;
        for of_lane in losses.chunk_by(|a, b| a.lane == b.lane) {
            let lane = of_lane[0].lane;
            let paths = analysis.call_paths.of_lane[lane].iter_enumerated().rev();
            let stacks: FxHashMap<_, _> = paths.map(|(stack, &path)| (path, stack)).collect();
            for loss in of_lane {
                let amounts = match loss.path {
                    CallPathId::TRACER => &mut all.of_tracer,
                    path => &mut all.of_lane(scope, lane)[stacks.get(&path).copied().unwrap_or(PathId::ROOT)],
                };
                amounts.caused += loss.waiting.total();
            }
        }
        for &lane in &scope.shown.lanes {
            let calls = &scope.trace.lanes[lane].calls;
            let amounts = all.of_lane(scope, lane);
            for (_, wait) in scope.waits(lane, span) {
                amounts[calls.stack_after(wait.entries as usize)].waiting += wait.ticks_in(span) as f64;
            }
        }
        for Stretch { lane, span, .. } in scope.critical_path(span).until_cancelled(&scope.cancel) {
            let calls = &scope.trace.lanes[lane].calls;
            let amounts = all.of_lane(scope, lane);
            calls.time_by_path(span, calls.entries_in(span), &mut |path, ticks| amounts[path].critical += ticks as f64);
        }
        scope.cancel.check()?;
        Ok(all)
    }

    fn of_lane(&mut self, scope: &Scope, lane: LaneId) -> &mut IndexVec<PathId, Amounts> {
        self.by_lane.entry(lane).or_insert_with(|| scope.trace.lanes[lane].calls.paths.map(|_| Amounts::default()))
    }

    pub fn take(&mut self, scope: &Scope, lane: LaneId) -> IndexVec<PathId, Amounts> {
        let amounts = std::mem::take(self.of_lane(scope, lane));
        self.by_lane.remove(&lane);
        amounts
    }
}
