//! Where this process runs, and whether another still does.

use std::io;

pub fn host_name() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}

pub fn is_running(id: u32) -> bool {
    // SAFETY: signal 0 is not sent, and only asks.
    let asked = i32::try_from(id).is_ok_and(|id| id > 0 && unsafe { libc::kill(id, 0) } == 0);
    asked || io::Error::last_os_error().kind() == io::ErrorKind::PermissionDenied
}

/// This process's part of a machine that so many share. A launcher may have bound it to fewer cores.
pub fn cores_among(processes: usize) -> usize {
    // SAFETY: it takes no pointer.
    let of_machine = usize::try_from(unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }).unwrap_or(1);
    std::thread::available_parallelism().map_or(1, usize::from).min(of_machine / processes.max(1)).max(1)
}
