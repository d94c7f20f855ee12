//! The mark that each bucket of a lane shows.

use model::query::{Buckets, MarkCell};
use model::{Cancelled, LaneId, Mark};

use crate::marks::{MarkedRecord, marks_in};
use crate::scope::Scope;

/// A hash of the fields that name a task.
fn task_variant(fields: &[u64]) -> u8 {
    let hash = fields.iter().fold(0u64, |hash, &field| hash.wrapping_mul(5).wrapping_add(field));
    (hash % MarkCell::VARIANTS as u64) as u8
}

/// Empty if the lane has no mark here.
pub fn mark_cells(scope: &Scope, lane: LaneId, buckets: &Buckets) -> Result<Vec<Option<MarkCell>>, Cancelled> {
    let mut cells: Vec<Option<MarkCell>> = Vec::new();
    for MarkedRecord { mark, record, .. } in marks_in(scope, lane, buckets.whole()) {
        cells.resize(buckets.count(), None);
        let variant = if mark == Mark::Task { task_variant(scope.trace.lanes[lane].fields_of(record)) } else { 0 };
        for cell in &mut cells[buckets.index_of(record.span.start)..=buckets.index_of(record.span.end)] {
            if cell.is_none_or(|earlier| earlier.mark <= mark) {
                *cell = Some(MarkCell { mark, variant });
            }
        }
    }
    scope.cancel.check()?;
    Ok(cells)
}
