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
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| pool(12));
    run_in(&POOL, work)
}

/// For a picture that outlasts many frames. Software OpenGL draws those on the same cores.
#[cfg(feature = "gui")]
pub fn gently<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| pool(5));
    run_in(&POOL, work)
}
