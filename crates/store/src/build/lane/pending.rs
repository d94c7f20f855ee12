//! A lane that is yet to be read.

use std::path::PathBuf;

use model::{LaneId, Location};

use super::builder::LaneBuilder;
use super::forecast::Forecast;
use crate::build::context::BuildContext;
use crate::build::error::BuildError;

pub struct PendingLane<'a> {
    pub(in crate::build) context: &'a BuildContext<'a>,
    pub(in crate::build) id: LaneId,
    /// For each function, its open calls. All are zero between lanes, so one vector serves a whole batch.
    pub(in crate::build) open_calls: &'a mut Vec<u32>,
}

impl<'a> PendingLane<'a> {
    pub fn location(&self) -> &'a Location {
        &self.context.definitions.locations[self.id]
    }

    /// False if it is outside the part to be loaded, or the load is cancelled. It is then begun with no events.
    pub fn is_wanted(&self) -> bool {
        self.context.definitions.is_in_part(self.id, self.context.part) && !self.context.progress.is_cancelled()
    }

    /// Whether it is so much of the input that other cores would wait for the one that reads it.
    pub fn has_core_to_spare(&self) -> bool {
        const LEAST_BYTES: u64 = 8 << 20;
        const LEAST_CORES: f64 = 1.5;
        let bytes = self.context.input_bytes[self.id];
        let cores = rayon::current_num_threads() as f64 * bytes as f64 / self.context.total_input_bytes as f64;
        bytes >= LEAST_BYTES && cores >= LEAST_CORES
    }

    /// `file` holds its events, and is named if they exceed a limit.
    pub fn begin(self, forecast: Forecast, file: PathBuf) -> Result<LaneBuilder<'a>, BuildError> {
        LaneBuilder::new(self.context, self.id, self.open_calls, forecast, file)
    }
}
