//! The table of events, with each in words.

use model::query::{Lead, Target, Value};
use model::{Cancelled, Item, LaneId, MessageId, RecordRef, Side, Span, text};
use store::schema::RecordKind;
use store::{CollectiveMember, Series, Site, Trace};

use super::cells::{constant, instant, location};
use super::rows::{Row, TableOf};
use crate::records::{self, Field};
use crate::scope::Scope;
use crate::sums::{self, Content, Event};

impl Row for Event {
    fn lead(&self) -> Lead {
        let Site { lane, time, entries } = self.site;
        match self.content {
            Content::Entry => Lead::To(Target::Entry { lane, entry: entries }),
            Content::Message(id) => Lead::To(Target::Item(Item::Message(id))),
            Content::Record(id) => Lead::To(Target::Item(Item::Record(id))),
            Content::Collective(_) | Content::Sample { .. } => Lead::Place { lane, time: Some(time) },
        }
    }
}

/// Of `only` one lane, or of all that are shown.
pub fn table(scope: &Scope, span: Span, only: Option<LaneId>) -> Result<TableOf<Event>, Cancelled> {
    let mut table = TableOf::new(sums::events(scope, span, only)?);
    let location_title = only.is_none().then_some("Location");
    table.optionally_titled("location", location_title, |scope, event| location(scope, event.site.lane));
    table.column("time_s", "Time", |scope, event| instant(scope, event.site.time));
    table.column("type", "Record", |_, event| constant(event.kind.name()));
    table.column("details", "Details", |scope, event| details(&scope.trace, event));
    table.column("attributes", "Attributes", |scope, event| joined(&attributes(&scope.trace, event)));
    Ok(table)
}

fn joined(fields: &[Field]) -> Value {
    if fields.is_empty() {
        return constant("");
    }
    let pairs: Vec<_> = fields.iter().map(|Field { name, value }| format!("{name}: {value}")).collect();
    Value::text(pairs.join(", "))
}

fn attributes(trace: &Trace, event: &Event) -> Vec<Field> {
    match event.content {
        Content::Entry => records::call_attributes(trace, event.site),
        Content::Record(id) => records::attributes_of(trace, id),
        _ => records::attributes_at(trace, event.site, |kind| kind == event.kind),
    }
}

fn details(trace: &Trace, event: &Event) -> Value {
    match event.content {
        Content::Entry => Value::Name(trace.functions[event.function_of_entry(trace)].name.clone()),
        Content::Message(id) => describe_message(trace, id, event.kind),
        Content::Collective(id) => describe_member(trace, id),
        Content::Record(id) => joined(&records::fields(trace, id)),
        Content::Sample { series, sample } => {
            describe_sample(trace, &trace.lanes[event.site.lane].series[series as usize], sample as usize)
        }
    }
}

fn describe_message(trace: &Trace, id: MessageId, kind: RecordKind) -> Value {
    let message = trace.message(id);
    let is_receive = matches!(kind, RecordKind::MpiRecv | RecordKind::MpiIrecv);
    let end = message.end(Side::Receive).filter(|_| is_receive).map_or(message.first, |receive| receive.end);
    let rank_at = |side| match message.process(side) {
        Some(process) => trace.processes[process].rank.to_string(),
        None => "?".into(),
    };
    let from = rank_at(Side::Send);
    let to = rank_at(Side::Receive);
    Value::text(format!("rank {from} to {to}, {}, tag {}, communicator {}", text::bytes(end.bytes), end.tag, end.comm))
}

fn describe_member(trace: &Trace, id: RecordRef) -> Value {
    let CollectiveMember { operation, comm, sent, received, .. } = trace.member(id);
    let sent = text::bytes(sent);
    let received = text::bytes(received);
    Value::text(format!("{operation} on communicator {comm}, {sent} sent, {received} received"))
}

fn describe_sample(trace: &Trace, series: &Series, sample: usize) -> Value {
    let counter = &trace.counters[series.counter];
    Value::text(format!("{}: {} {}", counter.name, series.values.exact(sample), counter.unit).trim_end())
}
