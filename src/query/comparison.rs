//! Two runs side by side, function by function.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Scope, profile};
use crate::trace::{FunctionId, Span};

/// One function in one run. Times are seconds, since two clocks need not tick alike.
#[derive(Clone, Copy, Default)]
pub struct InRun {
    pub function: Option<FunctionId>,
    pub calls: u64,
    pub inclusive: f64,
    pub exclusive: f64,
}

pub struct Change {
    pub name: Arc<str>,
    pub runs: [InRun; 2],
}

impl Change {
    pub fn seconds(&self) -> f64 {
        self.runs[1].exclusive - self.runs[0].exclusive
    }
}

/// Functions are matched by name. Those whose exclusive time changed most come first.
pub fn changes(runs: [(&Scope, Span); 2]) -> Vec<Change> {
    let mut by_name = BTreeMap::<Arc<str>, [InRun; 2]>::new();
    for (nth, (scope, span)) in runs.into_iter().enumerate() {
        for profile::FunctionProfile { function, totals, .. } in profile::profile(scope, span) {
            let [inclusive, exclusive] =
                [totals.inclusive, totals.exclusive].map(|ticks| scope.trace.clock.seconds(ticks));
            by_name.entry(scope.trace.functions[function].name.clone()).or_default()[nth] =
                InRun { function: Some(function), calls: totals.calls, inclusive, exclusive };
        }
    }
    let mut changes: Vec<_> = by_name.into_iter().map(|(name, runs)| Change { name, runs }).collect();
    changes.sort_by(|a, b| b.seconds().abs().total_cmp(&a.seconds().abs()));
    changes
}
