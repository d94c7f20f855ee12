//! The single calls of chosen functions: finding them, and how their lengths are spread.

use rayon::prelude::*;

use super::Scope;
use super::profile::{self, Totals};
use crate::trace::*;

pub type Found = (LaneId, Call);

/// For each shown lane that calls any of the functions: its calls, and which of its paths are wanted.
fn lanes_calling<'a>(
    scope: &'a Scope,
    wanted: &'a (impl Fn(FunctionId) -> bool + Sync),
) -> impl ParallelIterator<Item = (LaneId, &'a Calls, IdVec<PathId, bool>)> {
    scope.lanes.par_iter().filter_map(move |&lane| {
        let calls = &scope.trace.lanes[lane].calls;
        let paths = calls.paths_of(wanted);
        paths.contains(&true).then_some((lane, calls, paths))
    })
}

/// The wanted calls that are entered in `span`.
fn calls_in<'a>(
    scope: &'a Scope,
    span: Span,
    wanted: &'a (impl Fn(FunctionId) -> bool + Sync),
) -> impl ParallelIterator<Item = Found> {
    let of_lane = move |(lane, calls, paths): (_, &'a Calls, _)| {
        calls.calls_among(calls.entries_in(span), paths).map(move |call| (lane, call))
    };
    lanes_calling(scope, wanted).flat_map_iter(of_lane)
}

/// Calls are stepped through by start, then lane, then depth.
fn order(&(lane, call): &Found) -> (Tick, LaneId, u32) {
    (call.span.start, lane, call.enter)
}

fn by_length(found: &Found) -> (u64, std::cmp::Reverse<(Tick, LaneId, u32)>) {
    (found.1.span.ticks(), std::cmp::Reverse(order(found)))
}

/// The longest wanted call that is entered in `span`, or else the longest that is open throughout its start.
pub fn longest(scope: &Scope, span: Span, wanted: &(impl Fn(FunctionId) -> bool + Sync)) -> Option<Found> {
    let already_open = || {
        lanes_calling(scope, wanted)
            .filter_map(|(lane, calls, paths)| Some((lane, open_at(calls, span.start, &paths)?)))
    };
    calls_in(scope, span, wanted).max_by_key(by_length).or_else(|| already_open().max_by_key(by_length))
}

/// Like [`longest`], for one path of one lane.
pub fn longest_of_path(calls: &Calls, span: Span, path: PathId) -> Option<Call> {
    let paths: IdVec<PathId, bool> = calls.paths.ids().map(|id| id == path).collect();
    let entered = calls.calls_among(calls.entries_in(span), paths.clone()).max_by_key(|call| call.span.ticks());
    entered.or_else(|| open_at(calls, span.start, &paths))
}

/// The call of one path that has the most time in `span`.
pub fn most_within(calls: &Calls, span: Span, path: PathId) -> Option<Call> {
    let paths: IdVec<PathId, bool> = calls.paths.ids().map(|id| id == path).collect();
    let already_open = open_at(calls, span.start, &paths);
    calls
        .calls_among(calls.entries_in(span), paths)
        .chain(already_open)
        .max_by_key(|call| call.span.within(span).ticks())
}

fn open_at(calls: &Calls, tick: Tick, wanted: &IdVec<PathId, bool>) -> Option<Call> {
    let entries = calls.entries_until(tick);
    let outwards = std::iter::successors(Some(calls.stack_after(entries)), |&path| {
        (path != PathId::ROOT).then(|| calls.paths[path].parent)
    });
    calls.call_open_after(entries, calls.paths[outwards.into_iter().find(|&path| wanted[path])?].depth)
}

/// The wanted call that follows or precedes the position `from`, wrapping around the run's ends.
pub fn step(
    scope: &Scope,
    from: Option<(Tick, LaneId, u32)>,
    forwards: bool,
    wanted: &(impl Fn(FunctionId) -> bool + Sync),
) -> Option<Found> {
    let search = |from: Option<(Tick, LaneId, u32)>| {
        let nearest = lanes_calling(scope, wanted).filter_map(|(lane, calls, paths)| {
            let all = calls.ticks().len();
            let same_tick = from.map_or(0..all, |from| calls.entries_in(Span::at(from.0)));
            let is_beyond = |found: &Found| {
                from.is_none_or(|from| if forwards { order(found) > from } else { order(found) < from })
            };
            let entries = if forwards { same_tick.start..all } else { 0..same_tick.end };
            let mut found = calls.calls_among(entries, paths).map(|call| (lane, call));
            if forwards { found.find(is_beyond) } else { found.rfind(is_beyond) }
        });
        if forwards { nearest.min_by_key(order) } else { nearest.max_by_key(order) }
    };
    search(from).or_else(|| search(None))
}

/// How many wanted calls are entered in `span`.
pub fn count(scope: &Scope, span: Span, wanted: &(impl Fn(FunctionId) -> bool + Sync)) -> u64 {
    let of_lane = |(_, calls, paths): (_, &Calls, IdVec<PathId, bool>)| {
        let mut total = 0;
        calls.calls_by_path(calls.entries_in(span), &mut |path, count| total += if paths[path] { count } else { 0 });
        total
    };
    lanes_calling(scope, wanted).map(of_lane).sum()
}

/// The function's totals on each shown rank.
pub fn by_rank(scope: &Scope, span: Span, function: FunctionId) -> Vec<(ProcessId, Totals)> {
    let of = |&process| (process, profile::of_process(scope, process, span).remove(&function).unwrap_or_default());
    scope.processes.par_iter().map(of).collect()
}

/// The lengths, in ticks, of a function's calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lengths {
    pub calls: u64,
    pub total: u128,
    pub shortest: u64,
    pub longest: u64,
    /// How many are shorter than the call that they are compared with.
    pub shorter: u64,
}

/// The call `compared_with` is left out.
pub fn lengths(scope: &Scope, span: Span, function: FunctionId, compared_with: Option<Found>) -> Option<Lengths> {
    let one = |ticks: u64| Lengths {
        calls: 1,
        total: ticks.into(),
        shortest: ticks,
        longest: ticks,
        shorter: compared_with.is_some_and(|(_, call)| ticks < call.span.ticks()).into(),
    };
    calls_in(scope, span, &|own| own == function)
        .filter(|&found| Some(found) != compared_with)
        .map(|(_, call)| one(call.span.ticks()))
        .reduce_with(|a, b| Lengths {
            calls: a.calls + b.calls,
            total: a.total + b.total,
            shortest: a.shortest.min(b.shortest),
            longest: a.longest.max(b.longest),
            shorter: a.shorter + b.shorter,
        })
}

#[derive(Clone, Debug)]
pub struct Bin {
    /// Ticks.
    pub from: f64,
    pub to: f64,
    pub calls: u64,
    pub longest: Option<Found>,
}

/// The lengths of the calls entered in `span`. Where they differ widely, the bins grow geometrically.
pub fn histogram(scope: &Scope, span: Span, function: FunctionId) -> Vec<Bin> {
    const BINS: u64 = 40;
    let Some(Lengths { shortest, longest, .. }) = lengths(scope, span, function, None) else { return Vec::new() };
    let bins = BINS.min((longest - shortest).saturating_add(1)) as usize;
    let is_wide = longest / shortest.max(1) > 50;
    let scaled = |ticks: f64| if is_wide { ticks.ln_1p() } else { ticks };
    let (low, high) = (scaled(shortest as f64), scaled(longest as f64));
    let edge = |bin: usize| {
        Some(low + (high - low) * bin as f64 / bins as f64).map_or(0.0, |at| if is_wide { at.exp_m1() } else { at })
    };
    let empty =
        || (0..bins).map(|bin| Bin { from: edge(bin), to: edge(bin + 1), calls: 0, longest: None }).collect::<Vec<_>>();
    let add = |bin: &mut Bin, calls: u64, found: Option<Found>| {
        bin.calls += calls;
        bin.longest = bin.longest.into_iter().chain(found).max_by_key(by_length);
    };
    let count = |mut all: Vec<Bin>, found: Found| {
        let bin = ((scaled(found.1.span.ticks() as f64) - low) / (high - low) * bins as f64) as usize;
        add(&mut all[bin.min(bins - 1)], 1, Some(found));
        all
    };
    calls_in(scope, span, &|own| own == function).fold(empty, count).reduce(empty, |mut all, more| {
        all.iter_mut().zip(more).for_each(|(bin, more)| add(bin, more.calls, more.longest));
        all
    })
}
