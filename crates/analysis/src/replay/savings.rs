//! The time that a replay leaves out.

use model::{CallPathId, IndexVec, LaneId, MapItems, PathId, Span};
use serde::{Deserialize, Serialize};
use store::Trace;

use super::playing::Cursor;
use crate::analysis::Analysis;
use crate::span_sums::SpanSums;

#[derive(Clone, Serialize, Deserialize)]
pub enum Savings {
    /// So many ticks in certain spans of each lane.
    InSpans(IndexVec<LaneId, SpanSums>),
    /// All the time in certain paths. None for a lane that saves nothing.
    InPaths(IndexVec<LaneId, Option<IndexVec<PathId, bool>>>),
}

impl Savings {
    pub fn in_paths(analysis: &Analysis, is_saved: impl Fn(LaneId, CallPathId) -> bool) -> Self {
        let of_lane = |(lane, paths): (LaneId, &IndexVec<PathId, CallPathId>)| {
            let paths = paths.map(|&path| is_saved(lane, path));
            paths.contains(&true).then_some(paths)
        };
        Savings::InPaths(analysis.call_paths.of_lane.iter_enumerated().map(of_lane).collect())
    }

    /// The ticks that a lane would not spend in `span`, other than in its waits.
    #[inline]
    pub(super) fn within(
        &self,
        trace: &Trace,
        analysis: &Analysis,
        lane: LaneId,
        span: Span,
        cursor: &mut Cursor,
    ) -> f64 {
        match self {
            Savings::InSpans(lanes) => lanes[lane].within(span),
            Savings::InPaths(lanes) => match &lanes[lane] {
                Some(is_saved) => ticks_in_paths(trace, analysis, lane, is_saved, span, cursor) as f64,
                None => 0.0,
            },
        }
    }
}

fn ticks_in_paths(
    trace: &Trace,
    analysis: &Analysis,
    lane: LaneId,
    is_saved: &IndexVec<PathId, bool>,
    span: Span,
    cursor: &mut Cursor,
) -> u64 {
    let calls = &trace.lanes[lane].calls;
    let entries = calls.entries_near(span, cursor.entry);
    cursor.entry = entries.start;
    let mut saved = 0;
    calls.time_by_path(span, entries, &mut |path, ticks| saved += if is_saved[path] { ticks } else { 0 });
    let waits = &analysis.lanes[lane].waits;
    for wait in &waits.all[waits.around_near(span, &mut cursor.wait)] {
        if is_saved[calls.stack_after(wait.entries as usize)] {
            saved = saved.saturating_sub(wait.ticks_in(span));
        }
    }
    saved
}
