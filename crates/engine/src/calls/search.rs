//! Finds one call: at a moment, the longest, or the next.

use model::query::CountCalls;
use model::{Call, Cancel, Cancelled, FunctionId, IndexVec, Item, LaneCall, LaneId, PathId, Span, Tick};
use rayon::prelude::*;
use store::{Calls, Site, Trace};

use super::scan::{CallPosition, CallingLane, by_length, calls_among, calls_in, lanes_calling, wanted_among};
use crate::scope::Scope;

/// The innermost call that is open at a record.
pub fn call_at(trace: &Trace, site: Site) -> Option<Item> {
    let call = trace.lanes[site.lane].calls.innermost_after(site.entries as usize)?;
    Some(Item::call(site.lane, call))
}

/// The call that a row shows at `tick`: the innermost shown one, or the shown one at `level`.
pub fn displayed_call(scope: &Scope, lane: LaneId, level: Option<u32>, tick: Tick) -> Option<Call> {
    let calls = &scope.trace.lanes[lane].calls;
    let entries = calls.entries_until(tick);
    let open = calls.ancestors(calls.stack_after(entries));
    let mut shown: Vec<_> = open.filter(|path| scope.shown.has_function[path.function]).collect();
    shown.reverse();
    let path = level.map_or(shown.last(), |level| shown.get(level as usize - 1))?;
    calls.call_open_after(entries, path.depth)
}

/// The innermost call of a wanted path that is open at `tick`.
fn open_at(calls: &Calls, tick: Tick, wanted: &IndexVec<PathId, bool>) -> Option<Call> {
    let entries = calls.entries_until(tick);
    let parent = |&path: &PathId| (path != PathId::ROOT).then(|| calls.paths[path].parent);
    let path = std::iter::successors(Some(calls.stack_after(entries)), parent).find(|&path| wanted[path])?;
    calls.call_open_after(entries, calls.paths[path].depth)
}

/// The longest wanted call that is entered in `span`, or else the longest that is open throughout its start.
pub fn longest(
    scope: &Scope,
    span: Span,
    wanted: &(impl Fn(FunctionId) -> bool + Sync),
) -> Result<Option<LaneCall>, Cancelled> {
    let already_open = |CallingLane { lane, calls, wanted_paths }| {
        Some(LaneCall { lane, call: open_at(calls, span.start, &wanted_paths)? })
    };
    let entered = calls_in(scope, span, wanted).max_by_key(by_length);
    let found = entered.or_else(|| lanes_calling(scope, wanted).filter_map(already_open).max_by_key(by_length));
    scope.cancel.check()?;
    Ok(found)
}

fn only_path(calls: &Calls, path: PathId) -> IndexVec<PathId, bool> {
    calls.paths.indices().map(|id| id == path).collect()
}

/// Like [`longest`], for one path of one lane.
pub fn longest_of_path(calls: &Calls, span: Span, path: PathId, cancel: &Cancel) -> Result<Option<Call>, Cancelled> {
    let wanted = only_path(calls, path);
    let entered = calls_among(calls, calls.entries_in(span), wanted.clone(), cancel);
    let longest = entered.max_by_key(|call| call.span.ticks());
    cancel.check()?;
    Ok(longest.or_else(|| open_at(calls, span.start, &wanted)))
}

/// The call of one path that has the most time in `span`.
pub fn most_within(calls: &Calls, span: Span, path: PathId, cancel: &Cancel) -> Result<Option<Call>, Cancelled> {
    let wanted = only_path(calls, path);
    let already_open = open_at(calls, span.start, &wanted);
    let entered = calls_among(calls, calls.entries_in(span), wanted, cancel);
    let found = entered.chain(already_open).max_by_key(|call| call.span.within(span).ticks());
    cancel.check()?;
    Ok(found)
}

/// The wanted call that follows `from`, or else the run's first.
pub fn next(
    scope: &Scope,
    from: Option<CallPosition>,
    wanted: &(impl Fn(FunctionId) -> bool + Sync),
) -> Result<Option<LaneCall>, Cancelled> {
    let first_after = |from: Option<CallPosition>| {
        let on_lane = |lane: CallingLane| {
            let first = from.map_or(0, |from| lane.calls.entries_in(Span::at(from.start)).start);
            let entries = first..lane.calls.ticks().len();
            let is_later = |found: &LaneCall| from.is_none_or(|from| CallPosition::of(found) > from);
            lane.wanted_calls(entries, &scope.cancel).find(is_later)
        };
        lanes_calling(scope, wanted).filter_map(on_lane).min_by_key(CallPosition::of)
    };
    let found = first_after(from).or_else(|| first_after(None));
    scope.cancel.check()?;
    Ok(found)
}

/// The wanted call that precedes `from`, or else the run's last.
pub fn previous(
    scope: &Scope,
    from: Option<CallPosition>,
    wanted: &(impl Fn(FunctionId) -> bool + Sync),
) -> Result<Option<LaneCall>, Cancelled> {
    let last_before = |from: Option<CallPosition>| {
        let on_lane = |lane: CallingLane| {
            let end = from.map_or(lane.calls.ticks().len(), |from| lane.calls.entries_until(from.start));
            let is_earlier = |found: &LaneCall| from.is_none_or(|from| CallPosition::of(found) < from);
            lane.wanted_calls(0..end, &scope.cancel).rfind(is_earlier)
        };
        lanes_calling(scope, wanted).filter_map(on_lane).max_by_key(CallPosition::of)
    };
    let found = last_before(from).or_else(|| last_before(None));
    scope.cancel.check()?;
    Ok(found)
}

pub fn count(scope: &Scope, question: &CountCalls) -> Result<u64, Cancelled> {
    let on_lane = |CallingLane { calls, wanted_paths, .. }| {
        let mut total = 0;
        calls.calls_by_path(calls.entries_in(question.subject.span), &mut |path, count| {
            total += if wanted_paths[path] { count } else { 0 };
        });
        total
    };
    let total = lanes_calling(scope, &wanted_among(scope, &question.functions)).map(on_lane).sum();
    scope.cancel.check()?;
    Ok(total)
}
