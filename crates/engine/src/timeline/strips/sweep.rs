//! Goes through a row's buckets from left to right, with a cursor in each of its lanes.

use model::query::{Buckets, Cell};
use model::{Cancelled, FunctionId, IndexVec, Span, Tick};
use rayon::prelude::*;

use super::changes::Columns;
use super::displayed::{Bucket, Cursor, DisplayedCalls, RunningTotals, WeightedLane};
use super::tally::{Class, Slot, Tally};
use crate::scope::Scope;

/// Whether a bucket of each lane holds so many calls that neighbouring buckets may share a cell. That halves the work.
pub fn is_dense(scope: &Scope, lanes: &[WeightedLane], buckets: &Buckets) -> bool {
    const DENSE_ENTRIES: usize = 12;
    let entries_of = |weighted: &WeightedLane| scope.trace.lanes[weighted.lane].calls.entries_in(buckets.whole()).len();
    lanes.iter().all(|lane| entries_of(lane) > DENSE_ENTRIES * buckets.count())
}

/// One cell for each bucket, summed over `lanes`. With a `level`, only that level of their call stacks counts.
pub fn strip(
    scope: &Scope,
    lanes: &[WeightedLane],
    level: Option<u32>,
    buckets: &Buckets,
    class_of: &IndexVec<FunctionId, Class>,
) -> Result<Vec<Cell>, Cancelled> {
    const LANES_PER_TASK: usize = 512;
    let has_calls = |weighted: &&WeightedLane| !scope.trace.lanes[weighted.lane].calls.ticks().is_empty();
    let with_calls = lanes.par_iter().with_min_len(LANES_PER_TASK).filter(|_| !scope.cancel.is_set()).filter(has_calls);
    let displayed: Vec<_> = with_calls.map(|&lane| DisplayedCalls::new(scope, lane, level, buckets.whole())).collect();
    scope.cancel.check()?;
    match Columns::new(&displayed, buckets, class_of.len()) {
        Some(columns) => columns.cells(&displayed, buckets, class_of, &scope.cancel),
        None => swept(scope, &displayed, buckets, class_of),
    }
}

pub(super) fn swept(
    scope: &Scope,
    displayed: &[DisplayedCalls],
    buckets: &Buckets,
    class_of: &IndexVec<FunctionId, Class>,
) -> Result<Vec<Cell>, Cancelled> {
    const BUCKETS_PER_TASK: usize = 256;
    const HEAVY_ROW: usize = 1 << 21;
    // Rows are computed in parallel already, and each task starts with a search in every lane.
    let work: usize = displayed.iter().map(|lane| lane.calls.ticks().len() + buckets.count()).sum();
    let task_length = if work > HEAVY_ROW { BUCKETS_PER_TASK } else { buckets.count() };
    let fill = |tally: &mut Tally, (task, cells): (usize, &mut [Cell])| {
        let first = task * task_length;
        let mut sweep = Sweep::new(displayed, buckets.span(first..first).start);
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
        let at_start = |lane: &DisplayedCalls| lane.cursor(lane.calls.ticks().before(start));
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
                quiet_lanes += f64::from(self.lanes[nth].weight);
                continue;
            }
            let lane = &self.lanes[nth];
            let guess = cursor.entries + self.last_length;
            let entries = cursor.entries..lane.calls.ticks().before_near(span.end, guess);
            *cursor = lane.cursor(entries.end);
            self.last_length = entries.len();
            lane.add_to(tally, Bucket { span, entries }, &mut self.totals[nth], &mut self.scratch);
        }
        tally.add(quiet_slot, span.ticks() as f64 * quiet_lanes);
    }
}
