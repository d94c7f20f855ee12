//! What a lane will need, known before it is read.

use model::RecordRef;

use crate::build::built_lane::BuiltLane;
use crate::build::request_log::LogEntry;
use crate::{CollectiveMember, MessageEnd};

/// About how many events a lane has. With that its columns are mostly allocated once, and their memory is claimed beforehand.
#[derive(Clone, Copy, Default)]
pub struct Forecast {
    pub events: u64,
    pub enters: usize,
    pub sends: usize,
    pub receives: usize,
    pub collectives: usize,
    /// Those that start, complete or cancel a request.
    pub request_events: usize,
}

impl Forecast {
    /// For an input so many times as large, with a little to spare.
    pub fn scaled(self, factor: f64) -> Forecast {
        const SPARE: f64 = 1.01;
        let scaled = |count: usize| (count as f64 * factor * SPARE).ceil() as usize;
        Forecast {
            events: (self.events as f64 * factor) as u64,
            enters: scaled(self.enters),
            sends: scaled(self.sends),
            receives: scaled(self.receives),
            collectives: scaled(self.collectives),
            request_events: scaled(self.request_events),
        }
    }

    pub(super) fn log_length(&self) -> usize {
        self.sends + self.receives + 2 * self.collectives + self.request_events
    }

    /// The bytes that the lane keeps.
    pub(super) fn lasting_bytes(&self) -> u64 {
        const BYTES_PER_ENTRY: usize = 6;
        let entries = 2 * self.enters * BYTES_PER_ENTRY;
        (size_of::<BuiltLane>() + entries + communication_bytes(self.sends + self.receives, self.collectives)) as u64
    }

    /// The bytes that it needs only while its batch loads.
    pub(super) fn passing_bytes(&self) -> u64 {
        let unlinked =
            (self.sends + self.receives) * size_of::<MessageEnd>() + self.collectives * size_of::<CollectiveMember>();
        (unlinked + self.log_length() * size_of::<LogEntry>()) as u64
    }
}

/// Packed, and with their places in the orders.
pub(super) fn communication_bytes(message_ends: usize, members: usize) -> usize {
    const USUAL_ROW_BYTES: usize = 28;
    message_ends * (USUAL_ROW_BYTES + size_of::<RecordRef>()) + members * (USUAL_ROW_BYTES + 2 * size_of::<RecordRef>())
}
