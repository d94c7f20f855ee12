//! Two runs side by side, function by function.

use std::collections::BTreeMap;
use std::sync::Arc;

use model::query::{FunctionTime, FunctionTimes};
use model::{Cancelled, FunctionId, Span};

use super::profile::{FunctionProfile, profile};
use crate::scope::Scope;

/// One function in one run, which may lack it. Times are seconds.
#[derive(Default)]
pub struct InRun {
    pub function: Option<FunctionId>,
    pub calls: u64,
    pub inclusive: f64,
    pub exclusive: f64,
}

impl From<&FunctionTime> for InRun {
    fn from(&FunctionTime { function, calls, inclusive, exclusive, .. }: &FunctionTime) -> Self {
        InRun { function: Some(function), calls, inclusive, exclusive }
    }
}

pub struct Change {
    pub name: Arc<str>,
    pub first: InRun,
    pub second: InRun,
}

impl Change {
    fn of(name: &Arc<str>) -> Self {
        Change { name: name.clone(), first: InRun::default(), second: InRun::default() }
    }

    pub fn seconds(&self) -> f64 {
        self.second.exclusive - self.first.exclusive
    }

    pub fn ratio(&self) -> Option<f64> {
        Some(self.second.exclusive / self.first.exclusive).filter(|ratio| ratio.is_finite())
    }
}

pub fn function_times(scope: &Scope, question: &FunctionTimes) -> Result<Vec<FunctionTime>, Cancelled> {
    times_in(scope, question.subject.span)
}

fn times_in(scope: &Scope, span: Span) -> Result<Vec<FunctionTime>, Cancelled> {
    let trace = &scope.trace;
    let in_seconds = |FunctionProfile { function, totals, .. }| FunctionTime {
        function,
        name: trace.functions[function].name.clone(),
        calls: totals.calls,
        inclusive: trace.clock.seconds(totals.inclusive),
        exclusive: trace.clock.seconds(totals.exclusive),
    };
    Ok(profile(scope, span)?.into_iter().map(in_seconds).collect())
}

/// Functions are matched by name. Those whose exclusive time changed most come first.
pub fn changes(scope: &Scope, span: Span, second_run: &[FunctionTime]) -> Result<Vec<Change>, Cancelled> {
    let first_run = times_in(scope, span)?;
    let mut by_name = BTreeMap::new();
    for time in &first_run {
        by_name.entry(&time.name).or_insert_with_key(|name| Change::of(name)).first = time.into();
    }
    for time in second_run {
        by_name.entry(&time.name).or_insert_with_key(|name| Change::of(name)).second = time.into();
    }
    let mut changes: Vec<_> = by_name.into_values().collect();
    changes.sort_by(|a, b| b.seconds().abs().total_cmp(&a.seconds().abs()));
    Ok(changes)
}
