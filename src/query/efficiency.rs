//! The POP efficiencies, from each process's time outside MPI calls on its main thread.

use rayon::prelude::*;

use super::Scope;
use crate::trace::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Efficiency {
    pub span: Span,
    pub ranks: usize,
    /// In ticks.
    pub mean_useful: f64,
    pub most_useful: u64,
    pub busiest: LaneId,
}

impl Efficiency {
    /// Where nobody does anything useful, nobody does more than the others.
    pub fn load_balance(&self) -> f64 {
        if self.most_useful == 0 { 1.0 } else { self.mean_useful / self.most_useful as f64 }
    }

    pub fn communication(&self) -> f64 {
        self.most_useful as f64 / self.span.ticks() as f64
    }

    pub fn parallel(&self) -> f64 {
        self.load_balance() * self.communication()
    }
}

/// The main threads of the shown processes that run any code.
pub fn main_threads(scope: &Scope) -> Vec<LaneId> {
    let mains = scope.processes.iter().filter_map(|&process| scope.trace.processes[process].lane_ids().next());
    mains.filter(|&lane| scope.trace.lanes[lane].is_thread_with_calls()).collect()
}

/// For each of `parts` equal parts of `span` that is not empty. There are none without a main thread.
pub fn efficiencies(scope: &Scope, span: Span, parts: usize) -> Vec<Efficiency> {
    let (is_mpi, lanes) = (scope.trace.functions.map(Function::is_mpi), main_threads(scope));
    let edge = |nth: usize| span.start.plus((u128::from(span.ticks()) * nth as u128 / parts as u128) as u64);
    let spans: Vec<_> =
        (0..parts).map(|nth| Span { start: edge(nth), end: edge(nth + 1) }).filter(|part| part.ticks() > 0).collect();
    let of_lane = |&lane: &LaneId| {
        let calls = &scope.trace.lanes[lane].calls;
        let in_mpi = calls.paths_within(|function| is_mpi[function]);
        // With only MPI recorded, a rank may well compute before its first event and after its last.
        let records_own_code = calls.paths.iter().any(|path| path.depth == 1 && !is_mpi[path.function]);
        let life = scope.trace.lanes[lane].extent.filter(|_| records_own_code).unwrap_or(span);
        let alive = spans.iter().map(|&part| life.within(part));
        alive.map(|part| part.ticks() - calls.ticks_among(part, &in_mpi)).collect::<Vec<_>>()
    };
    let useful: Vec<_> = lanes.par_iter().map(of_lane).collect();
    let of_part = |(part, &span): (usize, &Span)| {
        let (ticks, &busiest) = useful.iter().zip(&lanes).rev().max_by_key(|(ticks, _)| ticks[part])?;
        let mean_useful = useful.iter().map(|ticks| u128::from(ticks[part])).sum::<u128>() as f64 / lanes.len() as f64;
        Some(Efficiency { span, ranks: lanes.len(), mean_useful, most_useful: ticks[part], busiest })
    };
    spans.iter().enumerate().filter_map(of_part).collect()
}
