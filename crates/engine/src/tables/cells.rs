//! Cells that several tables have.

use std::cell::RefCell;
use std::sync::Arc;

use model::query::Value;
use model::{CommId, FunctionId, LaneId, ProcessId, Tick, Topology};
use rustc_hash::FxHashMap;

use crate::scope::Scope;

/// Text that many rows repeat. Each thread allocates it once, so that threads share no reference count either.
pub fn constant(text: &'static str) -> Value {
    thread_local! {
        static ALLOCATED: RefCell<FxHashMap<&'static str, Arc<str>>> = RefCell::default();
    }
    ALLOCATED.with_borrow_mut(|allocated| Value::Text(allocated.entry(text).or_insert_with(|| text.into()).clone()))
}

pub fn seconds(scope: &Scope, ticks: impl Into<u128>) -> Value {
    Value::Seconds(scope.trace.clock.seconds(ticks))
}

/// For a mean or a weighted sum.
pub fn fractional_seconds(scope: &Scope, ticks: f64) -> Value {
    Value::Seconds(ticks / scope.trace.clock.ticks_per_second as f64)
}

pub fn instant(scope: &Scope, tick: Tick) -> Value {
    Value::Instant(scope.trace.clock.seconds_at(tick))
}

pub fn rank(scope: &Scope, process: Option<ProcessId>) -> Value {
    Value::or_missing(process, |process| Value::Id(scope.trace.processes[process].rank.into()))
}

pub fn rank_of(scope: &Scope, lane: LaneId) -> Value {
    Value::Id(scope.trace.process_of(lane).rank.into())
}

pub fn location(scope: &Scope, lane: LaneId) -> Value {
    Value::Id(scope.trace.lanes[lane].location.id)
}

pub fn function_name(scope: &Scope, function: FunctionId) -> Value {
    Value::Name(scope.trace.functions[function].name.clone())
}

pub fn call_path(scope: &Scope, functions: &[FunctionId]) -> Value {
    Value::Names(functions.iter().map(|&function| scope.trace.functions[function].name.clone()).collect())
}

pub fn comm_id(comm: CommId) -> Value {
    Value::Id(comm.0.into())
}

pub fn comm_name(scope: &Scope, comm: CommId) -> Value {
    match scope.trace.comm(comm) {
        Some(comm) if !comm.name.is_empty() => Value::Text(comm.name.clone()),
        // The ranks that the window adds would make each row cost as much as the communicator is large.
        _ => Value::text(format!("Comm {comm}")),
    }
}
