//! What each row holds, bucket by bucket.

use std::sync::Arc;

use model::query::{Buckets, Representative, RowData, RowKind, RowRequest, Timeline, WaitDetail};
use model::{Cancelled, FunctionId, IndexVec, LaneId, MapItems, Span};
use rayon::prelude::*;

use super::gaps::gaps;
use super::levels::{ShadedLanes, plot_levels};
use super::mark_shares::mark_shares;
use super::other_comms::other_comm_shares;
use super::sampling::MpiTimes;
use super::strips::{Class, Strip, StripKey, Strips, WeightedLane, is_dense, strip};
use super::waiting::{single_waits, wait_shares};
use crate::scope::Scope;
use crate::tracks::Tracks;

/// What all rows of one answer share.
pub struct RowMaker<'a> {
    pub scope: &'a Scope,
    pub tracks: &'a Tracks,
    pub question: &'a Timeline,
    pub buckets: &'a Arc<Buckets>,
    pub paired_buckets: &'a Arc<Buckets>,
    /// The last picture's.
    pub kept: &'a Strips,
    /// If rows of many lanes are to be sampled.
    pub mpi_times: Option<&'a MpiTimes>,
    pub has_gaps: bool,
    pub class_of: &'a IndexVec<FunctionId, Class>,
    pub shaded: Option<&'a ShadedLanes<'a>>,
}

#[derive(Default)]
pub struct MadeRow {
    pub data: RowData,
    /// For the next picture.
    pub strip: Option<(StripKey, Strip)>,
}

impl RowMaker<'_> {
    pub fn rows(&self) -> Result<Vec<MadeRow>, Cancelled> {
        let is_mpi = self.question.representative.map(|_| self.scope.trace.functions.map(|function| function.is_mpi()));
        let span = self.question.subject.span;
        let with_representative = |row: &RowRequest| {
            let representative = match self.question.representative.zip(is_mpi.as_ref()) {
                Some((which, is_mpi)) if row.lanes.len() > 1 => {
                    let candidates = self.mpi_times.map(|times| times.candidates(&row.lanes, span, which));
                    extreme_in_mpi(self.scope, candidates.as_ref().unwrap_or(&row.lanes), span, which, is_mpi)
                }
                _ => None,
            };
            self.row(row, representative)
        };
        self.question.rows.par_iter().map(with_representative).collect()
    }

    fn row(&self, row: &RowRequest, representative: Option<LaneId>) -> Result<MadeRow, Cancelled> {
        let &RowMaker { scope, buckets, .. } = self;
        scope.cancel.check()?;
        let shaded = self.shaded.filter(|_| row.kind != RowKind::Counter);
        let is_heat_map = shaded.is_some() && self.question.shading.is_some_and(|shading| shading.is_heat);
        let mut made = match (representative, self.mpi_times) {
            _ if row.plot.is_some() || is_heat_map => MadeRow::default(),
            (Some(lane), _) => self.calls(row, WeightedLane::each(&[lane]))?,
            (None, Some(times)) => self.calls(row, times.sample(&row.lanes))?,
            (None, None) => self.calls(row, WeightedLane::each(&row.lanes))?,
        };
        made.data.representative = representative;
        if let Some(shaded) = shaded {
            made.data.levels = shaded.levels(&row.lanes, buckets, &scope.cancel)?;
        } else if let Some(series) = row.plot {
            made.data.levels = plot_levels(self.tracks, series, buckets, &scope.cancel)?;
        }
        if self.has_gaps {
            made.data.gaps = gaps(&scope.trace, &row.lanes, buckets);
        }
        Ok(made)
    }

    /// The calls of `lanes`, which stand for the row, with their waits and marks.
    fn calls(&self, row: &RowRequest, lanes: Vec<WeightedLane>) -> Result<MadeRow, Cancelled> {
        let &RowMaker { scope, buckets, class_of, .. } = self;
        let level = row.kind.level();
        let only_lane = if let [lane] = row.lanes[..] { Some(lane) } else { None };
        let is_paired = lanes.iter().any(|lane| lane.weight > 1) || is_dense(scope, &lanes, buckets);
        let key = StripKey { lanes, level };
        let fill = |buckets: &Buckets| strip(scope, &key.lanes, level, buckets, class_of);
        let cut = if is_paired { self.paired_buckets } else { buckets };
        let strip = Strip::new(cut.clone(), self.kept.by_row.get(&key), fill)?;
        let cell_of = |bucket| strip.cells[if is_paired { buckets.pair_of(bucket) } else { bucket }];
        let mut data = RowData { cells: (0..buckets.count()).map(cell_of).collect(), ..RowData::default() };
        match (self.question.waits, only_lane) {
            (WaitDetail::ByKind, _) => data.wait_shares = wait_shares(scope, &key.lanes, level, buckets)?,
            (WaitDetail::Each { shortest }, Some(lane)) => {
                data.waits = single_waits(scope, lane, level, buckets, shortest);
            }
            (WaitDetail::Each { .. }, None) => {}
        }
        if !scope.filter.comms.is_empty() {
            data.other_comms = other_comm_shares(scope, &key.lanes, level, buckets);
            scope.cancel.check()?;
        }
        if let Some(lane) = only_lane.filter(|_| row.kind.has_marks()) {
            data.marks = mark_shares(scope, lane, buckets)?;
        }
        Ok(MadeRow { data, strip: Some((key, strip)) })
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
