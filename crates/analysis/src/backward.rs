//! PyTorch's backward passes, which a thread of their own runs while the main thread waits.

use model::{LaneId, Span, Topology};
use store::Trace;

/// A pass is a run of that thread's calls during which the main thread enters and leaves nothing.
pub(crate) fn passes_on(trace: &Trace, lane: LaneId) -> Vec<Span> {
    let main = trace.main_lane_of(lane);
    let calls = &trace.lanes[lane].calls;
    let is_node =
        |function: model::FunctionId| trace.functions[function].name.starts_with("autograd::engine::evaluate_function");
    let is_within = calls.paths_within(is_node);
    if main == lane || !is_within.contains(&true) {
        return Vec::new();
    }
    let outermost = calls.paths.iter_enumerated().map(|(id, path)| is_within[id] && !is_within[path.parent]);
    let entries_until = |tick| trace.lanes[main].calls.entries_until(tick);
    let mut passes = Vec::<Span>::new();
    for call in calls.calls_of_paths(outermost.collect()) {
        match passes.last_mut() {
            Some(last) if call.span.start < last.end || entries_until(last.end) == entries_until(call.span.start) => {
                *last = last.union(call.span);
            }
            _ => passes.push(call.span),
        }
    }
    passes
}
