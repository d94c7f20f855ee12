//! Splits a device's idle time by what its host does before the next launch.

use std::collections::BTreeMap;

use model::{IndexVec, LaneCall, LaneId, PathId, Span};
use rustc_hash::FxHashMap;
use store::{Trace, Work};

const LONGEST_LAUNCH_SECONDS: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IdleCause {
    /// The host runs its own code.
    Host,
    Mpi,
    Synchronisation,
    /// From the start of the launching call until the work starts.
    Launch,
    /// The same, where that is far longer than a launch takes.
    Queued,
}

impl IdleCause {
    pub const ALL: [IdleCause; 5] =
        [IdleCause::Host, IdleCause::Mpi, IdleCause::Synchronisation, IdleCause::Launch, IdleCause::Queued];

    pub fn key(self) -> &'static str {
        match self {
            IdleCause::Host => "host",
            IdleCause::Mpi => "mpi",
            IdleCause::Synchronisation => "synchronisation",
            IdleCause::Launch => "launch",
            IdleCause::Queued => "queued",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct IdlePart {
    pub cause: IdleCause,
    pub lane: LaneId,
    pub path: PathId,
    pub ticks: u64,
    /// The pause that has the most of it.
    pub worst: Span,
    ticks_in_worst: u64,
}

fn causes_on(trace: &Trace, lane: LaneId) -> IndexVec<PathId, IdleCause> {
    let calls = &trace.lanes[lane].calls;
    let in_mpi = calls.paths_within(|function| trace.functions[function].is_mpi());
    let synchronising = calls.paths_within(|function| trace.functions[function].is_gpu_synchronisation());
    let cause = |path: PathId| match (in_mpi[path], synchronising[path]) {
        (true, _) => IdleCause::Mpi,
        (false, true) => IdleCause::Synchronisation,
        (false, false) => IdleCause::Host,
    };
    calls.paths.indices().map(cause).collect()
}

struct Splitter<'a> {
    trace: &'a Trace,
    causes: FxHashMap<LaneId, IndexVec<PathId, IdleCause>>,
    parts: BTreeMap<(IdleCause, LaneId, PathId), IdlePart>,
}

impl Splitter<'_> {
    fn add(&mut self, cause: IdleCause, lane: LaneId, path: PathId, ticks: u64, pause: Span) {
        if ticks > 0 {
            let empty = IdlePart { cause, lane, path, ticks: 0, worst: pause, ticks_in_worst: 0 };
            let part = self.parts.entry((cause, lane, path)).or_insert(empty);
            part.ticks += ticks;
            if ticks > part.ticks_in_worst {
                *part = IdlePart { worst: pause, ticks_in_worst: ticks, ..*part };
            }
        }
    }

    fn add_calls(&mut self, lane: LaneId, span: Span, pause: Span) {
        let trace = self.trace;
        let calls = &trace.lanes[lane].calls;
        let mut outside = span.ticks();
        calls.time_by_path(span, calls.entries_in(span), &mut |path, ticks| {
            if path != PathId::ROOT {
                let cause = self.causes.entry(lane).or_insert_with(|| causes_on(trace, lane))[path];
                self.add(cause, lane, path, ticks, pause);
                outside = outside.saturating_sub(ticks);
            }
        });
        self.add(IdleCause::Host, lane, PathId::ROOT, outside, pause);
    }

    fn add_pause(&mut self, main: LaneId, pause: Span, launch: Option<LaneCall>) {
        let Some(LaneCall { lane, call }) = launch else { return self.add_calls(main, pause, pause) };
        let launched = call.span.start.clamp(pause.start, pause.end);
        // Another thread answers for the time only from its outermost call on.
        let outermost =
            self.trace.lanes[lane].calls.call_open_after(call.enter as usize + 1, 1).filter(|_| lane != main);
        let is_busy_before = |call: &model::Call| {
            call.enter > 0 && self.trace.lanes[lane].calls.ticks().at(call.enter as usize - 1) >= pause.start
        };
        let handed_over = outermost
            .filter(|call| !is_busy_before(call))
            .map_or(pause.start, |call| call.span.start.clamp(pause.start, launched));
        self.add_calls(main, Span { start: pause.start, end: handed_over }, pause);
        self.add_calls(lane, Span { start: handed_over, end: launched }, pause);
        let delay = pause.end.since(launched);
        let cause = if self.trace.clock.seconds(delay) > LONGEST_LAUNCH_SECONDS {
            IdleCause::Queued
        } else {
            IdleCause::Launch
        };
        self.add(cause, lane, call.path, delay, pause);
    }
}

/// Both `pauses` and `started` are in order of time. Where no launch is known, the `main` thread answers for a pause.
pub fn split(trace: &Trace, main: LaneId, pauses: &[Span], started: &[Work]) -> Vec<IdlePart> {
    let mut splitter = Splitter { trace, causes: FxHashMap::default(), parts: BTreeMap::new() };
    for &pause in pauses {
        let later = &started[started.partition_point(|work| work.start.time < pause.end)..];
        let next = later.first().filter(|work| work.start.time == pause.end);
        splitter.add_pause(main, pause, next.and_then(|work| trace.launch_of(work.item)));
    }
    splitter.parts.into_values().collect()
}
