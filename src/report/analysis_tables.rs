//! The columns of the reports on waiting, its causes, the critical path and two runs. Their keys are a promise too.

use std::sync::Arc;

use super::Value::{self, *};
use super::columns::{Column, rank, seconds, table};
use super::{Table, Target};
use crate::analysis::Blamed;
use crate::query::Scope;
use crate::query::comparison::{self, Change};
use crate::query::waiting::{self, OnPath, Spot, WaitKey, Waited};
use crate::threads;
use crate::trace::{FunctionId, Span};

fn region(scope: &Scope, function: Option<FunctionId>) -> Value<'_> {
    Value::name(function.map_or("(outside any call)", |function| &scope.trace.functions[function].name))
}

pub fn waits(scope: &Arc<Scope>, span: Span, per_rank: bool) -> Box<dyn Table> {
    type C = Column<(WaitKey, Waited)>;
    let rows = waiting::waits(scope, span, per_rank);
    let all = rows.iter().map(|(_, waited)| waited.ticks).sum::<u128>() as f64;
    let mut columns = vec![
        C::for_machines("kind", |_, (key, _)| Value::text(key.kind.key())),
        C::shown("kind_name", "Kind", |_, (key, _)| Value::text(key.kind.title())),
        C::shown("region", "Function", |scope, (key, _)| region(scope, key.function)),
    ];
    columns.extend(per_rank.then(|| C::shown("rank", "Rank", |scope, (key, _)| rank(scope, key.process))));
    columns.extend([
        C::shown("wait_s", "Waiting", |scope, (_, waited)| seconds(scope, waited.ticks)),
        C::shown("share", "Share", move |_, (_, waited)| Share(waited.ticks as f64 / all)),
        C::shown("count", "Waits", |_, (_, waited)| Count(waited.count)),
        C::for_machines("longest_s", |scope, (_, waited)| seconds(scope, waited.longest.0)),
    ]);
    table(scope, rows, |(_, waited)| Target::Wait(waited.longest.1), columns)
}

fn spot_columns<T: 'static>(scope: &Scope) -> Vec<Column<(Spot, T)>> {
    let mut columns = vec![
        Column::<(Spot, T)>::shown("region", "Function", |scope, ((_, function), _)| region(scope, *function)),
        Column::<(Spot, T)>::shown("rank", "Rank", |scope, ((lane, _), _)| {
            rank(scope, Some(scope.trace.lanes[*lane].location.process))
        }),
        Column::<(Spot, T)>::for_machines("location", |scope, ((lane, _), _)| Id(scope.trace.lanes[*lane].location.id)),
        Column::<(Spot, T)>::shown("location_name", "Lane", |scope, ((lane, _), _)| {
            Value::text(&*scope.trace.lanes[*lane].location.name)
        }),
    ];
    columns[3].heading.title.take_if(|_| scope.trace.lanes.len() == scope.trace.processes.len());
    columns
}

pub fn causes(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    type C = Column<(Spot, Blamed)>;
    let (rows, rate) = (threads::aside(|| waiting::causes(scope, span)), scope.trace.clock.ticks_per_second as f64);
    let (all, mut columns) = (rows.iter().map(|(_, blamed)| blamed.cost.total()).sum::<f64>(), spot_columns(scope));
    columns.extend([
        C::shown("caused_s", "Causes", move |_, (_, blamed)| Seconds(blamed.cost.total() / rate)),
        C::shown("share", "Share", move |_, (_, blamed)| Share(blamed.cost.total() / all)),
        C::shown("direct_s", "Directly", move |_, (_, blamed)| Seconds(blamed.cost.direct / rate)),
        C::shown("indirect_s", "Down the chain", move |_, (_, blamed)| Seconds(blamed.cost.indirect / rate)),
    ]);
    table(
        scope,
        rows,
        |((_, function), blamed)| blamed.worst.map_or(Target::Nowhere, |(_, wait)| Target::Cause(wait, *function)),
        columns,
    )
}

pub fn critical_path(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    type C = Column<(Spot, OnPath)>;
    let (all, mut columns) =
        (scope.critical_path(span).map(|stretch| stretch.span.ticks()).sum::<u64>() as f64, spot_columns(scope));
    columns.extend([
        C::shown("time_s", "On the path", |scope, (_, own)| seconds(scope, own.ticks)),
        C::shown("share", "Share", move |_, (_, own)| Share(own.ticks as f64 / all)),
    ]);
    let target = |&((lane, _), OnPath { most: (_, start, end, path), .. }): &(Spot, OnPath)| {
        Target::PathIn(lane, path, Span { start, end })
    };
    table(scope, waiting::critical_path(scope, span), target, columns)
}

/// A row leads to the first run, if that has its function.
pub fn comparison((scope, span): (&Arc<Scope>, Span), other: (&Scope, Span)) -> Box<dyn Table> {
    type C = Column<Change>;
    let columns = vec![
        C::shown("region", "Function", |_, row| Value::name(row.name.to_string())),
        C::shown("exclusive_a_s", "Exclusive in A", |_, row| Seconds(row.runs[0].exclusive)),
        C::shown("exclusive_b_s", "Exclusive in B", |_, row| Seconds(row.runs[1].exclusive)),
        C::shown("change_s", "Change", |_, row| Seconds(row.seconds())),
        C::shown("ratio", "B over A", |_, row| {
            Value::or_missing(
                Some(row.runs[1].exclusive / row.runs[0].exclusive).filter(|ratio| ratio.is_finite()),
                Ratio,
            )
        }),
        C::shown("calls_a", "Calls in A", |_, row| Count(row.runs[0].calls)),
        C::shown("calls_b", "Calls in B", |_, row| Count(row.runs[1].calls)),
        C::for_machines("inclusive_a_s", |_, row| Seconds(row.runs[0].inclusive)),
        C::for_machines("inclusive_b_s", |_, row| Seconds(row.runs[1].inclusive)),
    ];
    table(
        scope,
        comparison::changes([(scope, span), other]),
        |row| match row.runs.map(|run| run.function) {
            [Some(function), _] => Target::Function(function),
            [None, other] => other.map_or(Target::Nowhere, Target::InSecondRun),
        },
        columns,
    )
}
