//! The tables of messages, of collectives and of the matrix.

use model::query::Value::{self, Bytes, BytesPerSecond, Count, Id, Missing, Seconds};
use model::query::{Lead, Target};
use model::{Cancelled, CollectiveId, Item, MessageId, Side, Span};
use store::{Collective, Operation};

use super::cells::{comm_id, comm_name, constant, instant, location, rank, rank_of, seconds};
use super::rows::{Row, TableOf};
use crate::scope::Scope;
use crate::sums::{self, CollectiveSum, RankPair, Unmatched, participation};

impl Row for MessageId {
    fn lead(&self) -> Lead {
        Lead::To(Target::Item(Item::Message(*self)))
    }
}

pub fn messages(scope: &Scope, span: Span, unmatched: Unmatched) -> Result<TableOf<MessageId>, Cancelled> {
    let mut table = TableOf::new(sums::messages(scope, span, unmatched)?);
    table.column("send_s", "Sent", |scope, &id| time_at(scope, id, Side::Send));
    table.column("receive_s", "Received", |scope, &id| time_at(scope, id, Side::Receive));
    table.column("duration_s", "Duration", |scope, &id| Value::or_missing(scope.trace.message(id).seconds(), Seconds));
    table.untitled("sender", |scope, &id| location_at(scope, id, Side::Send));
    table.untitled("receiver", |scope, &id| location_at(scope, id, Side::Receive));
    table.column("sender_rank", "From rank", |scope, &id| rank(scope, scope.trace.message(id).process(Side::Send)));
    table.column("receiver_rank", "To rank", |scope, &id| rank(scope, scope.trace.message(id).process(Side::Receive)));
    table.untitled("comm", |scope, &id| comm_id(scope.trace.message(id).first.comm));
    table.column("comm_name", "Communicator", |scope, &id| comm_name(scope, scope.trace.message(id).first.comm));
    table.column("tag", "Tag", |scope, &id| Id(scope.trace.message(id).first.tag.into()));
    table.column("bytes", "Size", |scope, &id| Bytes(scope.trace.message(id).first.bytes.into()));
    table.column("bytes_per_second", "Rate", |scope, &id| {
        Value::or_missing(scope.trace.message(id).bytes_per_second(), BytesPerSecond)
    });
    table.column("kind", "Kind", |scope, &id| constant(scope.trace.message(id).kind_name()));
    Ok(table)
}

fn time_at(scope: &Scope, id: MessageId, side: Side) -> Value {
    Value::or_missing(scope.trace.message(id).end(side), |at| instant(scope, at.end.time))
}

fn location_at(scope: &Scope, id: MessageId, side: Side) -> Value {
    Value::or_missing(scope.trace.message(id).end(side), |at| location(scope, at.lane))
}

impl Row for CollectiveId {
    fn lead(&self) -> Lead {
        Lead::To(Target::Item(Item::Collective(*self)))
    }
}

pub fn collectives(scope: &Scope, span: Span) -> Result<TableOf<CollectiveId>, Cancelled> {
    let mut table = TableOf::new(scope.collectives(span).map(|(id, _)| id).collect());
    scope.cancel.check()?;
    table.column("operation", "Operation", |scope, &id| operation_name(collective(scope, id).operation));
    table.untitled("comm", |scope, &id| comm_id(collective(scope, id).comm));
    table.column("comm_name", "Communicator", |scope, &id| comm_name(scope, collective(scope, id).comm));
    table.column("start_s", "Start", |scope, &id| instant(scope, collective(scope, id).span.start));
    table.column("end_s", "End", |scope, &id| instant(scope, collective(scope, id).span.end));
    table.column("duration_s", "Duration", |scope, &id| seconds(scope, collective(scope, id).span.ticks()));
    table.column("members", "Members", |scope, &id| Count(collective(scope, id).members.into()));
    table.column("root_rank", "Root", |scope, &id| rank(scope, collective(scope, id).known_root()));
    table.column("last_rank", "Came last", |scope, &id| {
        rank_of(scope, participation(&scope.trace, collective(scope, id)).last.lane)
    });
    table.column("bytes_sent", "Sent", |scope, &id| Bytes(participation(&scope.trace, collective(scope, id)).sent));
    table.column("kind", "Kind", |scope, &id| {
        constant(if collective(scope, id).is_blocking() { "blocking" } else { "non-blocking" })
    });
    Ok(table)
}

fn collective(scope: &Scope, id: CollectiveId) -> &Collective {
    &scope.trace.collectives.operations[id]
}

fn operation_name(operation: Operation) -> Value {
    operation.name().map_or_else(|| Value::text(operation.to_string()), constant)
}

impl Row for CollectiveSum {
    fn lead(&self) -> Lead {
        self.longest.which.lead()
    }
}

pub fn collective_sums(scope: &Scope, span: Span) -> Result<TableOf<CollectiveSum>, Cancelled> {
    let mut table = TableOf::new(sums::collective_sums(scope, span)?);
    table.column("operation", "Operation", |_, row| operation_name(row.operation));
    table.untitled("comm", |_, row| comm_id(row.comm));
    table.column("comm_name", "Communicator", |scope, row| comm_name(scope, row.comm));
    table.column("count", "Count", |_, row| Count(row.count));
    table.column("bytes_sent", "Sent", |_, row| Bytes(row.sent));
    table.column("member_time_s", "Summed time", |scope, row| seconds(scope, row.member_ticks));
    table.column("longest_s", "Longest", |scope, row| seconds(scope, row.longest.ticks));
    Ok(table)
}

impl Row for RankPair {
    fn lead(&self) -> Lead {
        Lead::To(Target::Item(self.flow.slowest))
    }
}

pub fn matrix(scope: &Scope, span: Span) -> Result<TableOf<RankPair>, Cancelled> {
    let mut table = TableOf::new(sums::rank_pairs(scope, span)?);
    table.column("sender_rank", "From rank", |scope, row| rank(scope, Some(row.sender)));
    table.column("receiver_rank", "To rank", |scope, row| rank(scope, Some(row.receiver)));
    table.column("messages", "Messages", |_, row| Count(row.flow.messages));
    table.column("bytes", "Size", |_, row| Bytes(row.flow.bytes));
    table.column(
        "time_s",
        "Time in flight",
        |scope, row| {
            if row.flow.is_timed { seconds(scope, row.flow.ticks) } else { Missing }
        },
    );
    table.untitled("one_sided", |_, row| Count(row.flow.one_sided));
    table.untitled("one_sided_bytes", |_, row| Bytes(row.flow.one_sided_bytes));
    Ok(table)
}
