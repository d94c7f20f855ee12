//! Records, their fields and their attributes in words.

use crate::query::events::{Content, Event};
use crate::text;
use crate::trace::*;

pub type Fields = Vec<(String, String)>;

fn field_text(trace: &Trace, name: &str, value: u64) -> String {
    let (names, id) = (&trace.names, value as u32);
    let named = |found: Option<&std::sync::Arc<str>>| {
        found.filter(|name| !name.is_empty()).map_or_else(|| format!("<{name} {id}>"), |name| name.to_string())
    };
    match name {
        "string" | "program" | "argument" => {
            names.strings.get(&id).map_or_else(|| named(None), |text| text.to_string())
        }
        "parameter" => named(names.parameters.get(&id)),
        "handle" | "new_handle" => named(names.handles.get(&id)),
        "file" => named(names.files.get(&id)),
        "window" => named(trace.windows.get(&id).map(|window| &window.name)),
        "communicator" => trace.comm_name(CommId(id)),
        "paradigm" => PARADIGMS.get(id as usize).map_or_else(|| named(None), |name| (*name).into()),
        "mode" => if value == 2 { "off" } else { "on" }.into(),
        "until" => trace.clock.instant(Tick(value), 1),
        "integer" | "exit_status" | "requested_offset" => (value as i64).to_string(),
        _ if value == u64::MAX => "undefined".into(),
        _ if name.starts_with("bytes") => text::bytes(value),
        _ => value.to_string(),
    }
}

pub fn fields(trace: &Trace, id: RecordRef) -> Fields {
    let record = trace.record(id);
    let names = record.kind().field_names().chain(record.kind().field_names().last().into_iter().cycle());
    let all = names
        .zip(trace.lanes[id.lane].fields_of(record))
        .map(|(name, &value)| (name.replace('_', " "), field_text(trace, name, value)));
    // A few bytes of record can name one long string thousands of times.
    all.scan(0, |bytes, field| {
        (std::mem::replace(bytes, *bytes + field.1.len()) < crate::limits::NAME_BYTES).then_some(field)
    })
    .collect()
}

/// The attributes of the records at `site` whose kind is `wanted`.
pub fn attributes(trace: &Trace, site: Site, wanted: impl Fn(RecordKind) -> bool) -> Fields {
    describe_attributes(
        trace,
        trace.lanes[site.lane].attributes_at(site.time, site.entries).filter(|attribute| wanted(attribute.kind())),
    )
}

pub fn attributes_of(trace: &Trace, id: RecordRef) -> Fields {
    describe_attributes(trace, trace.lanes[id.lane].attributes_of(trace.record(id)))
}

fn describe_attributes<'a>(trace: &Trace, attributes: impl Iterator<Item = &'a Attribute>) -> Fields {
    let describe = |attribute: &Attribute| {
        let name = trace
            .names
            .attributes
            .get(&attribute.id)
            .map_or_else(|| format!("attribute {}", attribute.id), |name| name.to_string());
        let value = match attribute.value() {
            AttributeValue::Unsigned(number) => number.to_string(),
            AttributeValue::Signed(number) => number.to_string(),
            AttributeValue::Real(number) => number.to_string(),
            AttributeValue::String(id) => field_text(trace, "string", id.into()),
        };
        (name, value)
    };
    attributes.map(describe).collect()
}

pub fn is_call_record(kind: RecordKind) -> bool {
    matches!(
        kind,
        RecordKind::Enter | RecordKind::Leave | RecordKind::CallingContextEnter | RecordKind::CallingContextLeave
    )
}

pub fn joined(fields: &Fields) -> String {
    fields.iter().map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(", ")
}

pub fn event_attributes(trace: &Trace, event: &Event) -> Fields {
    if let Content::Record(index) = event.content {
        return attributes_of(trace, RecordRef { lane: event.site.lane, index });
    }
    attributes(trace, event.site, |kind| {
        kind == event.kind || (is_call_record(kind) && matches!(event.content, Content::Entry))
    })
}

pub fn describe_event(trace: &Trace, event: &Event) -> String {
    let (lane, rank) = (&trace.lanes[event.site.lane], |process: Option<ProcessId>| {
        process.map_or("?".into(), |own| trace.processes[own].rank.to_string())
    });
    match event.content {
        Content::Entry => trace.functions
            [lane.calls.paths[lane.calls.call_of_entry(event.site.entries as usize).path].function]
            .name
            .to_string(),
        Content::Message(id) => {
            let (message, is_receive) =
                (trace.message(id), matches!(event.kind, RecordKind::MpiRecv | RecordKind::MpiIrecv));
            let end = message.end(Side::Receive).filter(|_| is_receive).map_or(message.first, |(_, receive)| receive);
            let [from, to] = [Side::Send, Side::Receive].map(|side| rank(message.process(side)));
            format!("rank {from} to {to}, {}, tag {}, communicator {}", text::bytes(end.bytes), end.tag, end.comm)
        }
        Content::Collective(id) => {
            let member = &trace.lanes[id.lane].collective_members[id.index as usize];
            format!(
                "{} on communicator {}, {} sent, {} received",
                member.operation,
                member.comm,
                text::bytes(member.sent),
                text::bytes(member.received)
            )
        }
        Content::Record(index) => joined(&fields(trace, RecordRef { lane: event.site.lane, index })),
        Content::Sample(series, sample) => {
            let series = &lane.series[series as usize];
            let counter = &trace.counters[series.counter];
            format!("{}: {} {}", counter.name, series.values[sample as usize], counter.unit).trim_end().into()
        }
    }
}

/// The command line, and the exit statuses, as far as they were recorded.
pub fn program(trace: &Trace) -> (String, String) {
    let of_kind = |kind: RecordKind| {
        trace.lanes.pairs().filter_map(move |(lane, own)| {
            let index =
                (own.count_of(kind) > 0).then(|| own.records.iter().position(|record| record.kind() == kind))?? as u32;
            Some(
                fields(trace, RecordRef { lane, index })
                    .into_iter()
                    .map(|(_, value)| value)
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        })
    };
    let statuses: std::collections::BTreeSet<_> =
        of_kind(RecordKind::ProgramEnd).filter(|status| *status != i64::MIN.to_string()).collect();
    (of_kind(RecordKind::ProgramBegin).next().unwrap_or_default(), Vec::from_iter(statuses).join(", "))
}
