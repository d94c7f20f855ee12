//! Lets a process outlive a mapped file that is cut or purged, which the system reports with SIGBUS.

use std::ffi::{c_int, c_void};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::fatal;

/// A signal handler can take no lock, so these are atomics in a fixed table. One without a start is free.
struct Slot {
    start: AtomicUsize,
    length: AtomicUsize,
    has_failed: AtomicBool,
}

static SLOTS: [Slot; 64] =
    [const { Slot { start: AtomicUsize::new(0), length: AtomicUsize::new(0), has_failed: AtomicBool::new(false) } };
        64];

/// While it lives, a failed read of its bytes turns them all into zeros.
pub struct MappingGuard(Option<&'static Slot>);

impl MappingGuard {
    /// # Safety
    ///
    /// `bytes` are one whole read-only mapping, which outlives the guard. Its readers must do no harm on any bytes.
    pub unsafe fn new(bytes: &[u8]) -> Self {
        install_handler();
        let slot = SLOTS
            .iter()
            .find(|slot| slot.start.compare_exchange(0, bytes.as_ptr().expose_provenance(), SeqCst, SeqCst).is_ok());
        MappingGuard(slot.inspect(|slot| slot.length.store(bytes.len(), SeqCst)))
    }

    pub fn has_failed(&self) -> bool {
        self.0.is_some_and(|slot| slot.has_failed.load(SeqCst))
    }
}

impl Drop for MappingGuard {
    fn drop(&mut self) {
        if let Some(slot) = self.0 {
            slot.length.store(0, SeqCst);
            slot.has_failed.store(false, SeqCst);
            slot.start.store(0, SeqCst);
        }
    }
}

pub(crate) fn any_has_failed() -> bool {
    SLOTS.iter().any(|slot| slot.has_failed.load(SeqCst))
}

extern "C" fn on_bus_error(_: c_int, facts: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the system passes a valid `siginfo_t`, which for this signal holds an address.
    let address = unsafe { (*facts).si_addr() }.addr();
    if let Some(slot) =
        SLOTS.iter().find(|slot| address.wrapping_sub(slot.start.load(SeqCst)) < slot.length.load(SeqCst))
    {
        slot.has_failed.store(true, SeqCst);
        let start = std::ptr::with_exposed_provenance_mut(slot.start.load(SeqCst));
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the guard's maker has agreed to this, and the pages stay readable throughout.
        if unsafe { libc::mmap(start, slot.length.load(SeqCst), libc::PROT_READ, flags, -1, 0) } == start {
            return;
        }
    }
    fatal::stop(
        "A file in use, such as the index that is being written, was cut or removed, or its disk has failed or is full.\n\
         Try again, and name another place for the index with `tracelane index --folder`.",
    );
}

pub(crate) fn install_handler() {
    static INSTALLED: Once = Once::new();
    // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that SA_SIGINFO calls for.
    INSTALLED.call_once(|| unsafe {
        let mut action = std::mem::zeroed::<libc::sigaction>();
        action.sa_sigaction = on_bus_error as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
    });
}
