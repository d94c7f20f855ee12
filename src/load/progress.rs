//! How far a load has come, shared with the thread that shows it and may cancel it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::LoadError;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Definitions,
    Events,
    Matching,
    Collectives,
    /// Each lane's checkpoints. They are made as the events are read, so it never runs on its own.
    Checkpoints,
    Indexing,
    Mapping,
    Repair,
    Analysis,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Phase::Definitions => "definitions",
            Phase::Events => "events",
            Phase::Matching => "matching",
            Phase::Collectives => "collectives",
            Phase::Checkpoints => "indices",
            Phase::Indexing => "writing index",
            Phase::Mapping => "mapping index",
            Phase::Repair => "clock repair",
            Phase::Analysis => "analysis",
        }
    }

    pub fn activity(self) -> &'static str {
        match self {
            Phase::Definitions => "Reading definitions",
            Phase::Events | Phase::Checkpoints => "Reading events",
            Phase::Matching => "Pairing messages",
            Phase::Collectives => "Assembling collectives",
            Phase::Indexing => "Writing the index",
            Phase::Mapping => "Looking for an index",
            Phase::Repair => "Repairing the clocks",
            Phase::Analysis => "Looking for waiting",
        }
    }
}

#[derive(Default)]
struct Phases {
    running: Option<(Phase, Instant)>,
    finished: Vec<(Phase, Duration)>,
}

#[derive(Default)]
pub struct Progress {
    phases: Mutex<Phases>,
    total_bytes: AtomicU64,
    read_bytes: AtomicU64,
    /// Summed over the threads.
    checkpoint_nanoseconds: AtomicU64,
    cancelled: AtomicBool,
    /// Each lane's name, from when the definitions are read.
    pub lane_names: OnceLock<Vec<[Arc<str>; 2]>>,
}

impl Progress {
    fn phases(&self) -> MutexGuard<'_, Phases> {
        self.phases.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn phase(&self) -> Phase {
        let phases = self.phases();
        phases.running.map(|(phase, _)| phase).or(phases.finished.last().map(|(phase, _)| *phase)).unwrap_or_default()
    }

    pub fn timings(&self) -> Vec<(Phase, Duration)> {
        let mut timings = self.phases().finished.clone();
        let checkpoints =
            Duration::from_nanos(self.checkpoint_nanoseconds.load(Relaxed)) / rayon::current_num_threads() as u32;
        if let Some(events) = timings.iter().position(|(phase, _)| *phase == Phase::Events) {
            timings[events].1 = timings[events].1.saturating_sub(checkpoints);
            let after =
                timings.iter().position(|(phase, _)| *phase == Phase::Collectives).map_or(timings.len(), |at| at + 1);
            timings.insert(after, (Phase::Checkpoints, checkpoints));
        }
        timings
    }

    /// The bytes of event files read so far, and in all.
    pub fn bytes(&self) -> (u64, u64) {
        let total = self.total_bytes.load(Relaxed);
        (self.read_bytes.load(Relaxed).min(total), total)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub(super) fn check(&self) -> Result<(), LoadError> {
        if self.is_cancelled() { Err(LoadError::Cancelled) } else { Ok(()) }
    }

    pub fn begin(&self, phase: Phase) -> Result<(), LoadError> {
        self.finish();
        self.phases().running = Some((phase, Instant::now()));
        self.check()
    }

    pub fn finish(&self) {
        let mut phases = self.phases();
        if let Some((phase, since)) = phases.running.take() {
            phases.finished.push((phase, since.elapsed()));
        }
    }

    pub(super) fn expect_bytes(&self, bytes: u64) {
        self.total_bytes.store(bytes, Relaxed);
    }

    pub(super) fn add_checkpoint_time(&self, time: Duration) {
        self.checkpoint_nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(super) fn add_bytes(&self, bytes: u64) {
        self.read_bytes.fetch_add(bytes, Relaxed);
    }
}
