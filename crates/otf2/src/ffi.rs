//! The few tools with which everything else calls libotf2, and is called back.

use std::ffi::{CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::ptr::{NonNull, null_mut};
use std::sync::Once;

use otf2_sys as sys;

pub fn library_version() -> String {
    format!("{}.{}.{}", sys::OTF2_VERSION_MAJOR, sys::OTF2_VERSION_MINOR, sys::OTF2_VERSION_BUGFIX)
}

/// Keeps libotf2's error chains off standard error. `Arguments` is the platform's `va_list`.
unsafe extern "C" fn stay_quiet<Arguments>(
    _: *mut c_void,
    _: *const c_char,
    _: u64,
    _: *const c_char,
    code: sys::OTF2_ErrorCode,
    _: *const c_char,
    _: Arguments,
) -> sys::OTF2_ErrorCode {
    code
}

/// What a callback's `user_data` points to. A panic is parked here, since it must not unwind through C.
pub struct Guarded<'a, T> {
    target: &'a mut T,
    panic: Option<Box<dyn std::any::Any + Send>>,
}

impl<'a, T> Guarded<'a, T> {
    /// Runs `read` with the pointer for its callbacks, and then raises any panic that they parked.
    pub fn around<R>(target: &'a mut T, read: impl FnOnce(*mut c_void) -> R) -> R {
        let mut guarded = Guarded { target, panic: None };
        let result = read((&raw mut guarded).cast());
        if let Some(payload) = guarded.panic {
            panic::resume_unwind(payload);
        }
        result
    }

    /// Runs a callback's body, which returns whether to go on.
    ///
    /// # Safety
    /// `user_data` is the pointer from a running [`Guarded::around`] for the same `T`.
    #[inline(always)]
    pub unsafe fn call(user_data: *mut c_void, body: impl FnOnce(&mut T) -> bool) -> sys::OTF2_CallbackCode {
        // SAFETY: the caller's promise; libotf2 runs one callback at a time for each reader.
        let guarded = unsafe { &mut *user_data.cast::<Self>() };
        match panic::catch_unwind(AssertUnwindSafe(|| body(guarded.target))) {
            Ok(true) => return sys::OTF2_CALLBACK_SUCCESS,
            Ok(false) => {}
            Err(payload) => guarded.panic = Some(payload),
        }
        sys::OTF2_CALLBACK_INTERRUPT
    }
}

/// # Safety
/// `first` points to `count` items that outlive the slice, or `count` is zero.
pub unsafe fn array<'a, T>(first: *const T, count: impl Into<u32>) -> &'a [T] {
    let count = count.into();
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

pub struct Handle(NonNull<sys::OTF2_Reader>);

impl Handle {
    pub fn open(anchor: &Path) -> Option<Self> {
        static QUIET: Once = Once::new();
        let path = CString::new(anchor.as_os_str().as_bytes()).ok()?;
        // SAFETY: the callback touches none of its arguments, and libotf2 copies the path.
        unsafe {
            QUIET.call_once(|| {
                sys::OTF2_Error_RegisterCallback(Some(stay_quiet), null_mut());
            });
            let handle = Handle(NonNull::new(sys::OTF2_Reader_Open(path.as_ptr()))?);
            (sys::OTF2_Reader_SetSerialCollectiveCallbacks(handle.raw()) == sys::OTF2_SUCCESS).then_some(handle)
        }
    }

    pub fn raw(&self) -> *mut sys::OTF2_Reader {
        self.0.as_ptr()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the reader is open, and nothing that it handed out outlives it.
        unsafe { sys::OTF2_Reader_Close(self.raw()) };
    }
}
