//! Decodes what has a varying number of items: attribute lists, a metric's values and a program's arguments.

use otf2_sys as sys;
use store::build::EventAttribute;
use store::{AttributeValue, Reading};

use super::field::{AttributeId, Field, StringId, take_bytes};
use crate::translation::{IdKind, Translation};
use crate::wire::take_number;

/// `length` is the one that the list declares. Like libotf2, it refuses an id that comes twice.
#[inline(never)]
pub fn decode_attributes(
    mut bytes: &[u8],
    length: usize,
    translation: &mut Translation,
    attributes: &mut Vec<EventAttribute>,
) -> Option<()> {
    const LONGEST_ITEM: usize = 15;
    const LONGEST_COUNT: usize = 5;
    let count = u32::decode(&mut bytes, translation)?;
    if length > count as usize * LONGEST_ITEM + LONGEST_COUNT {
        return None;
    }
    attributes.clear();
    for _ in 0..count {
        let id = AttributeId::decode(&mut bytes, translation)?;
        attributes.push(EventAttribute { id, value: decode_value(&mut bytes, translation)? });
    }
    has_distinct_ids(attributes).then_some(())
}

#[inline]
fn has_distinct_ids(attributes: &[EventAttribute]) -> bool {
    const FEW: usize = 16;
    if attributes.len() <= FEW {
        return (1..attributes.len()).all(|nth| attributes[..nth].iter().all(|other| other.id != attributes[nth].id));
    }
    attributes.iter().map(|attribute| attribute.id).collect::<rustc_hash::FxHashSet<_>>().len() == attributes.len()
}

#[inline(always)]
fn decode_value(bytes: &mut &[u8], translation: &mut Translation) -> Option<AttributeValue> {
    use AttributeValue::{Real, Signed, Unsigned};
    let value_type = u32::from(*bytes.split_off_first()?);
    Some(match value_type {
        sys::OTF2_TYPE_UINT8 => Unsigned(u8::from_le_bytes(take_bytes(bytes)?).into()),
        sys::OTF2_TYPE_UINT16 => Unsigned(u16::from_le_bytes(take_bytes(bytes)?).into()),
        sys::OTF2_TYPE_UINT32 => Unsigned(take_number(bytes, 4)?),
        sys::OTF2_TYPE_UINT64 => Unsigned(take_number(bytes, 8)?),
        sys::OTF2_TYPE_INT8 => Signed(i8::from_le_bytes(take_bytes(bytes)?).into()),
        sys::OTF2_TYPE_INT16 => Signed(i16::from_le_bytes(take_bytes(bytes)?).into()),
        sys::OTF2_TYPE_INT32 => Signed((take_number(bytes, 4)? as i32).into()),
        sys::OTF2_TYPE_INT64 => Signed(take_number(bytes, 8)? as i64),
        sys::OTF2_TYPE_FLOAT => Real(f32::from_le_bytes(take_bytes(bytes)?).into()),
        sys::OTF2_TYPE_DOUBLE => Real(f64::from_le_bytes(take_bytes(bytes)?)),
        sys::OTF2_TYPE_STRING => AttributeValue::String(StringId::decode(bytes, translation)?),
        sys::OTF2_TYPE_LOCATION => Unsigned(translation.global(kind_of_reference(value_type), take_number(bytes, 8)?)),
        sys::OTF2_TYPE_ATTRIBUTE..=sys::OTF2_TYPE_LOCATION_GROUP => {
            let id = translation.global(kind_of_reference(value_type), take_number(bytes, 4)?);
            Unsigned((id as u32).into())
        }
        _ => Unsigned((take_number(bytes, 8)? as u32).into()),
    })
}

/// The types of reference are numbered in the order of the mapping tables.
fn kind_of_reference(value_type: u32) -> IdKind {
    IdKind(value_type - sys::OTF2_TYPE_STRING + sys::OTF2_MAPPING_STRING)
}

/// A metric's value, from its type and its 64 bits.
#[inline]
pub fn reading(value_type: u8, bits: u64) -> Reading {
    match u32::from(value_type) {
        sys::OTF2_TYPE_DOUBLE | sys::OTF2_TYPE_FLOAT => Reading::Real(f64::from_bits(bits)),
        sys::OTF2_TYPE_INT8..=sys::OTF2_TYPE_INT64 => Reading::Signed(bits as i64),
        _ => Reading::Unsigned(bits),
    }
}

#[inline]
pub fn decode_readings(mut bytes: &[u8], readings: &mut Vec<Reading>) -> Option<()> {
    readings.clear();
    for _ in 0..*bytes.split_off_first()? {
        let value_type = *bytes.split_off_first()?;
        readings.push(reading(value_type, take_number(&mut bytes, 8)?));
    }
    Some(())
}

pub fn decode_arguments(mut bytes: &[u8], translation: &mut Translation) -> Option<Vec<u32>> {
    (0..u32::decode(&mut bytes, translation)?).map(|_| StringId::decode(&mut bytes, translation)).collect()
}
