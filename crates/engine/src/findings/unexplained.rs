//! Losses that the totals show, though the trace has no waiting to explain them: it may lack the records.

use rayon::prelude::*;

use super::words::{capitalised, verb};
use super::*;
use crate::calls;
use crate::sums::UsefulTime;
use analysis::start_up;

/// A lane's ticks in each function of MPI, without its waiting.
fn busy_in_mpi(case: &Case, lane: LaneId, counts: &IndexVec<FunctionId, bool>) -> Vec<(FunctionId, f64)> {
    if case.scope.cancel.is_set() {
        return Vec::new();
    }
    let calls = &case.trace.lanes[lane].calls;
    let (inside, mut ticks) = (calls.paths_of(|function| counts[function]), calls.paths.map(|_| 0.0));
    calls.time_by_path(case.span, calls.entries_in(case.span), &mut |path, more| ticks[path] += more as f64);
    // Most runs are far below the threshold, and need no look at their waits.
    if case.share(ticks.iter_enumerated().filter(|(path, _)| inside[*path]).map(|(_, ticks)| ticks).sum())
        < LEAST_IN_MPI
    {
        return Vec::new();
    }
    for (_, wait) in case.analysis.lanes[lane].touching(case.span) {
        ticks[calls.stack_after(wait.entries as usize)] -= wait.ticks_in(case.span) as f64;
    }
    ticks
        .iter_enumerated()
        .filter(|(path, _)| inside[*path])
        .map(|(path, ticks)| (calls.paths[path].function, ticks.max(0.0)))
        .collect()
}

const LEAST_IN_MPI: f64 = 0.5;

pub fn communication(case: &Case) -> Option<Finding> {
    let (trace, lanes) = (case.trace, sums::main_threads(case.scope));
    let counts =
        trace.functions.map(|function| case.scope.shows_mpi && function.is_mpi() && !start_up::is_part_of_it(function));
    let of_lanes: Vec<_> = lanes.par_iter().map(|&lane| busy_in_mpi(case, lane, &counts)).collect();
    // What a rank has beyond the least may be waiting that was not recorded.
    let least = of_lanes.iter().map(|own| own.iter().map(|(_, ticks)| ticks).sum()).reduce(f64::min);
    let (ticks, mut means) = (least.filter(|&ticks| case.share(ticks) >= LEAST_IN_MPI)?, trace.functions.map(|_| 0.0));
    of_lanes.into_iter().flatten().for_each(|(function, ticks)| means[function] += ticks / lanes.len() as f64);
    let (leading, &most) = means.iter_enumerated().max_by(|a, b| a.1.total_cmp(b.1))?;
    let LaneCall { lane, call } = calls::longest(case.scope, case.span, &|function| function == leading).ok()??;
    let name = case.name(leading);
    Some(Finding {
        kind: "communication".into(),
        title: format!(
            "MPI itself takes at least {:.0}% of each rank's time, most of all in {name}.",
            (100.0 * case.share(ticks)).floor()
        ),
        ticks,
        evidence: format!(
            "An average rank spends {} in {name} for which the trace shows no late partner.",
            case.duration(most)
        ),
        advice: "Give each rank more work, send less, or overlap transfers with computation. Check that each rank has a core of its own, and that the fast network is used.".into(),
        lanes,
        worst: Instance { lane, span: call.span, item: Some(Item::call(lane, call)) },
        doubts: case.doubts(true),
    })
}

pub fn load_imbalance(case: &Case) -> Option<Finding> {
    const LEAST_COST: f64 = 0.12;
    let is_mpi = case.trace.functions.map(Function::is_mpi);
    let outside_mpi = |&lane: &LaneId| {
        let useful = UsefulTime::new(&case.trace.lanes[lane], &is_mpi);
        (useful.calls_mpi() && !case.scope.cancel.is_set()).then(|| (lane, useful.ticks_in(case.span) as f64))
    };
    let useful: Vec<_> = sums::main_threads(case.scope).par_iter().filter_map(outside_mpi).collect();
    let &(busiest, most) = useful.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let mean = useful.iter().map(|(_, ticks)| ticks).sum::<f64>() / useful.len() as f64;
    let ticks = Some(most - mean).filter(|&ticks| case.share(ticks) >= LEAST_COST)?;
    let lanes: Vec<_> = useful.iter().filter(|(_, own)| *own >= mean + 0.7 * ticks).map(|(lane, _)| *lane).collect();
    let (who, ranks) = case.ranks(&lanes);
    Some(Finding {
        kind: "load_imbalance".into(),
        title: format!(
            "{} {} {:.0}% longer than the average rank.",
            capitalised(&who),
            verb("compute", ranks),
            100.0 * ticks / mean
        ),
        ticks,
        evidence: format!(
            "Up to {} outside MPI calls, against {} on average. The trace does not show where the others wait.",
            case.duration(most),
            case.duration(mean)
        ),
        advice: "Compare the ranks in the profile, to see which function differs, and spread that work more evenly."
            .into(),
        lanes,
        worst: Instance { lane: busiest, span: case.span, item: None },
        doubts: case.doubts(true),
    })
}
