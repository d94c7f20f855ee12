//! Where MPI starts up and shuts down.

use model::{Call, Function, LaneId, MapItems, Span, Tick};
use store::{Lane, Trace};

const INIT: &[&str] = &["init", "init_thread"];
const FINALIZE: &[&str] = &["finalize"];

fn is_named(function: &Function, names: &[&str]) -> bool {
    function.mpi_operation().is_some_and(|operation| names.contains(&operation.as_str()))
}

pub fn is_init(function: &Function) -> bool {
    is_named(function, INIT)
}

pub fn is_part_of_it(function: &Function) -> bool {
    is_init(function) || is_named(function, FINALIZE)
}

fn calls_named<'a>(
    trace: &'a Trace,
    names: &[&str],
) -> impl Iterator<Item = (LaneId, impl DoubleEndedIterator<Item = Call> + use<'a>)> + use<'a> {
    let wanted = trace.functions.map(|function| is_named(function, names));
    trace.lanes.iter_enumerated().filter_map(move |(id, Lane { calls, .. })| {
        let paths = calls.paths_of(|function| wanted[function]);
        paths.contains(&true).then(|| (id, calls.calls_among(0..calls.ticks().len(), paths)))
    })
}

pub fn finalize_calls(trace: &Trace) -> impl Iterator<Item = (LaneId, Call)> {
    calls_named(trace, FINALIZE).filter_map(|(lane, mut calls)| Some((lane, calls.next_back()?)))
}

pub fn returns_from_init(trace: &Trace) -> impl Iterator<Item = Tick> {
    calls_named(trace, INIT).filter_map(|(_, mut calls)| Some(calls.next()?.span.end))
}

/// From the last return from MPI_Init to the last call of MPI_Finalize, or to the run's ends where they are not recorded.
pub fn after_start_up(trace: &Trace) -> Span {
    let (start, end) = (returns_from_init(trace).max(), finalize_calls(trace).map(|(_, call)| call.span.start).max());
    Span::between(start.unwrap_or(trace.clock.run.start), end.unwrap_or(trace.clock.run.end))
}
