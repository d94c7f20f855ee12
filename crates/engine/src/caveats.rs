//! Which entries of the trust report are large enough to matter to a figure.

use analysis::{Analysis, flushes};
use model::query::Caveats;
use model::{Cancelled, Diagnostic, InterruptionKind, Occurrences, Span};

use crate::losses::{Busy, Weights, unexplained_ticks};
use crate::scope::Scope;

/// How many ticks of an average rank a fault may have moved.
struct Stake {
    fault: Diagnostic,
    ticks: f64,
}

pub struct Stakes(Vec<Stake>);

/// A fault matters to a figure if it may have moved this share of it.
const LEAST_SHARE: f64 = 0.1;

impl Stakes {
    /// `unexplained` is the time in calls for which lateness cannot be told.
    pub fn new(scope: &Scope, span: Span, unexplained: f64) -> Stakes {
        let stake = |found: &Occurrences| Stake { fault: found.kind, ticks: at_stake(scope, span, unexplained, found) };
        Stakes(scope.trace.diagnostics.iter().map(stake).collect())
    }

    /// The faults that undermine a figure of so many ticks.
    pub fn against(&self, ticks: f64) -> Vec<Diagnostic> {
        let Stakes(all) = self;
        all.iter()
            .filter(|stake| stake.ticks > 0.0 && stake.ticks >= LEAST_SHARE * ticks)
            .map(|stake| stake.fault)
            .collect()
    }

    /// The faults that undermine a report on all of `span`, whose smallest notable figure is a twentieth of it.
    pub fn against_range(&self, span: Span) -> Vec<Diagnostic> {
        self.against(span.ticks() as f64 / 20.0)
    }
}

pub fn caveats(scope: &Scope, question: &Caveats) -> Result<Vec<Diagnostic>, Cancelled> {
    let span = question.subject.span;
    let unexplained = |analysis: &Analysis| {
        let busy = Busy::of_lanes(scope, analysis, span)?;
        Ok(unexplained_ticks(scope, analysis, &busy, &Weights::new(scope, analysis, span)))
    };
    let unexplained = scope.analysis.as_deref().map_or(Ok(0.0), unexplained)?;
    Ok(Stakes::new(scope, span, unexplained).against_range(span))
}

fn at_stake(scope: &Scope, span: Span, unexplained: f64, found: &Occurrences) -> f64 {
    use Diagnostic::*;
    let trace = &*scope.trace;
    let ranks = trace.processes.len().max(1) as f64;
    // Where a fault's size is unknown, each case is taken to move the time that an average one of its kind stands for.
    let by_count = |all: u64| span.ticks() as f64 * (found.count as f64 / all.max(1) as f64).min(1.0);
    let most_on_a_lane =
        |ticks_of: &dyn Fn(&store::Lane) -> u64| trace.lanes.iter().map(ticks_of).max().unwrap_or(0) as f64;
    let message_ends = || trace.lanes.iter().map(|lane| (lane.sends.len() + lane.receives.len()) as u64).sum();
    match found.kind {
        PartialLoad | IncompleteLocation | LocalDefinitionsLost | ClockAssumed | WildTimestamp => f64::INFINITY,
        TimeWentBackwards => by_count(scope.catalogue.events()),
        BufferFlush => most_on_a_lane(&|lane| flushes(lane, span).map(Span::ticks).sum()),
        MeasurementOff => most_on_a_lane(&|lane| {
            let off = lane.interruptions.iter().filter(|pause| pause.kind == InterruptionKind::MeasurementOff);
            off.map(|pause| pause.span.within(span).ticks()).sum()
        }),
        UnmatchedReceive => unexplained.max(by_count(message_ends())),
        UnknownRecord | ReceivesNotRecorded | UnmatchedSend | UnresolvedPeer => unexplained,
        CollectiveMismatch | CollectiveIncomplete => by_count(trace.collectives.operations.len() as u64),
        EventsLost => by_count(scope.catalogue.events()),
        CollectivesUnmatched | RanksMissing => most_on_a_lane(&|lane| {
            let communicating = lane.calls.paths_of(|function| trace.functions[function].is_gpu_communication());
            if communicating.contains(&true) {
                lane.calls.ticks_among(span, &communicating)
            } else {
                unexplained as u64
            }
        }),
        ReceiveBeforeSend | CollectiveLeftEarly => trace.contradictions().total as f64 / ranks,
        // An offset corrects. What had to be moved beyond it is a guess.
        ClocksRepaired => trace.repair.as_ref().map_or(0.0, |repair| {
            let moved = repair.moved_later;
            (moved.count as f64 * moved.median as f64 / ranks).max(moved.largest as f64)
        }),
        _ => 0.0,
    }
}
