//! Declares a run to the builder, and gives it each lane's events in order.

mod declarations;
mod events;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use model::{CommId, IndexVec, LaneId, Location, ProcessId, Tick};
use rustc_hash::FxHashMap;
use store::build::{BuildError, BuiltLane, Definitions, EventSource, Forecast, LaneReader, PendingLane};

use crate::run::Run;
use crate::staged::Lane;
use events::Emitter;

/// The ids of the attributes that calls get.
const CORRELATION: u32 = 0;
const BYTES: u32 = 1;
const STREAM: u32 = 2;

/// A location's id is its lane's, and so is that of a counter's metric.
pub struct Feeder {
    anchor: PathBuf,
    /// The staged time of tick zero.
    zero: i64,
    lanes: IndexVec<LaneId, PreparedLane>,
    processes: IndexVec<ProcessId, ProcessIds>,
}

struct PreparedLane {
    /// Each is freed once it is read.
    staged: Mutex<Lane>,
    events: u64,
    first_event: Option<Tick>,
}

/// The run's ids for what a process's events name.
struct ProcessIds {
    comms: Vec<CommId>,
    /// By correlation id.
    awaited_streams: FxHashMap<u64, u64>,
}

impl Feeder {
    pub fn new(run: Run, anchor: &Path) -> (Definitions, Feeder) {
        declarations::declare(run, anchor)
    }

    fn tick(&self, time: i64) -> Tick {
        Tick(time.abs_diff(self.zero))
    }
}

impl EventSource for Feeder {
    type Error = BuildError;

    const LANES_PER_READER: usize = 64;

    fn input_bytes(&self, lane: LaneId) -> u64 {
        /// As in OTF2, by which the builder sizes its batches.
        const BYTES_PER_EVENT: u64 = 12;
        self.lanes[lane].events * BYTES_PER_EVENT
    }

    fn reader(&self, _: &[&Location]) -> Result<impl LaneReader<Error = BuildError>, BuildError> {
        Ok(self)
    }
}

impl LaneReader for &Feeder {
    type Error = BuildError;

    fn first_event(&mut self, location: &Location) -> Option<Tick> {
        self.lanes[LaneId(location.id as u32)].first_event
    }

    fn read(&mut self, pending: PendingLane) -> Result<BuiltLane, BuildError> {
        let location = pending.location();
        let prepared = &self.lanes[LaneId(location.id as u32)];
        let mut lane = std::mem::take(&mut *prepared.staged.lock().unwrap_or_else(PoisonError::into_inner));
        if !pending.is_wanted() {
            lane = Lane::default();
        }
        lane.sort();
        let forecast = Forecast { events: prepared.events, enters: lane.calls.len(), ..Forecast::default() };
        let builder = pending.begin(forecast, self.anchor.clone())?;
        Emitter::new(self, location, &lane, builder).finish()
    }
}
