//! From a wait to the calls that caused it. There are none without the analysis.

use analysis::Wait;
use model::{Cancelled, FunctionId, Item, PathId, Span, WaitRef};

use crate::calls::most_within;
use crate::scope::Scope;
use crate::sums::path_totals;
use crate::waits::{awaited_call, waiting_call};

/// From when the waiter and its cause were last in step until the cause came.
fn lead_up(wait: &Wait) -> Span {
    Span { start: wait.since, end: wait.span.end }
}

/// The cause's call of that path with the most time before the wait's end, or else the call in which it came at last.
fn call_of_cause(scope: &Scope, wait: &Wait, path: PathId) -> Result<Option<Item>, Cancelled> {
    let call = most_within(&scope.trace.lanes[wait.cause].calls, lead_up(wait), path, &scope.cancel)?;
    Ok(call.map(|call| Item::call(wait.cause, call)).or_else(|| awaited_call(&scope.trace, wait)))
}

/// Without a function, it means the time outside any call.
pub fn call_leading_to(scope: &Scope, id: WaitRef, function: Option<FunctionId>) -> Result<Option<Item>, Cancelled> {
    let Some(analysis) = &scope.analysis else { return Ok(None) };
    let wait = analysis.wait(id);
    let calls = &scope.trace.lanes[wait.cause].calls;
    let totals = path_totals(calls, lead_up(wait));
    let of_function = totals.indices().filter(|&path| calls.function_of(path) == function);
    match of_function.max_by_key(|&path| totals[path].exclusive) {
        Some(path) => call_of_cause(scope, wait, path),
        None => Ok(None),
    }
}

/// One step up a chain: to the wait that made the cause late, or else to its call that took longer than the waiter's.
pub fn upstream(scope: &Scope, id: WaitRef) -> Result<Option<Item>, Cancelled> {
    let Some(analysis) = &scope.analysis else { return Ok(None) };
    match analysis.upstream(id).and_then(|earlier| waiting_call(&scope.trace, analysis, earlier)) {
        Some(call) => Ok(Some(call)),
        None => call_of_cause(scope, analysis.wait(id), analysis.delaying_path(&scope.trace, id)),
    }
}
