//! The replay of one span.
//!
//! Each lane has a lead: how much earlier than recorded it is. Saved time and waiting add to the lead, and a dependency
//! limits it to its source's lead plus the time that it had to spare. With nothing saved, no lane leads.

use model::{Cancel, Cancelled, Idx, IndexVec, LaneId, MapItems, Span, Tick};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use store::{Blocker, Causal, Lane, Trace, in_causal_order, partition_point_near, prefetch_ahead, prefetch_at};

use super::savings::Savings;
use crate::analysis::Analysis;
use crate::dependencies::Dependency;

/// Where a lane's columns were last looked at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    pub entry: usize,
    pub wait: usize,
}

/// What a replay is of.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub trace: &'a Trace,
    pub analysis: &'a Analysis,
    pub savings: &'a Savings,
    pub cancel: &'a Cancel,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Played {
    /// The ticks by which the last main thread would reach the end of the span, or its own end, sooner.
    pub(super) gain: f64,
    /// Every lane has that lead at the end, or is idle and has more. What follows can then be played by itself.
    pub(super) ends_in_step: bool,
}

struct LaneReplay<'a> {
    /// Those in the range.
    dependencies: &'a [Dependency],
    /// For each dependency that has been visited, the lead after it. For the others, what the stretch before adds to it.
    leads: &'a mut [f64],
    visited: usize,
    cursor: Cursor,
}

/// A lane's lead at a moment.
struct Lead {
    at: Tick,
    ticks: f64,
}

struct Replay<'a> {
    script: Script<'a>,
    span: Span,
    lanes: IndexVec<LaneId, LaneReplay<'a>>,
}

impl Script<'_> {
    pub(super) fn play(self, span: Span) -> Result<Played, Cancelled> {
        let Script { analysis, cancel, .. } = self;
        let in_span: Vec<_> = analysis.lanes.iter().map(|lane| dependencies_in(&lane.dependencies, span)).collect();
        // Allocated apart, the lanes' leads would all start alike, and compete for the same sets of the cache.
        let mut leads = vec![0.0; in_span.iter().map(|dependencies| dependencies.len()).sum()];
        let mut rest = &mut leads[..];
        let mut lanes = IndexVec::<LaneId, _>::with_capacity(in_span.len());
        for dependencies in in_span {
            let leads = rest.split_off_mut(..dependencies.len()).unwrap_or_default();
            lanes.push(LaneReplay { dependencies, leads, visited: 0, cursor: Cursor::default() });
        }
        lanes.raw.par_iter_mut().enumerate().try_for_each(|(lane, replayed)| {
            replayed.add_up_stretches(self, LaneId::from_usize(lane), span.start);
            cancel.check()
        })?;
        let counts = lanes.map(|lane| lane.dependencies.len());
        let mut replay = Replay { script: self, span, lanes };
        in_causal_order(&counts, &mut replay);
        cancel.check()?;
        let gain = replay.gain();
        Ok(Played { gain, ends_in_step: replay.ends_in_step(gain) })
    }

    #[inline]
    fn saved(self, lane: LaneId, span: Span, cursor: &mut Cursor) -> f64 {
        if span.ticks() == 0 { 0.0 } else { self.savings.within(self.trace, self.analysis, lane, span, cursor) }
    }

    /// What a lane gains in `span` if nothing holds it up.
    #[inline(always)]
    fn gained(self, lane: LaneId, span: Span, cursor: &mut Cursor) -> f64 {
        if span.ticks() == 0 {
            return 0.0;
        }
        let analysed = &self.analysis.lanes[lane];
        let around = analysed.waits.around_near(span, &mut cursor.wait);
        let free = analysed.waits.ticks_of(around, span) as f64 + analysed.idle.within(span);
        (free + self.saved(lane, span, cursor)).min(span.ticks() as f64)
    }
}

pub(super) fn dependencies_in(all: &[Dependency], span: Span) -> &[Dependency] {
    let until = |tick| all.partition_point(|dependency| dependency.at <= tick);
    &all[until(span.start)..until(span.end)]
}

/// A lane of counters, say, does not.
pub(super) fn takes_part(trace: &Trace, analysis: &Analysis, lane: LaneId) -> bool {
    let Lane { calls, sends, collective_members, .. } = &trace.lanes[lane];
    let is_source = !(sends.is_empty() && collective_members.is_empty());
    !calls.ticks().is_empty() || is_source || !analysis.lanes[lane].dependencies.is_empty()
}

pub(super) fn is_idle_at(analysis: &Analysis, lane: LaneId, tick: Tick) -> bool {
    analysis.lanes[lane].idle.last_before(tick).is_some_and(|idle| idle.end > tick)
}

impl LaneReplay<'_> {
    fn add_up_stretches(&mut self, script: Script, lane: LaneId, mut since: Tick) {
        let mut cursor = Cursor::default();
        for (lead, &Dependency { at, .. }) in self.leads.iter_mut().zip(self.dependencies) {
            *lead = script.gained(lane, Span { start: since, end: at }, &mut cursor);
            since = at;
        }
    }
}

impl Replay<'_> {
    fn gain(&mut self) -> f64 {
        let trace = self.script.trace;
        let mut recorded_end = 0.0_f64;
        let mut replayed_end = 0.0_f64;
        for lane in trace.processes.iter().filter_map(|process| process.main_lane()) {
            let Some(extent) = trace.lanes[lane].extent.filter(|_| trace.lanes[lane].is_thread_with_calls()) else {
                continue;
            };
            let end = extent.end.min(self.span.end);
            let ticks = end.since(self.span.start) as f64;
            recorded_end = recorded_end.max(ticks);
            replayed_end = replayed_end.max(ticks - self.lead_unhindered(lane, end));
        }
        recorded_end - replayed_end
    }

    fn ends_in_step(&mut self, gain: f64) -> bool {
        const ROUNDING: f64 = 1e-9;
        let Script { trace, analysis, .. } = self.script;
        let Span { start, end } = self.span;
        let tolerance = ROUNDING * end.since(start) as f64;
        trace.lanes.indices().filter(|&lane| takes_part(trace, analysis, lane)).all(|lane| {
            let beyond = self.lead_unhindered(lane, end) - gain;
            beyond >= -tolerance && (beyond <= tolerance || is_idle_at(analysis, lane, end))
        })
    }

    /// After so many of a lane's dependencies in the range, or as many as have been visited.
    #[inline]
    fn lead_after(&self, lane: LaneId, count: usize) -> Lead {
        let LaneReplay { dependencies, leads, visited, .. } = &self.lanes[lane];
        match count.min(*visited).checked_sub(1) {
            Some(last) => Lead { at: dependencies[last].at, ticks: leads[last] },
            None => Lead { at: self.span.start, ticks: 0.0 },
        }
    }

    /// The lead that a lane would have at `at`, if nothing held it up after its last visited dependency.
    #[inline]
    fn lead_unhindered(&mut self, lane: LaneId, at: Tick) -> f64 {
        let last = self.lead_after(lane, usize::MAX);
        let span = Span { start: last.at, end: at };
        last.ticks + self.script.gained(lane, span, &mut self.lanes[lane].cursor)
    }

    /// Starts to load the place that the source of one of a lane's dependencies has come to.
    #[inline(always)]
    fn prefetch_source(&self, lane: LaneId, index: usize) {
        if let Some(dependency) = self.lanes[lane].dependencies.get(index) {
            let source = &self.lanes[dependency.source];
            prefetch_at(source.dependencies, source.visited);
            prefetch_at(source.leads, source.visited);
        }
    }

    /// How many of its source's dependencies precede what one awaits. That is mostly as far as the source has come.
    #[inline]
    fn source_progress(&self, dependency: &Dependency) -> usize {
        let source = &self.lanes[dependency.source];
        partition_point_near(source.dependencies, source.visited, |other| dependency.follows(other))
    }
}

impl Causal for Replay<'_> {
    #[inline]
    fn blocker(&mut self, lane: LaneId, index: usize, _: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        let dependency = &self.lanes[lane].dependencies[index];
        let source = &self.lanes[dependency.source];
        let is_behind = source.dependencies.get(source.visited).is_some_and(|next| dependency.follows(next));
        is_behind.then(|| Blocker { lane: dependency.source, until: self.source_progress(dependency) })
    }

    #[inline]
    fn visit(&mut self, lane: LaneId, index: usize, _: bool) {
        const DEPENDENCIES_AHEAD: usize = 3;
        let dependency = &self.lanes[lane].dependencies[index];
        let Dependency { at, awaited, source, .. } = *dependency;
        self.prefetch_source(lane, index + DEPENDENCIES_AHEAD);
        let last = self.lead_after(source, self.source_progress(dependency));
        let since_last = Span { start: last.at, end: awaited };
        let source_lead = last.ticks + self.script.saved(source, since_last, &mut self.lanes[source].cursor);
        let lead_before = self.lead_after(lane, index).ticks;
        let replayed = &mut self.lanes[lane];
        replayed.leads[index] = (lead_before + replayed.leads[index]).min(source_lead + at.since(awaited) as f64);
        replayed.visited = index + 1;
        prefetch_ahead(replayed.dependencies, index);
        prefetch_ahead(replayed.leads, index);
    }

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.script.cancel.is_set()
    }
}
