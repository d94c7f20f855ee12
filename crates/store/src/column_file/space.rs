//! Gives out the bytes of a file, each once.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::Ranks;

/// NFS writes whole pages back, so no two ranks may share one. This is the largest page in use.
const PAGE: u64 = 64 << 10;
/// Small columns are cut from one, since each reservation is a round trip to the leader.
const SLAB: u64 = 4 * PAGE;

pub(super) enum Space {
    Alone { end: AtomicU64 },
    Shared { ranks: Arc<dyn Ranks>, start: u64, slab: Mutex<Range<u64>> },
}

impl Space {
    pub fn shared(ranks: Arc<dyn Ranks>, reserved: u64) -> Self {
        Space::Shared { ranks, start: reserved.next_multiple_of(PAGE), slab: Mutex::default() }
    }

    pub fn reserve(&self, length: u64) -> u64 {
        match self {
            Space::Alone { end } => end.fetch_add(length, Relaxed),
            Space::Shared { ranks, start, .. } if length >= PAGE => {
                start + ranks.reserve(length.next_multiple_of(PAGE))
            }
            Space::Shared { ranks, start, slab } => {
                let mut slab = slab.lock().unwrap_or_else(PoisonError::into_inner);
                if slab.end - slab.start < length {
                    let offset = start + ranks.reserve(SLAB);
                    *slab = offset..offset + SLAB;
                }
                slab.start += length;
                slab.start - length
            }
        }
    }

    pub fn start_anew(&self) {
        if let Space::Shared { slab, .. } = self {
            *slab.lock().unwrap_or_else(PoisonError::into_inner) = 0..0;
        }
    }
}
