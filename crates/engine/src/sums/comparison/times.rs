//! One run's times, by name.

use std::sync::Arc;

use model::Cancelled;
use model::query::{Breakdown, RunTimes, TimeRun, TimedItem, TreeDirection};

use crate::scope::Scope;
use crate::sums::{CallTree, FunctionProfile, TreeNode, call_tree, profile};

pub fn run_times(scope: &Scope, question: &TimeRun) -> Result<Arc<RunTimes>, Cancelled> {
    let trace = &scope.trace;
    let span = question.subject.span;
    let of_function = |FunctionProfile { function, totals, .. }| TimedItem {
        function: Some(function),
        name: trace.functions[function].name.clone(),
        calls: totals.calls,
        inclusive: trace.clock.seconds(totals.inclusive),
        exclusive: trace.clock.seconds(totals.exclusive),
        ..TimedItem::default()
    };
    let of_path = |node: &TreeNode| TimedItem {
        caller: (node.parent != CallTree::ROOT).then(|| node.parent - 1),
        function: node.callee.function(),
        name: node.callee.name(trace),
        calls: node.totals.calls,
        inclusive: trace.clock.seconds(node.totals.inclusive),
        exclusive: trace.clock.seconds(node.totals.exclusive),
        waiting: node.amounts.waiting / trace.clock.ticks_per_second as f64,
        caused: node.amounts.caused / trace.clock.ticks_per_second as f64,
        slowest_rank: trace.processes[node.exclusive_spread.slowest].rank,
        slowest_exclusive: trace.clock.seconds(node.exclusive_spread.most),
    };
    let items = match question.by {
        Breakdown::Function => profile(scope, span)?.into_iter().map(of_function).collect(),
        Breakdown::CallPath => call_tree(scope, span, TreeDirection::TopDown)?.nodes[1..].iter().map(of_path).collect(),
    };
    Ok(Arc::new(RunTimes { by: question.by, ranks: scope.shown.processes.len(), items }))
}
