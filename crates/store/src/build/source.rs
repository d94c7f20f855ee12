//! What a reader of a format implements.

use model::{LaneId, Location, Tick};

use super::built_lane::BuiltLane;
use super::error::BuildError;
use super::lane::PendingLane;

/// The events of all lanes. They are read in batches, on many threads at once.
pub trait EventSource: Sync {
    type Error: From<BuildError> + Send;

    /// The most lanes that one reader is given.
    const LANES_PER_READER: usize;

    /// The size of a lane's input. Progress, batches and the forecast of memory go by it.
    fn input_bytes(&self, lane: LaneId) -> u64;

    fn reader(&self, locations: &[&Location]) -> Result<impl LaneReader<Error = Self::Error>, Self::Error>;
}

/// Reads a few lanes on one thread. It is asked once about each.
pub trait LaneReader {
    type Error;

    /// A load of a range of time asks for this, to find time zero.
    fn first_event(&mut self, location: &Location) -> Option<Tick>;

    /// Begins the lane, adds its events in order, and finishes it.
    fn read(&mut self, lane: PendingLane) -> Result<BuiltLane, Self::Error>;
}
