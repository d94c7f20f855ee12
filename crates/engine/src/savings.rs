//! The time that a replay leaves out.

use analysis::{Analysis, Cursor, Savings, SpanSums};
use model::{CallPathId, IndexVec, LaneId, PathId, Span};
use store::Trace;

/// So many ticks in certain spans of each lane.
pub struct SavedSpans(pub IndexVec<LaneId, SpanSums>);

impl Savings for SavedSpans {
    #[inline]
    fn within(&self, lane: LaneId, span: Span, _: &mut Cursor) -> f64 {
        let SavedSpans(lanes) = self;
        lanes[lane].within(span)
    }
}

/// All the time in certain call paths.
pub struct SavedPaths<'a> {
    trace: &'a Trace,
    analysis: &'a Analysis,
    /// None for a lane that saves nothing.
    is_saved: IndexVec<LaneId, Option<IndexVec<PathId, bool>>>,
}

impl<'a> SavedPaths<'a> {
    pub fn new(trace: &'a Trace, analysis: &'a Analysis, is_saved: impl Fn(LaneId, CallPathId) -> bool) -> Self {
        let of_lane = |(lane, paths): (LaneId, &IndexVec<PathId, CallPathId>)| {
            let paths: IndexVec<PathId, bool> = paths.iter().map(|&path| is_saved(lane, path)).collect();
            paths.contains(&true).then_some(paths)
        };
        SavedPaths { trace, analysis, is_saved: analysis.call_paths.of_lane.iter_enumerated().map(of_lane).collect() }
    }
}

impl Savings for SavedPaths<'_> {
    fn within(&self, lane: LaneId, span: Span, cursor: &mut Cursor) -> f64 {
        let Some(is_saved) = &self.is_saved[lane] else { return 0.0 };
        let calls = &self.trace.lanes[lane].calls;
        let entries = calls.entries_near(span, cursor.entry);
        cursor.entry = entries.start;
        let mut saved = 0;
        calls.time_by_path(span, entries, &mut |path, ticks| saved += if is_saved[path] { ticks } else { 0 });
        let waits = &self.analysis.lanes[lane].waits;
        for wait in &waits.all[waits.around_near(span, &mut cursor.wait)] {
            if is_saved[calls.stack_after(wait.entries as usize)] {
                saved = saved.saturating_sub(wait.ticks_in(span));
            }
        }
        saved as f64
    }
}
