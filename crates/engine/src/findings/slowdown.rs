//! A function whose calls take longer and longer on most ranks. Nobody waits for that, so no loss shows it.

use analysis::{Activity, Savings, SpanSums};
use model::query::{Finding, Pattern};
use model::{CallPathId, Cancelled, LaneId, MapItems, Span, text};
use rayon::prelude::*;

use super::case::{Case, Figures, Wording};
use super::pattern::median;
use super::words::capitalised;
use crate::sums;

const LEAST_COST: f64 = 0.1;
/// A lane's calls of a path are cut into so many stages.
const STAGES: usize = 5;

/// Some calls in a row.
#[derive(Clone, Copy)]
struct Stage {
    span: Span,
    calls: u64,
    /// In the program's own code, callees included.
    work: f64,
}

impl Stage {
    fn per_call(&self) -> f64 {
        self.work / self.calls as f64
    }
}

struct Growth {
    lane: LaneId,
    stages: Vec<Stage>,
}

impl Growth {
    /// What a stage takes beyond the first one's pace.
    fn excess_in(&self, stage: &Stage) -> f64 {
        stage.work - self.stages[0].per_call() * stage.calls as f64
    }

    fn excess(&self) -> f64 {
        self.stages.iter().map(|stage| self.excess_in(stage)).sum()
    }
}

struct Candidate {
    path: CallPathId,
    growths: Vec<Growth>,
    /// The excess that most ranks have. What a rank has beyond it shows as the others' waiting.
    common: f64,
}

pub fn find(case: &Case) -> Result<Vec<Finding>, Cancelled> {
    /// A callee with this much of the growth is named in place of its caller.
    const MOST_OF_IT: f64 = 0.7;
    let lanes = sums::main_threads(case.scope);
    let of_lanes = lanes.par_iter().map(|&lane| case.scope.cancel.check().map(|()| growing_paths(case, lane)));
    let mut by_path = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (path, growth) in of_lanes.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        by_path.entry(path).or_default().push(growth);
    }
    let candidates = by_path.into_iter().map(|(path, growths)| {
        let without_growth = std::iter::repeat_n(0.0, lanes.len().saturating_sub(growths.len()));
        Candidate { path, common: median(growths.iter().map(Growth::excess).chain(without_growth)), growths }
    });
    let candidates: Vec<_> = candidates.filter(|candidate| case.share(candidate.common) >= LEAST_COST).collect();
    let most = candidates.iter().map(|candidate| candidate.common).fold(0.0, f64::max);
    let depth = |candidate: &&Candidate| case.analysis.call_paths.ancestors(candidate.path).count();
    let deepest = candidates.iter().filter(|candidate| candidate.common >= MOST_OF_IT * most).max_by_key(depth);
    deepest.map(|candidate| describe(case, candidate)).into_iter().collect()
}

/// The paths whose calls take longer from each stage to the next, and half as long again by the last.
fn growing_paths(case: &Case, lane: LaneId) -> Vec<(CallPathId, Growth)> {
    const LEAST_RISE: f64 = 1.02;
    const LEAST_GROWTH: f64 = 1.5;
    /// Deep stacks have many paths with most of the time. The innermost are the ones to name.
    const MOST_PATHS: usize = 16;
    let calls = &case.trace.lanes[lane].calls;
    let ids = &case.analysis.call_paths.of_lane[lane];
    let totals = sums::path_totals(calls, case.span);
    let is_candidate = |&stack: &model::PathId| {
        case.analysis.call_paths.nodes[ids[stack]].activity == Activity::Work
            && case.scope.shown.has_function[calls.paths[stack].function]
            && totals[stack].calls >= 2 * STAGES as u64
            && case.share(totals[stack].inclusive as f64) >= LEAST_COST
    };
    let mut growing = Vec::new();
    for stack in totals.indices().skip(1).rev().filter(is_candidate).take(MOST_PATHS) {
        let stages = stages_of(case, lane, stack, totals[stack].calls);
        let rises = stages.is_sorted_by(|earlier, later| later.per_call() > LEAST_RISE * earlier.per_call());
        if rises && stages[STAGES - 1].per_call() >= LEAST_GROWTH * stages[0].per_call() {
            growing.push((ids[stack], Growth { lane, stages }));
        }
    }
    growing
}

fn stages_of(case: &Case, lane: LaneId, stack: model::PathId, count: u64) -> Vec<Stage> {
    let calls = &case.trace.lanes[lane].calls;
    let ids = &case.analysis.call_paths.of_lane[lane];
    let mut is_inside = calls.paths.map(|_| false);
    for (id, path) in calls.paths.iter_enumerated().skip(1) {
        is_inside[id] = id == stack || is_inside[path.parent];
    }
    let is_work = is_inside
        .iter()
        .zip(ids)
        .map(|(&is_inside, &path)| is_inside && case.analysis.call_paths.nodes[path].activity == Activity::Work);
    let is_work = is_work.collect();
    let entries = calls.entries_in(case.span);
    let first_of = |stage: usize| count * stage as u64 / STAGES as u64;
    let start_of = |stage: usize| match stage {
        STAGES => case.span.end,
        _ => calls.ticks().at(calls.nth_enter(stack, entries.clone(), first_of(stage))),
    };
    let stage = |index: usize| {
        let span = Span { start: start_of(index), end: start_of(index + 1) };
        Stage { span, calls: first_of(index + 1) - first_of(index), work: calls.ticks_among(span, &is_work) as f64 }
    };
    (0..STAGES).map(stage).collect()
}

fn describe(case: &Case, candidate: &Candidate) -> Result<Finding, Cancelled> {
    let Candidate { path, ref growths, common } = *candidate;
    let mut saved = case.trace.lanes.map(|_| SpanSums::default());
    for growth in growths {
        for stage in &growth.stages {
            saved[growth.lane].push(stage.span, growth.excess_in(stage));
        }
    }
    let lanes: Vec<_> = growths.iter().map(|growth| growth.lane).collect();
    let Growth { lane, ref stages } = growths[0];
    let first = stages[0];
    let last = stages[STAGES - 1];
    let on_ranks =
        if case.trace.processes.len() > 1 { format!(" on {}", case.ranks(&lanes).words) } else { String::new() };
    let wording = Wording {
        kind: "slowdown",
        title: format!("The run slows down: calls of {} take longer and longer{on_ranks}.", case.function_at(path)),
        evidence: format!(
            "{} works {} in each of its first {}, and {} in each of its last {}.",
            capitalised(&case.rank(lane)),
            case.duration(first.per_call()),
            text::counted(first.calls, "call"),
            case.duration(last.per_call()),
            text::count(last.calls)
        ),
        advice: "Look for something that grows from step to step: a list that is searched, memory that fragments, a solver that needs more iterations.",
    };
    // Workers that are idle meanwhile are a serial section's cost.
    let is_serial =
        case.construct_around(path).is_none() && case.losses.busy[lane].serial.iter().any(|busy| busy.path == path);
    let main_threads: f64 = sums::main_threads(case.scope).iter().map(|&lane| case.losses.weights.of_lane[lane]).sum();
    let figures = Figures {
        cost: if is_serial { common * main_threads } else { common },
        lanes,
        path,
        pattern: Pattern::Growing,
        gain: case.gain(&Savings::InSpans(saved))?,
        worst: case.instance_in(lane, path, last.span)?,
    };
    Ok(case.finding(wording, figures))
}
