//! The tables of waiting, of its causes and of the critical path.

use model::query::Value::{self, Count, Share, Text};
use model::query::{Lead, Target};
use model::{Cancelled, FunctionId, LaneId, PathId, Span};

use super::cells::{call_path, constant, fractional_seconds, function_name, location, rank, rank_of, seconds};
use super::rows::{Row, TableOf};
use crate::cancellable::Cancellable;
use crate::losses::{Account, Loss};
use crate::scope::Scope;
use crate::sums::{self, CauseSum, PathSum, Ranks, WaitSum};

fn region(scope: &Scope, function: Option<FunctionId>) -> Value {
    function.map_or_else(|| Value::name("(outside any call)"), |function| function_name(scope, function))
}

impl Row for WaitSum {
    fn lead(&self) -> Lead {
        Lead::To(Target::Wait(self.longest.which))
    }
}

pub fn waits(scope: &Scope, span: Span, ranks: Ranks) -> Result<TableOf<WaitSum>, Cancelled> {
    let mut table = TableOf::new(sums::waits(scope, span, ranks)?);
    let all_ticks = table.rows().iter().map(|row| row.ticks).sum::<u128>() as f64;
    table.untitled("kind", |_, row| constant(row.key.kind.key()));
    table.column("kind_name", "Kind", |_, row| constant(row.key.kind.title()));
    table.column("region", "Function", |scope, row| region(scope, row.key.function));
    if ranks == Ranks::Apart {
        table.column("rank", "Rank", |scope, row| rank(scope, row.key.process));
    }
    table.column("wait_s", "Waiting", |scope, row| seconds(scope, row.ticks));
    table.column("share", "Share", move |_, row| Share(row.ticks as f64 / all_ticks));
    table.column("count", "Waits", |_, row| Count(row.count));
    table.untitled("longest_s", |scope, row| seconds(scope, row.longest.ticks));
    Ok(table)
}

fn add_lane_columns<R: Row>(table: &mut TableOf<R>, scope: &Scope, lane_of: fn(&R) -> LaneId) {
    table.column("rank", "Rank", move |scope, row| rank_of(scope, lane_of(row)));
    table.untitled("location", move |scope, row| location(scope, lane_of(row)));
    let ranks_tell_lanes_apart = scope.trace.lanes.len() == scope.trace.processes.len();
    let lane_title = if ranks_tell_lanes_apart { None } else { Some("Lane") };
    table.optionally_titled("location_name", lane_title, move |scope, row| {
        Text(scope.trace.lanes[lane_of(row)].location.name.clone())
    });
}

impl Row for CauseSum {
    fn lead(&self) -> Lead {
        let Loss { lane, worst, .. } = self.loss;
        match (self.stack.filter(|&stack| stack != PathId::ROOT), worst) {
            (Some(path), Some(worst)) => Lead::To(Target::PathIn { lane, path, span: worst.span }),
            (Some(path), None) => Lead::To(Target::Path { lane, path }),
            (None, _) => Lead::Place { lane, time: worst.map(|worst| worst.span.end) },
        }
    }
}

/// Unexplained time, and the tracer's, go under no function's name.
fn cause_name(scope: &Scope, row: &CauseSum) -> Value {
    match row.function {
        _ if row.loss.account == Account::Tracer => Value::name("(the tracer)"),
        None if row.loss.account == Account::ThreadRuntime => Value::name("(threads outside their team)"),
        Some(function) if row.loss.account.is_unexplained() => {
            Value::name(format!("(unexplained, in {})", scope.trace.functions[function].label()))
        }
        function => region(scope, function),
    }
}

fn callers(scope: &Scope, row: &CauseSum) -> Vec<FunctionId> {
    scope.analysis.as_ref().map(|analysis| analysis.call_paths.functions(row.loss.path)).unwrap_or_default()
}

pub fn causes(scope: &Scope, span: Span) -> Result<TableOf<CauseSum>, Cancelled> {
    let mut table = TableOf::new(sums::causes(scope, span)?);
    let all_ticks = table.rows().iter().map(|row| row.loss.waiting.total()).sum::<f64>().max(1.0);
    let has_idle_threads = table.rows().iter().any(|row| row.loss.idle > 0.0);
    table.column("region", "Function", cause_name);
    add_lane_columns(&mut table, scope, |row| row.loss.lane);
    table.column("caused_s", "Causes", |scope, row| fractional_seconds(scope, row.loss.waiting.total()));
    table.column("share", "Share", move |_, row| Share(row.loss.waiting.total() / all_ticks));
    table.column("direct_s", "Directly", |scope, row| fractional_seconds(scope, row.loss.waiting.direct));
    table.column("indirect_s", "Indirectly", |scope, row| fractional_seconds(scope, row.loss.waiting.indirect));
    let idle_title = has_idle_threads.then_some("Idle threads");
    table.optionally_titled("idle_threads_s", idle_title, |scope, row| fractional_seconds(scope, row.loss.idle));
    table.column("time_s", "Own time", |scope, row| fractional_seconds(scope, row.time));
    table.column("cost_s", "Cost", |scope, row| fractional_seconds(scope, row.loss.cost()));
    table.column("cause", "Cause", |_, row| constant(row.loss.account.key()));
    table.column("caller", "Called from", |scope, row| {
        let node_of = |path| scope.analysis.as_ref().map(|analysis| analysis.call_paths.nodes[path]);
        let caller = node_of(row.loss.path).and_then(|node| node_of(node.parent)?.function);
        Value::or_missing(caller, |function| function_name(scope, function))
    });
    table.untitled("call_path", |scope, row| call_path(scope, &callers(scope, row)));
    Ok(table)
}

impl Row for PathSum {
    fn lead(&self) -> Lead {
        let longest = self.longest.which;
        let span = Span { start: longest.start, end: longest.end };
        Lead::To(Target::PathIn { lane: self.place.lane, path: longest.path, span })
    }
}

pub fn critical_path(scope: &Scope, span: Span) -> Result<TableOf<PathSum>, Cancelled> {
    let stretches = scope.critical_path(span).until_cancelled(&scope.cancel);
    let all_ticks = stretches.map(|stretch| stretch.span.ticks()).sum::<u64>() as f64;
    let mut table = TableOf::new(sums::critical_path(scope, span)?);
    table.column("region", "Function", |scope, row| region(scope, row.place.function));
    add_lane_columns(&mut table, scope, |row| row.place.lane);
    table.column("time_s", "On the path", |scope, row| seconds(scope, row.ticks));
    table.column("share", "Share", move |_, row| Share(row.ticks as f64 / all_ticks));
    Ok(table)
}
