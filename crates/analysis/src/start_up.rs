//! Where MPI starts up and shuts down.

use model::{Call, MapItems, Span};
use store::Trace;

/// The calls of these operations, for each lane.
fn calls_named<'a>(
    trace: &'a Trace,
    operations: &[&str],
) -> impl Iterator<Item = impl DoubleEndedIterator<Item = Call> + use<'a>> + use<'a> {
    let is_wanted = |operation: String| operations.contains(&operation.as_str());
    let wanted = trace.functions.map(|function| function.mpi_operation().is_some_and(is_wanted));
    trace.lanes.iter().map(move |lane| lane.calls.calls_of_paths(lane.calls.paths_of(|function| wanted[function])))
}

/// From the last return from MPI_Init to the last call of MPI_Finalize, or to the run's ends where they are not recorded.
pub fn after_start_up(trace: &Trace) -> Span {
    let start = calls_named(trace, &["init", "init_thread"]).filter_map(|mut calls| Some(calls.next()?.span.end)).max();
    let end = calls_named(trace, &["finalize"]).filter_map(|mut calls| Some(calls.next_back()?.span.start)).max();
    Span::between(start.unwrap_or(trace.clock.run.start), end.unwrap_or(trace.clock.run.end))
}
