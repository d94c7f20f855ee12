//! The POP efficiencies, from each process's time outside MPI calls on its main thread.

use model::query::{Efficiencies, Efficiency};
use model::{Cancelled, Function, FunctionId, IndexVec, LaneId, MapItems, PathId, Span};
use rayon::prelude::*;
use store::{Calls, Lane};

use crate::scope::Scope;

/// A thread's time outside MPI calls. It is the one rule, for the efficiencies and for the findings.
pub struct UsefulTime<'a> {
    calls: &'a Calls,
    in_mpi: IndexVec<PathId, bool>,
    /// When the thread runs, if that is known.
    life: Option<Span>,
}

impl<'a> UsefulTime<'a> {
    pub fn new(lane: &'a Lane, is_mpi: &IndexVec<FunctionId, bool>) -> Self {
        let calls = &lane.calls;
        // With only MPI recorded, a rank may well compute before its first event and after its last.
        let records_user_code = calls.paths.iter().any(|path| path.depth == 1 && !is_mpi[path.function]);
        UsefulTime {
            calls,
            in_mpi: calls.paths_within(|function| is_mpi[function]),
            life: lane.extent.filter(|_| records_user_code),
        }
    }

    pub fn calls_mpi(&self) -> bool {
        self.in_mpi.raw.contains(&true)
    }

    pub fn ticks_in(&self, span: Span) -> u64 {
        let alive = self.life.map_or(span, |life| life.within(span));
        alive.ticks() - self.calls.ticks_among(alive, &self.in_mpi)
    }
}

/// The main threads of the shown processes that run any code.
pub fn main_threads(scope: &Scope) -> Vec<LaneId> {
    let mains = scope.shown.processes.iter().filter_map(|&process| scope.trace.processes[process].main_lane());
    mains.filter(|&lane| scope.trace.lanes[lane].is_thread_with_calls()).collect()
}

pub fn efficiencies(scope: &Scope, question: &Efficiencies) -> Result<Vec<Efficiency>, Cancelled> {
    let whole = question.subject.span;
    let with_parts = std::iter::once(whole).chain(equal_parts(whole, question.parts));
    let spans: Vec<_> = with_parts.filter(|span| span.ticks() > 0).collect();
    let is_mpi = scope.trace.functions.map(Function::is_mpi);
    let of_lane = |lane: LaneId| {
        scope.cancel.check()?;
        let useful = UsefulTime::new(&scope.trace.lanes[lane], &is_mpi);
        Ok(ThreadLoad { lane, useful: spans.iter().map(|&span| useful.ticks_in(span)).collect() })
    };
    let loads = main_threads(scope).into_par_iter().map(of_lane).collect::<Result<Vec<_>, Cancelled>>()?;
    let of_span = |(index, &span)| scope.cancel.check().map(|()| efficiency(&loads, index, span)).transpose();
    spans.iter().enumerate().filter_map(of_span).collect()
}

struct ThreadLoad {
    lane: LaneId,
    /// Ticks in each span.
    useful: Vec<u64>,
}

fn equal_parts(span: Span, parts: usize) -> impl Iterator<Item = Span> {
    let edge = move |index: usize| span.start.plus((u128::from(span.ticks()) * index as u128 / parts as u128) as u64);
    (0..parts).map(move |index| Span { start: edge(index), end: edge(index + 1) })
}

fn efficiency(loads: &[ThreadLoad], index: usize, span: Span) -> Option<Efficiency> {
    // Of several that are as busy, the first.
    let busiest = loads.iter().rev().max_by_key(|load| load.useful[index])?;
    let all_useful: u128 = loads.iter().map(|load| u128::from(load.useful[index])).sum();
    Some(Efficiency {
        span,
        ranks: loads.len(),
        mean_useful: all_useful as f64 / loads.len() as f64,
        most_useful: busiest.useful[index],
        busiest: busiest.lane,
    })
}
