//! A location's id mappings and clock offsets, which the decoder applies as libotf2 would.

use std::ffi::c_void;

use model::Tick;
use otf2_sys as sys;
use rustc_hash::FxHashMap;

use crate::damage::Damage;
use crate::ffi::{Guarded, Handle};

/// OTF2's kinds of id, by the number of their mapping table.
#[derive(Clone, Copy)]
pub struct IdKind(pub u32);

const ID_KINDS: usize = sys::OTF2_MAPPING_MAX as usize;

/// An id that it does not list stays as it is.
#[derive(Default)]
struct Mapping {
    /// For the local ids from zero on, which are all that Score-P has.
    dense: Vec<u64>,
    sparse: FxHashMap<u64, u64>,
}

impl Mapping {
    #[inline(always)]
    fn global(&self, local: u64) -> u64 {
        match self.dense.get(local as usize) {
            Some(&global) => global,
            None if self.sparse.is_empty() => local,
            None => self.sparse.get(&local).copied().unwrap_or(local),
        }
    }

    fn add(&mut self, local: u64, global: u64) {
        if local == self.dense.len() as u64 {
            self.dense.push(global);
        } else {
            self.sparse.insert(local, global);
        }
    }
}

#[derive(Clone, Copy)]
struct ClockOffset {
    time: u64,
    offset: i64,
    /// Towards the next offset.
    slope: f64,
}

#[derive(Default)]
pub struct Translation {
    mappings: [Mapping; ID_KINDS],
    /// In order of time.
    offsets: Vec<ClockOffset>,
    /// The offset that starts the stretch in use. Like libotf2's, it never goes back.
    current: usize,
}

impl Translation {
    #[inline(always)]
    pub fn global(&self, IdKind(kind): IdKind, local: u64) -> u64 {
        self.mappings[kind as usize].global(local)
    }

    #[inline]
    pub fn changes_calls(&self) -> bool {
        let regions = &self.mappings[sys::OTF2_MAPPING_REGION as usize];
        self.offsets.len() > 1 || !regions.dense.is_empty() || !regions.sparse.is_empty()
    }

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
        let elapsed = Tick(time).offset_from(Tick(start.time));
        time.wrapping_add_signed(start.offset.wrapping_add((start.slope * elapsed).round_ties_even() as i64))
    }

    fn add_offset(&mut self, time: u64, offset: i64) {
        if let Some(last) = self.offsets.last_mut() {
            last.slope = offset.wrapping_sub(last.offset) as f64 / time.wrapping_sub(last.time) as f64;
        }
        self.offsets.push(ClockOffset { time, offset, slope: 0.0 });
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
    unsafe { &mut *mapping.cast::<Mapping>() }.add(local, global);
}

unsafe extern "C" fn on_mapping(
    user_data: *mut c_void,
    kind: u8,
    map: *const sys::OTF2_IdMap,
) -> sys::OTF2_CallbackCode {
    // SAFETY: `read` registers this with a guarded `Translation`, and the map lives as long as the callback.
    unsafe {
        Guarded::<Translation>::call(user_data, |translation| {
            if let Some(mapping) = translation.mappings.get_mut(usize::from(kind)) {
                sys::OTF2_IdMap_Traverse(map, Some(on_pair), (&raw mut *mapping).cast());
            }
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
            translation.add_offset(time, offset);
            true
        })
    }
}
