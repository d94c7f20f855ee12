//! What every rule looks at, and what it needs to make a finding.

use std::borrow::Cow;

use analysis::{Activity, Analysis, Construct, Savings};
use model::query::{Finding, Instance, Pattern};
use model::{CallPathId, Cancelled, Diagnostic, Item, LaneId, Span, WaitRef};
use rustc_hash::FxHashMap;
use store::Trace;

use super::pattern::{Occurrence, pattern_of};
use super::rows::Rows;
use crate::calls;
use crate::cancellable::Cancellable;
use crate::caveats::Stakes;
use crate::crew::Crew;
use crate::losses::{Account, Losses, unexplained_ticks};
use crate::scope::Scope;
use crate::waits::waiting_call;

pub struct Case<'a> {
    pub scope: &'a Scope,
    pub trace: &'a Trace,
    pub analysis: &'a Analysis,
    pub span: Span,
    pub losses: &'a Losses,
    pub crew: &'a Crew<'a>,
    pub stakes: Stakes,
    /// Whether so few dependencies are missing that a replay means something.
    can_replay: bool,
}

/// A finding's words.
pub struct Wording {
    pub kind: &'static str,
    pub title: String,
    pub evidence: String,
    pub advice: &'static str,
}

/// A finding's figures.
pub struct Figures {
    pub cost: f64,
    pub lanes: Vec<LaneId>,
    pub path: CallPathId,
    pub pattern: Pattern,
    pub gain: Option<f64>,
    pub worst: Instance,
}

impl<'a> Case<'a> {
    pub fn new(scope: &'a Scope, analysis: &'a Analysis, span: Span, losses: &'a Losses, crew: &'a Crew<'a>) -> Self {
        const MOST_UNEXPLAINED: f64 = 0.1;
        let trace = &*scope.trace;
        let unexplained = unexplained_ticks(scope, analysis, &losses.busy, &losses.weights);
        let is_whole = trace.diagnostics.count(Diagnostic::PartialLoad) == 0;
        let can_replay = is_whole && unexplained < MOST_UNEXPLAINED * span.ticks() as f64;
        Case { scope, trace, analysis, span, losses, stakes: Stakes::new(scope, span, unexplained), can_replay, crew }
    }

    /// Of the range.
    pub fn share(&self, ticks: f64) -> f64 {
        ticks / self.span.ticks() as f64
    }

    pub fn rows_of(&self, accounts: &[Account]) -> Rows<'a> {
        Rows::new(self.losses.rows.iter().filter(|row| accounts.contains(&row.account)).collect(), |row| row.cost())
    }

    pub fn finding(&self, wording: Wording, figures: Figures) -> Finding {
        let Wording { kind, title, evidence, advice } = wording;
        let Figures { cost, mut lanes, path, pattern, gain, worst } = figures;
        lanes.sort_unstable();
        Finding {
            kind: Cow::Borrowed(kind),
            title: super::words::capitalised(&title),
            ticks: cost,
            evidence,
            advice: Cow::Borrowed(advice),
            lanes,
            call_path: self.analysis.call_paths.functions(path),
            pattern,
            gain,
            worst,
            doubts: self.stakes.against(cost),
        }
    }

    /// How much sooner the range would end.
    pub fn gain(&self, savings: &Savings) -> Result<Option<f64>, Cancelled> {
        self.can_replay.then(|| self.crew.gain(savings, self.span)).transpose()
    }

    /// The figures of rows whose time could all be saved, from the calls of the leading path on the leading lane.
    pub fn figures_of_calls(&self, rows: &Rows, lanes: Vec<LaneId>) -> Result<Figures, Cancelled> {
        let leader = rows.leader(self.analysis);
        let calls = self.calls_of(leader.lane, leader.path);
        let keys = rows.keys();
        let savings = Savings::in_paths(self.analysis, |lane, path| keys.contains(&(lane, path)));
        Ok(Figures {
            cost: rows.cost(),
            lanes,
            path: leader.path,
            pattern: pattern_of(&calls, self.steps_around(leader.lane, leader.path, calls.len()), self.span),
            gain: self.gain(&savings)?,
            worst: self.longest_of(leader.lane, leader.path, &calls)?,
        })
    }

    /// A lane's calls of one path in the range, each with its ticks beyond its waiting.
    pub fn calls_of(&self, lane: LaneId, path: CallPathId) -> Vec<Occurrence> {
        let calls = &self.trace.lanes[lane].calls;
        let wanted =
            self.analysis.call_paths.of_lane[lane].iter().map(|&other| other == path && path != CallPathId::ROOT);
        let waits = &self.analysis.lanes[lane].waits;
        let inside = calls.calls_of_paths(wanted.collect()).until_cancelled(&self.scope.cancel);
        let spans = inside.map(|call| call.span.within(self.span)).filter(|span| span.ticks() > 0);
        spans.map(|span| Occurrence { span, ticks: (span.ticks() - waits.ticks_in(span)) as f64 }).collect()
    }

    pub fn longest_of(&self, lane: LaneId, path: CallPathId, calls: &[Occurrence]) -> Result<Instance, Cancelled> {
        let longest = calls.iter().max_by(|a, b| a.ticks.total_cmp(&b.ticks));
        self.instance_in(lane, path, longest.map_or(self.span, |call| call.span))
    }

    pub fn instance_in(&self, lane: LaneId, path: CallPathId, span: Span) -> Result<Instance, Cancelled> {
        let Some(stack) = self.analysis.call_paths.on_lane(lane, path) else {
            return Ok(Instance { lane, span, item: None });
        };
        let call = calls::most_within(&self.trace.lanes[lane].calls, span, stack, &self.scope.cancel)?;
        Ok(Instance { lane, span, item: call.map(|call| Item::call(lane, call)) })
    }

    /// A wait, with enough of what leads up to it since `since`.
    pub fn instance_of_wait(&self, id: WaitRef, since: model::Tick) -> Instance {
        let span = self.analysis.wait(id).span;
        let start = since.max(span.start.minus(span.ticks().saturating_mul(8))).min(span.start);
        Instance {
            lane: id.lane,
            span: Span { start, end: span.end },
            item: waiting_call(self.trace, self.analysis, id),
        }
    }

    /// How many steps a lane takes in the range, if `path` matters in so many `occurrences` that may be one in each.
    ///
    /// A step is taken to be the rarest that is frequent enough: of the lane's main work, of the callers of that and of
    /// `path`, and of its most frequent communication. `path` itself counts only where the lane does little else.
    pub fn steps_around(&self, lane: LaneId, path: CallPathId, occurrences: usize) -> Option<usize> {
        let call_paths = &self.analysis.call_paths;
        let activity_of = |path: CallPathId| call_paths.nodes[path].activity;
        let calls = &self.trace.lanes[lane].calls;
        let mut counts = FxHashMap::<_, usize>::default();
        calls.calls_by_path(calls.entries_in(self.span), &mut |stack, more| {
            *counts.entry(call_paths.of_lane[lane][stack]).or_default() += more as usize;
        });
        let busy = &self.losses.busy[lane];
        let work = busy.all.iter().filter(|busy| activity_of(busy.path) == Activity::Work && busy.path != path);
        let other_work = work.max_by(|a, b| a.ticks.total_cmp(&b.ticks));
        let main_work =
            other_work.filter(|other| 10.0 * other.ticks > busy.ticks_in(path)).map_or(path, |other| other.path);
        let communication =
            counts.iter().filter(|&(&other, _)| other != path && activity_of(other) == Activity::Communication);
        let around = call_paths.ancestors(path).skip(1).chain(call_paths.ancestors(main_work));
        let candidates = around.filter_map(|path| counts.get(&path)).chain(communication.map(|(_, count)| count).max());
        candidates.copied().filter(|&count| 10 * count >= 9 * occurrences).min()
    }

    /// The innermost OpenMP construct around a path that shares out work.
    pub fn construct_around(&self, path: CallPathId) -> Option<Construct> {
        let functions = self.analysis.call_paths.functions(path);
        let mut constructs = functions.into_iter().rev().filter_map(|function| self.analysis.roles[function].construct);
        constructs
            .find(|construct| !matches!(construct, Construct::Barrier | Construct::TaskWait | Construct::ImplicitTask))
    }
}
