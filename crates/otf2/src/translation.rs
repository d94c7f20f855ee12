//! A location's id mappings and clock offsets. libotf2 applies them to the records that it reads, and the decoder to
//! the rest.

use std::ffi::c_void;

use model::Tick;
use otf2_sys as sys;
use rustc_hash::FxHashMap;

use crate::damage::Damage;
use crate::ffi::{Guarded, Handle};

/// An id that it does not list stays as it is.
#[derive(Default)]
pub struct Mapping(FxHashMap<u64, u32>);

impl Mapping {
    #[inline(always)]
    pub fn global(&self, local: u64) -> u32 {
        if self.0.is_empty() { local as u32 } else { self.0.get(&local).copied().unwrap_or(local as u32) }
    }
}

#[derive(Clone, Copy)]
struct ClockOffset {
    time: u64,
    offset: i64,
}

#[derive(Default)]
pub struct Translation {
    pub regions: Mapping,
    pub comms: Mapping,
    pub strings: Mapping,
    /// In order of time.
    offsets: Vec<ClockOffset>,
    /// The offset that starts the stretch in use. Like libotf2's, it never goes back.
    current: usize,
}

impl Translation {
    /// Interpolates between two offsets, and extrapolates beyond the ends. One offset alone changes nothing.
    #[inline(always)]
    pub fn time(&mut self, time: u64) -> Tick {
        Tick(if self.offsets.len() < 2 { time } else { self.corrected(time) })
    }

    fn corrected(&mut self, time: u64) -> u64 {
        while self.current + 2 < self.offsets.len() && time > self.offsets[self.current + 1].time {
            self.current += 1;
        }
        let start = self.offsets[self.current];
        let end = self.offsets[self.current + 1];
        let slope = end.offset.wrapping_sub(start.offset) as f64 / end.time.wrapping_sub(start.time) as f64;
        let elapsed = Tick(time).offset_from(Tick(start.time));
        time.wrapping_add_signed(start.offset.wrapping_add((slope * elapsed).round_ties_even() as i64))
    }

    /// Reads `count` local definitions.
    pub fn read(handle: &Handle, location: u64, count: u64) -> Result<Self, Damage> {
        let mut translation = Translation::default();
        let mut read = 0;
        // SAFETY: the handle is open; libotf2 copies the callbacks, and calls them only during the read.
        let succeeded = Guarded::around(&mut translation, |user_data| unsafe {
            let reader = sys::OTF2_Reader_GetDefReader(handle.raw(), location);
            if reader.is_null() {
                return false;
            }
            let callbacks = sys::OTF2_DefReaderCallbacks_New();
            sys::OTF2_DefReaderCallbacks_SetMappingTableCallback(callbacks, Some(on_mapping));
            sys::OTF2_DefReaderCallbacks_SetClockOffsetCallback(callbacks, Some(on_offset));
            sys::OTF2_Reader_RegisterDefCallbacks(handle.raw(), reader, callbacks, user_data);
            sys::OTF2_DefReaderCallbacks_Delete(callbacks);
            let code = sys::OTF2_Reader_ReadLocalDefinitions(handle.raw(), reader, count, &mut read);
            sys::OTF2_Reader_CloseDefReader(handle.raw(), reader);
            code == sys::OTF2_SUCCESS
        });
        if succeeded { Ok(translation) } else { Err(Damage::Undecodable(read)) }
    }
}

unsafe extern "C" fn on_pair(local: u64, global: u64, mapping: *mut c_void) {
    // SAFETY: `on_mapping` passes a live `Mapping`.
    let Mapping(ids) = unsafe { &mut *mapping.cast::<Mapping>() };
    if local != global {
        ids.insert(local, global as u32);
    }
}

unsafe extern "C" fn on_mapping(
    user_data: *mut c_void,
    kind: u8,
    map: *const sys::OTF2_IdMap,
) -> sys::OTF2_CallbackCode {
    // SAFETY: `read` registers this with a guarded `Translation`, and the map lives as long as the callback.
    unsafe {
        Guarded::<Translation>::call(user_data, |translation| {
            let mapping = match u32::from(kind) {
                sys::OTF2_MAPPING_REGION => &mut translation.regions,
                sys::OTF2_MAPPING_COMM => &mut translation.comms,
                sys::OTF2_MAPPING_STRING => &mut translation.strings,
                _ => return true,
            };
            sys::OTF2_IdMap_Traverse(map, Some(on_pair), (&raw mut *mapping).cast());
            true
        })
    }
}

unsafe extern "C" fn on_offset(
    user_data: *mut c_void,
    time: u64,
    offset: i64,
    _deviation: f64,
) -> sys::OTF2_CallbackCode {
    // SAFETY: as in `on_mapping`.
    unsafe {
        Guarded::<Translation>::call(user_data, |translation| {
            translation.offsets.push(ClockOffset { time, offset });
            true
        })
    }
}
