//! Threads of lower priority, for long work that a frame must not wait for.

use std::sync::LazyLock;

use model::Priority;
use rayon::{ThreadPool, ThreadPoolBuilder};

#[derive(Clone, Copy)]
enum Scheduling {
    Nice(i32),
    /// A core that runs such a thread counts as free, which at any niceness it does not.
    Idle,
}

impl Scheduling {
    /// Only Linux has a priority for each thread.
    fn apply_to_this_thread(self) {
        match self {
            #[cfg(target_os = "linux")]
            // SAFETY: it takes no pointer.
            Scheduling::Nice(niceness) => unsafe {
                libc::nice(niceness);
            },
            #[cfg(target_os = "linux")]
            // SAFETY: the one pointer is to a live value, for which all zeroes are valid.
            Scheduling::Idle => unsafe {
                libc::sched_setscheduler(0, libc::SCHED_IDLE, &std::mem::zeroed());
            },
            #[cfg(not(target_os = "linux"))]
            Scheduling::Nice(_niceness) => {}
            #[cfg(not(target_os = "linux"))]
            Scheduling::Idle => {}
        }
    }

    fn pool(self) -> Option<ThreadPool> {
        ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .start_handler(move |_| self.apply_to_this_thread())
            .build()
            .ok()
    }
}

/// Runs `work`, and the parallel work that it starts, on threads of that priority, and waits for it.
///
/// At [`Priority::Normal`], or if no thread can be started, it runs in place.
pub fn run_at<T: Send>(priority: Priority, work: impl FnOnce() -> T + Send) -> T {
    match pool_for(priority) {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

fn pool_for(priority: Priority) -> Option<&'static ThreadPool> {
    static BELOW_FRAMES: LazyLock<Option<ThreadPool>> = LazyLock::new(|| Scheduling::Nice(1).pool());
    static LOW: LazyLock<Option<ThreadPool>> = LazyLock::new(|| Scheduling::Nice(10).pool());
    static IDLE: LazyLock<Option<ThreadPool>> = LazyLock::new(|| Scheduling::Idle.pool());
    match priority {
        Priority::Normal => None,
        Priority::BelowFrames => BELOW_FRAMES.as_ref(),
        Priority::Low => LOW.as_ref(),
        Priority::Idle => IDLE.as_ref(),
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn only_work_at_normal_priority_stays_on_the_calling_thread() {
        let caller = thread::current().id();
        assert_eq!(run_at(Priority::Normal, || thread::current().id()), caller);
        for priority in [Priority::BelowFrames, Priority::Low, Priority::Idle] {
            assert_ne!(run_at(priority, || thread::current().id()), caller);
        }
    }
}
