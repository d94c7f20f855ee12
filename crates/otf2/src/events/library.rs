//! Reads events through libotf2.

use std::ffi::c_void;

use otf2_sys as sys;
use store::build::Event;

use super::lists::reading;
use super::sink::{Delivery, EventSink};
use super::table::register;
use crate::ffi::{Guarded, Handle, array};

#[derive(PartialEq)]
pub enum LibraryEnd {
    Finished,
    StoppedBySink,
    Failed,
}

pub struct LibraryRead {
    pub events: u64,
    pub end: LibraryEnd,
}

/// Reads up to `count` events.
pub fn read_by_library<S: EventSink>(handle: &Handle, location: u64, count: u64, sink: &mut S) -> LibraryRead {
    if count == 0 {
        return LibraryRead { events: 0, end: LibraryEnd::Finished };
    }
    let mut events = 0;
    let mut delivery = Delivery { sink };
    // SAFETY: the handle is open; libotf2 copies the callbacks, and calls them only during the read.
    let code = Guarded::around(&mut delivery, |user_data| unsafe {
        let reader = sys::OTF2_Reader_GetEvtReader(handle.raw(), location);
        if reader.is_null() {
            return sys::OTF2_ERROR_INVALID_DATA;
        }
        let callbacks = sys::OTF2_EvtReaderCallbacks_New();
        register::<S>(callbacks);
        sys::OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, Some(on_metric::<S>));
        sys::OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, Some(on_program_begin::<S>));
        sys::OTF2_Reader_RegisterEvtCallbacks(handle.raw(), reader, callbacks, user_data);
        sys::OTF2_EvtReaderCallbacks_Delete(callbacks);
        let code = sys::OTF2_Reader_ReadLocalEvents(handle.raw(), reader, count, &mut events);
        sys::OTF2_Reader_CloseEvtReader(handle.raw(), reader);
        code
    });
    let end = match code {
        sys::OTF2_SUCCESS => LibraryEnd::Finished,
        sys::OTF2_ERROR_INTERRUPTED_BY_CALLBACK => LibraryEnd::StoppedBySink,
        _ => LibraryEnd::Failed,
    };
    LibraryRead { events, end }
}

unsafe extern "C" fn on_metric<S: EventSink>(
    _location: u64,
    time: u64,
    _position: u64,
    user_data: *mut c_void,
    attributes: *mut sys::OTF2_AttributeList,
    metric: u32,
    count: u8,
    types: *const u8,
    values: *const sys::OTF2_MetricValue,
) -> sys::OTF2_CallbackCode {
    // SAFETY: it is registered with a guarded `Delivery<S>`, the arrays have their stated length, and every bit pattern
    // is valid for each of the union's numbers.
    unsafe {
        let typed = array(types, count).iter().zip(array(values, count));
        let values: Vec<_> = typed.map(|(&value_type, value)| reading(value_type, value.unsigned_int)).collect();
        Delivery::<S>::deliver(user_data, time, Event::Metric { metric, values: &values }, attributes)
    }
}

unsafe extern "C" fn on_program_begin<S: EventSink>(
    _location: u64,
    time: u64,
    _position: u64,
    user_data: *mut c_void,
    attributes: *mut sys::OTF2_AttributeList,
    program: u32,
    count: u32,
    arguments: *const u32,
) -> sys::OTF2_CallbackCode {
    // SAFETY: as in `on_metric`.
    unsafe {
        let event = Event::ProgramBegin { program, arguments: array(arguments, count) };
        Delivery::<S>::deliver(user_data, time, event, attributes)
    }
}
