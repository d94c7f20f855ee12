//! Threads of lower priority, for long work that a frame must not wait for.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

#[derive(Clone, Copy)]
enum Priority {
    Nice(i32),
    /// A core that runs such a thread counts as free, which at any niceness it does not.
    Idle,
}

/// Only Linux has a priority for each thread.
fn pool(priority: Priority) -> Option<ThreadPool> {
    let give_way = move |_| {
        #[cfg(target_os = "linux")]
        // SAFETY: the one pointer is to a live value, for which all zeroes are valid.
        unsafe {
            match priority {
                Priority::Nice(niceness) => libc::nice(niceness),
                Priority::Idle => libc::sched_setscheduler(0, libc::SCHED_IDLE, &std::mem::zeroed()),
            }
        };
        _ = priority;
    };
    ThreadPoolBuilder::new().start_handler(give_way).build().ok()
}

fn run_in<T: Send>(pool: &Option<ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// For the analysis, which pictures must not queue behind either.
pub fn aside<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| pool(Priority::Idle));
    run_in(&POOL, work)
}

/// For pictures, since software OpenGL draws frames on the same cores. One that `outlasts_frames` gives way more.
#[cfg(feature = "gui")]
pub fn gently<T: Send>(outlasts_frames: bool, work: impl FnOnce() -> T + Send) -> T {
    static POOLS: [LazyLock<Option<ThreadPool>>; 2] =
        [LazyLock::new(|| pool(Priority::Nice(1))), LazyLock::new(|| pool(Priority::Nice(10)))];
    run_in(&POOLS[usize::from(outlasts_frames)], work)
}
