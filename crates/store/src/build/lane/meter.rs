//! Reports a lane's progress, and holds it to the limits and the memory budget.

use std::path::PathBuf;

use model::{LaneId, limits};

use super::calls::CallBuilder;
use super::forecast::Forecast;
use crate::build::context::BuildContext;
use crate::build::error::{BuildError, PastLimit};

/// Events between two looks at the cancel flag, the progress and the memory budget.
const CHECK_INTERVAL: u64 = 1 << 14;

pub struct Meter<'a> {
    context: &'a BuildContext<'a>,
    file: PathBuf,
    until_check: u64,
    /// The events up to the last check.
    counted: u64,
    bytes_per_check: u64,
    unreported_bytes: u64,
    claimed_lasting: u64,
    claimed_passing: u64,
    failure: Option<BuildError>,
}

impl<'a> Meter<'a> {
    /// Claims what the forecast calls for, unless only a range of time is to be loaded.
    pub fn new(
        context: &'a BuildContext,
        lane: LaneId,
        forecast: &Forecast,
        file: PathBuf,
    ) -> Result<Self, BuildError> {
        context.progress.check()?;
        if forecast.events > limits::EVENTS_PER_LOCATION {
            let what = format!("about {} events", forecast.events);
            return Err(PastLimit { path: file, what, limit: limits::EVENTS_PER_LOCATION }.into());
        }
        let claimed_lasting = if context.range.is_some() { 0 } else { forecast.lasting_bytes() };
        let claimed_passing = if context.range.is_some() { 0 } else { forecast.passing_bytes() };
        let input_bytes = context.input_bytes[lane];
        context.budget.claim(claimed_lasting + claimed_passing, input_bytes)?;
        Ok(Meter {
            context,
            file,
            until_check: CHECK_INTERVAL,
            bytes_per_check: input_bytes / (forecast.events / CHECK_INTERVAL + 1),
            unreported_bytes: input_bytes,
            claimed_lasting,
            claimed_passing,
            counted: 0,
            failure: None,
        })
    }

    /// How many events may pass before the one at which a check is due.
    #[inline(always)]
    pub fn room(&self) -> u64 {
        self.until_check - 1
    }

    #[inline(always)]
    pub fn count_events(&mut self, within_room: u64) {
        self.until_check -= within_room;
    }

    /// Returns whether a check is due.
    #[inline(always)]
    pub fn count_event(&mut self) -> bool {
        self.until_check -= 1;
        self.until_check == 0
    }

    pub fn report_progress(&mut self) {
        self.until_check = CHECK_INTERVAL;
        self.counted += CHECK_INTERVAL;
        let bytes = self.bytes_per_check.min(self.unreported_bytes);
        self.unreported_bytes -= bytes;
        self.context.progress.add_bytes(bytes);
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Checks the calls against the limits, and claims what the lane uses beyond its forecast. The first failure is kept.
    pub fn admit(&mut self, calls: &CallBuilder, used_bytes: u64) {
        if self.has_failed() {
            return;
        }
        if calls.depth() > limits::STACK_DEPTH {
            self.fail_at_limit(format!("a call stack {} deep", calls.depth()), limits::STACK_DEPTH.into());
        } else if u64::from(calls.entries()) > 2 * limits::EVENTS_PER_LOCATION {
            self.fail_at_limit("too many calls".into(), limits::EVENTS_PER_LOCATION);
        } else if self.counted > limits::EVENTS_PER_LOCATION {
            self.fail_at_limit("too many events".into(), limits::EVENTS_PER_LOCATION);
        } else if used_bytes > self.claimed_lasting {
            self.failure = self.context.budget.claim(used_bytes - self.claimed_lasting, 0).err();
            self.claimed_lasting = used_bytes;
        }
    }

    fn fail_at_limit(&mut self, what: String, limit: u64) {
        self.failure = Some(PastLimit { path: self.file.clone(), what, limit }.into());
    }

    /// Reports the rest of the input as read, and says whether the lane was stopped.
    pub fn finish(&mut self) -> Result<(), BuildError> {
        self.context.progress.add_bytes(self.unreported_bytes);
        self.context.progress.check()?;
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Releases all but the `used_bytes`, and returns what stays claimed.
    pub fn settle(self, used_bytes: u64) -> u64 {
        let kept = used_bytes.min(self.claimed_lasting);
        self.context.budget.release(self.claimed_passing + self.claimed_lasting - kept);
        kept
    }
}
