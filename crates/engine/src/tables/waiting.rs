//! The tables of waiting, of its causes and of the critical path.

use model::query::Value::{self, Count, Share, Text};
use model::query::{Lead, Target};
use model::{Cancelled, FunctionId, Span};

use super::cells::{constant, fractional_seconds, function_name, location, rank, rank_of, seconds};
use super::rows::{Row, TableOf};
use crate::cancellable::Cancellable;
use crate::scope::Scope;
use crate::sums::{self, CauseSum, LaneFunction, PathSum, Ranks, WaitSum};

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

fn add_place_columns<R: Row>(table: &mut TableOf<R>, scope: &Scope, place: fn(&R) -> LaneFunction) {
    table.column("region", "Function", move |scope, row| region(scope, place(row).function));
    table.column("rank", "Rank", move |scope, row| rank_of(scope, place(row).lane));
    table.untitled("location", move |scope, row| location(scope, place(row).lane));
    let ranks_tell_lanes_apart = scope.trace.lanes.len() == scope.trace.processes.len();
    let lane_title = if ranks_tell_lanes_apart { None } else { Some("Lane") };
    table.optionally_titled("location_name", lane_title, move |scope, row| {
        Text(scope.trace.lanes[place(row).lane].location.name.clone())
    });
}

impl Row for CauseSum {
    fn lead(&self) -> Lead {
        let function = self.place.function;
        self.blamed.worst.map_or(Lead::Nowhere, |(_, wait)| Lead::To(Target::Cause { wait, function }))
    }
}

pub fn causes(scope: &Scope, span: Span) -> Result<TableOf<CauseSum>, Cancelled> {
    let mut table = TableOf::new(sums::causes(scope, span)?);
    let all_ticks: f64 = table.rows().iter().map(|row| row.blamed.cost.total()).sum();
    add_place_columns(&mut table, scope, |row| row.place);
    table.column("caused_s", "Causes", |scope, row| fractional_seconds(scope, row.blamed.cost.total()));
    table.column("share", "Share", move |_, row| Share(row.blamed.cost.total() / all_ticks));
    table.column("direct_s", "Directly", |scope, row| fractional_seconds(scope, row.blamed.cost.direct));
    table.column("indirect_s", "Down the chain", |scope, row| fractional_seconds(scope, row.blamed.cost.indirect));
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
    add_place_columns(&mut table, scope, |row| row.place);
    table.column("time_s", "On the path", |scope, row| seconds(scope, row.ticks));
    table.column("share", "Share", move |_, row| Share(row.ticks as f64 / all_ticks));
    Ok(table)
}
