//! Where a row of a table leads on the timeline.

use crate::analysis::WaitRef;
use crate::query::{Item, Scope, function, profile, waiting};
use crate::trace::{FunctionId, LaneId, PathId, Span, Tick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Item(Item),
    Function(FunctionId),
    /// A function that only the second of two compared runs has.
    InSecondRun(FunctionId),
    /// One lane's call path.
    Path(LaneId, PathId),
    /// The call that one of a lane's entries opens or closes.
    Entry(LaneId, u32),
    PathIn(LaneId, PathId, Span),
    Wait(WaitRef),
    /// The call of this function that led to a wait.
    Cause(WaitRef, Option<FunctionId>),
    Place(LaneId, Option<Tick>),
    Nowhere,
}

impl Target {
    /// The item that stands for it in `span`: for many calls, the longest.
    pub fn item(self, scope: &Scope, span: Span) -> Option<Item> {
        match self {
            Target::Item(item) => Some(item),
            Target::Entry(lane, entry) => {
                Some(Item::Call(lane, scope.trace.lanes[lane].calls.call_of_entry(entry as usize)))
            }
            Target::Place(..) | Target::InSecondRun(_) | Target::Nowhere => None,
            Target::PathIn(lane, path, span) => {
                function::most_within(&scope.trace.lanes[lane].calls, span, path).map(|call| Item::Call(lane, call))
            }
            Target::Wait(id) => waiting::waiting_call(&scope.trace, scope.analysis.as_ref()?, id),
            Target::Cause(id, function) => {
                let wait = scope.analysis.as_ref()?.wait(id);
                let (calls, span) =
                    (&scope.trace.lanes[wait.cause].calls, Span { start: wait.since, end: wait.span.end });
                let totals = profile::path_totals(calls, span);
                let path = totals
                    .ids()
                    .filter(|&path| calls.function_of(path) == function)
                    .max_by_key(|&path| totals[path].exclusive)?;
                Target::PathIn(wait.cause, path, span)
                    .item(scope, span)
                    .or_else(|| waiting::awaited_call(&scope.trace, wait))
            }
            Target::Function(id) => {
                function::longest(scope, span, &|own| own == id).map(|(lane, call)| Item::Call(lane, call))
            }
            Target::Path(lane, path) => {
                function::longest_of_path(&scope.trace.lanes[lane].calls, span, path).map(|call| Item::Call(lane, call))
            }
        }
    }
}
