//! Knows how much memory a load may take, so that it can stop before the system kills it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::error::BuildError;

pub struct Budget {
    available: u64,
    /// The size of the input to which the claims so far are projected.
    total_input_bytes: u64,
    anchor: PathBuf,
    claimed: AtomicU64,
    claimed_for_input_bytes: AtomicU64,
}

impl Budget {
    pub fn new(available: u64, total_input_bytes: u64, anchor: &Path) -> Self {
        Budget {
            available,
            total_input_bytes,
            anchor: anchor.into(),
            claimed: 0.into(),
            claimed_for_input_bytes: 0.into(),
        }
    }

    /// Claims memory for the events in `input_bytes`. It fails early where the input so far shows that the rest won't
    /// fit.
    pub fn claim(&self, bytes: u64, input_bytes: u64) -> Result<(), BuildError> {
        const FAIR_SAMPLE_BYTES: u64 = 64 << 20;
        let claimed = self.claimed.fetch_add(bytes, Relaxed) + bytes;
        let seen = self.claimed_for_input_bytes.fetch_add(input_bytes, Relaxed).saturating_add(input_bytes);
        let projected = claimed.max((claimed as f64 * self.total_input_bytes as f64 / seen.max(1) as f64) as u64);
        if claimed > self.available || (seen > FAIR_SAMPLE_BYTES && projected / 2 > self.available) {
            let anchor = self.anchor.clone();
            return Err(BuildError::OutOfMemory { anchor, needed: projected, available: self.available });
        }
        Ok(())
    }

    /// A sixteenth stays claimed, for the order of the messages and collectives.
    pub fn release_spilled(&self, bytes: u64) {
        self.release(bytes - bytes / 16);
    }

    pub fn release(&self, bytes: u64) {
        self.claimed.fetch_sub(bytes, Relaxed);
    }
}
