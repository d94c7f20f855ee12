//! How much memory this process has taken, and how much more it may take before the system kills it.

use std::thread;
use std::time::Duration;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::cgroup::{self, LimitedGroup};
use crate::fatal;

/// The least of free memory, the room in the cgroups (a batch job's) and that under `ulimit -v`.
pub fn available() -> u64 {
    resident_room().min(unmapped_address_space())
}

/// If so, an index is no way out, since mapped files take address space too.
pub fn is_address_space_scarcest() -> bool {
    unmapped_address_space() < resident_room()
}

/// [`available`] without `ulimit -v`.
pub fn resident_room() -> u64 {
    let free = memory_figures().map(|system| system.available_memory()).filter(|&bytes| bytes > 0);
    cgroup::limited_groups().iter().map(LimitedGroup::room).chain(free).min().unwrap_or(u64::MAX)
}

fn memory_figures() -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    Some(system)
}

fn of_this_process(figure: fn(&Process) -> u64) -> Option<u64> {
    let mut system = System::new().ok()?;
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    system.process(pid).map(figure)
}

pub fn address_space_limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    Some(limit.rlim_cur).filter(|&limit| limit != libc::RLIM_INFINITY)
}

fn unmapped_address_space() -> u64 {
    let Some(limit) = address_space_limit() else { return u64::MAX };
    // The allocator may have mapped far more than it has given out, so only what is surely taken counts.
    limit.saturating_sub(of_this_process(Process::memory).unwrap_or(0))
}

pub(crate) fn prepare_for_limits() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space_limit().is_some() {
        // SAFETY: it takes no pointer. Each thread that calls C would otherwise map 64 MiB.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if *crate::frugal::IS_TIGHT {
        // SAFETY: it takes no pointer. Blocks of up to 32 MiB would otherwise stay mapped when they are freed.
        unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10) };
    }
    let groups = cgroup::limited_groups();
    if !groups.is_empty() && memory_figures().is_some_and(|system| system.total_swap() == 0) {
        _ = thread::Builder::new().spawn(move || watch(&groups));
    }
}

/// Under a cgroup's limit no allocation fails. The system kills the largest process, without a word, unless it stops first.
fn watch(groups: &[LimitedGroup]) {
    const MOST_BYTES_PER_SECOND: f64 = 8e9;
    const MOST_MARGIN: u64 = 48 << 20;
    loop {
        let mut least = u64::MAX;
        for group in groups {
            let room = group.room();
            let is_largest = || of_this_process(Process::memory).is_some_and(|bytes| bytes > group.limit / 4);
            if room < MOST_MARGIN.min(group.limit / 16) && is_largest() {
                fatal::out_of_resident_memory();
            }
            least = least.min(room);
        }
        thread::sleep(Duration::from_secs_f64((least as f64 / MOST_BYTES_PER_SECOND).clamp(0.002, 2.0)));
    }
}

/// The most bytes that this process has had in memory.
pub fn peak() -> u64 {
    // SAFETY: zeros are a valid `rusage`, and the pointer is to a live one.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    usage.ru_maxrss as u64 * unit
}
