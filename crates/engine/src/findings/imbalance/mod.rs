//! Ranks or threads that are to blame for waiting, and do spend longer in some function than those that wait.

mod wording;

use std::collections::{BTreeMap, BTreeSet};

use std::sync::Arc;

use rayon::prelude::*;

use super::*;
use analysis::{Blame, Blamed};

/// Of the run. Less is not worth a reader's time.
const LEAST_COST: f64 = 0.02;
/// Over the time of those that wait. Less is what jitter gives in a short run.
const LEAST_EXCESS: f64 = 0.06;
/// A function stands for a lane's blame if it holds this much of it.
const MOST_OF_IT: f64 = 0.7;
/// Jitter is taken to stay below this in a single step, and to even out with the root of their number.
const MOST_JITTER: f64 = 0.25;
const MOST_SUSPECTS: usize = 4;

/// Those that are compared with each other: ranks, each with all its lanes, or the threads of one rank.
type Peers = Vec<Vec<LaneId>>;

fn peer_groups(case: &Case, among_threads: bool) -> Vec<Peers> {
    let trace = case.trace;
    let has_calls = |&lane: &LaneId| !trace.lanes[lane].calls.ticks().is_empty();
    let threads = |process: &Process| {
        process.lane_ids().filter(|&lane| trace.lanes[lane].is_thread_with_calls()).map(|lane| vec![lane]).collect()
    };
    let ranks = || {
        trace
            .processes
            .iter()
            .map(|process| process.lane_ids().filter(has_calls).collect::<Vec<_>>())
            .filter(|lanes| !lanes.is_empty())
    };
    if among_threads { trace.processes.iter().map(threads).collect() } else { vec![ranks().collect()] }
}

/// Functions in which threads can be compared. A worker's stack lacks the calls around its parallel region.
fn shared_by_threads(trace: &Trace) -> IndexVec<FunctionId, bool> {
    let mut is_shared = trace.functions.map(|_| false);
    for (_, worker) in trace.lanes.iter_enumerated().filter(|&(lane, _)| trace.main_lane_of(lane) != lane) {
        worker.calls.paths.iter().skip(1).for_each(|path| is_shared[path.function] = true);
    }
    is_shared
}

/// The innermost function that holds most of a lane's blame, if one does, and that blame.
fn suspect(
    calls: &Calls,
    blamed: &IndexVec<PathId, Blamed>,
    compared: &IndexVec<FunctionId, bool>,
) -> (Option<FunctionId>, Blamed) {
    let is_compared = calls.paths_within(|function| compared[function]);
    let (mut inclusive, mut by_function) = (blamed.clone(), BTreeMap::<_, (Blamed, u32)>::new());
    for (id, path) in calls.paths.iter_enumerated().skip(1).rev() {
        let own = inclusive[id];
        inclusive[path.parent].add(&own);
        if path.recursion == 0 && is_compared[id] && own.worst.is_some() {
            let (sum, depth) = by_function.entry(path.function).or_default();
            sum.add(&own);
            *depth = path.depth.max(*depth);
        }
    }
    let whole = inclusive[PathId::ROOT];
    let holding_most =
        by_function.into_iter().filter(|(_, (sum, _))| sum.cost.total() >= MOST_OF_IT * whole.cost.total());
    holding_most
        .max_by_key(|(_, (_, depth))| *depth)
        .map_or((None, whole), |(function, (sum, _))| (Some(function), sum))
}

/// A lane's ticks in a function and its callees, or in all `compared` ones, without waiting and without other functions of MPI.
fn work(
    case: &Case,
    lane: LaneId,
    function: Option<FunctionId>,
    [is_mpi, compared]: [&IndexVec<FunctionId, bool>; 2],
) -> f64 {
    if case.scope.cancel.is_set() {
        return 0.0;
    }
    let calls = &case.trace.lanes[lane].calls;
    let (inside, in_mpi) = (
        calls.paths_within(|own| function.map_or(compared[own], |function| own == function)),
        calls.paths_within(|own| is_mpi[own] && Some(own) != function),
    );
    let mut counts: IndexVec<PathId, bool> = calls.paths.indices().map(|path| inside[path] && !in_mpi[path]).collect();
    counts[PathId::ROOT] = function.is_none() && !compared.raw.contains(&false);
    let waits = case.analysis.lanes[lane]
        .touching(case.span)
        .filter(|(_, wait)| counts[calls.stack_after(wait.entries as usize)]);
    (calls.ticks_among(case.span, &counts) as f64 - waits.map(|(_, wait)| wait.ticks_in(case.span) as f64).sum::<f64>())
        .max(0.0)
}

/// One who takes longer: on which lane, for how many ticks, and the usual ticks of those that wait.
struct Slow {
    lane: LaneId,
    party: Vec<LaneId>,
    ticks: f64,
    usual: f64,
    /// A lane of each peer that is not slow, with its ticks.
    rest: Arc<[(LaneId, f64)]>,
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut sorted: Vec<_> = values.collect();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2]
}

/// How far the largest of so many values lies above the small ones, if they all scatter normally.
fn widest_scatter(values: &[f64]) -> f64 {
    const SIGMA_PER_DEVIATION: f64 = 1.4826;
    let middle = median(values.iter().copied());
    let sigma = SIGMA_PER_DEVIATION * median(values.iter().map(|value| (value - middle).abs()));
    sigma * (2.5 + (2.0 * (values.len() as f64).ln()).sqrt())
}

fn slow_ones(
    case: &Case,
    waiting: &Waiting,
    peers: &Peers,
    (function, compared): (Option<FunctionId>, &IndexVec<FunctionId, bool>),
    suspects: &BTreeSet<LaneId>,
) -> Vec<Slow> {
    let is_suspect = |party: &Vec<LaneId>| party.iter().any(|lane| suspects.contains(lane));
    if !peers.iter().any(is_suspect) {
        return Vec::new();
    }
    let is_mpi = case.trace.functions.map(Function::is_mpi);
    let measure = |party: &Vec<LaneId>| {
        let of_lanes = party.iter().map(|&lane| case.waited(waiting.among_threads, lane));
        let waited = of_lanes.fold((0.0, 0), |sum, own| (sum.0 + own.0, own.1.max(sum.1)));
        // Outside any function only the main thread can be told to work.
        let lanes = party.iter().take(if function.is_some() { party.len() } else { 1 });
        let longest = lanes
            .map(|&lane| (work(case, lane, function, [&is_mpi, compared]), lane))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        (longest.unwrap_or_default(), waited)
    };
    let measured: Vec<_> = peers.par_iter().map(measure).collect();
    let (most_waited, steps) = measured.iter().fold((0.0, 1), |most, (_, own)| (own.0.max(most.0), own.1.max(most.1)));
    let usual =
        median(measured.iter().filter(|(_, waited)| waited.0 >= most_waited / 2.0).map(|((ticks, _), _)| *ticks));
    let noise = (MOST_JITTER * usual / (steps as f64).sqrt())
        .min(widest_scatter(&measured.iter().map(|((ticks, _), _)| *ticks).collect::<Vec<_>>()));
    let excesses = || peers.iter().zip(&measured).map(|(party, &((ticks, lane), _))| (party, lane, ticks - usual));
    let most = excesses().filter(|(party, ..)| is_suspect(party)).map(|(.., excess)| excess).fold(0.0, f64::max);
    // Of several that are about as slow, only the last is ever blamed.
    let is_slow = |party, excess: f64| {
        excess >= most * if is_suspect(party) { 0.3 } else { 0.7 }
            && excess >= noise.max(LEAST_EXCESS * usual)
            && case.share(excess) >= LEAST_COST
    };
    let (slow, rest): (Vec<_>, Vec<_>) = excesses().partition(|&(party, _, excess)| is_slow(party, excess));
    let rest: Arc<[_]> = rest.into_iter().map(|(_, lane, excess)| (lane, usual + excess)).collect();
    let one = |(party, lane, excess): (&Vec<_>, _, f64)| Slow {
        lane,
        party: party.clone(),
        ticks: usual + excess,
        usual,
        rest: rest.clone(),
    };
    slow.into_iter().map(one).collect()
}

pub fn find(case: &Case, waiting: &mut Waiting, findings: &mut Vec<Finding>) {
    if case.share(waiting.costs.iter().flatten().map(|cost| cost.total()).sum()) < LEAST_COST {
        return;
    }
    let blame: Blame = case.analysis.blame(case.trace, &waiting.costs, &case.scope.cancel);
    let compared =
        if waiting.among_threads { shared_by_threads(case.trace) } else { case.trace.functions.map(|_| true) };
    let mut by_function = BTreeMap::<_, BTreeMap<LaneId, Blamed>>::new();
    for (&lane, blamed) in &blame {
        let (function, blamed) = suspect(&case.trace.lanes[lane].calls, blamed, &compared);
        by_function.entry(function).or_default().insert(lane, blamed);
    }
    let mut ranked: Vec<_> = by_function
        .into_iter()
        .map(|(function, lanes)| (lanes.values().map(|own| own.cost.total()).sum::<f64>(), function, lanes))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (groups, origins) =
        (peer_groups(case, waiting.among_threads), std::cell::LazyCell::new(|| case.analysis.origins()));
    for (_, function, lanes) in ranked
        .into_iter()
        .take(MOST_SUSPECTS)
        .filter(|(cost, ..)| case.share(*cost) >= LEAST_COST && !case.scope.cancel.is_set())
    {
        let most = lanes.values().map(|own| own.cost.total()).fold(0.0, f64::max);
        let suspects = lanes.iter().filter(|(_, own)| own.cost.total() >= most / 10.0).map(|(&lane, _)| lane).collect();
        let slow: Vec<_> =
            groups.iter().flat_map(|peers| slow_ones(case, waiting, peers, (function, &compared), &suspects)).collect();
        if case.scope.cancel.is_set() {
            return;
        }
        let (guilty, mut blamed): (BTreeSet<_>, _) =
            (slow.iter().flat_map(|own| &own.party).copied().collect(), Blamed::default());
        guilty.iter().filter_map(|lane| lanes.get(lane)).for_each(|own| blamed.add(own));
        let Some((_, worst)) = blamed.worst.filter(|_| case.share(blamed.cost.total()) >= LEAST_COST) else { continue };
        guilty.iter().for_each(|&lane| waiting.is_explained[lane] = true);
        match explanation(case, function, &slow)
            .and_then(|kind| findings.iter_mut().find(|finding| finding.kind == kind))
        {
            Some(finding) => finding.ticks = finding.ticks.max(blamed.cost.total()),
            None => {
                let place = where_they_wait(case, waiting, |id| guilty.contains(&origins[id.lane][id.index as usize]));
                let among_threads = waiting.among_threads;
                findings.push(wording::Verdict { among_threads, function, slow, blamed, worst, place }.finding(case));
            }
        }
    }
}

/// The kind of finding that would already say why these are slow.
fn explanation(case: &Case, function: Option<FunctionId>, slow: &[Slow]) -> Option<&'static str> {
    let is_flushing = |own: &Slow| {
        overheads::flushes(case, own.lane).map(|span| span.ticks() as f64).sum::<f64>() >= (own.ticks - own.usual) / 2.0
    };
    let is_in_mpi = function.is_some_and(|function| case.trace.functions[function].is_mpi());
    if slow.iter().all(is_flushing) {
        Some(overheads::BUFFER_FLUSHES)
    } else {
        is_in_mpi.then_some(overheads::SMALL_MESSAGES)
    }
}

/// The function and the kind with the most of the `wanted` waiting.
fn where_they_wait(
    case: &Case,
    waiting: &Waiting,
    wanted: impl Fn(WaitRef) -> bool,
) -> Option<(Option<FunctionId>, WaitKind)> {
    let mut sums = BTreeMap::<_, f64>::new();
    for &lane in &case.scope.shown.lanes {
        for (_, wait) in case
            .scope
            .waits(lane, case.span)
            .filter(|&(id, wait)| Case::counts(waiting.among_threads, wait) && wanted(id))
        {
            let place = (case.trace.lanes[lane].calls.function_after(wait.entries), wait.kind);
            *sums.entry(place).or_default() += wait.ticks_in(case.span) as f64 * waiting.weights[lane];
        }
    }
    sums.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| place)
}
