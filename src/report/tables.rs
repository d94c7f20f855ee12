//! The columns of each report. Their keys are a promise to scripts: add keys, but never rename or remove one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Value::{self, *};
use super::columns::{Column, rank, seconds, table};
use super::{Table, Target};
use crate::query::profile::{self, FunctionProfile};
use crate::query::traffic::{self, CollectiveSum, MatrixCell};
use crate::query::{Item, Scope, counters};
use crate::trace::{CollectiveId, CommId, MessageId, Side, Span};

fn comm_name(scope: &Scope, comm: CommId) -> Value<'_> {
    match scope.trace.comm(comm) {
        Some(comm) if !comm.name.is_empty() => Value::text(&*comm.name),
        // The ranks that the window adds would make each row cost as much as the communicator is large.
        _ => Value::text(format!("Comm {comm}")),
    }
}

pub fn profile(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    type C = Column<FunctionProfile>;
    let mut columns = vec![
        C::shown("region", "Function", |scope, row| Value::name(&*scope.trace.functions[row.function].name)),
        C::shown("group", "Group", |scope, row| {
            Value::text(&scope.legend.groups[scope.legend.group_of[row.function]].name)
        }),
        C::shown("calls", "Calls", |_, row| Count(row.totals.calls)),
        C::shown("inclusive_s", "Inclusive", |scope, row| seconds(scope, row.totals.inclusive)),
        C::shown("exclusive_s", "Exclusive", |scope, row| seconds(scope, row.totals.exclusive)),
        C::shown("share", "Share", |_, row| Share(row.share)),
        C::shown("rank_min_s", "Rank min", |scope, row| seconds(scope, row.least)),
        C::shown("rank_mean_s", "Rank mean", |scope, row| {
            Seconds(scope.trace.clock.seconds(row.totals.exclusive) / scope.processes.len() as f64)
        }),
        C::shown("rank_max_s", "Rank max", |scope, row| seconds(scope, row.most)),
    ];
    let rows = profile::profile(scope, span);
    for counter in counters::synchronous(&scope.trace) {
        let name = scope.trace.counters[counter].name.clone();
        let is_chosen = |row: &&FunctionProfile| scope.legend.shows_counter(scope.legend.group_of[row.function], &name);
        let mut growth: FxHashMap<_, _> = rows.iter().filter(is_chosen).map(|row| (row.function, 0.0)).collect();
        if !growth.is_empty() {
            counters::by_function(scope, span, counter)
                .into_iter()
                .for_each(|(function, own)| _ = growth.entry(function).and_modify(|total| *total = own));
            columns.push(C::shown(&format!("counter:{name}"), &name, move |_, row| {
                Value::or_missing(growth.get(&row.function).copied(), Number)
            }));
        }
    }
    table(scope, rows, |row| Target::Function(row.function), columns)
}

pub fn messages(scope: &Arc<Scope>, span: Span, with_unmatched: bool) -> Box<dyn Table> {
    fn time(scope: &Scope, id: MessageId, side: Side) -> Value<'_> {
        Value::or_missing(scope.trace.message(id).end(side), |(_, end)| Instant(scope.trace.clock.seconds_at(end.time)))
    }
    fn location(scope: &Scope, id: MessageId, side: Side) -> Value<'_> {
        Value::or_missing(scope.trace.message(id).end(side), |(lane, _)| Id(scope.trace.lanes[lane].location.id))
    }
    type C = Column<MessageId>;
    let columns = vec![
        C::shown("send_s", "Sent", |scope, &id| time(scope, id, Side::Send)),
        C::shown("receive_s", "Received", |scope, &id| time(scope, id, Side::Receive)),
        C::shown("duration_s", "Duration", |scope, &id| Value::or_missing(scope.trace.message(id).seconds(), Seconds)),
        C::for_machines("sender", |scope, &id| location(scope, id, Side::Send)),
        C::for_machines("receiver", |scope, &id| location(scope, id, Side::Receive)),
        C::shown("sender_rank", "From rank", |scope, &id| rank(scope, scope.trace.message(id).process(Side::Send))),
        C::shown("receiver_rank", "To rank", |scope, &id| rank(scope, scope.trace.message(id).process(Side::Receive))),
        C::for_machines("comm", |scope, &id| Id(scope.trace.message(id).first.comm.0.into())),
        C::shown("comm_name", "Communicator", |scope, &id| comm_name(scope, scope.trace.message(id).first.comm)),
        C::shown("tag", "Tag", |scope, &id| Id(scope.trace.message(id).first.tag.into())),
        C::shown("bytes", "Size", |scope, &id| Bytes(scope.trace.message(id).first.bytes.into())),
        C::shown("bytes_per_second", "Rate", |scope, &id| {
            Value::or_missing(scope.trace.message(id).bytes_per_second(), BytesPerSecond)
        }),
        C::shown("kind", "Kind", |scope, &id| Value::text(scope.trace.message(id).kind_name())),
    ];
    table(scope, traffic::messages(scope, span, with_unmatched), |&id| Target::Item(Item::Message(id)), columns)
}

pub fn collectives(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    fn of(scope: &Scope, id: CollectiveId) -> &crate::trace::Collective {
        &scope.trace.collectives.operations[id]
    }
    type C = Column<CollectiveId>;
    let columns = vec![
        C::shown("operation", "Operation", |scope, &id| Value::text(of(scope, id).operation.to_string())),
        C::for_machines("comm", |scope, &id| Id(of(scope, id).comm.0.into())),
        C::shown("comm_name", "Communicator", |scope, &id| comm_name(scope, of(scope, id).comm)),
        C::shown("start_s", "Start", |scope, &id| Instant(scope.trace.clock.seconds_at(of(scope, id).span.start))),
        C::shown("end_s", "End", |scope, &id| Instant(scope.trace.clock.seconds_at(of(scope, id).span.end))),
        C::shown("duration_s", "Duration", |scope, &id| seconds(scope, of(scope, id).span.ticks())),
        C::shown("members", "Members", |scope, &id| Count(of(scope, id).members.into())),
        C::shown("root_rank", "Root", |scope, &id| rank(scope, of(scope, id).known_root())),
        C::shown("last_rank", "Came last", |scope, &id| {
            rank(
                scope,
                Some(scope.trace.lanes[traffic::participation(&scope.trace, of(scope, id)).last.lane].location.process),
            )
        }),
        C::shown("bytes_sent", "Sent", |scope, &id| Bytes(traffic::participation(&scope.trace, of(scope, id)).sent)),
        C::shown("kind", "Kind", |scope, &id| {
            Value::text(if of(scope, id).is_blocking() { "blocking" } else { "non-blocking" })
        }),
    ];
    table(scope, scope.collectives(span).map(|(id, _)| id).collect(), |&id| Target::Item(Item::Collective(id)), columns)
}

pub fn collective_sums(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    type C = Column<CollectiveSum>;
    let columns = vec![
        C::shown("operation", "Operation", |_, row| Value::text(row.operation.to_string())),
        C::for_machines("comm", |_, row| Id(row.comm.0.into())),
        C::shown("comm_name", "Communicator", |scope, row| comm_name(scope, row.comm)),
        C::shown("count", "Count", |_, row| Count(row.count)),
        C::shown("bytes_sent", "Sent", |_, row| Bytes(row.sent)),
        C::shown("member_time_s", "Summed time", |scope, row| seconds(scope, row.member_ticks)),
        C::shown("longest_s", "Longest", |scope, row| seconds(scope, row.longest.0)),
    ];
    table(scope, traffic::collective_sums(scope, span), |row| Target::Item(Item::Collective(row.longest.1)), columns)
}

pub fn matrix(scope: &Arc<Scope>, span: Span) -> Box<dyn Table> {
    type C = Column<MatrixCell>;
    let columns = vec![
        C::shown("sender_rank", "From rank", |scope, cell| rank(scope, Some(cell.sender))),
        C::shown("receiver_rank", "To rank", |scope, cell| rank(scope, Some(cell.receiver))),
        C::shown("messages", "Messages", |_, cell| Count(cell.flow.messages)),
        C::shown("bytes", "Size", |_, cell| Bytes(cell.flow.bytes)),
        C::shown("time_s", "Time in flight", |scope, cell| {
            if cell.flow.is_timed { seconds(scope, cell.flow.ticks) } else { Missing }
        }),
        C::for_machines("one_sided", |_, cell| Count(cell.flow.one_sided.0)),
        C::for_machines("one_sided_bytes", |_, cell| Bytes(cell.flow.one_sided.1)),
    ];
    table(scope, traffic::matrix(scope, span), |cell| Target::Item(cell.flow.slowest.1), columns)
}
