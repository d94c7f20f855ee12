//! Where events go, and the parts of them that libotf2 holds.

use std::ops::Range;

use model::Tick;
use otf2_sys as sys;
use store::AttributeValue;
use store::build::{Event, EventAttribute};

pub trait EventSink {
    /// Takes the next event, and returns whether to go on.
    fn event(&mut self, time: Tick, event: Event, attributes: Option<Attributes>) -> bool;
}

/// What libotf2's callbacks work on.
pub struct Delivery<'a, S> {
    pub sink: &'a mut S,
    /// Reused for each metric record.
    pub metric_values: Vec<f64>,
}

/// A record's attributes. They live only as long as its callback.
#[derive(Clone, Copy)]
pub struct Attributes<'a>(pub(super) &'a sys::OTF2_AttributeList);

pub struct AttributeIter<'a> {
    list: &'a sys::OTF2_AttributeList,
    indices: Range<u32>,
}

impl<'a> IntoIterator for Attributes<'a> {
    type Item = EventAttribute;
    type IntoIter = AttributeIter<'a>;

    #[inline]
    fn into_iter(self) -> AttributeIter<'a> {
        // SAFETY: the list is live.
        let count = unsafe { sys::OTF2_AttributeList_GetNumberOfElements(self.0) };
        AttributeIter { list: self.0, indices: 0..count }
    }
}

impl Iterator for AttributeIter<'_> {
    type Item = EventAttribute;

    #[inline]
    fn next(&mut self) -> Option<EventAttribute> {
        let index = self.indices.next()?;
        let mut id = 0;
        let mut value_type = 0;
        let mut value = sys::OTF2_AttributeValue { uint64: 0 };
        // SAFETY: the index is in range, and every bit pattern is valid for each of the union's numbers.
        let value = unsafe {
            sys::OTF2_AttributeList_GetAttributeByIndex(self.list, index, &mut id, &mut value_type, &mut value);
            match u32::from(value_type) {
                sys::OTF2_TYPE_UINT8 => AttributeValue::Unsigned(value.uint8.into()),
                sys::OTF2_TYPE_UINT16 => AttributeValue::Unsigned(value.uint16.into()),
                sys::OTF2_TYPE_UINT64 | sys::OTF2_TYPE_LOCATION => AttributeValue::Unsigned(value.uint64),
                sys::OTF2_TYPE_INT8 => AttributeValue::Signed(value.int8.into()),
                sys::OTF2_TYPE_INT16 => AttributeValue::Signed(value.int16.into()),
                sys::OTF2_TYPE_INT32 => AttributeValue::Signed(value.int32.into()),
                sys::OTF2_TYPE_INT64 => AttributeValue::Signed(value.int64),
                sys::OTF2_TYPE_FLOAT => AttributeValue::Real(value.float32.into()),
                sys::OTF2_TYPE_DOUBLE => AttributeValue::Real(value.float64),
                sys::OTF2_TYPE_STRING => AttributeValue::String(value.uint32),
                _ => AttributeValue::Unsigned(value.uint32.into()),
            }
        };
        Some(EventAttribute { id, value })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

/// Puts a metric record's values into `numbers`.
#[inline]
pub fn convert_metric<'a>(types: &[u8], values: &[sys::OTF2_MetricValue], numbers: &'a mut Vec<f64>) -> &'a [f64] {
    numbers.clear();
    // SAFETY: every bit pattern is valid for each of the union's numbers.
    numbers.extend(types.iter().zip(values).map(|(&value_type, value)| unsafe {
        match u32::from(value_type) {
            sys::OTF2_TYPE_DOUBLE | sys::OTF2_TYPE_FLOAT => value.floating_point,
            sys::OTF2_TYPE_INT8..=sys::OTF2_TYPE_INT64 => value.signed_int as f64,
            _ => value.unsigned_int as f64,
        }
    }));
    numbers
}
