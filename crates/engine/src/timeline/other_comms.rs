//! How much of each bucket of a row goes to calls on communicators that are not chosen.

use model::query::Buckets;

use super::strips::WeightedLane;
use crate::comm_calls::calls_on_other_comms;
use crate::scope::Scope;

/// Empty if none does. With a `level`, only the calls at that level of the stacks count.
pub fn other_comm_shares(scope: &Scope, lanes: &[WeightedLane], level: Option<u32>, buckets: &Buckets) -> Vec<u8> {
    let all_weight: f64 = lanes.iter().map(|lane| f64::from(lane.weight)).sum();
    let mut ticks_in = Vec::new();
    for &WeightedLane { lane, weight } in lanes {
        let calls = &scope.trace.lanes[lane].calls;
        let levels = level.map(|_| scope.levels(calls));
        for call in calls_on_other_comms(scope, lane, buckets.whole()) {
            let is_shown = scope.shown.has_function[calls.paths[call.path].function];
            if is_shown && levels.as_ref().map(|levels| levels[call.path]) == level {
                ticks_in.resize(buckets.count(), 0.0);
                buckets.spread(call.span, |bucket, ticks| ticks_in[bucket] += ticks as f64 * f64::from(weight));
            }
        }
    }
    ticks_in.iter().enumerate().map(|(bucket, ticks)| buckets.share_of(bucket, ticks / all_weight)).collect()
}
