//! What one lane does in a span, by call path: without its waiting, and with the tracer's pauses set apart.

use std::ops::Range;

use model::{CallPathId, IndexVec, InterruptionKind, LaneId, MapItems, PathId, Span};
use rustc_hash::FxHashMap;
use store::{Lane, Trace};

use crate::analysis::{Analysis, PathWaiting};
use crate::replay::Cursor;
use crate::waits::Wait;

/// Its ticks are whole numbers, so the order in which they are added does not matter.
pub struct Profile<'a> {
    trace: &'a Trace,
    analysis: &'a Analysis,
    by_path: IndexVec<CallPathId, f64>,
    is_listed: IndexVec<CallPathId, bool>,
    listed: Vec<CallPathId>,
    /// Indexed by [`Analysis::function_slot`].
    by_function: Vec<f64>,
    /// What it holds, if that is one span.
    measured: Option<LaneSpan>,
    cursors: FxHashMap<LaneId, Cursor>,
}

#[derive(Clone, Copy)]
struct LaneSpan {
    lane: LaneId,
    span: Span,
}

/// The spans in which a lane's tracer wrote its buffer, cut to `window`.
pub fn flushes(lane: &Lane, window: Span) -> impl Iterator<Item = Span> {
    let later = &lane.interruptions[lane.interruptions.partition_point(|pause| pause.span.end <= window.start)..];
    let inside = later.iter().take_while(move |pause| pause.span.start < window.end);
    inside.filter(|pause| pause.kind == InterruptionKind::BufferFlush).map(move |pause| pause.span.within(window))
}

impl<'a> Profile<'a> {
    pub fn new(trace: &'a Trace, analysis: &'a Analysis) -> Self {
        let nodes = &analysis.call_paths.nodes;
        Profile {
            trace,
            analysis,
            by_path: vec![0.0; nodes.len()].into(),
            is_listed: vec![false; nodes.len()].into(),
            listed: Vec::new(),
            by_function: vec![0.0; analysis.function_slots()],
            measured: None,
            cursors: FxHashMap::default(),
        }
    }

    /// The paths that may have time.
    pub fn paths(&self) -> &[CallPathId] {
        &self.listed
    }

    #[inline]
    pub fn ticks(&self, path: CallPathId) -> f64 {
        self.by_path[path].max(0.0)
    }

    #[inline]
    pub(crate) fn ticks_of_function(&self, slot: usize) -> f64 {
        self.by_function[slot].max(0.0)
    }

    pub fn clear(&mut self) {
        for path in self.listed.drain(..) {
            self.by_path[path] = 0.0;
            self.is_listed[path] = false;
            self.by_function[self.analysis.function_slot(path)] = 0.0;
        }
        self.measured = None;
    }

    /// Says that the next span of `lane` lies near this wait, which spares a search through all of its calls.
    pub(crate) fn expect_near(&mut self, lane: LaneId, wait: usize) {
        if let Some(near) = self.analysis.lanes[lane].waits.all.get(wait) {
            self.cursors.insert(lane, Cursor { entry: near.entries as usize, wait });
        }
    }

    /// Replaces what it holds. That costs only the difference, if `span` merely lengthens the last one.
    pub fn measure(&mut self, lane: LaneId, span: Span) {
        match self.measured {
            Some(last) if last.lane == lane && last.span.start == span.start && last.span.end <= span.end => {
                self.add(lane, Span { start: last.span.end, end: span.end });
            }
            _ => {
                self.clear();
                self.add(lane, span);
            }
        }
        self.measured = Some(LaneSpan { lane, span });
    }

    /// The same, but where a stream that joins collectives pauses, with what holds it up in place of nothing.
    pub(crate) fn measure_with_holdups(&mut self, lane: LaneId, span: Span) {
        self.measure(lane, span);
        let holdups = &self.analysis.lanes[lane].holdups;
        if holdups.is_empty() || self.trace.lanes[lane].collective_members.is_empty() {
            return;
        }
        let later = &holdups[holdups.partition_point(|holdup| holdup.span.end <= span.start)..];
        for holdup in
            later.iter().take_while(|holdup| holdup.span.start < span.end).filter(|holdup| holdup.lane != lane)
        {
            let part = holdup.span.within(span);
            self.add_ticks(CallPathId::ROOT, -(part.ticks() as f64));
            self.add(holdup.lane, part);
        }
    }

    pub fn add(&mut self, lane: LaneId, span: Span) {
        self.measured = None;
        if span.ticks() == 0 {
            return;
        }
        let mut cursor = self.cursors.get(&lane).copied().unwrap_or_default();
        self.add_calls(lane, span, 1.0, &mut cursor);
        let around = self.analysis.lanes[lane].waits.around_near(span, &mut cursor.wait);
        self.take_off_waits(lane, around, span, &mut cursor);
        for flush in flushes(&self.trace.lanes[lane], span) {
            let waited = self.analysis.lanes[lane].waits.around(flush);
            self.add_calls(lane, flush, -1.0, &mut cursor);
            let mut paused = flush.ticks() as f64;
            // A flush within a wait delays nothing.
            for wait in &self.analysis.lanes[lane].waits.all[waited] {
                self.add_calls(lane, wait.span.within(flush), 1.0, &mut cursor);
                paused -= wait.ticks_in(flush) as f64;
            }
            self.add_ticks(CallPathId::TRACER, paused);
        }
        self.cursors.insert(lane, cursor);
    }

    #[inline]
    fn add_ticks(&mut self, path: CallPathId, ticks: f64) {
        if !std::mem::replace(&mut self.is_listed[path], true) {
            self.listed.push(path);
        }
        self.by_path[path] += ticks;
        self.by_function[self.analysis.function_slot(path)] += ticks;
    }

    #[inline]
    fn add_calls(&mut self, lane: LaneId, span: Span, sign: f64, cursor: &mut Cursor) {
        let calls = &self.trace.lanes[lane].calls;
        let ids = &self.analysis.call_paths.of_lane[lane];
        let entries = calls.entries_near(span, cursor.entry);
        cursor.entry = entries.end;
        calls.time_by_path(span, entries, &mut |path, ticks| self.add_ticks(ids[path], sign * ticks as f64));
    }

    fn take_off_waits(&mut self, lane: LaneId, around: Range<usize>, span: Span, cursor: &mut Cursor) {
        /// More are looked up by path.
        const MOST_ONE_BY_ONE: usize = 256;
        let analysed = &self.analysis.lanes[lane];
        let waits = &analysed.waits.all;
        if around.len() <= MOST_ONE_BY_ONE {
            for wait in &waits[around] {
                self.take_off_wait(lane, wait, span, cursor);
            }
            return;
        }
        let whole = around.start + 1..around.end - 1;
        self.take_off_wait(lane, &waits[around.start], span, cursor);
        self.take_off_wait(lane, &waits[whole.end], span, cursor);
        let Profile { trace, analysis, .. } = *self;
        for of_path in analysed.waiting_by_path.get_or_init(|| waiting_by_path(trace, analysis, lane)) {
            let total_before =
                |wait: usize| of_path.totals[of_path.waits.partition_point(|&index| (index as usize) < wait)];
            self.add_ticks(of_path.path, total_before(whole.start) - total_before(whole.end));
        }
    }

    #[inline]
    fn take_off_wait(&mut self, lane: LaneId, wait: &Wait, span: Span, cursor: &mut Cursor) {
        if spreads_over_calls(wait) {
            self.add_calls(lane, wait.span.within(span), -1.0, cursor);
        } else {
            self.add_ticks(
                self.analysis.call_paths.after(self.trace, lane, wait.entries),
                -(wait.ticks_in(span) as f64),
            );
        }
    }
}

/// Polling covers the pauses between its calls, and a wait for a GPU or a file the calls that implement it.
#[inline]
fn spreads_over_calls(wait: &Wait) -> bool {
    !wait.kind().follows_scalasca()
}

fn waiting_by_path(trace: &Trace, analysis: &Analysis, lane: LaneId) -> Vec<PathWaiting> {
    let calls = &trace.lanes[lane].calls;
    let empty = |&path: &CallPathId| PathWaiting { path, waits: Vec::new(), totals: Vec::new() };
    let mut by_stack = analysis.call_paths.of_lane[lane].map(empty);
    let mut hint = 0;
    for (index, wait) in (0..).zip(&analysis.lanes[lane].waits.all) {
        let mut add = |stack: PathId, ticks: u64| {
            let of_path = &mut by_stack[stack];
            if of_path.totals.is_empty() {
                of_path.totals.push(0.0);
            }
            let total = of_path.totals[of_path.waits.len()] + ticks as f64;
            if of_path.waits.last() == Some(&index) {
                of_path.totals.pop();
            } else {
                of_path.waits.push(index);
            }
            of_path.totals.push(total);
        };
        if spreads_over_calls(wait) {
            let entries = calls.entries_near(wait.span, hint);
            hint = entries.end;
            calls.time_by_path(wait.span, entries, &mut add);
        } else {
            add(calls.stack_after(wait.entries as usize), wait.span.ticks());
        }
    }
    let mut all = Vec::from_iter(by_stack.into_iter().filter(|of_path| !of_path.waits.is_empty()));
    all.sort_by_key(|of_path| of_path.path);
    all
}
