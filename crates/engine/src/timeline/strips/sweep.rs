//! Goes through a row's buckets from left to right, with a cursor in each of its lanes.

use model::query::{Buckets, Cell};
use model::{Cancelled, FunctionId, IndexVec, LaneId, Span, Tick};
use rayon::prelude::*;
use store::partition_point_near;

use super::displayed::{Bucket, Cursor, DisplayedCalls, RunningTotals};
use super::tally::{Class, Slot, Tally};
use crate::scope::Scope;

/// Like [`strip`], but where a bucket of a lane holds many calls, neighbouring buckets share a cell. That halves the work.
pub fn strip_with_shared_cells(
    scope: &Scope,
    lanes: &[LaneId],
    level: Option<u32>,
    buckets: &Buckets,
    class_of: &IndexVec<FunctionId, Class>,
) -> Result<Vec<Cell>, Cancelled> {
    const DENSE_ENTRIES: usize = 12;
    let is_dense = |&lane: &LaneId| {
        scope.trace.lanes[lane].calls.entries_in(buckets.whole()).len() > DENSE_ENTRIES * buckets.count()
    };
    if lanes.is_empty() || !lanes.iter().all(is_dense) {
        return strip(scope, lanes, level, buckets, class_of);
    }
    let cells = strip(scope, lanes, level, &buckets.paired(), class_of)?;
    Ok((0..buckets.count()).map(|bucket| cells[buckets.pair_of(bucket)]).collect())
}

/// One cell for each bucket, summed over `lanes`. With a `level`, only that level of their call stacks counts.
pub fn strip(
    scope: &Scope,
    lanes: &[LaneId],
    level: Option<u32>,
    buckets: &Buckets,
    class_of: &IndexVec<FunctionId, Class>,
) -> Result<Vec<Cell>, Cancelled> {
    const BUCKETS_PER_TASK: usize = 256;
    const HEAVY_ROW: usize = 1 << 21;
    let mut displayed = Vec::with_capacity(lanes.len());
    for calls in lanes.iter().map(|&lane| &scope.trace.lanes[lane].calls).filter(|calls| !calls.ticks().is_empty()) {
        scope.cancel.check()?;
        displayed.push(DisplayedCalls::new(scope, calls, level));
    }
    // Rows are computed in parallel already, and each task starts with a search in every lane.
    let work: usize = displayed.iter().map(|lane| lane.calls.ticks().len() + buckets.count()).sum();
    let task_length = if work > HEAVY_ROW { BUCKETS_PER_TASK } else { buckets.count() };
    let fill = |tally: &mut Tally, (task, cells): (usize, &mut [Cell])| {
        let first = task * task_length;
        let mut sweep = Sweep::new(&displayed, buckets.span(first..first).start);
        for (bucket, cell) in (first..).zip(cells) {
            scope.cancel.check()?;
            sweep.add_next(buckets.span(bucket..bucket + 1), tally);
            *cell = tally.take_cell(class_of);
        }
        Ok(())
    };
    let mut cells = vec![Cell::default(); buckets.count()];
    cells.par_chunks_mut(task_length).enumerate().try_for_each_init(|| Tally::new(class_of.len()), fill)?;
    Ok(cells)
}

struct Sweep<'a> {
    lanes: &'a [DisplayedCalls<'a>],
    /// One for each lane, as are `totals`.
    cursors: Vec<Cursor>,
    totals: Vec<RunningTotals>,
    scratch: Vec<u64>,
    /// How many entries the last bucket had, as a guess for the next.
    last_length: usize,
}

impl<'a> Sweep<'a> {
    fn new(lanes: &'a [DisplayedCalls<'a>], start: Tick) -> Self {
        let at_start = |lane: &DisplayedCalls| lane.cursor(lane.calls.ticks().partition_point(|&tick| tick < start));
        Sweep {
            lanes,
            cursors: lanes.iter().map(at_start).collect(),
            totals: vec![RunningTotals::default(); lanes.len()],
            scratch: Vec::new(),
            last_length: 0,
        }
    }

    /// `span` starts where the last one ended.
    #[inline]
    fn add_next(&mut self, span: Span, tally: &mut Tally) {
        tally.has_edge = self.lanes.len() > 1;
        // Among thousands of lanes, most have no entry in a bucket, and neighbours are mostly in the same function.
        let mut quiet_slot = Slot::IDLE;
        let mut quiet_lanes = 0.0;
        for (nth, cursor) in self.cursors.iter_mut().enumerate() {
            if cursor.next_tick >= span.end {
                if cursor.slot != quiet_slot {
                    tally.add(quiet_slot, span.ticks() as f64 * quiet_lanes);
                    quiet_slot = cursor.slot;
                    quiet_lanes = 0.0;
                }
                quiet_lanes += 1.0;
                continue;
            }
            let lane = &self.lanes[nth];
            let guess = cursor.entries + self.last_length;
            let entries = cursor.entries..partition_point_near(lane.calls.ticks(), guess, |&tick| tick < span.end);
            *cursor = lane.cursor(entries.end);
            self.last_length = entries.len();
            lane.add_to(tally, Bucket { span, entries }, &mut self.totals[nth], &mut self.scratch);
        }
        tally.add(quiet_slot, span.ticks() as f64 * quiet_lanes);
    }
}
