//! The waiting that no slow rank explains, by the kind of wait at the head of its chains.

use std::collections::BTreeMap;

use super::words::{capitalised, verb};
use super::*;
use model::text;

/// Of the run. Jitter alone costs a few percent, but it is spread over all ranks.
const LEAST_SPREAD_COST: f64 = 0.12;
const LEAST_CONCENTRATED_COST: f64 = 0.05;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pattern {
    Chain,
    LateSender,
    LateReceiver,
    LateRoot,
    TakingTurns,
}

#[derive(Default)]
struct Tally {
    ticks: f64,
    waits: u64,
    by_cause: BTreeMap<LaneId, f64>,
    by_waiter: BTreeMap<LaneId, f64>,
    by_function: BTreeMap<Option<FunctionId>, f64>,
    /// The longest wait, with its ticks.
    worst: Option<(u64, WaitRef)>,
}

/// The fewest that hold most of the ticks, in order.
fn leaders<K: Copy + Ord>(ticks: &BTreeMap<K, f64>) -> Vec<K> {
    let (mut ranked, mut left): (Vec<_>, f64) = (ticks.iter().collect(), 0.8 * ticks.values().sum::<f64>());
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    let is_needed = |(_, ticks): &(&K, &f64)| {
        left -= **ticks;
        left + **ticks > 0.0
    };
    ranked.into_iter().take_while(is_needed).map(|(key, _)| *key).collect()
}

/// The waits from this one up its chain, as long as each is on a new lane and overlaps the one before.
fn chain(case: &Case, id: WaitRef) -> impl Iterator<Item = WaitRef> {
    let mut seen = rustc_hash::FxHashSet::from_iter([id.lane]);
    std::iter::successors(Some(id), |&id| case.analysis.concurrent_upstream(id))
        .take_while(move |&id| seen.insert(case.analysis.wait(id).cause))
}

/// For each wait, whether it is one of three or more in a row.
fn chained(case: &Case) -> IndexVec<LaneId, Vec<bool>> {
    const SHORTEST: usize = 3;
    let mut is_chained = case.analysis.lanes.map(|own| vec![false; own.waits.len()]);
    let has_two_more = |&id: &WaitRef| {
        case.analysis.concurrent_upstream(id).and_then(|next| case.analysis.concurrent_upstream(next)).is_some()
    };
    for id in case
        .scope
        .shown
        .lanes
        .iter()
        .flat_map(|&lane| case.scope.waits(lane, case.span))
        .map(|(id, _)| id)
        .filter(has_two_more)
    {
        let links: Vec<_> = chain(case, id).take(SHORTEST).collect();
        links
            .iter()
            .filter(|_| links.len() == SHORTEST)
            .for_each(|link| is_chained[link.lane][link.index as usize] = true);
    }
    is_chained
}

pub fn find(case: &Case, waiting: &Waiting, findings: &mut Vec<Finding>) {
    let unexplained = || {
        let of_lane = |lane: LaneId| {
            (0..).zip(&waiting.costs[lane]).map(move |(index, cost)| (WaitRef { lane, index }, cost.total()))
        };
        waiting
            .costs
            .indices()
            .flat_map(of_lane)
            .until_cancelled(&case.scope.cancel)
            .filter(|&(id, cost)| cost > 0.0 && !waiting.is_explained[case.analysis.wait(id).cause])
    };
    if case.share(unexplained().map(|(_, cost)| cost).sum()) < LEAST_CONCENTRATED_COST {
        return;
    }
    let (is_chained, mut tallies) = (chained(case), BTreeMap::<Pattern, Tally>::new());
    for (id, cost) in unexplained() {
        let wait = case.analysis.wait(id);
        let pattern = match wait.kind {
            _ if waiting.among_threads => Pattern::TakingTurns,
            _ if is_chained[id.lane][id.index as usize] => Pattern::Chain,
            WaitKind::LateSender | WaitKind::Probe => Pattern::LateSender,
            WaitKind::LateReceiver => Pattern::LateReceiver,
            WaitKind::LateBroadcast => Pattern::LateRoot,
            _ => Pattern::TakingTurns,
        };
        let tally = tallies.entry(pattern).or_default();
        (tally.ticks, tally.waits, tally.worst) =
            (tally.ticks + cost, tally.waits + 1, tally.worst.max(Some((wait.ticks_in(case.span), id))));
        *tally.by_cause.entry(wait.cause).or_default() += cost;
        *tally.by_waiter.entry(id.lane).or_default() += cost;
        *tally.by_function.entry(case.trace.lanes[id.lane].calls.function_after(wait.entries)).or_default() += cost;
    }
    findings
        .extend(tallies.iter().filter_map(|(&pattern, tally)| describe(case, waiting.among_threads, pattern, tally)));
}

fn describe(case: &Case, among_threads: bool, pattern: Pattern, tally: &Tally) -> Option<Finding> {
    let (mut lanes, (longest, worst)) = (leaders(&tally.by_cause), tally.worst?);
    let ((causes, cause_count), (waiters, waiter_count)) = (case.ranks(&lanes), case.ranks(&leaders(&tally.by_waiter)));
    let is_concentrated = pattern != Pattern::TakingTurns && 4 * cause_count <= case.trace.processes.len();
    if case.share(tally.ticks) < if is_concentrated { LEAST_CONCENTRATED_COST } else { LEAST_SPREAD_COST } {
        return None;
    }
    let place = case.in_function(*leaders(&tally.by_function).first()?);
    let waits = format!("{} {}{place}", capitalised(&waiters), verb("wait", waiter_count));
    let mut evidence = format!(
        "{} at the head of the chains, the longest of {}.",
        text::counted(tally.waits, "wait"),
        case.duration(longest as f64)
    );
    let (kind, title, advice) = match pattern {
        Pattern::Chain => {
            let links: Vec<_> = chain(case, worst).collect();
            lanes = links.iter().flat_map(|&link| [link.lane, case.analysis.wait(link).cause]).chain(lanes).collect();
            evidence += &format!(
                " That one ends a row of {}, each waiting for the one before.",
                text::counted(links.len() as u64 + 1, "rank")
            );
            (
                "serialised_chain",
                format!(
                    "{} take turns: each waits{place} for one that is itself waiting.",
                    capitalised(&case.ranks(&lanes).0)
                ),
                "Start all sends and receives before waiting for any (MPI_Isend and MPI_Irecv, or MPI_Sendrecv), use a collective, or pass the work on in smaller pieces.",
            )
        }
        Pattern::LateSender if causes == waiters => (
            "late_sender",
            format!("{waits} for each other's messages, in turn."),
            "Give each rank work that does not depend on the awaited message, or pass the work on in smaller pieces.",
        ),
        Pattern::LateSender => (
            "late_sender",
            format!("{waits} for messages that {causes} {} late.", verb("send", cause_count)),
            "Send as soon as the data is ready, or do other work before waiting for it.",
        ),
        Pattern::LateReceiver => (
            "late_receiver",
            format!("{waits} until {causes} {} the receive.", verb("post", cause_count)),
            "Post the receives earlier with MPI_Irecv, or send with MPI_Isend and wait later.",
        ),
        Pattern::LateRoot => (
            "late_root",
            format!("{waits} for the root, {causes}."),
            "Let the root prepare the data earlier, or overlap the operation with work through its non-blocking form.",
        ),
        Pattern::TakingTurns if among_threads => (
            "varying_thread_imbalance",
            format!("Threads wait{place} for the slowest, which is not always the same one."),
            "Try schedule(dynamic) or nowait, or give each parallel region more work.",
        ),
        Pattern::TakingTurns => (
            "varying_imbalance",
            format!("Ranks wait{place} for the slowest, which is not always the same one."),
            "Balance each phase on its own, or synchronise less often. If the work is even, look for noise: shared cores, daemons, I/O.",
        ),
    };
    lanes.sort_unstable();
    lanes.dedup();
    Some(Finding {
        kind: kind.into(),
        title,
        ticks: tally.ticks,
        evidence,
        advice: advice.into(),
        lanes,
        worst: case.instance(worst),
        doubts: case.doubts(!among_threads),
    })
}
