//! The analysis seen through the filters: sums of waiting, of its causes and of the critical path.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Item, Scope, function};
use crate::analysis::{Analysis, Blamed, Cancel, Stretch, Wait, WaitKind, WaitRef};
use crate::trace::*;

impl Scope {
    /// Whether a wait is on a shown lane, in a shown function and on a chosen communicator.
    pub fn keeps_wait(&self, lane: LaneId, wait: &Wait) -> bool {
        let function = self.trace.lanes[lane].calls.function_after(wait.entries);
        self.shows_lane[lane]
            && self.keeps_comm(wait.comm)
            && function.is_none_or(|function| self.shows_function[function])
    }

    /// The wait in a call, once the analysis is done.
    pub fn wait_in(&self, lane: LaneId, call: Call) -> Option<(WaitRef, &Wait)> {
        let analysis = self.analysis.as_ref()?;
        analysis.wait_in(&self.trace, lane, call).map(|id| (id, analysis.wait(id)))
    }

    /// The kept waits of a lane that have some time in `span`. There are none before the analysis.
    pub fn waits(&self, lane: LaneId, span: Span) -> impl Iterator<Item = (WaitRef, &Wait)> {
        let all = self.analysis.iter().flat_map(move |analysis| analysis.lanes[lane].touching(span));
        all.filter(move |(_, wait)| self.keeps_wait(lane, wait))
            .map(move |(index, wait)| (WaitRef { lane, index }, wait))
    }

    /// The stretches of the critical path that have some time in `span`, cut to it.
    pub fn critical_path(&self, span: Span) -> impl ExactSizeIterator<Item = Stretch> {
        let path = self.analysis.as_ref().map_or(&[][..], |analysis| &analysis.path);
        let later = &path[path.partition_point(|own| own.span.end <= span.start)..];
        let inside = &later[..later.partition_point(|own| own.span.start < span.end)];
        inside.iter().map(move |own| Stretch { span: own.span.within(span), ..*own })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WaitKey {
    pub kind: WaitKind,
    pub function: Option<FunctionId>,
    /// None where the ranks are summed.
    pub process: Option<ProcessId>,
}

#[derive(Clone, Copy)]
pub struct Waited {
    pub count: u64,
    pub ticks: u128,
    /// The longest, with its ticks.
    pub longest: (u64, WaitRef),
}

impl Waited {
    fn add(&mut self, more: Waited) {
        (self.count, self.ticks, self.longest) =
            (self.count + more.count, self.ticks + more.ticks, self.longest.max(more.longest));
    }
}

/// The costliest first. Times are cut to `span`.
pub fn waits(scope: &Scope, span: Span, per_rank: bool) -> Vec<(WaitKey, Waited)> {
    let of_lane = |&lane: &LaneId| {
        let (own, mut sums) = (&scope.trace.lanes[lane], FxHashMap::<_, Waited>::default());
        for (id, wait) in scope.waits(lane, span) {
            let key = WaitKey {
                kind: wait.kind,
                function: own.calls.function_after(wait.entries),
                process: per_rank.then_some(own.location.process),
            };
            let one = Waited { count: 1, ticks: wait.ticks_in(span).into(), longest: (wait.ticks_in(span), id) };
            sums.entry(key).and_modify(|sum| sum.add(one)).or_insert(one);
        }
        sums
    };
    let mut sums = BTreeMap::<_, Waited>::new();
    for (key, more) in scope.lanes.par_iter().flat_map_iter(of_lane).collect::<Vec<_>>() {
        sums.entry(key).and_modify(|sum| sum.add(more)).or_insert(more);
    }
    let mut rows = Vec::from_iter(sums);
    rows.sort_by_key(|(_, waited)| Reverse(waited.ticks));
    rows
}

/// Each kind's share of the shown lanes' time in calls, as a function's share is. The largest comes first.
pub fn kind_shares(scope: &Scope, span: Span) -> Vec<(WaitKind, f64)> {
    let in_calls = |&lane: &LaneId| {
        let calls = &scope.trace.lanes[lane].calls;
        calls.ticks_among(span, &calls.paths.map(|path| path.depth > 0)) as f64
    };
    let all_time = scope.lanes.iter().map(in_calls).sum::<f64>().max(1.0);
    let mut shares = BTreeMap::<_, f64>::new();
    for (key, waited) in waits(scope, span, false) {
        *shares.entry(key.kind).or_default() += waited.ticks as f64 / all_time;
    }
    let mut shares = Vec::from_iter(shares);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

/// A function on a lane. Without a function it is the time outside any call.
pub type Spot = (LaneId, Option<FunctionId>);

/// What the kept waits in `span` are due to, the costliest first. A cause need not be shown, nor lie in `span`.
pub fn causes(scope: &Scope, span: Span) -> Vec<(Spot, Blamed)> {
    let Some(analysis) = &scope.analysis else { return Vec::new() };
    let costs = analysis.costs(|lane, wait| match wait.ticks_in(span) {
        ticks @ 1.. if scope.keeps_wait(lane, wait) => ticks as f64,
        _ => 0.0,
    });
    let mut sums = BTreeMap::<Spot, Blamed>::new();
    for (lane, paths) in analysis.blame(&scope.trace, &costs, &Cancel::default()) {
        for (path, blamed) in paths.pairs().filter(|(_, blamed)| blamed.worst.is_some()) {
            sums.entry((lane, scope.trace.lanes[lane].calls.function_of(path))).or_default().add(blamed);
        }
    }
    let mut rows = Vec::from_iter(sums);
    rows.sort_by(|a, b| b.1.cost.total().total_cmp(&a.1.cost.total()));
    rows
}

#[derive(Clone, Copy, Default)]
pub struct OnPath {
    pub ticks: u64,
    /// The stretch and the path that add the most, with their ticks.
    pub most: (u64, Tick, Tick, PathId),
}

/// The critical path's time in `span` on the shown lanes, by innermost function, the longest first.
pub fn critical_path(scope: &Scope, span: Span) -> Vec<(Spot, OnPath)> {
    let mut sums = FxHashMap::<Spot, OnPath>::default();
    for Stretch { lane, span } in scope.critical_path(span).filter(|stretch| scope.shows_lane[stretch.lane]) {
        let calls = &scope.trace.lanes[lane].calls;
        calls.time_by_path(span, calls.entries_in(span), &mut |path, ticks| {
            if ticks > 0 && calls.function_of(path).is_none_or(|function| scope.shows_function[function]) {
                let sum = sums.entry((lane, calls.function_of(path))).or_default();
                (sum.ticks, sum.most) = (sum.ticks + ticks, sum.most.max((ticks, span.start, span.end, path)));
            }
        });
    }
    let mut rows = Vec::from_iter(sums);
    rows.sort_unstable_by_key(|(spot, own)| (Reverse(own.ticks), *spot));
    rows
}

pub fn waiting_call(trace: &Trace, analysis: &Analysis, id: WaitRef) -> Option<Item> {
    Item::call_at(trace, Site { time: analysis.wait(id).span.start, lane: id.lane, entries: analysis.wait(id).entries })
}

/// The call in which a wait's cause came at last.
pub fn awaited_call(trace: &Trace, wait: &Wait) -> Option<Item> {
    Item::call_at(trace, Site { time: wait.span.end, lane: wait.cause, entries: wait.cause_entries })
}

/// The call of a wait's cause that took longer than the waiter's did.
pub fn delaying_call(trace: &Trace, analysis: &Analysis, id: WaitRef) -> Option<Item> {
    let (wait, path) = (analysis.wait(id), analysis.delaying_path(trace, id));
    let call =
        function::most_within(&trace.lanes[wait.cause].calls, Span { start: wait.since, end: wait.span.end }, path);
    call.map(|call| Item::Call(wait.cause, call)).or_else(|| awaited_call(trace, wait))
}

/// One step up a chain: to the wait that made the cause late, or else to the call that did.
pub fn cause_of(trace: &Trace, analysis: &Analysis, id: WaitRef) -> Option<Item> {
    analysis
        .upstream(id)
        .and_then(|upstream| waiting_call(trace, analysis, upstream))
        .or_else(|| delaying_call(trace, analysis, id))
}
