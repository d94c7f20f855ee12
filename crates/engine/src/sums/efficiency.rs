//! The POP efficiencies, from each thread's useful time and a replay with free transfers.

use analysis::{Activity, Analysis, Savings, Script};
use model::query::{Efficiencies, Efficiency, ThreadEfficiency};
use model::{Cancelled, FunctionId, IndexVec, LaneId, MapItems, PathId, Span, Topology, WaitKind};
use rayon::prelude::*;

use crate::scope::Scope;

/// A thread's time outside MPI and SHMEM calls, and outside polling.
struct UsefulTime<'a> {
    scope: &'a Scope,
    lane: LaneId,
    is_communicating: IndexVec<PathId, bool>,
    /// When the thread runs, if that is known.
    life: Option<Span>,
}

impl<'a> UsefulTime<'a> {
    fn new(scope: &'a Scope, lane: LaneId, communicates: &IndexVec<FunctionId, bool>) -> Self {
        let recorded = &scope.trace.lanes[lane];
        // With only MPI recorded, a rank may well compute before its first event and after its last.
        let records_user_code = recorded.calls.paths.iter().any(|path| path.depth == 1 && !communicates[path.function]);
        UsefulTime {
            scope,
            lane,
            is_communicating: recorded.calls.paths_within(|function| communicates[function]),
            life: recorded.extent.filter(|_| records_user_code && scope.trace.main_lane_of(lane) == lane),
        }
    }

    fn ticks_in(&self, span: Span) -> u64 {
        let calls = &self.scope.trace.lanes[self.lane].calls;
        let outside_calls = |span: Span| span.ticks() - calls.ticks_among(span, &self.is_communicating);
        let alive = self.life.map_or(span, |life| life.within(span));
        let waits = self.scope.analysis.iter().flat_map(|analysis| analysis.lanes[self.lane].waits.touching(alive));
        let polling = waits.filter(|(_, wait)| wait.kind() == WaitKind::Polling);
        outside_calls(alive).saturating_sub(polling.map(|(_, wait)| outside_calls(wait.span.within(alive))).sum())
    }

    /// The ticks that are useful as a rank's, but not as a thread's: in the OpenMP runtime, at locks, or without work.
    fn lost_to_threading(&self, analysis: &Analysis, span: Span) -> f64 {
        let trace = &self.scope.trace;
        let paths = analysis.call_paths.of_lane[self.lane].iter().zip(&self.is_communicating);
        let in_runtime = paths.map(|(&path, &is_communicating)| {
            !is_communicating && analysis.call_paths.nodes[path].activity == Activity::ThreadRuntime
        });
        let in_runtime = in_runtime.collect();
        let ticks_in_runtime = |span| trace.lanes[self.lane].calls.ticks_among(span, &in_runtime) as f64;
        let team = &analysis.teams[trace.location(self.lane).process];
        let idle = &analysis.lanes[self.lane].idle;
        let mut lost = match team.is_outstayed_by(self.lane) {
            true => idle.gaps_in(span).map(ticks_in_runtime).sum(),
            false => ticks_in_runtime(span),
        };
        if trace.main_lane_of(self.lane) == self.lane {
            lost += team.forks.within(span);
        }
        lost + idle.within(span)
    }
}

/// The main threads of the shown processes that run any code.
pub fn main_threads(scope: &Scope) -> Vec<LaneId> {
    let mains = scope.shown.processes.iter().filter_map(|&process| scope.trace.processes[process].main_lane());
    mains.filter(|&lane| scope.trace.lanes[lane].is_thread_with_calls()).collect()
}

pub fn efficiencies(scope: &Scope, question: &Efficiencies) -> Result<Vec<Efficiency>, Cancelled> {
    let trace = &*scope.trace;
    let whole = question.subject.span;
    let with_parts = std::iter::once(whole).chain(equal_parts(whole, question.parts));
    let spans: Vec<_> = with_parts.filter(|span| span.ticks() > 0).collect();
    let communicates = trace.functions.map(|function| function.is_mpi() || function.is_shmem());
    let lanes = scope.shown.processes.iter().flat_map(|&process| trace.processes[process].lane_ids());
    let threads: Vec<_> = lanes.filter(|&lane| trace.lanes[lane].is_thread_with_calls()).collect();
    let threads: Vec<_> = threads.into_par_iter().map(|lane| UsefulTime::new(scope, lane, &communicates)).collect();
    let free_transfers = scope.analysis.as_deref().map(|analysis| {
        let mut is_transfer =
            analysis.call_paths.nodes.map(|node| node.function.is_some_and(|function| communicates[function]));
        for (path, node) in analysis.call_paths.nodes.iter_enumerated() {
            is_transfer[path] |= is_transfer[node.parent];
        }
        Savings::in_paths(analysis, |_, path| is_transfer[path])
    });
    let of_spans = spans.into_par_iter().map(|span| efficiency(scope, &threads, free_transfers.as_ref(), span));
    Ok(of_spans.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn equal_parts(span: Span, parts: usize) -> impl Iterator<Item = Span> {
    let edge = move |index: usize| span.start.plus((u128::from(span.ticks()) * index as u128 / parts as u128) as u64);
    (0..parts).map(move |index| Span { start: edge(index), end: edge(index + 1) })
}

struct Load<'a> {
    thread: &'a UsefulTime<'a>,
    useful: u64,
}

fn efficiency(
    scope: &Scope,
    threads: &[UsefulTime],
    free_transfers: Option<&Savings>,
    span: Span,
) -> Result<Option<Efficiency>, Cancelled> {
    scope.cancel.check()?;
    let loads: Vec<_> = threads.par_iter().map(|thread| Load { thread, useful: thread.ticks_in(span) }).collect();
    let mains: Vec<_> =
        loads.iter().filter(|load| scope.trace.main_lane_of(load.thread.lane) == load.thread.lane).collect();
    // Of several that are as busy, the first.
    let Some(busiest) = mains.iter().rev().max_by_key(|load| load.useful) else { return Ok(None) };
    let all_useful: u128 = mains.iter().map(|load| u128::from(load.useful)).sum();
    let mut efficiency = Efficiency {
        span,
        ranks: mains.len(),
        mean_useful: all_useful as f64 / mains.len() as f64,
        most_useful: busiest.useful,
        busiest: busiest.thread.lane,
        ideal: None,
        threads: None,
    };
    if let Some((analysis, free_transfers)) = scope.analysis.as_deref().zip(free_transfers) {
        let sooner =
            Script { trace: &scope.trace, analysis, savings: free_transfers, cancel: &scope.cancel }.gain(span)?;
        efficiency.ideal = Some((span.ticks() as f64 - sooner).max(busiest.useful as f64));
        let useful = |load: &Load| (load.useful as f64 - load.thread.lost_to_threading(analysis, span)).max(0.0);
        let mean_useful = loads.iter().map(useful).sum::<f64>() / loads.len() as f64;
        efficiency.threads = Some(ThreadEfficiency { threads: loads.len(), mean_useful });
    }
    Ok(Some(efficiency))
}
