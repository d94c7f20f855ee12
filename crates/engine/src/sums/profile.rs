//! Calls and time per function, within a window.

use std::cmp::Reverse;

use model::{Cancelled, FunctionId, IndexVec, LaneId, MapItems, PathId, ProcessId, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::Calls;

use crate::comm_calls::calls_on_other_comms;
use crate::scope::Scope;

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

#[derive(Clone, Copy)]
pub struct FunctionProfile {
    pub function: FunctionId,
    pub totals: Totals,
    /// Exclusive ticks of the shown rank that has the least, and of the one that has the most.
    pub least: u128,
    pub most: u128,
    /// Its share of all exclusive time, that of hidden functions included.
    pub share: f64,
    /// It has only the calls on communicators that are not chosen.
    pub is_on_other_comms: bool,
    ranks: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OtherComms {
    Included,
    Apart,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ProfileKey {
    pub function: FunctionId,
    pub is_on_other_comms: bool,
}

impl FunctionProfile {
    fn of_one_rank(ProfileKey { function, is_on_other_comms }: ProfileKey, totals: Totals) -> Self {
        let exclusive = totals.exclusive;
        FunctionProfile { function, totals, least: exclusive, most: exclusive, share: 0.0, is_on_other_comms, ranks: 1 }
    }

    fn add(&mut self, more: &FunctionProfile) {
        self.totals += more.totals;
        self.least = self.least.min(more.least);
        self.most = self.most.max(more.most);
        self.ranks += more.ranks;
    }
}

pub fn path_totals(calls: &Calls, span: Span) -> IndexVec<PathId, Totals> {
    let inside = calls.entries_in(span);
    let mut time = calls.paths.map(|_| 0);
    calls.time_by_path(span, inside.clone(), &mut |path, ticks| time[path] += ticks);
    let mut count = calls.paths.map(|_| 0);
    calls.calls_by_path(inside, &mut |path, more| count[path] += more);
    let without_callees =
        |path: PathId| Totals { calls: count[path], inclusive: time[path].into(), exclusive: time[path].into() };
    let mut totals: IndexVec<PathId, Totals> = calls.paths.indices().map(without_callees).collect();
    for (id, path) in calls.paths.iter_enumerated().rev().filter(|(_, path)| path.depth > 1) {
        let below = totals[id].inclusive;
        totals[path.parent].inclusive += below;
    }
    totals
}

/// The totals of a process's shown lanes.
pub(super) fn of_process(
    scope: &Scope,
    process: ProcessId,
    span: Span,
    other_comms: OtherComms,
) -> Result<FxHashMap<ProfileKey, Totals>, Cancelled> {
    const USUAL_FUNCTIONS: usize = 64;
    let key = |function| ProfileKey { function, is_on_other_comms: false };
    let mut by_function = FxHashMap::<_, Totals>::default();
    for lane in scope.lanes_of(process) {
        scope.cancel.check()?;
        let calls = &scope.trace.lanes[lane].calls;
        by_function.reserve(calls.paths.len().min(USUAL_FUNCTIONS).saturating_sub(by_function.len()));
        let all_paths = calls.paths.iter().zip(path_totals(calls, span));
        for (path, totals) in all_paths.skip(1).filter(|(_, totals)| !totals.is_zero()) {
            // Recursion counts once: the outermost call's time covers the others'.
            let inclusive = if path.recursion == 0 { totals.inclusive } else { 0 };
            *by_function.entry(key(path.function)).or_default() += Totals { inclusive, ..totals };
        }
        for unlisted in calls.unlisted.iter().filter(|unlisted| unlisted.span.within(span).ticks() > 0) {
            let totals = by_function.entry(key(calls.paths[unlisted.path].function)).or_default();
            totals.inclusive += u128::from(unlisted.span.within(span).ticks());
        }
        if other_comms == OtherComms::Apart {
            set_apart(scope, lane, span, &mut by_function);
        }
    }
    by_function.retain(|_, totals| !totals.is_zero());
    Ok(by_function)
}

/// Moves a lane's calls on communicators that are not chosen to keys of their own.
fn set_apart(scope: &Scope, lane: LaneId, span: Span, by_function: &mut FxHashMap<ProfileKey, Totals>) {
    let calls = &scope.trace.lanes[lane].calls;
    for call in calls_on_other_comms(scope, lane, span) {
        let function = calls.paths[call.path].function;
        let ticks = u128::from(call.span.within(span).ticks());
        let all = by_function.entry(ProfileKey { function, is_on_other_comms: false }).or_default();
        // A sampled call has callees, which keep their time.
        let moved = Totals {
            calls: u64::from(span.contains(call.span.start)).min(all.calls),
            inclusive: ticks.min(all.inclusive),
            exclusive: ticks.min(all.exclusive),
        };
        all.calls -= moved.calls;
        all.inclusive -= moved.inclusive;
        all.exclusive -= moved.exclusive;
        *by_function.entry(ProfileKey { function, is_on_other_comms: true }).or_default() += moved;
    }
}

/// The shown functions that are called or open in `span`, by falling exclusive time.
pub fn profile(scope: &Scope, span: Span) -> Result<Vec<FunctionProfile>, Cancelled> {
    split_profile(scope, span, OtherComms::Included)
}

/// Rows that are set apart come last.
pub fn split_profile(scope: &Scope, span: Span, other_comms: OtherComms) -> Result<Vec<FunctionProfile>, Cancelled> {
    let mut rows = with_hidden_functions(scope, span, other_comms)?;
    rows.retain(|row| scope.shown.has_function[row.function]);
    Ok(rows)
}

type Profiles = FxHashMap<ProfileKey, FunctionProfile>;

pub(super) fn with_hidden_functions(
    scope: &Scope,
    span: Span,
    other_comms: OtherComms,
) -> Result<Vec<FunctionProfile>, Cancelled> {
    let processes = &scope.shown.processes;
    let add_process = |profiles, &process| {
        let totals = of_process(scope, process, span, other_comms)?.into_iter();
        Ok(merged(profiles, totals.map(|(key, totals)| FunctionProfile::of_one_rank(key, totals))))
    };
    let profiles = processes
        .par_iter()
        .try_fold(Profiles::default, add_process)
        .try_reduce(Profiles::default, |profiles, more| Ok(merged(profiles, more.into_values())))?;
    let all_time = profiles.values().map(|row| row.totals.exclusive).sum::<u128>().max(1);
    let mut rows: Vec<_> = profiles.into_values().collect();
    for row in &mut rows {
        row.share = row.totals.exclusive as f64 / all_time as f64;
        if row.ranks < processes.len() {
            row.least = 0;
        }
    }
    rows.sort_unstable_by_key(|row| {
        (row.is_on_other_comms, Reverse(row.totals.exclusive), &scope.trace.functions[row.function].name)
    });
    Ok(rows)
}

fn merged(mut profiles: Profiles, others: impl Iterator<Item = FunctionProfile>) -> Profiles {
    for more in others {
        let key = ProfileKey { function: more.function, is_on_other_comms: more.is_on_other_comms };
        profiles.entry(key).and_modify(|profile| profile.add(&more)).or_insert(more);
    }
    profiles
}
