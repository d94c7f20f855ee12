//! The waits in a row: one by one, or as each kind's time in each bucket.

use analysis::Wait;
use model::query::{Buckets, WaitShare};
use model::{Cancelled, LaneId, Span, WaitKind};

use super::strips::WeightedLane;
use crate::cancellable::Cancellable;
use crate::scope::Scope;

/// A lane's waits that belong in a row: in a call stack, those of the calls at the row's level.
fn waits_in_row(scope: &Scope, lane: LaneId, level: Option<u32>, span: Span) -> impl Iterator<Item = &Wait> {
    let calls = &scope.trace.lanes[lane].calls;
    let level_of_path = level.map(|_| scope.levels(calls));
    let level_of = move |wait: &Wait| {
        level_of_path.as_ref().map(|level_of_path| level_of_path[calls.stack_after(wait.entries as usize)].max(1))
    };
    scope.waits(lane, span).map(|(_, wait)| wait).filter(move |wait| level_of(wait) == level)
}

/// Those of at least `shortest` ticks. There are none where they are too many to tell apart.
pub fn single_waits(scope: &Scope, lane: LaneId, level: Option<u32>, buckets: &Buckets, shortest: u64) -> Vec<Span> {
    const MOST_PER_BUCKET: usize = 4;
    let Some(analysis) = &scope.analysis else { return Vec::new() };
    if analysis.lanes[lane].waits.around(buckets.whole()).len() > MOST_PER_BUCKET * buckets.count() {
        return Vec::new();
    }
    let spans = waits_in_row(scope, lane, level, buckets.whole()).map(|wait| wait.span);
    spans.filter(|span| span.ticks() >= shortest).collect()
}

pub fn wait_shares(
    scope: &Scope,
    lanes: &[WeightedLane],
    level: Option<u32>,
    buckets: &Buckets,
) -> Result<Vec<WaitShare>, Cancelled> {
    let mut ticks_in = vec![[0.0_f32; WaitKind::ALL.len()]; buckets.count()];
    for &WeightedLane { lane, weight } in lanes {
        for wait in waits_in_row(scope, lane, level, buckets.whole()).until_cancelled(&scope.cancel) {
            // `index_of` may be off by one.
            let first = buckets.index_of(wait.span.start).saturating_sub(1);
            let end = buckets.count().min(buckets.index_of(wait.span.end) + 2);
            for (bucket, by_kind) in (first..).zip(&mut ticks_in[first..end]) {
                by_kind[wait.kind() as usize] += wait.ticks_in(buckets.span(bucket..bucket + 1)) as f32 * weight as f32;
            }
        }
        scope.cancel.check()?;
    }
    let mut shares = Vec::new();
    for (bucket, by_kind) in (0..).zip(ticks_in) {
        let all = WaitKind::ALL.into_iter().zip(by_kind).map(|(kind, ticks)| WaitShare { bucket, kind, ticks });
        shares.extend(all.filter(|share| share.ticks > 0.0));
    }
    Ok(shares)
}
