//! From a target to the item that stands for it.

use std::collections::BTreeSet;
use std::sync::Arc;

use model::query::{Find, Found, Match, Pick, Selection, Target};
use model::{Call, Cancelled, FunctionId, Item, LaneCall, LaneId, PathId, Span, Tick};
use store::Calls;

use super::causes::upstream;
use super::details::details;
use super::follow::message_to_follow;
use super::outline::outline;
use crate::calls::{self, CallPosition};
use crate::items::{lane_of, span_of};
use crate::launches::launches_of;
use crate::marks::marks_in;
use crate::scope::Scope;
use crate::source_text;
use crate::waits::waiting_call;

pub fn find(scope: &Scope, question: &Find) -> Result<Option<Found>, Cancelled> {
    if let Target::Follow { from, to } = question.target
        && let Some(launch) = launches_of(&scope.trace, from).next()
    {
        let reveal = launch.delay().union(span_of(&scope.trace, launch.end(to)));
        return Ok(Some(Found { selection: Arc::new(selection(scope, launch.end(to))), reveal }));
    }
    let Some(item) = item_of(scope, question.subject.span, &question.target)? else { return Ok(None) };
    let selection = selection(scope, item);
    let followed = match question.target {
        Target::Follow { from, to } => message_to_follow(&scope.trace, from, to),
        _ => None,
    };
    let reveal = followed.map_or(selection.span, |message| message.span());
    Ok(Some(Found { selection: Arc::new(selection), reveal }))
}

fn selection(scope: &Scope, item: Item) -> Selection {
    let trace = &scope.trace;
    let call = if let Item::Call(call) = item { Some(call) } else { None };
    Selection {
        item,
        span: span_of(trace, item),
        lane: lane_of(trace, item),
        function: call.map(|LaneCall { lane, call }| trace.lanes[lane].calls.paths[call.path].function),
        wait: call.and_then(|LaneCall { lane, call }| scope.analysis.as_ref()?.wait_in(trace, lane, call)),
        source: call.and_then(|call| source_text::place_of(trace, call)),
        outline: outline(scope, item),
        details: details(scope, item),
    }
}

fn item_of(scope: &Scope, span: Span, target: &Target) -> Result<Option<Item>, Cancelled> {
    let trace = &scope.trace;
    let calls_of = |lane: LaneId| &trace.lanes[lane].calls;
    let on_lane = |lane, call: Option<Call>| call.map(|call| Item::call(lane, call));
    Ok(match *target {
        Target::Item(item) => Some(item),
        Target::At(pick) => picked(scope, pick)?,
        Target::Function(wanted) => calls::longest(scope, span, &|function| function == wanted)?.map(Item::Call),
        Target::Path { lane, path } => {
            on_lane(lane, calls::longest_of_path(calls_of(lane), span, path, &scope.cancel)?)
        }
        Target::Callers { lane, ref functions } => match path_ending_in(calls_of(lane), functions) {
            Some(path) => on_lane(lane, calls::longest_of_path(calls_of(lane), span, path, &scope.cancel)?),
            None => None,
        },
        Target::PathIn { lane, path, span } => {
            on_lane(lane, calls::most_within(calls_of(lane), span, path, &scope.cancel)?)
        }
        Target::Entry { lane, entry } => Some(Item::call(lane, calls_of(lane).call_of_entry(entry as usize))),
        Target::Wait(wait) => scope.analysis.as_ref().and_then(|analysis| waiting_call(trace, analysis, wait)),
        Target::Upstream(wait) => upstream(scope, wait)?,
        Target::Follow { from, to } => message_to_follow(trace, from, to).and_then(|message| {
            let end = message.end(to)?;
            Some(calls::call_at(trace, end.end.site(end.lane)).unwrap_or(Item::Message(message.id)))
        }),
        Target::Neighbour { from, towards, ref lanes } => {
            calls::neighbour(scope, lanes, span, from, towards)?.map(Item::Call)
        }
        Target::Match { ref functions, which } => matching_call(scope, span, functions, which)?.map(Item::Call),
    })
}

fn path_ending_in(calls: &Calls, functions: &[FunctionId]) -> Option<PathId> {
    let shared = |path: PathId| {
        calls
            .ancestors(path)
            .zip(functions.iter().rev())
            .take_while(|(path, function)| path.function == **function)
            .count()
    };
    calls.paths.indices().rev().max_by_key(|&path| shared(path)).filter(|&path| shared(path) > 0)
}

fn picked(scope: &Scope, pick: Pick) -> Result<Option<Item>, Cancelled> {
    let call = || Some(Item::call(pick.lane, calls::displayed_call(scope, pick.lane, pick.level, pick.call_at?)?));
    let mark = || Some(Item::Record(marks_in(scope, pick.lane, pick.mark_in?).max_by_key(|marked| marked.mark)?.id));
    let item = if pick.prefers_mark { mark().or_else(call) } else { call().or_else(mark) };
    scope.cancel.check()?;
    Ok(item)
}

fn matching_call(
    scope: &Scope,
    span: Span,
    functions: &BTreeSet<FunctionId>,
    which: Match,
) -> Result<Option<LaneCall>, Cancelled> {
    let wanted = &calls::wanted_among(scope, functions);
    match which {
        Match::Next { after } => {
            let before_span = span.start.0.checked_sub(1).map(Tick).map(CallPosition::after);
            calls::next(scope, after.as_ref().map(CallPosition::of).or(before_span), wanted)
        }
        Match::Previous { before } => {
            let from = before.as_ref().map_or(CallPosition::after(span.end), CallPosition::of);
            calls::previous(scope, Some(from), wanted)
        }
        Match::Longest => calls::longest(scope, scope.trace.clock.run, wanted),
    }
}
