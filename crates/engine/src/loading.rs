//! Runs a load while the asking thread reports on it, and remembers how long its phases took.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use model::query::{LoadTimings, Loading};
use model::{Failure, PhaseTime, Progress, Question};

use crate::responder::Responder;

const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// Replies with `progress` until `load` ends. `Done` is left to the caller.
///
/// The load runs on rayon's global pool, since under `ulimit -v` there may be no room for one more thread.
pub fn with_reports<Q: Question<Answer = Loading<Done>>, Done, T: Send>(
    responder: &mut Responder,
    progress: &Progress,
    load: impl FnOnce() -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    responder.cancel.check()?;
    let priority = responder.priority;
    let load = move || platform::run_at(priority, load);
    // A pool's thread must not wait for a job that no other thread may be free to start.
    if rayon::current_thread_index().is_some() {
        return load();
    }
    let mut loaded = None;
    rayon::in_place_scope(|pool| {
        let (running, ended) = mpsc::channel::<()>();
        pool.spawn(|_| {
            loaded = Some(load());
            drop(running);
        });
        let mut has_sent_names = false;
        while ended.recv_timeout(BETWEEN_REPORTS) == Err(RecvTimeoutError::Timeout) {
            if !has_sent_names && let Some(names) = progress.lane_names.get() {
                responder.reply::<Q>(Loading::LaneNames(names.clone()));
                has_sent_names = true;
            }
            responder.reply::<Q>(Loading::Progress(progress.report()));
        }
    });
    loaded.expect("the scope waits for its job")
}

/// The phases of one load, and of the analysis of what it loaded.
pub struct PhaseLog {
    phases: Mutex<Vec<PhaseTime>>,
    events: u64,
}

impl PhaseLog {
    pub fn new(progress: &Progress, events: u64) -> Self {
        PhaseLog { phases: Mutex::new(progress.timings()), events }
    }

    fn phases(&self) -> MutexGuard<'_, Vec<PhaseTime>> {
        self.phases.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, phase: PhaseTime) {
        self.phases().push(phase);
    }

    pub fn timings(&self) -> LoadTimings {
        LoadTimings { phases: self.phases().clone(), events: self.events, peak_memory_bytes: platform::memory::peak() }
    }
}
