//! The logs of a process's lanes as one, in order of time.

use std::mem;

use model::LaneId;

use crate::Site;
use crate::build::built_lane::BuiltLane;
use crate::build::request_log::LogEntry;

/// A log entry in its place among those of all the process's lanes.
#[derive(Clone, Copy)]
pub struct Step {
    pub number: usize,
    pub site: Site,
    pub request: u64,
}

pub struct Steps {
    pub entries: Vec<LogEntry>,
    /// For each entry. It is empty where all are of `only_lane`.
    lanes: Vec<LaneId>,
    only_lane: LaneId,
}

impl Steps {
    pub fn take_from(lanes: &mut [BuiltLane]) -> Self {
        let mut logging: Vec<_> = lanes.iter_mut().filter(|built| !built.log.is_empty()).collect();
        if let [only] = &mut *logging {
            return Steps { entries: mem::take(&mut only.log), lanes: Vec::new(), only_lane: only.id };
        }
        let mut merged = Vec::with_capacity(logging.iter().map(|built| built.log.len()).sum());
        for built in logging {
            merged.extend(mem::take(&mut built.log).into_iter().map(|entry| (entry, built.id)));
        }
        merged.sort_by_key(|(entry, _)| entry.time);
        let (entries, lanes) = merged.into_iter().unzip();
        Steps { entries, lanes, only_lane: LaneId(0) }
    }

    #[inline(always)]
    pub fn at(&self, number: usize) -> Step {
        let LogEntry { time, request, entries, .. } = self.entries[number];
        let lane = self.lanes.get(number).copied().unwrap_or(self.only_lane);
        Step { number, site: Site { time, lane, entries }, request }
    }
}
