//! The attributes of a lane's records, in order of time.

use std::ops::Range;

use model::Tick;
use serde::{Deserialize, Serialize};

use crate::column::Spillable;
use crate::packed::{Packed, PackedBuilder};
use crate::schema::RecordKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attribute {
    pub site: AttributeSite,
    /// Of its record.
    pub kind: RecordKind,
    pub id: u32,
    pub value: AttributeValue,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AttributeValue {
    Unsigned(u64),
    Signed(i64),
    Real(f64),
    /// A key of the trace's `names.strings`.
    String(u32),
}

/// Where an attribute's record stands in its lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AttributeSite {
    pub time: Tick,
    /// The call entries and the fields that precede the record. The fields tell plain records of one tick apart.
    pub entries: u32,
    pub fields: u64,
}

const UNSIGNED: u8 = 0;
const SIGNED: u8 = 1;
const REAL: u8 = 2;
const STRING: u8 = 3;

#[derive(Default, Serialize, Deserialize)]
struct Columns<C> {
    times: C,
    entries: C,
    fields: C,
    /// From the top: its id, and a byte each for its record's kind and its value's type.
    keys: C,
    values: C,
}

/// Most lanes have none.
#[derive(Default, Serialize, Deserialize)]
pub struct Attributes(Option<Box<Columns<Packed>>>);

#[derive(Default)]
pub(crate) struct AttributesBuilder(Columns<PackedBuilder>);

impl AttributesBuilder {
    /// Inlined, it would give its caller a stack frame of pages.
    #[cold]
    #[inline(never)]
    pub fn boxed() -> Box<Self> {
        Box::default()
    }

    #[inline]
    pub fn push(&mut self, Attribute { site, kind, id, value }: Attribute) {
        let AttributesBuilder(columns) = self;
        let mut push_value = |value_type: u8, bits| {
            columns.keys.push(u64::from(id) << 16 | u64::from(kind as u8) << 8 | u64::from(value_type));
            columns.values.push(bits);
        };
        match value {
            AttributeValue::Unsigned(number) => push_value(UNSIGNED, number),
            AttributeValue::Signed(number) => push_value(SIGNED, number as u64),
            AttributeValue::Real(number) => push_value(REAL, number.to_bits()),
            AttributeValue::String(string) => push_value(STRING, string.into()),
        }
        columns.times.push(site.time.0);
        columns.entries.push(site.entries.into());
        columns.fields.push(site.fields);
    }

    pub fn used_bytes(&self) -> usize {
        let Columns { times, entries, fields, keys, values } = &self.0;
        [times, entries, fields, keys, values].map(PackedBuilder::used_bytes).iter().sum()
    }

    pub fn finish(self) -> Attributes {
        let Columns { times, entries, fields, keys, values } = self.0;
        let [times, entries, fields, keys, values] = [times, entries, fields, keys, values].map(PackedBuilder::finish);
        Attributes(Some(Box::new(Columns { times, entries, fields, keys, values })))
    }
}

impl Columns<Packed> {
    fn get(&self, index: usize) -> Attribute {
        let key = self.keys.get(index);
        let bits = self.values.get(index);
        let value = match key as u8 {
            UNSIGNED => AttributeValue::Unsigned(bits),
            SIGNED => AttributeValue::Signed(bits as i64),
            REAL => AttributeValue::Real(f64::from_bits(bits)),
            _ => AttributeValue::String(bits as u32),
        };
        let time = Tick(self.times.get(index));
        let site = AttributeSite { time, entries: self.entries.get(index) as u32, fields: self.fields.get(index) };
        Attribute { site, kind: RecordKind::from_number((key >> 8) as u8), id: (key >> 16) as u32, value }
    }
}

/// The indices at which a column that never falls has `wanted`.
fn equal_range(column: &Packed, wanted: u64) -> Range<usize> {
    let first = column.partition_point(|number| number < wanted);
    first..column.partition_point_near(first, |number| number <= wanted)
}

impl Attributes {
    pub fn iter(&self) -> impl Iterator<Item = Attribute> {
        self.0.iter().flat_map(|columns| (0..columns.times.len()).map(|index| columns.get(index)))
    }

    /// Those of the records that stand at `time` after `entries` call entries, and after so many `fields` if given.
    pub fn at(&self, time: Tick, entries: u32, fields: Option<u64>) -> impl Iterator<Item = Attribute> {
        self.0.iter().flat_map(move |columns| {
            let at_time = equal_range(&columns.times, time.0);
            let after_entries = equal_range(&columns.entries, entries.into());
            let after_fields = fields.map_or(at_time.clone(), |fields| equal_range(&columns.fields, fields));
            let first = at_time.start.max(after_entries.start).max(after_fields.start);
            (first..at_time.end.min(after_entries.end).min(after_fields.end)).map(|index| columns.get(index))
        })
    }

    /// The new times must keep their order.
    pub(crate) fn retime(&mut self, time_of: impl Fn(Attribute) -> Tick) {
        if let Some(columns) = &mut self.0 {
            columns.times = (0..columns.times.len()).map(|index| time_of(columns.get(index)).0).collect();
        }
    }

    pub(crate) fn columns(&mut self) -> impl Iterator<Item = &mut dyn Spillable> {
        self.0.iter_mut().flat_map(|columns| {
            let Columns { times, entries, fields, keys, values } = &mut **columns;
            [times, entries, fields, keys, values].into_iter().flat_map(Packed::columns)
        })
    }
}
