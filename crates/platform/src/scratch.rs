//! An allocator that keeps large arrays in a mapped file, once they exceed a budget.
//!
//! The system can write such pages out and take them back, so work of any size runs in bounded memory.

use std::alloc::{GlobalAlloc, Layout};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{MmapOptions, MmapRaw};

use crate::fatal;

/// Smaller allocations stay on the heap, and are not counted. It is also a multiple of every size of page.
const LARGE: usize = 64 << 10;

struct Scratch {
    file: File,
    /// Far longer than the file. No address is used twice, and the bytes of a freed one are given back.
    map: MmapRaw,
    used: AtomicUsize,
    budget: usize,
}

static SCRATCH: OnceLock<Scratch> = OnceLock::new();
/// The bytes of the large allocations that are on the heap.
static HELD: AtomicUsize = AtomicUsize::new(0);

/// The file has no name, so nothing is left of it however the process ends.
pub fn beyond(budget: u64, folder: &Path) -> io::Result<()> {
    const MOST_ADDRESS_SPACE: u64 = 32 << 40;
    let file = tempfile::tempfile_in(folder)?;
    let length = crate::memory::address_space_limit().map_or(MOST_ADDRESS_SPACE, |limit| limit / 4);
    let map = MmapOptions::new().len(length as usize).map_raw(&file)?;
    SCRATCH.get_or_init(|| Scratch { file, map, used: 0.into(), budget: budget as usize });
    Ok(())
}

impl Scratch {
    /// Zeroed. Its blocks are allocated first, so that a full disk is an error and not a signal.
    fn take(&self, bytes: usize) -> *mut u8 {
        let length = bytes.next_multiple_of(LARGE);
        let offset = self.used.fetch_add(length, Relaxed);
        if offset.saturating_add(length) > self.map.len() {
            return std::ptr::null_mut();
        }
        // SAFETY: it takes no pointer.
        if unsafe { libc::posix_fallocate(self.file.as_raw_fd(), offset as i64, length as i64) } != 0 {
            fatal::stop(
                "The index cannot be written: its folder has no room for the scratch file.\nMake room, or name another place with --folder.",
            );
        }
        self.map.as_mut_ptr().wrapping_add(offset)
    }

    fn holding(pointer: *mut u8) -> Option<&'static Scratch> {
        SCRATCH.get().filter(|scratch| pointer.addr().wrapping_sub(scratch.map.as_ptr().addr()) < scratch.map.len())
    }
}

/// The scratch file, if so many bytes must go there. Otherwise they are counted as held.
fn overflow_for(bytes: usize, alignment: usize) -> Option<&'static Scratch> {
    const SMALLEST_PAGE: usize = 4096;
    if bytes < LARGE {
        return None;
    }
    let held = HELD.fetch_add(bytes, Relaxed).saturating_add(bytes);
    let scratch = SCRATCH.get().filter(|scratch| held > scratch.budget && alignment <= SMALLEST_PAGE)?;
    release(bytes);
    Some(scratch)
}

fn release(bytes: usize) {
    if bytes >= LARGE {
        HELD.fetch_sub(bytes, Relaxed);
    }
}

pub struct Overflowing<A>(pub A);

// SAFETY: each block is either the inner allocator's, or pages of the scratch file that no other block has.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Overflowing<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match overflow_for(layout.size(), layout.align()) {
            Some(scratch) => scratch.take(layout.size()),
            // SAFETY: the caller's promise.
            None => unsafe { self.0.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match overflow_for(layout.size(), layout.align()) {
            Some(scratch) => scratch.take(layout.size()),
            // SAFETY: the caller's promise.
            None => unsafe { self.0.alloc_zeroed(layout) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        if layout.size() >= LARGE && Scratch::holding(pointer).is_some() {
            // SAFETY: these pages were this block's alone. Where the file system cannot drop them, they stay until the end.
            unsafe { libc::madvise(pointer.cast(), layout.size().next_multiple_of(LARGE), libc::MADV_REMOVE) };
            return;
        }
        release(layout.size());
        // SAFETY: the block is the inner allocator's.
        unsafe { self.0.dealloc(pointer, layout) }
    }
}
