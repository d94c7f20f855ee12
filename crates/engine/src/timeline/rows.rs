//! What each row holds, bucket by bucket.

use model::query::{Buckets, Representative, RowData, RowKind, RowRequest, Timeline, WaitDetail};
use model::{Cancelled, FunctionId, IndexVec, LaneId, MapItems, Span};
use rayon::prelude::*;

use super::gaps::gaps;
use super::levels::{ShadedLanes, plot_levels};
use super::mark_cells::mark_cells;
use super::strips::{Class, strip_with_shared_cells};
use super::waiting::{single_waits, wait_shares};
use crate::scope::Scope;
use crate::tracks::Tracks;

/// What all rows of one answer share.
pub struct RowMaker<'a> {
    pub scope: &'a Scope,
    pub tracks: &'a Tracks,
    pub question: &'a Timeline,
    pub buckets: &'a Buckets,
    pub class_of: &'a IndexVec<FunctionId, Class>,
    pub shaded: Option<&'a ShadedLanes<'a>>,
}

impl RowMaker<'_> {
    pub fn rows(&self) -> Result<Vec<RowData>, Cancelled> {
        let is_mpi = self.question.representative.map(|_| self.scope.trace.functions.map(|function| function.is_mpi()));
        let with_representative = |row: &RowRequest| {
            let representative = match self.question.representative.zip(is_mpi.as_ref()) {
                Some((which, is_mpi)) if row.lanes.len() > 1 => {
                    extreme_in_mpi(self.scope, &row.lanes, self.question.subject.span, which, is_mpi)
                }
                _ => None,
            };
            self.row(row, representative)
        };
        self.question.rows.par_iter().map(with_representative).collect()
    }

    fn row(&self, row: &RowRequest, representative: Option<LaneId>) -> Result<RowData, Cancelled> {
        let &RowMaker { scope, buckets, .. } = self;
        scope.cancel.check()?;
        let shaded = self.shaded.filter(|_| row.kind != RowKind::Counter);
        let is_heat_map = shaded.is_some() && self.question.shading.is_some_and(|shading| shading.is_heat);
        let mut data = if row.plot.is_some() || is_heat_map {
            RowData::default()
        } else if let Some(lane) = representative {
            self.calls(row, &[lane])?
        } else {
            self.calls(row, &row.lanes)?
        };
        data.representative = representative;
        if let Some(shaded) = shaded {
            data.levels = shaded.levels(&row.lanes, buckets, &scope.cancel)?;
        } else if let Some(series) = row.plot {
            data.levels = plot_levels(self.tracks, series, buckets, &scope.cancel)?;
        }
        data.gaps = gaps(&scope.trace, &row.lanes, buckets);
        Ok(data)
    }

    /// The calls of `lanes`, which stand for the row, with their waits and marks.
    fn calls(&self, row: &RowRequest, lanes: &[LaneId]) -> Result<RowData, Cancelled> {
        let &RowMaker { scope, buckets, class_of, .. } = self;
        let level = row.kind.level();
        let only_lane = if let [lane] = row.lanes[..] { Some(lane) } else { None };
        let cells = strip_with_shared_cells(scope, lanes, level, buckets, class_of)?;
        let mut data = RowData { cells, ..RowData::default() };
        match (self.question.waits, only_lane) {
            (WaitDetail::ByKind, _) => data.wait_shares = wait_shares(scope, lanes, level, buckets)?,
            (WaitDetail::Each { shortest }, Some(lane)) => {
                data.waits = single_waits(scope, lane, level, buckets, shortest);
            }
            (WaitDetail::Each { .. }, None) => {}
        }
        if let Some(lane) = only_lane.filter(|_| row.kind.has_marks()) {
            data.marks = mark_cells(scope, lane, buckets)?;
        }
        Ok(data)
    }
}

/// The one of `lanes` with the least time in MPI, or the most. Lanes that never call MPI count only if all are such.
fn extreme_in_mpi(
    scope: &Scope,
    lanes: &[LaneId],
    span: Span,
    which: Representative,
    is_mpi: &IndexVec<FunctionId, bool>,
) -> Option<LaneId> {
    let least_first = |&lane: &LaneId| {
        let calls = &scope.trace.lanes[lane].calls;
        let mpi_paths = calls.paths_of(|function| is_mpi[function]);
        let ticks = calls.ticks_among(span, &mpi_paths);
        let never_calls_mpi = !mpi_paths.raw.contains(&true);
        match which {
            Representative::LeastMpi => (never_calls_mpi, ticks, lane),
            Representative::MostMpi => (never_calls_mpi, u64::MAX - ticks, lane),
        }
    };
    lanes.iter().copied().take_while(|_| !scope.cancel.is_set()).min_by_key(least_first)
}
