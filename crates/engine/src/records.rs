//! Records' fields and attributes in words.

use std::sync::Arc;

use model::{CommId, LaneId, PARADIGMS, RecordRef, Tick, Topology, limits, text};
use store::schema::{self, FieldType, MeasurementOnOff, RecordKind};
use store::{Attribute, AttributeValue, Site, Trace};

pub struct Field {
    pub name: String,
    pub value: String,
}

pub fn fields(trace: &Trace, id: RecordRef) -> Vec<Field> {
    let record = trace.record(id);
    let declared = record.kind().fields();
    let with_repeats = declared.iter().chain(declared.last().into_iter().cycle());
    let mut fields = Vec::new();
    let mut bytes = 0;
    for (field, &stored) in with_repeats.zip(trace.lanes[id.lane].fields_of(record)) {
        // A few bytes of record can name one long string thousands of times.
        if bytes >= limits::NAME_BYTES {
            break;
        }
        let value = field_text(trace, field, stored);
        bytes += value.len();
        fields.push(Field { name: field.name.replace('_', " "), value });
    }
    fields
}

fn field_text(trace: &Trace, field: &schema::Field, stored: u64) -> String {
    let names = &trace.names;
    let id = stored as u32;
    let placeholder = || format!("<{} {id}>", field.name);
    let named =
        |name: Option<&Arc<str>>| name.filter(|name| !name.is_empty()).map_or_else(placeholder, ToString::to_string);
    match field.field_type {
        FieldType::String => names.strings.get(&id).map_or_else(placeholder, ToString::to_string),
        FieldType::Parameter => named(names.parameters.get(&id)),
        FieldType::Handle => named(names.handles.get(&id)),
        FieldType::File => named(names.files.get(&id)),
        FieldType::Window => named(trace.windows.get(&id).map(|window| &window.name)),
        FieldType::Comm => trace.comm_name(CommId(id)),
        FieldType::Paradigm => PARADIGMS.get(id as usize).map_or_else(placeholder, ToString::to_string),
        FieldType::MeasurementMode if stored == u64::from(MeasurementOnOff::OFF) => "off".into(),
        FieldType::MeasurementMode => "on".into(),
        FieldType::Time => trace.clock.instant(Tick(stored), 1),
        FieldType::Signed => (stored as i64).to_string(),
        FieldType::Unsigned | FieldType::Bytes if stored == u64::MAX => "undefined".into(),
        FieldType::Bytes => text::bytes(stored),
        FieldType::Unsigned | FieldType::Id => stored.to_string(),
    }
}

pub fn attributes_of(trace: &Trace, id: RecordRef) -> Vec<Field> {
    let attributes = trace.lanes[id.lane].attributes_of(trace.record(id));
    attributes.map(|attribute| describe_attribute(trace, id.lane, attribute)).collect()
}

/// The attributes of the records at `site` whose kind is `wanted`.
pub fn attributes_at(trace: &Trace, site: Site, wanted: impl Fn(RecordKind) -> bool) -> Vec<Field> {
    let attributes = trace.lanes[site.lane].attributes_at(site.time, site.entries);
    attributes
        .filter(|attribute| wanted(attribute.kind))
        .map(|attribute| describe_attribute(trace, site.lane, attribute))
        .collect()
}

/// The attributes of the Enter or Leave at `site`.
pub fn call_attributes(trace: &Trace, site: Site) -> Vec<Field> {
    use RecordKind::{CallingContextEnter, CallingContextLeave, Enter, Leave};
    attributes_at(trace, site, |kind| matches!(kind, Enter | Leave | CallingContextEnter | CallingContextLeave))
}

fn describe_attribute(trace: &Trace, lane: LaneId, attribute: Attribute) -> Field {
    let names = &trace.names;
    let name = names.attributes.get(&attribute.id);
    let value = match attribute.value {
        AttributeValue::Unsigned(number) => match trace.lane_named_by(lane, attribute.id, attribute.value) {
            Some(named) => trace.lanes[named].location.name.to_string(),
            None => number.to_string(),
        },
        AttributeValue::Signed(number) => number.to_string(),
        AttributeValue::Real(number) => number.to_string(),
        AttributeValue::String(id) => {
            names.strings.get(&id).map_or_else(|| format!("<string {id}>"), ToString::to_string)
        }
    };
    Field { name: name.map_or_else(|| format!("attribute {}", attribute.id), ToString::to_string), value }
}
