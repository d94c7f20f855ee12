//! Kernels, summed by the function that launches them.

use std::cmp::Reverse;

use model::{Cancelled, FunctionId, Item, Span, Topology};
use rustc_hash::FxHashMap;

use crate::launches::launcher_of;
use crate::scope::Scope;

pub struct KernelSum {
    /// Nothing where the launch is unknown, or is in no function.
    pub launcher: Option<FunctionId>,
    pub kernel: FunctionId,
    pub count: u64,
    pub ticks: u128,
    /// How many have a launch, and the sum of their ticks from it to their start.
    pub launched: u64,
    pub delay: u128,
    pub longest: Item,
    longest_ticks: u64,
}

/// Those that start in `span`. The launchers with the most time come first, each with its kernels together.
pub fn kernels(scope: &Scope, span: Span) -> Result<Vec<KernelSum>, Cancelled> {
    let trace = &*scope.trace;
    let mut sums = FxHashMap::default();
    let mut of_launcher = FxHashMap::<_, u128>::default();
    for &stream in scope.shown.lanes.iter().filter(|&&lane| trace.location(lane).device.is_some()) {
        for work in trace.work_in(stream, span) {
            scope.cancel.check()?;
            let Some(kernel) = work.kernel else { continue };
            let launch = trace.launch_of(work.item);
            let launcher = launch.and_then(|launch| launcher_of(trace, launch));
            let ticks = work.span().ticks();
            let empty = KernelSum {
                launcher,
                kernel,
                count: 0,
                ticks: 0,
                launched: 0,
                delay: 0,
                longest: work.item,
                longest_ticks: 0,
            };
            let sum = sums.entry((launcher, kernel)).or_insert(empty);
            sum.count += 1;
            sum.ticks += u128::from(ticks);
            sum.launched += u64::from(launch.is_some());
            sum.delay += launch.map_or(0, |launch| u128::from(work.start.time.since(launch.call.span.start)));
            if ticks > sum.longest_ticks {
                sum.longest = work.item;
                sum.longest_ticks = ticks;
            }
            *of_launcher.entry(launcher).or_default() += u128::from(ticks);
        }
    }
    let mut all: Vec<_> = sums.into_values().collect();
    all.sort_by_key(|sum| (Reverse(of_launcher[&sum.launcher]), sum.launcher, Reverse(sum.ticks), sum.kernel));
    Ok(all)
}
