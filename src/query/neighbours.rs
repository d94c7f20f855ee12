//! Moving the selection without a pointer, among the calls that have no callees.

use std::ops::Range;

use super::Scope;
use super::function::Found;
use crate::trace::{Call, LaneId, Span, Tick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Earlier,
    Later,
    Up,
    Down,
}

fn leaves(scope: &Scope, lane: LaneId, entries: Range<usize>) -> impl DoubleEndedIterator<Item = Call> {
    let calls = &scope.trace.lanes[lane].calls;
    let all = (entries.start..entries.end.min(calls.ticks().len())).filter_map(|entry| calls.leaf_after(entry + 1));
    all.filter(|call| scope.shows_function[calls.paths[call.path].function])
}

fn nearest(scope: &Scope, lane: LaneId, tick: Tick) -> Option<Found> {
    let entries = scope.trace.lanes[lane].calls.entries_until(tick);
    let around =
        leaves(scope, lane, 0..entries).next_back().into_iter().chain(leaves(scope, lane, entries..usize::MAX).next());
    around.min_by_key(|call| tick.since(call.span.end).max(call.span.start.since(tick))).map(|call| (lane, call))
}

/// `lanes` are in their order on screen. With nothing to start `from`, it is the first lane's call in the middle of `visible`.
pub fn neighbour(
    scope: &Scope,
    lanes: &[LaneId],
    visible: Span,
    from: Option<Found>,
    direction: Direction,
) -> Option<Found> {
    let Some((place, (lane, call))) = from.and_then(|from| lanes.iter().position(|&lane| lane == from.0)).zip(from)
    else {
        return lanes.iter().find_map(|&lane| nearest(scope, lane, visible.tick_at(0.5)));
    };
    let level_with_it = |&other: &LaneId| nearest(scope, other, call.span.tick_at(0.5));
    let found = match direction {
        Direction::Earlier => leaves(scope, lane, 0..call.enter as usize).next_back().map(|call| (lane, call)),
        Direction::Later => leaves(scope, lane, call.enter as usize + 1..usize::MAX).next().map(|call| (lane, call)),
        Direction::Up => lanes[..place].iter().rev().find_map(level_with_it),
        Direction::Down => lanes[place + 1..].iter().find_map(level_with_it),
    };
    found.or(from)
}
