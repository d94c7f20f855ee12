//! Reads events through libotf2.

use otf2_sys as sys;

use super::sink::{Delivery, EventSink};
use super::table::register;
use crate::ffi::{Guarded, Handle};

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
    let mut delivery = Delivery { sink, metric_values: Vec::new() };
    // SAFETY: the handle is open; libotf2 copies the callbacks, and calls them only during the read.
    let code = Guarded::around(&mut delivery, |user_data| unsafe {
        let reader = sys::OTF2_Reader_GetEvtReader(handle.raw(), location);
        if reader.is_null() {
            return sys::OTF2_ERROR_INVALID_DATA;
        }
        let callbacks = sys::OTF2_EvtReaderCallbacks_New();
        register::<S>(callbacks);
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
