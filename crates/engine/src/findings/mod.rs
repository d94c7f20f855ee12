//! Why a run is slow, in words. docs/analysis.md gives each finding's rule.

mod imbalance;
mod overheads;
mod unexplained;
mod waiting;
mod words;

use analysis::{Analysis, Costs, Wait};
use model::query::{Diagnosis, Finding, Instance};
use model::*;
use store::*;

use crate::cancellable::Cancellable;
use crate::scope::Scope;
use crate::sums;
use crate::waits::waiting_call;

const MOST_FINDINGS: usize = 8;

/// What every rule looks at.
struct Case<'a> {
    scope: &'a Scope,
    trace: &'a Trace,
    analysis: &'a Analysis,
    span: Span,
}

/// The waiting among ranks, or among the threads of each.
struct Waiting {
    among_threads: bool,
    /// What a tick of each lane's waiting takes from an average rank.
    weights: IndexVec<LaneId, f64>,
    costs: Costs,
    /// The lanes whose part a finding has explained.
    is_explained: IndexVec<LaneId, bool>,
}

impl Case<'_> {
    fn share(&self, ticks: f64) -> f64 {
        ticks / self.span.ticks().max(1) as f64
    }

    fn duration(&self, ticks: f64) -> String {
        self.trace.clock.duration(ticks.round() as u64)
    }

    fn instance(&self, id: WaitRef) -> Instance {
        let wait = self.analysis.wait(id);
        let start = wait.since.max(wait.span.start.minus(wait.span.ticks().saturating_mul(8)));
        Instance {
            lane: id.lane,
            span: Span { start, end: wait.span.end },
            item: waiting_call(self.trace, self.analysis, id),
        }
    }

    /// A thread that waits for a GPU or for a thread's end is no problem in itself.
    fn counts(among_threads: bool, wait: &Wait) -> bool {
        if among_threads { wait.kind == WaitKind::OmpBarrier } else { wait.kind.is_mpi() }
    }

    /// The ticks and the number of a lane's waits that count.
    fn waited(&self, among_threads: bool, lane: LaneId) -> (f64, u64) {
        let waits = self.analysis.lanes[lane].touching(self.span).until_cancelled(&self.scope.cancel);
        let waits = waits.filter(|(_, wait)| Self::counts(among_threads, wait));
        waits.fold((0.0, 0), |(ticks, count), (_, wait)| (ticks + wait.ticks_in(self.span) as f64, count + 1))
    }

    fn waiting(&self, among_threads: bool) -> Option<Waiting> {
        let waited: IndexVec<LaneId, f64> =
            self.analysis.lanes.indices().map(|lane| self.waited(among_threads, lane).0).collect();
        let (ranks, mut weights) = (sums::main_threads(self.scope).len().max(1), waited.map(|_| 0.0));
        for process in self.trace.processes.iter() {
            let threads = match among_threads {
                true => process.lane_ids().filter(|&lane| self.trace.lanes[lane].is_thread_with_calls()).count() as f64,
                // Threads that wait in MPI side by side lose the rank that time once. One that hardly waits hardly counts.
                false => {
                    process.lane_ids().map(|lane| waited[lane]).sum::<f64>()
                        / process.lane_ids().map(|lane| waited[lane]).fold(1.0, f64::max)
                }
            };
            process.lane_ids().for_each(|lane| weights[lane] = 1.0 / (ranks as f64 * threads.max(1.0)));
        }
        let weighed = |lane, wait: &Wait| match Self::counts(among_threads, wait) && self.scope.keeps_wait(lane, wait) {
            true => wait.ticks_in(self.span) as f64 * weights[lane],
            false => 0.0,
        };
        let costs =
            waited.iter().any(|&ticks| ticks > 0.0).then(|| self.analysis.costs(weighed, &self.scope.cancel))?;
        self.scope.cancel.check().ok()?;
        Some(Waiting { among_threads, weights, costs, is_explained: waited.map(|_| false) })
    }

    fn doubts(&self, rests_on_communication: bool) -> Vec<Diagnostic> {
        doubts(self.trace, rests_on_communication)
    }
}

/// What the trust report has against a finding.
fn doubts(trace: &Trace, rests_on_communication: bool) -> Vec<Diagnostic> {
    use Diagnostic::*;
    let undermines = |kind: &Diagnostic| match kind {
        PartialLoad | IncompleteLocation | LocalDefinitionsLost | ClockAssumed | WildTimestamp | TimeWentBackwards
        | MeasurementOff | BufferFlush => true,
        UnknownRecord | ReceivesNotRecorded | UnmatchedSend | UnmatchedReceive | UnresolvedPeer | ReceiveBeforeSend
        | ClocksRepaired | CollectiveMismatch | CollectiveIncomplete | CollectiveLeftEarly => rests_on_communication,
        _ => false,
    };
    trace.diagnostics.iter().map(|occurrences| occurrences.kind).filter(undermines).collect()
}

/// It is incomplete after a cancel.
pub fn diagnosis(scope: &Scope, span: Span) -> Diagnosis {
    Diagnosis { findings: findings(scope, span), doubts: doubts(&scope.trace, true) }
}

/// The costliest first. There are none before the analysis.
fn findings(scope: &Scope, span: Span) -> Vec<Finding> {
    let Some(analysis) = scope.analysis.as_deref().filter(|_| span.ticks() > 0) else { return Vec::new() };
    let case = Case { scope, trace: &scope.trace, analysis, span };
    let messages = |case: &Case| overheads::small_messages(case).or_else(|| unexplained::communication(case));
    let rules = [messages, overheads::idle_gpus, overheads::buffer_flushes, overheads::short_calls];
    let mut all: Vec<_> = rules.iter().take_while(|_| !scope.cancel.is_set()).filter_map(|rule| rule(&case)).collect();
    let without_waiting = all.len();
    for mut waiting in [false, true].into_iter().filter_map(|among_threads| case.waiting(among_threads)) {
        imbalance::find(&case, &mut waiting, &mut all);
        waiting::find(&case, &waiting, &mut all);
    }
    // Waiting that a filter hides is not missing from the trace.
    if all.len() == without_waiting && scope.shows_mpi && scope.filter.comms.is_empty() {
        all.extend(
            unexplained::load_imbalance(&case).filter(|own| all.iter().all(|other| other.ticks < own.ticks / 2.0)),
        );
    }
    all.sort_by(|a, b| b.ticks.total_cmp(&a.ticks));
    all.truncate(MOST_FINDINGS);
    all
}

#[cfg(test)]
mod tests;
