//! Moving the selection without a pointer, among the calls that have no callees, and snapping to a call's edge.

use std::ops::Range;

use model::query::{NearestEdge, Towards};
use model::{Cancelled, LaneCall, LaneId, Span, Tick};
use store::Trace;

use super::scan::blocks;
use crate::scope::Scope;

/// The shown calls without callees that are entered by one of `entries`, which may reach beyond the lane's end.
fn leaves(scope: &Scope, lane: LaneId, entries: Range<usize>) -> impl DoubleEndedIterator<Item = LaneCall> {
    let calls = &scope.trace.lanes[lane].calls;
    let entries = blocks(entries.start..entries.end.min(calls.ticks().len()), &scope.cancel).flatten();
    let all = entries.filter_map(|entry| calls.leaf_after(entry + 1));
    let shown = all.filter(|call| scope.shown.has_function[calls.paths[call.path].function]);
    shown.map(move |call| LaneCall { lane, call })
}

fn nearest_leaf(scope: &Scope, lane: LaneId, tick: Tick) -> Option<LaneCall> {
    let entries = scope.trace.lanes[lane].calls.entries_until(tick);
    let before = leaves(scope, lane, 0..entries).next_back();
    let after = leaves(scope, lane, entries..usize::MAX).next();
    let distance = |found: &LaneCall| tick.since(found.call.span.end).max(found.call.span.start.since(tick));
    before.into_iter().chain(after).min_by_key(distance)
}

/// `lanes` are in their order on screen. With nothing to start `from`, it is the first lane's call in the middle of `visible`.
pub fn neighbour(
    scope: &Scope,
    lanes: &[LaneId],
    visible: Span,
    from: Option<LaneCall>,
    towards: Towards,
) -> Result<Option<LaneCall>, Cancelled> {
    let place = from.and_then(|from| lanes.iter().position(|&lane| lane == from.lane));
    let found = if let Some((from, place)) = from.zip(place) {
        let LaneCall { lane, call } = from;
        let level_with_it = |&other: &LaneId| nearest_leaf(scope, other, call.span.tick_at(0.5));
        let beside = match towards {
            Towards::Earlier => leaves(scope, lane, 0..call.enter as usize).next_back(),
            Towards::Later => leaves(scope, lane, call.enter as usize + 1..usize::MAX).next(),
            Towards::Up => lanes[..place].iter().rev().find_map(level_with_it),
            Towards::Down => lanes[place + 1..].iter().find_map(level_with_it),
        };
        beside.or(Some(from))
    } else {
        lanes.iter().find_map(|&lane| nearest_leaf(scope, lane, visible.tick_at(0.5)))
    };
    scope.cancel.check()?;
    Ok(found)
}

pub fn nearest_edge(trace: &Trace, &NearestEdge { lane, tick }: &NearestEdge) -> Option<Tick> {
    let edges = trace.lanes[lane].calls.ticks();
    let after = edges.before(tick);
    (after.saturating_sub(1)..=after).filter_map(|entry| edges.get(entry)).min_by_key(|edge| edge.0.abs_diff(tick.0))
}
