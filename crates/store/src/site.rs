//! Where a record stands among the calls of its lane.

use bytemuck::{Pod, Zeroable};
use model::{LaneId, Tick};
use serde::{Deserialize, Serialize};

use crate::rows::{at_distance, distance};

/// Where a record stands: its time, and the number of its lane's call entries that precede it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Site {
    pub time: Tick,
    pub lane: LaneId,
    pub entries: u32,
}

impl Site {
    /// In place of the other record of a request: there is no request.
    pub const BLOCKING: Site = Site { time: Tick(0), lane: LaneId(u32::MAX), entries: 0 };
    /// In place of the other record of a request: it was not recorded.
    pub const UNRECORDED: Site = Site { entries: 1, ..Site::BLOCKING };
    /// The two above come before the lanes.
    const FIRST_LANE_NUMBER: u64 = 2;

    /// Its lane, and how far it is in ticks and entries from the other record of its request or operation.
    #[inline(always)]
    pub(crate) fn numbers_from(self, time: Tick, entries: u32) -> [u64; 3] {
        if self.lane == Site::BLOCKING.lane {
            return [self.entries.into(), 0, 0];
        }
        let lane = u64::from(self.lane.0) + Self::FIRST_LANE_NUMBER;
        [lane, distance(time.0, self.time.0), distance(entries.into(), self.entries.into())]
    }

    #[inline(always)]
    pub(crate) fn at_numbers_from(time: Tick, entries: u32, [lane, ticks_away, entries_away]: [u64; 3]) -> Site {
        match lane.checked_sub(Self::FIRST_LANE_NUMBER) {
            Some(lane) => Site {
                time: Tick(at_distance(time.0, ticks_away)),
                lane: LaneId(lane as u32),
                entries: at_distance(entries.into(), entries_away) as u32,
            },
            None => Site { entries: lane as u32, ..Site::BLOCKING },
        }
    }
}
