//! How much memory this process has taken, and how much more it may take before the system kills it.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The allocator's first arena, which is mapped but free.
const ARENA: u64 = 1 << 30;
/// Each thread will map a stack, and a malloc arena for libotf2.
const THREAD_ADDRESS_SPACE: u64 = 66 << 20;

/// The least of free memory, the cgroup's limit (a batch job's) and `ulimit -v`.
pub fn available() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let free = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let process = this_process(&mut system);
    let in_cgroup = process.and_then(left_in_cgroup);
    [free, in_cgroup].into_iter().flatten().fold(unmapped_address_space(process), u64::min)
}

fn this_process(system: &mut System) -> Option<&Process> {
    let pid = sysinfo::get_current_pid().ok()?;
    let memory_only = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
    system.process(pid)
}

/// A cgroup's page cache counts as used but is given up on demand, so only resident memory is subtracted.
fn left_in_cgroup(process: &Process) -> Option<u64> {
    let limits = process.cgroup_limits()?;
    Some(limits.total_memory.saturating_sub(limits.rss))
}

fn unmapped_address_space(process: Option<&Process>) -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    let mapped = process.map_or(0, |process| {
        process.virtual_memory().checked_sub(ARENA).unwrap_or(process.virtual_memory()).max(process.memory())
    });
    let reserved = mapped + THREAD_ADDRESS_SPACE * rayon::current_num_threads() as u64;
    limit.rlim_cur.saturating_sub(reserved).max(limit.rlim_cur / 8)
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
