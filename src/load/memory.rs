//! Knows how much memory a load may take, so that it can stop before the system kills it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::LoadError;

/// The least of free memory, the cgroup's limit (a batch job's) and `ulimit -v`.
pub fn available() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing().with_memory(),
        );
        system.process(pid)
    });
    // A cgroup's page cache counts as used but is given up on demand, so only resident memory is subtracted.
    let in_cgroup =
        own.and_then(|process| process.cgroup_limits()).map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let mut address_space = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut address_space) };
    // The allocator's first arena is mapped but free. Each thread will also map a stack, and a malloc arena for libotf2.
    let mapped = own.map_or(0, |process| {
        process.virtual_memory().checked_sub(ARENA).unwrap_or(process.virtual_memory()).max(process.memory())
    });
    let reserved = mapped + THREAD_ADDRESS_SPACE * rayon::current_num_threads() as u64;
    let unmapped = address_space.rlim_cur.saturating_sub(reserved).max(address_space.rlim_cur / 8);
    let free = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    [free, in_cgroup].into_iter().flatten().fold(unmapped, u64::min)
}

const ARENA: u64 = 1 << 30;
const THREAD_ADDRESS_SPACE: u64 = 66 << 20;

/// The most bytes that this process has had in memory.
pub fn peak_memory() -> u64 {
    // SAFETY: zeros are a valid `rusage`, and the pointer is to a live one.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

pub struct Budget {
    available: u64,
    total_file_bytes: u64,
    anchor: PathBuf,
    claimed: AtomicU64,
    claimed_for_file_bytes: AtomicU64,
}

impl Budget {
    pub fn new(available: u64, total_file_bytes: u64, anchor: &Path, is_spilling: bool) -> Self {
        // Spilled columns leave memory, so the files so far say nothing of the rest.
        let total_file_bytes = if is_spilling { 0 } else { total_file_bytes };
        Budget {
            available,
            total_file_bytes,
            anchor: anchor.into(),
            claimed: 0.into(),
            claimed_for_file_bytes: 0.into(),
        }
    }

    /// Claims memory for the events in `file_bytes`. It fails early where the files so far show that the rest won't fit.
    pub fn claim(&self, bytes: u64, file_bytes: u64) -> Result<(), LoadError> {
        const FAIR_SAMPLE_BYTES: u64 = 64 << 20;
        let claimed = self.claimed.fetch_add(bytes, Relaxed) + bytes;
        let seen = self.claimed_for_file_bytes.fetch_add(file_bytes, Relaxed).saturating_add(file_bytes);
        let projected = claimed.max((claimed as f64 * self.total_file_bytes as f64 / seen.max(1) as f64) as u64);
        if claimed > self.available || (seen > FAIR_SAMPLE_BYTES && projected / 2 > self.available) {
            return Err(LoadError::OutOfMemory {
                anchor: self.anchor.clone(),
                needed: projected,
                available: self.available,
            });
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
