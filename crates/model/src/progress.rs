//! How far a load has come, shared with the thread that reports it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Cancel, Cancelled};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    /// Of a format that has no definitions apart from its events.
    Parsing,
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
    Findings,
    Unpacking,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Phase::Parsing => "parsing",
            Phase::Definitions => "definitions",
            Phase::Events => "events",
            Phase::Matching => "matching",
            Phase::Collectives => "collectives",
            Phase::Checkpoints => "indices",
            Phase::Indexing => "writing index",
            Phase::Mapping => "mapping index",
            Phase::Repair => "clock repair",
            Phase::Analysis => "analysis",
            Phase::Findings => "findings",
            Phase::Unpacking => "unpacking",
        }
    }

    pub fn activity(self) -> &'static str {
        match self {
            Phase::Parsing => "Reading the files",
            Phase::Definitions => "Reading definitions",
            Phase::Events | Phase::Checkpoints => "Reading events",
            Phase::Matching => "Pairing messages",
            Phase::Collectives => "Assembling collectives",
            Phase::Indexing => "Writing the index",
            Phase::Mapping => "Looking for an index",
            Phase::Repair => "Repairing the clocks",
            Phase::Analysis => "Looking for waiting",
            Phase::Findings => "Finding the causes",
            Phase::Unpacking => "Unpacking",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhaseTime {
    pub phase: Phase,
    pub took: Duration,
}

/// The bytes are those of the event files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgressReport {
    pub phase: Phase,
    pub read_bytes: u64,
    pub total_bytes: u64,
}

struct RunningPhase {
    phase: Phase,
    since: Instant,
}

#[derive(Default)]
struct Phases {
    running: Option<RunningPhase>,
    finished: Vec<PhaseTime>,
}

#[derive(Default)]
pub struct Progress {
    phases: Mutex<Phases>,
    total_bytes: AtomicU64,
    read_bytes: AtomicU64,
    /// Summed over the threads.
    checkpoint_nanoseconds: AtomicU64,
    cancel: Cancel,
    /// Each lane's process and location, from when the definitions are read.
    pub lane_names: OnceLock<Vec<[Arc<str>; 2]>>,
}

impl Progress {
    pub fn new(cancel: Cancel) -> Self {
        Progress { cancel, ..Progress::default() }
    }

    fn phases(&self) -> MutexGuard<'_, Phases> {
        self.phases.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn report(&self) -> ProgressReport {
        let phases = self.phases();
        let running = phases.running.as_ref().map(|running| running.phase);
        let phase = running.or(phases.finished.last().map(|last| last.phase)).unwrap_or_default();
        let total_bytes = self.total_bytes.load(Relaxed);
        ProgressReport { phase, read_bytes: self.read_bytes.load(Relaxed).min(total_bytes), total_bytes }
    }

    pub fn timings(&self) -> Vec<PhaseTime> {
        let mut timings = self.phases().finished.clone();
        let summed = Duration::from_nanos(self.checkpoint_nanoseconds.load(Relaxed));
        let checkpoints = summed / rayon::current_num_threads() as u32;
        if let Some(events) = timings.iter_mut().find(|timing| timing.phase == Phase::Events) {
            events.took = events.took.saturating_sub(checkpoints);
            let collectives = timings.iter().position(|timing| timing.phase == Phase::Collectives);
            let place = collectives.map_or(timings.len(), |place| place + 1);
            timings.insert(place, PhaseTime { phase: Phase::Checkpoints, took: checkpoints });
        }
        timings
    }

    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        self.cancel.check()
    }

    pub fn begin(&self, phase: Phase) -> Result<(), Cancelled> {
        self.finish();
        self.phases().running = Some(RunningPhase { phase, since: Instant::now() });
        self.check()
    }

    pub fn finish(&self) {
        let mut phases = self.phases();
        if let Some(RunningPhase { phase, since }) = phases.running.take() {
            phases.finished.push(PhaseTime { phase, took: since.elapsed() });
        }
    }

    pub fn expect_bytes(&self, bytes: u64) {
        self.read_bytes.store(0, Relaxed);
        self.total_bytes.store(bytes, Relaxed);
    }

    pub fn add_checkpoint_time(&self, time: Duration) {
        self.checkpoint_nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub fn add_bytes(&self, bytes: u64) {
        self.read_bytes.fetch_add(bytes, Relaxed);
    }
}
