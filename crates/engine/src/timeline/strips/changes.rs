//! Sums many lanes with few calls each, by noting in each bucket only what changes there.

use model::query::{Buckets, Cell};
use model::{Cancel, Cancelled, FunctionId, Idx, IndexVec, MapItems, Span, Tick};
use rayon::prelude::*;

use super::displayed::DisplayedCalls;
use super::tally::{Class, Slot, Tally};

/// One function in one bucket.
#[derive(Clone, Copy, Default)]
struct Change {
    /// By how many more lanes it is shown at the bucket's end than at its start.
    lanes: i64,
    /// By how much its time differs from that of the lanes that show it at the end.
    ticks: i64,
}

/// The slots that the lanes can show, each of which is a column of the table of changes.
pub struct Columns {
    slots: Vec<Slot>,
    of_slot: Vec<u8>,
}

impl Columns {
    /// Nothing where a sweep through the buckets is quicker, or the sums could overflow.
    pub fn new(lanes: &[DisplayedCalls], buckets: &Buckets, functions: usize) -> Option<Columns> {
        const MOST_COLUMNS: usize = 96;
        const MOST_ENTRIES_PER_BUCKET: usize = 8;
        let entries: usize = lanes.iter().map(|lane| lane.inside.len()).sum();
        let weight: u64 = lanes.iter().map(|lane| u64::from(lane.weight)).sum();
        let fits = buckets.whole().ticks().checked_mul(weight).is_some_and(|ticks| ticks <= i64::MAX as u64 / 2);
        if lanes.len() < 2 || entries > MOST_ENTRIES_PER_BUCKET * lanes.len() * buckets.count() || !fits {
            return None;
        }
        let mut columns = Columns { slots: Vec::new(), of_slot: vec![u8::MAX; functions + 1] };
        for &slot in lanes.iter().flat_map(|lane| &lane.slots) {
            if columns.of_slot[slot.index()] == u8::MAX {
                columns.of_slot[slot.index()] = columns.slots.len() as u8;
                columns.slots.push(slot);
            }
            if columns.slots.len() > MOST_COLUMNS {
                return None;
            }
        }
        Some(columns)
    }

    pub fn cells(
        &self,
        lanes: &[DisplayedCalls],
        buckets: &Buckets,
        class_of: &IndexVec<FunctionId, Class>,
        cancel: &Cancel,
    ) -> Result<Vec<Cell>, Cancelled> {
        const LANES_PER_TASK: usize = 1024;
        let tables = lanes.par_chunks(LANES_PER_TASK).map(|lanes| {
            let mut table = vec![Change::default(); buckets.count() * self.slots.len()];
            for lane in lanes.iter().take_while(|_| !cancel.is_set()) {
                self.add_lane(lane, buckets, &mut table);
            }
            table
        });
        let table = tables.reduce_with(summed).unwrap_or_default();
        cancel.check()?;
        let mut showing = vec![0; self.slots.len()];
        let mut tally = Tally::new(class_of.len());
        let mut cells = Vec::with_capacity(buckets.count());
        for (changes, [start, end]) in table.chunks(self.slots.len()).zip(buckets.edges().array_windows()) {
            let length = end.since(*start) as i64;
            for ((change, showing), &slot) in changes.iter().zip(&mut showing).zip(&self.slots) {
                *showing += change.lanes;
                let ticks = *showing * length + change.ticks;
                if ticks > 0 {
                    tally.add(slot, ticks as f64);
                }
            }
            tally.has_edge = true;
            cells.push(tally.take_cell(class_of));
        }
        Ok(cells)
    }

    #[inline(never)]
    fn add_lane(&self, lane: &DisplayedCalls, buckets: &Buckets, table: &mut [Change]) {
        let column_of = lane.slots.map(|slot| usize::from(self.of_slot[slot.index()]));
        let column_of = column_of.raw.as_slice();
        let width = self.slots.len();
        let edges = buckets.edges();
        let weight = i64::from(lane.weight);
        let mut open = column_of[lane.calls.stack_after(lane.inside.start).index()];
        table[open].lanes += weight;
        let mut first_column = 0;
        let mut bucket_span = Span::default();
        lane.calls.scan(lane.inside.clone(), |tick, stack| {
            if tick >= bucket_span.end {
                let bucket = bucket_of(tick, buckets);
                first_column = bucket * width;
                bucket_span = Span { start: edges[bucket], end: edges[bucket + 1] };
            }
            let changes = &mut table[first_column..][..width];
            let ticks = weight * tick.since(bucket_span.start) as i64;
            changes[open].lanes -= weight;
            changes[open].ticks += ticks;
            open = column_of[stack.index()];
            changes[open].lanes += weight;
            changes[open].ticks -= ticks;
        });
    }
}

/// `tick` lies in one of them.
#[inline(always)]
fn bucket_of(tick: Tick, buckets: &Buckets) -> usize {
    let edges = buckets.edges();
    let mut bucket = buckets.index_of(tick);
    bucket -= usize::from(tick < edges[bucket]);
    bucket += usize::from(tick >= edges[bucket + 1]);
    if edges[bucket] <= tick && tick < edges[bucket + 1] {
        bucket
    } else {
        edges.partition_point(|&edge| edge <= tick) - 1
    }
}

fn summed(mut table: Vec<Change>, other: Vec<Change>) -> Vec<Change> {
    for (change, more) in table.iter_mut().zip(other) {
        change.lanes += more.lanes;
        change.ticks += more.ticks;
    }
    table
}
