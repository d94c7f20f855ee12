//! Threads of lower priority, for long work that a frame must not wait for.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Only Linux has a priority for each thread.
fn pool(niceness: i32) -> Option<ThreadPool> {
    let give_way = move |_| {
        if cfg!(target_os = "linux") {
            // SAFETY: it takes no pointer.
            unsafe { libc::nice(niceness) };
        }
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
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| pool(19));
    run_in(&POOL, work)
}

/// For pictures, since software OpenGL draws frames on the same cores. One that `outlasts_frames` gives way more.
#[cfg(feature = "gui")]
pub fn gently<T: Send>(outlasts_frames: bool, work: impl FnOnce() -> T + Send) -> T {
    static POOLS: [LazyLock<Option<ThreadPool>>; 2] = [LazyLock::new(|| pool(1)), LazyLock::new(|| pool(10))];
    run_in(&POOLS[usize::from(outlasts_frames)], work)
}
