//! From a wait to the call that caused it.

use analysis::Comparison;
use model::{Cancelled, Item, WaitRef};

use crate::calls::most_within;
use crate::scope::Scope;
use crate::waits::{awaited_call, waiting_call};

/// One step up a chain: to the wait that made the cause late, or else to its call that took longer than the waiter's.
/// There is none without the analysis.
pub fn upstream(scope: &Scope, id: WaitRef) -> Result<Option<Item>, Cancelled> {
    let Some(analysis) = &scope.analysis else { return Ok(None) };
    if let Some(call) = analysis.upstream(id).and_then(|earlier| waiting_call(&scope.trace, analysis, earlier)) {
        return Ok(Some(call));
    }
    let wait = analysis.wait(id);
    let path = Comparison::new(&scope.trace, analysis).delaying_path(id);
    let calls = &scope.trace.lanes[wait.cause].calls;
    let call = match analysis.call_paths.on_lane(wait.cause, path) {
        Some(stack) => most_within(calls, analysis.delay_behind(id).span, stack, &scope.cancel)?,
        None => None,
    };
    Ok(call.map(|call| Item::call(wait.cause, call)).or_else(|| awaited_call(&scope.trace, wait)))
}
