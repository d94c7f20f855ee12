//! Compares what a late lane and the one that waits for it did since they were in step.

use model::{CallPathId, LaneId, Span};
use store::Trace;

use crate::analysis::Analysis;
use crate::delays::Delay;
use crate::profile::Profile;

/// A path's part of a delay's direct cost.
#[derive(Clone, Copy)]
pub(crate) struct PathShare {
    pub path: CallPathId,
    pub share: f64,
}

/// Room for comparing, which is worth keeping from one lane to the next.
pub struct Comparison<'a> {
    pub(crate) trace: &'a Trace,
    pub(crate) analysis: &'a Analysis,
    pub(crate) late: Profile<'a>,
    pub(crate) waiter: Profile<'a>,
    /// By function: what its paths take longer, each by itself.
    path_surpluses: Vec<f64>,
    /// They add up to 1.
    pub(crate) shares: Vec<PathShare>,
}

impl<'a> Comparison<'a> {
    pub fn new(trace: &'a Trace, analysis: &'a Analysis) -> Self {
        Comparison {
            trace,
            analysis,
            late: Profile::new(trace, analysis),
            waiter: Profile::new(trace, analysis),
            path_surpluses: vec![0.0; analysis.function_slots()],
            shares: Vec::new(),
        }
    }

    /// Functions are compared first, since two lanes may reach the same work by different paths.
    pub(crate) fn compare(&mut self, lane: LaneId, delay: &Delay) {
        let Comparison { trace, analysis, late, waiter, path_surpluses, shares } = self;
        late.expect_near(lane, delay.first_upstream as usize);
        waiter.expect_near(delay.reference.lane, delay.reference.index as usize);
        late.measure_with_holdups(lane, delay.span);
        let before_wait = Span { start: delay.span.start, end: analysis.wait(delay.reference).span.start };
        waiter.measure_with_holdups(delay.reference.lane, before_wait);
        shares.clear();
        for &path in late.paths() {
            let surplus = late.ticks(path) - waiter.ticks(path);
            if surplus > 0.0 {
                path_surpluses[analysis.function_slot(path)] += surplus;
                shares.push(PathShare { path, share: surplus });
            }
        }
        for PathShare { path, share } in shares.iter_mut() {
            let function = analysis.function_slot(*path);
            let surplus = late.ticks_of_function(function) - waiter.ticks_of_function(function);
            *share *= surplus.max(0.0) / path_surpluses[function];
        }
        for PathShare { path, .. } in shares.iter() {
            path_surpluses[analysis.function_slot(*path)] = 0.0;
        }
        shares.retain(|part| part.share > 0.0);
        if shares.is_empty() {
            // Only wrong clocks make a lane late that did nothing longer.
            let calls = &trace.lanes[lane].calls;
            let path = analysis.call_paths.after(trace, lane, calls.entries_until(delay.span.end.minus(1)) as u32);
            shares.push(PathShare { path, share: 1.0 });
        }
        let total: f64 = shares.iter().map(|part| part.share).sum();
        for part in shares {
            part.share /= total;
        }
    }
}
