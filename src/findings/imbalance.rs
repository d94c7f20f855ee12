//! Ranks or threads that are to blame for waiting, and do spend longer in some function than those that wait.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::words::{capitalised, verb};
use super::*;
use crate::analysis::{Blame, Blamed};
use crate::text;

/// Of the run. Less is not worth a reader's time.
const LEAST_COST: f64 = 0.02;
/// Over the time of those that wait. Less is what jitter gives in a short run.
const LEAST_EXCESS: f64 = 0.06;
/// A function stands for a lane's blame if it holds this much of it.
const MOST_OF_IT: f64 = 0.7;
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

/// The innermost function that holds most of a lane's blame, if one does, and that blame.
fn suspect(calls: &Calls, blamed: &IdVec<PathId, Blamed>) -> (Option<FunctionId>, Blamed) {
    let (mut inclusive, mut by_function) = (blamed.clone(), BTreeMap::<_, (Blamed, u32)>::new());
    for (id, path) in calls.paths.pairs().skip(1).rev() {
        let own = inclusive[id];
        inclusive[path.parent].add(&own);
        if path.recursion == 0 && own.worst.is_some() {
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

/// A lane's ticks in a function and its callees, or in all, without waiting and without other functions of MPI.
fn work(case: &Case, lane: LaneId, function: Option<FunctionId>, is_mpi: &IdVec<FunctionId, bool>) -> f64 {
    let calls = &case.trace.lanes[lane].calls;
    let (inside, in_mpi) = (
        calls.paths_within(|own| Some(own) == function),
        calls.paths_within(|own| is_mpi[own] && Some(own) != function),
    );
    let counts: IdVec<PathId, bool> =
        calls.paths.ids().map(|path| (function.is_none() || inside[path]) && !in_mpi[path]).collect();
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
}

fn slow_ones(
    case: &Case,
    waiting: &Waiting,
    peers: &Peers,
    function: Option<FunctionId>,
    suspects: &BTreeSet<LaneId>,
) -> Vec<Slow> {
    let is_suspect = |party: &Vec<LaneId>| party.iter().any(|lane| suspects.contains(lane));
    if !peers.iter().any(is_suspect) {
        return Vec::new();
    }
    let is_mpi = case.trace.functions.map(Function::is_mpi);
    let measure = |party: &Vec<LaneId>| {
        let waits = party.iter().flat_map(|&lane| case.analysis.lanes[lane].touching(case.span));
        let waited: f64 = waits
            .filter(|(_, wait)| Case::counts(waiting.among_threads, wait))
            .map(|(_, wait)| wait.ticks_in(case.span) as f64)
            .sum();
        // Outside any function only the main thread can be told to work.
        let lanes = party.iter().take(if function.is_some() { party.len() } else { 1 });
        let longest = lanes.map(|&lane| (work(case, lane, function, &is_mpi), lane)).max_by(|a, b| a.0.total_cmp(&b.0));
        (longest.unwrap_or_default(), waited)
    };
    let measured: Vec<_> = peers.par_iter().map(measure).collect();
    let most_waited = measured.iter().map(|(_, waited)| *waited).fold(0.0, f64::max);
    let mut of_victims: Vec<_> =
        measured.iter().filter(|(_, waited)| *waited >= most_waited / 2.0).map(|((ticks, _), _)| *ticks).collect();
    of_victims.sort_by(f64::total_cmp);
    let usual = of_victims[(of_victims.len() - 1) / 2];
    let excesses = || peers.iter().zip(&measured).map(|(party, &((ticks, lane), _))| (party, lane, ticks - usual));
    let most = excesses().filter(|(party, ..)| is_suspect(party)).map(|(.., excess)| excess).fold(0.0, f64::max);
    // Of several that are about as slow, only the last is ever blamed.
    let is_slow = |party, excess: f64| {
        excess >= most * if is_suspect(party) { 0.3 } else { 0.7 }
            && excess >= LEAST_EXCESS * usual
            && case.share(excess) >= LEAST_COST
    };
    let slow = excesses().filter(|&(party, _, excess)| is_slow(party, excess));
    slow.map(|(party, lane, excess)| Slow { lane, party: party.clone(), ticks: usual + excess, usual }).collect()
}

pub fn find(case: &Case, waiting: &mut Waiting, findings: &mut Vec<Finding>) {
    if case.share(waiting.costs.iter().flatten().map(|cost| cost.total()).sum()) < LEAST_COST {
        return;
    }
    let blame: Blame = case.analysis.blame(case.trace, &waiting.costs, case.cancel);
    let mut by_function = BTreeMap::<_, BTreeMap<LaneId, Blamed>>::new();
    for (&lane, blamed) in &blame {
        let (function, blamed) = suspect(&case.trace.lanes[lane].calls, blamed);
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
        .filter(|(cost, ..)| case.share(*cost) >= LEAST_COST && !case.cancel.is_set())
    {
        let most = lanes.values().map(|own| own.cost.total()).fold(0.0, f64::max);
        let suspects = lanes.iter().filter(|(_, own)| own.cost.total() >= most / 10.0).map(|(&lane, _)| lane).collect();
        let slow: Vec<_> =
            groups.iter().flat_map(|peers| slow_ones(case, waiting, peers, function, &suspects)).collect();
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
                findings.push(describe(case, waiting.among_threads, (function, &slow), (blamed, worst), place));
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
    for &lane in &case.scope.lanes {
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

fn describe(
    case: &Case,
    among_threads: bool,
    (function, slow): (Option<FunctionId>, &[Slow]),
    (blamed, worst): (Blamed, WaitRef),
    place: Option<(Option<FunctionId>, WaitKind)>,
) -> Finding {
    let lanes: Vec<_> = slow.iter().map(|own| own.lane).collect();
    let [ticks, usual] =
        [|own: &Slow| own.ticks, |own: &Slow| own.usual].map(|of| slow.iter().map(of).sum::<f64>() / slow.len() as f64);
    let (who, others) = match (among_threads, lanes.as_slice()) {
        (false, _) => (case.ranks(&lanes).0, "the others"),
        (true, &[lane]) => (
            format!("{} of {}", text::shortened(&case.trace.lanes[lane].location.name, 40), case.ranks(&lanes).0),
            "the other threads",
        ),
        (true, _) => (
            format!("{} of {}", text::counted(lanes.len() as u64, "thread"), case.ranks(&lanes).0),
            "the other threads",
        ),
    };
    let (them, subjects) = (if slow.len() == 1 { "it" } else { "them" }, slow.len());
    let waits = format!("wait for {them}{}", case.in_function(place.and_then(|place| place.0)));
    let is_mpi = function.is_some_and(|function| case.trace.functions[function].is_mpi());
    let inside = function.map_or(" outside MPI calls".into(), |function| format!(" in `{}`", case.name(function)));
    let how_much = match ticks / usual {
        factor @ ..2.0 => format!("{:.0}% longer than", (factor - 1.0) * 100.0),
        factor @ ..100.0 => format!("{factor:.1} times as long as"),
        _ => format!("{} longer than", case.duration(ticks - usual)),
    };
    let is_start_up = function.is_some_and(|function| case.name(function).to_lowercase().starts_with("mpi_init"));
    let title = match function.filter(|_| usual == 0.0) {
        _ if is_start_up => {
            format!("{} {} late from MPI_Init, and the others {waits}.", capitalised(&who), verb("return", subjects))
        }
        Some(function) if !is_mpi => {
            format!("Only {who} {} `{}`, and {others} {waits}.", verb("run", subjects), case.name(function))
        }
        _ => format!(
            "{} {} {how_much} {others}{inside}, and they {waits}.",
            capitalised(&who),
            verb(if is_mpi { "spend" } else { "compute" }, subjects)
        ),
    };
    let reach = match (100.0 * blamed.cost.indirect / blamed.cost.total()).round() {
        0.0 => format!("They wait for {them} directly"),
        indirect => format!("{indirect}% of the waiting is for those who waited for {them}"),
    };
    let mostly = place.map(|(_, kind)| format!("; its main kind is \"{}\"", kind.title())).unwrap_or_default();
    let evidence = format!(
        "{}{inside}, against {} for those that wait. {reach}{mostly}.",
        case.duration(ticks),
        case.duration(usual)
    );
    let advice = match (among_threads, usual == 0.0) {
        _ if is_start_up => {
            "This is paid once, and matters only in a short run. A barrier after MPI_Init keeps it out of your own timings."
        }
        _ if is_mpi => "Look at what these ranks send and receive there, and at their place in the network.",
        (true, _) => {
            "Spread the loop's iterations more evenly, for one with schedule(dynamic) or schedule(guided), and check that each thread has a core."
        }
        (false, true) => "Spread this work over the ranks, or let the others go on meanwhile.",
        (false, false) => {
            "Give less work to the slow ranks. If theirs is no more than the others', check their node, pinning and clock rate."
        }
    };
    let kind = if among_threads { "thread_imbalance" } else { "imbalance" };
    Finding {
        kind,
        title,
        ticks: blamed.cost.total(),
        evidence,
        advice,
        lanes,
        worst: case.instance(worst),
        doubts: case.doubts(!among_threads),
    }
}
