//! The time that the tracer takes.

use analysis::{Activity, Savings, SpanSums, flushes};
use model::query::{Finding, Instance, Pattern};
use model::{CallPathId, Cancelled, Diagnostic, FunctionId, IndexVec, LaneId, MapItems, Span, text};
use rayon::prelude::*;

use super::case::{Case, Figures, Wording};
use super::pattern::{Occurrence, pattern_of};
use crate::losses::Account;

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    Ok(buffer_flushes(case)?.into_iter().chain(short_calls(case)?).collect())
}

fn buffer_flushes(case: &Case) -> Result<Option<Finding>, Cancelled> {
    const LEAST_COST: f64 = 0.01;
    let rows = case.rows_of(&[Account::Tracer]);
    if case.share(rows.cost()) < LEAST_COST {
        return Ok(None);
    }
    let leader = rows.leader(case.analysis);
    let lanes = rows.leading_lanes();
    let who = case.ranks(&lanes).words;
    let mut pauses = case.calls_of(leader.lane, leader.path);
    let figures = if leader.path == CallPathId::TRACER {
        let occurrence = |span: Span| Occurrence { span, ticks: span.ticks() as f64 };
        pauses = flushes(&case.trace.lanes[leader.lane], case.span).map(occurrence).collect();
        let saved = case.trace.lanes.map(|lane| {
            let mut saved = SpanSums::default();
            for flush in flushes(lane, case.span) {
                saved.push_ticks(flush);
            }
            saved
        });
        Figures {
            cost: rows.cost(),
            lanes,
            path: leader.path,
            pattern: pattern_of(&pauses, case.steps_around(leader.lane, leader.path, pauses.len()), case.span),
            gain: case.gain(&Savings::InSpans(saved))?,
            worst: case.longest_of(leader.lane, leader.path, &pauses)?,
        }
    } else {
        case.figures_of_calls(&rows, lanes)?
    };
    let wording = Wording {
        kind: "buffer_flushes",
        title: format!("The measurement distorts the run: the tracer stops {who} to write its buffer."),
        evidence: format!(
            "{} on {}, the longest of {}. Without the tracer, neither they nor the waiting for them would be there.",
            text::counted(pauses.len() as u64, "pause"),
            case.rank(leader.lane),
            case.duration(figures.worst.span.ticks() as f64)
        ),
        advice: "Give the tracer more memory (SCOREP_TOTAL_MEMORY), or record less with a filter or a shorter run.",
    };
    let mut finding = case.finding(wording, figures);
    finding.doubts.retain(|&doubt| doubt != Diagnostic::BufferFlush);
    Ok(Some(finding))
}

/// A function's calls in the range on some lanes.
#[derive(Clone, Copy, Default)]
struct Called {
    calls: u64,
    /// Summed over the calls, so that those of a recursion each count with their callees.
    ticks: f64,
}

fn called_on(case: &Case, lane: LaneId) -> impl Iterator<Item = (FunctionId, Called)> {
    let calls = &case.trace.lanes[lane].calls;
    let all = calls.paths.iter().zip(crate::sums::path_totals(calls, case.span)).skip(1);
    all.map(|(path, totals)| (path.function, Called { calls: totals.calls, ticks: totals.inclusive as f64 }))
}

fn short_calls(case: &Case) -> Result<Option<Finding>, Cancelled> {
    /// A trace does not say what recording cost, so this is assumed for an Enter and its Leave.
    const SECONDS_PER_CALL: f64 = 200e-9;
    const SHORT_SECONDS: f64 = 1e-6;
    const FEWEST: u64 = 1000;
    const LEAST_COST: f64 = 0.05;
    let trace = case.trace;
    let ticks_per_second = trace.clock.ticks_per_second as f64;
    let of_lanes: Vec<Vec<_>> =
        case.scope.shown.lanes.par_iter().map(|&lane| called_on(case, lane).collect()).collect();
    let mut sums = trace.functions.map(|_| Called::default());
    for &(function, called) in of_lanes.iter().flatten() {
        sums[function].calls += called.calls;
        sums[function].ticks += called.ticks;
    }
    let is_short = |(id, called): (FunctionId, &Called)| {
        let function = &trace.functions[id];
        let can_be_filtered =
            case.analysis.roles[id].activity == Activity::Work && !function.is_openmp() && !function.on_accelerator;
        let is_brief = called.ticks < SHORT_SECONDS * ticks_per_second * called.calls as f64;
        can_be_filtered && case.scope.shown.has_function[id] && called.calls >= FEWEST && is_brief
    };
    let is_short: IndexVec<FunctionId, bool> = sums.iter_enumerated().map(is_short).collect();
    let Some(most_called) =
        sums.indices().filter(|&function| is_short[function]).max_by_key(|&function| sums[function].calls)
    else {
        return Ok(None);
    };
    let mut costs = trace.lanes.map(|_| 0.0);
    for (&lane, of_lane) in case.scope.shown.lanes.iter().zip(&of_lanes) {
        let calls: u64 =
            of_lane.iter().filter(|(function, _)| is_short[*function]).map(|(_, called)| called.calls).sum();
        let ticks = calls as f64 * SECONDS_PER_CALL * ticks_per_second;
        costs[lane] = case.losses.weights.of_lane[lane] * ticks.min(case.span.ticks() as f64);
    }
    let cost = costs.iter().sum();
    if case.share(cost) < LEAST_COST {
        return Ok(None);
    }
    let Some(first) = crate::calls::longest(case.scope, case.span, &|function| function == most_called)? else {
        return Ok(None);
    };
    let Called { calls, ticks } = sums[most_called];
    let wording = Wording {
        kind: "short_calls",
        title: format!(
            "The measurement distorts the run: functions such as `{}` are too short to be recorded cheaply.",
            case.name(most_called)
        ),
        evidence: format!(
            "It has {} of {} on average. The cost is an estimate, at {} for recording each call of {}.",
            text::counted(calls, "call"),
            text::duration(ticks / ticks_per_second / calls as f64),
            text::duration(SECONDS_PER_CALL),
            text::counted(is_short.iter().filter(|&&is_short| is_short).count() as u64, "such function")
        ),
        advice: "Leave them out with a filter (scorep-score -r lists them), and record again.",
    };
    let most = costs.iter().copied().fold(0.0, f64::max);
    let around = (30.0 * ticks / calls as f64) as u64;
    let span = Span { start: first.call.span.start.minus(around), end: first.call.span.end.plus(around) };
    let figures = Figures {
        cost,
        lanes: costs.indices().filter(|&lane| costs[lane] >= most / 2.0).collect(),
        path: case.analysis.call_paths.of_lane[first.lane][first.call.path],
        pattern: Pattern::Steady,
        gain: None,
        worst: Instance { lane: first.lane, span, item: Some(model::Item::Call(first)) },
    };
    Ok(Some(case.finding(wording, figures)))
}
