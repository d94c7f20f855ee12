//! The order in which a process started its communication.

use model::{Diagnostic, Diagnostics, IndexVec, LaneId, Process, ProcessId, Side};
use serde::{Deserialize, Serialize};

use crate::Lane;
use crate::build::channels::Channels;
use crate::build::collectives::Sequence;
use crate::build::grouped::Grouped;

/// Its channels stay with the rank that read them.
#[derive(Default, Serialize, Deserialize)]
pub struct ProcessOrder {
    #[serde(skip)]
    pub sends: Channels,
    #[serde(skip)]
    pub receives: Channels,
    pub collectives: Grouped<Sequence>,
    pub(super) completed_receive_requests: bool,
    pub(super) unfinished_receives: Diagnostics,
}

impl ProcessOrder {
    pub fn channels(&self, side: Side) -> &Channels {
        if side == Side::Send { &self.sends } else { &self.receives }
    }
}

/// Reports receives that never completed. If none at all did in a whole trace and sends are left over, the producer
/// does not record that.
pub fn report_unfinished(
    orders: &[ProcessOrder],
    processes: &mut IndexVec<ProcessId, Process>,
    lanes: &IndexVec<LaneId, Lane>,
    diagnostics: &mut Diagnostics,
) {
    let sends: usize = lanes.iter().map(|lane| lane.sends.len()).sum();
    let receives: usize = lanes.iter().map(|lane| lane.receives.len()).sum();
    let is_producers_habit = sends > receives && !orders.iter().any(|order| order.completed_receive_requests);
    for (order, process) in orders.iter().zip(processes.iter_mut()) {
        process.has_unfinished_receives = order.unfinished_receives.count(Diagnostic::RequestNeverCompleted) > 0;
        let is_whole = process.lane_ids().all(|lane| !lanes[lane].incomplete);
        let kind = if is_producers_habit && is_whole {
            Diagnostic::ReceivesNotRecorded
        } else {
            Diagnostic::RequestNeverCompleted
        };
        diagnostics.merge_as(kind, order.unfinished_receives.clone());
    }
}
