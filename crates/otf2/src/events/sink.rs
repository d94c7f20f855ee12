//! Where events go, and how libotf2's callbacks get them there.

use std::ffi::c_void;

use model::Tick;
use otf2_sys as sys;
use store::AttributeValue;
use store::build::{CallRun, Event, EventAttribute};

use crate::ffi::Guarded;

pub trait EventSink: Send {
    /// Takes the attributes of the next event.
    fn attributes(&mut self, attributes: &[EventAttribute]);

    /// May take some of the run's calls in place of [`Self::event`], and returns how many.
    #[inline(always)]
    fn calls(&mut self, _run: &mut impl CallRun) -> u64 {
        0
    }

    /// Takes the next event, and returns whether to go on.
    fn event(&mut self, time: Tick, event: Event) -> bool;
}

/// What libotf2's callbacks work on.
pub struct Delivery<'a, S> {
    pub sink: &'a mut S,
}

impl<S: EventSink> Delivery<'_, S> {
    /// # Safety
    /// `user_data` points to a guarded `Delivery<S>`, and `list` is null or live.
    pub unsafe fn deliver(
        user_data: *mut c_void,
        time: u64,
        event: Event,
        list: *const sys::OTF2_AttributeList,
    ) -> sys::OTF2_CallbackCode {
        // SAFETY: the caller's promise.
        unsafe {
            Guarded::<Self>::call(user_data, |Delivery { sink }| {
                let count = list.as_ref().map_or(0, |list| sys::OTF2_AttributeList_GetNumberOfElements(list));
                if count > 0 {
                    sink.attributes(&Vec::from_iter((0..count).map(|index| attribute_at(&*list, index))));
                }
                sink.event(Tick(time), event)
            })
        }
    }
}

fn attribute_at(list: &sys::OTF2_AttributeList, index: u32) -> EventAttribute {
    let mut id = 0;
    let mut value_type = 0;
    let mut value = sys::OTF2_AttributeValue { uint64: 0 };
    // SAFETY: libotf2 checks the index, and every bit pattern is valid for each of the union's numbers.
    let value = unsafe {
        sys::OTF2_AttributeList_GetAttributeByIndex(list, index, &mut id, &mut value_type, &mut value);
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
    EventAttribute { id, value }
}
