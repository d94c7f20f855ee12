//! An allocator that gives way to the system's under a tight `ulimit -v`.
//!
//! mimalloc maps 128 MiB or more at a time and keeps it, which leaves no address space for an index.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::LazyLock;

use crate::memory;

/// It allocates nothing, and never changes, so each block goes back to where it came from.
pub(crate) static IS_TIGHT: LazyLock<bool> =
    LazyLock::new(|| memory::address_space_limit().is_some_and(|limit| limit < 8 << 30));

pub struct Frugal<A>(pub A);

// SAFETY: it passes every call on to the same allocator, with the caller's promises.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Frugal<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if *IS_TIGHT { System.alloc(layout) } else { self.0.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { if *IS_TIGHT { System.alloc_zeroed(layout) } else { self.0.alloc_zeroed(layout) } }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { if *IS_TIGHT { System.realloc(block, layout, size) } else { self.0.realloc(block, layout, size) } }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { if *IS_TIGHT { System.dealloc(block, layout) } else { self.0.dealloc(block, layout) } }
    }
}
