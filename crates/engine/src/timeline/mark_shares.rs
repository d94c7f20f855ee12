//! How much of each bucket of a lane its marks take.

use model::query::{Buckets, MarkShare};
use model::{Cancelled, LaneId, Mark};

use crate::marks::{MarkedRecord, marks_in};
use crate::scope::Scope;

/// A hash of the fields that name a task.
fn task_variant(fields: &[u64]) -> usize {
    let hash = fields.iter().fold(0u64, |hash, &field| hash.wrapping_mul(5).wrapping_add(field));
    (hash % MarkShare::VARIANTS as u64) as usize
}

#[derive(Clone, Default)]
struct BucketMarks {
    by_mark: [f64; Mark::ALL.len()],
    by_task_variant: [f64; MarkShare::VARIANTS],
    has_point: bool,
}

/// A mark that has next to none of a bucket is left out, unless it is of the kind that has no length.
pub fn mark_shares(scope: &Scope, lane: LaneId, buckets: &Buckets) -> Result<Vec<MarkShare>, Cancelled> {
    let mut sums = Vec::new();
    for MarkedRecord { mark, record, .. } in marks_in(scope, lane, buckets.whole()) {
        sums.resize(buckets.count(), BucketMarks::default());
        if mark == Mark::Point {
            sums[buckets.index_of(record.span.start)].has_point = true;
            continue;
        }
        let variant = (mark == Mark::Task).then(|| task_variant(scope.trace.lanes[lane].fields_of(record)));
        buckets.spread(record.span, |bucket, ticks| {
            sums[bucket].by_mark[mark as usize] += ticks as f64;
            if let Some(variant) = variant {
                sums[bucket].by_task_variant[variant] += ticks as f64;
            }
        });
    }
    scope.cancel.check()?;
    let mut shares = Vec::new();
    for (bucket, sum) in sums.iter().enumerate() {
        let ticks_of = |&variant: &usize| sum.by_task_variant[variant].to_bits();
        let leading_task = (0..MarkShare::VARIANTS).max_by_key(ticks_of).unwrap_or(0) as u8;
        for mark in Mark::ALL {
            let share = buckets.share_of(bucket, sum.by_mark[mark as usize]);
            if share > 0 || (mark == Mark::Point && sum.has_point) {
                let variant = if mark == Mark::Task { leading_task } else { 0 };
                shares.push(MarkShare { bucket: bucket as u32, mark, variant, share });
            }
        }
    }
    Ok(shares)
}
