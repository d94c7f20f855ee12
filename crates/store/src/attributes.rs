//! The attributes of records.

use bytemuck::{Pod, Zeroable};
use model::Tick;

use crate::schema::RecordKind;

/// An attribute of a record.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Attribute {
    pub time: Tick,
    bits: u64,
    /// The call entries that precede its record.
    pub entries: u32,
    pub id: u32,
    /// The low bits of the lane's number of fields so far, which tell plain records of one tick apart.
    pub(crate) fields: u32,
    pub kind_number: u8,
    value_type: u8,
    padding: [u8; 2],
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
#[derive(Clone, Copy)]
pub struct AttributeSite {
    pub time: Tick,
    /// The call entries and the fields that precede the record.
    pub entries: u32,
    pub fields: usize,
}

const UNSIGNED: u8 = 0;
const SIGNED: u8 = 1;
const REAL: u8 = 2;
const STRING: u8 = 3;

impl Attribute {
    #[inline]
    pub fn new(site: AttributeSite, kind: RecordKind, id: u32, value: AttributeValue) -> Self {
        let of_type = |value_type, bits| Attribute {
            time: site.time,
            bits,
            entries: site.entries,
            id,
            fields: site.fields as u32,
            kind_number: kind as u8,
            value_type,
            padding: [0; 2],
        };
        match value {
            AttributeValue::Unsigned(number) => of_type(UNSIGNED, number),
            AttributeValue::Signed(number) => of_type(SIGNED, number as u64),
            AttributeValue::Real(number) => of_type(REAL, number.to_bits()),
            AttributeValue::String(string) => of_type(STRING, string.into()),
        }
    }

    pub fn kind(&self) -> RecordKind {
        RecordKind::from_number(self.kind_number)
    }

    pub fn value(&self) -> AttributeValue {
        match self.value_type {
            UNSIGNED => AttributeValue::Unsigned(self.bits),
            SIGNED => AttributeValue::Signed(self.bits as i64),
            REAL => AttributeValue::Real(f64::from_bits(self.bits)),
            _ => AttributeValue::String(self.bits as u32),
        }
    }
}
