//! What a lane will need, known before it is read.

use model::RecordRef;

use super::calls::BYTES_PER_ENTRY;
use crate::build::built_lane::BuiltLane;
use crate::build::request_log::LogEntry;
use crate::{CollectiveMember, MessageEnd};

/// The numbers of a lane's events. With them its columns are allocated once, and their memory is claimed beforehand.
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
    pub(super) fn log_length(&self) -> usize {
        self.sends + self.receives + 2 * self.collectives + self.request_events
    }

    /// The bytes that the lane keeps.
    pub(super) fn lasting_bytes(&self) -> u64 {
        let entries = 2 * self.enters * BYTES_PER_ENTRY as usize;
        let message_ends = (self.sends + self.receives) * (size_of::<MessageEnd>() + size_of::<RecordRef>());
        let members = self.collectives * (size_of::<CollectiveMember>() + 2 * size_of::<RecordRef>());
        (size_of::<BuiltLane>() + entries + message_ends + members) as u64
    }

    /// The bytes that it needs only while its batch loads.
    pub(super) fn passing_bytes(&self) -> u64 {
        (self.log_length() * size_of::<LogEntry>()) as u64
    }
}
