//! Markers: notes that a user or a tool added to an archive.

use std::ffi::{CStr, c_char, c_void};

use otf2_sys as sys;
use rustc_hash::FxHashMap;

use crate::damage::{Damage, FileProblem};
use crate::ffi::{Guarded, Handle};

pub struct MarkerRecord {
    pub time: u64,
    pub ticks: u64,
    /// Its group and category.
    pub title: String,
    pub text: String,
    /// The location that it is about, if it is about one.
    pub location: Option<u64>,
}

/// The markers that can be read, and what kept the rest from it.
#[derive(Default)]
pub struct MarkerFile {
    pub markers: Vec<MarkerRecord>,
    pub problem: Option<FileProblem>,
}

#[derive(Default)]
struct Found {
    titles: FxHashMap<u32, String>,
    markers: Vec<MarkerRecord>,
}

unsafe extern "C" fn on_kind(
    user_data: *mut c_void,
    id: u32,
    group: *const c_char,
    category: *const c_char,
    _severity: u8,
) -> sys::OTF2_CallbackCode {
    // SAFETY: `read` registers this with a guarded `Found`, and strings end in NUL.
    unsafe {
        Guarded::<Found>::call(user_data, |found| {
            let group = CStr::from_ptr(group).to_string_lossy();
            let category = CStr::from_ptr(category).to_string_lossy();
            found.titles.insert(id, format!("{group}: {category}"));
            true
        })
    }
}

unsafe extern "C" fn on_marker(
    user_data: *mut c_void,
    time: u64,
    ticks: u64,
    kind: u32,
    scope: u8,
    scope_id: u64,
    text: *const c_char,
) -> sys::OTF2_CallbackCode {
    // SAFETY: as in `on_kind`.
    unsafe {
        Guarded::<Found>::call(user_data, |found| {
            let title = found.titles.get(&kind).cloned().unwrap_or_default();
            let text = CStr::from_ptr(text).to_string_lossy().into_owned();
            let location = (u32::from(scope) == sys::OTF2_MARKER_SCOPE_LOCATION).then_some(scope_id);
            found.markers.push(MarkerRecord { time, ticks, title, text, location });
            true
        })
    }
}

/// Reads up to `count` records.
pub fn read(handle: &Handle, count: u64) -> MarkerFile {
    if count == 0 {
        return MarkerFile::default();
    }
    let mut found = Found::default();
    let mut read = 0;
    // SAFETY: the handle is open; libotf2 copies the callbacks, and calls them only during the read.
    let succeeded = Guarded::around(&mut found, |user_data| unsafe {
        let reader = sys::OTF2_Reader_GetMarkerReader(handle.raw());
        if reader.is_null() {
            return false;
        }
        let callbacks = sys::OTF2_MarkerReaderCallbacks_New();
        sys::OTF2_MarkerReaderCallbacks_SetDefMarkerCallback(callbacks, Some(on_kind));
        sys::OTF2_MarkerReaderCallbacks_SetMarkerCallback(callbacks, Some(on_marker));
        sys::OTF2_Reader_RegisterMarkerCallbacks(handle.raw(), reader, callbacks, user_data);
        sys::OTF2_MarkerReaderCallbacks_Delete(callbacks);
        sys::OTF2_Reader_ReadMarkers(handle.raw(), reader, count, &mut read) == sys::OTF2_SUCCESS
    });
    let problem = (!succeeded).then_some(FileProblem::Damaged(Damage::Undecodable(read)));
    MarkerFile { markers: found.markers, problem }
}
