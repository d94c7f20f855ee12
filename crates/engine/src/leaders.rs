//! The functions that fill most of a run's picture.

use std::cmp::Reverse;

use model::{FunctionId, Span};
use rustc_hash::FxHashMap;
use store::Trace;

use crate::timeline::scattered;

const FOR_EACH_RANGE: usize = 10;

/// Those of the run without start-up first, since people look at that the longest.
pub fn leading_functions(trace: &Trace, after_start_up: Span) -> Vec<FunctionId> {
    const SURE_OF: usize = 8;
    let (later, whole) = rayon::join(|| leaders_in(trace, after_start_up), || leaders_in(trace, trace.clock.run));
    let mut leaders = Vec::new();
    for &function in later.iter().take(SURE_OF).chain(&whole).chain(&later) {
        if !leaders.contains(&function) {
            leaders.push(function);
        }
    }
    leaders
}

/// By exclusive time. Among thousands of lanes a sample is enough.
fn leaders_in(trace: &Trace, span: Span) -> Vec<FunctionId> {
    const SAMPLED_LANES: usize = 1024;
    let one_in = trace.lanes.len().div_ceil(SAMPLED_LANES) as u32;
    let mut ticks_of = FxHashMap::<FunctionId, u128>::default();
    for lane in trace.lanes.indices().filter(|&lane| scattered(lane).is_multiple_of(one_in)) {
        let calls = &trace.lanes[lane].calls;
        calls.time_by_path(span, calls.entries_in(span), &mut |path, ticks| {
            if let Some(function) = calls.function_of(path).filter(|_| ticks > 0) {
                *ticks_of.entry(function).or_default() += u128::from(ticks);
            }
        });
    }
    let mut functions: Vec<_> = ticks_of.keys().copied().collect();
    functions.sort_unstable_by_key(|function| (Reverse(ticks_of[function]), *function));
    functions.truncate(FOR_EACH_RANGE);
    functions
}
