//! Calls and time per function, within a window.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::trace::*;

/// Times are in ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub calls: u64,
    pub inclusive: u128,
    pub exclusive: u128,
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, more: Totals) {
        self.calls += more.calls;
        self.inclusive += more.inclusive;
        self.exclusive += more.exclusive;
    }
}

impl Totals {
    pub fn is_zero(&self) -> bool {
        self.calls == 0 && self.inclusive == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FunctionProfile {
    pub function: FunctionId,
    pub totals: Totals,
    /// Exclusive ticks of the shown rank that has the least, and of the one that has the most.
    pub least: u128,
    pub most: u128,
    /// Its share of all exclusive time, that of hidden functions included.
    pub share: f64,
    ranks: usize,
}

pub fn path_totals(calls: &Calls, span: Span) -> IdVec<PathId, Totals> {
    let (mut time, mut count) = (calls.paths.map(|_| 0), calls.paths.map(|_| 0));
    let inside = calls.entries_in(span);
    calls.time_by_path(span, inside.clone(), &mut |path, ticks| time[path] += ticks);
    calls.calls_by_path(inside, &mut |path, more| count[path] += more);
    let own = |path| Totals { calls: count[path], inclusive: time[path].into(), exclusive: time[path].into() };
    let mut totals: IdVec<PathId, Totals> = calls.paths.ids().map(own).collect();
    for (id, path) in calls.paths.pairs().rev().filter(|(_, path)| path.depth > 1) {
        let below = totals[id].inclusive;
        totals[path.parent].inclusive += below;
    }
    totals
}

/// The totals of a process's shown lanes.
pub fn of_process(scope: &Scope, process: ProcessId, span: Span) -> FxHashMap<FunctionId, Totals> {
    let mut by_function = FxHashMap::<_, Totals>::default();
    for calls in scope.lanes_of(process).map(|lane| &scope.trace.lanes[lane].calls) {
        for (path, &totals) in
            calls.paths.iter().zip(path_totals(calls, span).iter()).skip(1).filter(|(_, totals)| !totals.is_zero())
        {
            // Recursion counts once: the outermost call's time covers the others'.
            let inclusive = if path.recursion == 0 { totals.inclusive } else { 0 };
            *by_function.entry(path.function).or_default() += Totals { inclusive, ..totals };
        }
    }
    by_function
}

/// The shown functions that are called or open in `span`, by falling exclusive time.
pub fn profile(scope: &Scope, span: Span) -> Vec<FunctionProfile> {
    let mut rows = with_hidden_functions(scope, span);
    rows.retain(|row| scope.shows_function[row.function]);
    rows
}

pub fn with_hidden_functions(scope: &Scope, span: Span) -> Vec<FunctionProfile> {
    type Rows = FxHashMap<FunctionId, FunctionProfile>;
    fn add(mut rows: Rows, more: impl Iterator<Item = FunctionProfile>) -> Rows {
        for more in more {
            let merge = |row: &mut FunctionProfile| {
                row.totals += more.totals;
                (row.least, row.most, row.ranks) =
                    (row.least.min(more.least), row.most.max(more.most), row.ranks + more.ranks);
            };
            rows.entry(more.function).and_modify(merge).or_insert(more);
        }
        rows
    }
    let of_one = |(function, totals): (_, Totals)| FunctionProfile {
        function,
        totals,
        least: totals.exclusive,
        most: totals.exclusive,
        share: 0.0,
        ranks: 1,
    };
    let rows = (scope.processes.par_iter())
        .fold(Rows::default, |rows, &process| add(rows, of_process(scope, process, span).into_iter().map(of_one)))
        .reduce(Rows::default, |rows, more| add(rows, more.into_values()));
    let all_time = rows.values().map(|row| row.totals.exclusive).sum::<u128>().max(1);
    let mut rows: Vec<_> = rows.into_values().collect();
    for row in &mut rows {
        row.share = row.totals.exclusive as f64 / all_time as f64;
        row.least = if row.ranks < scope.processes.len() { 0 } else { row.least };
    }
    rows.sort_unstable_by_key(|row| {
        (std::cmp::Reverse(row.totals.exclusive), &scope.trace.functions[row.function].name)
    });
    rows
}

/// The one of `lanes` with the least time in MPI, or the most. Lanes that never call MPI count only if all are such.
pub fn extreme_in_mpi(scope: &Scope, lanes: &[LaneId], span: Span, most: bool) -> Option<LaneId> {
    let mpi = scope.legend.find_group("MPI").ok();
    let time_of = |&lane: &LaneId| {
        let calls = &scope.trace.lanes[lane].calls;
        let is_mpi = calls.paths_of(|function| Some(scope.legend.group_of[function]) == mpi);
        let total = calls.ticks_among(span, &is_mpi);
        (!is_mpi.contains(&true), if most { u64::MAX - total } else { total }, lane)
    };
    lanes.iter().map(time_of).min().map(|(.., lane)| lane)
}
