//! Reads the lanes in parallel, in batches of whole processes.

use std::ops::Range;

use model::{LaneId, ProcessId};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::built_lane::{BuiltLane, ProcessLanes};
use super::context::BuildContext;
use super::error::BuildError;
use super::lane::PendingLane;
use super::record_links;
use super::requests::{self, ProcessOrder};
use super::source::{EventSource, LaneReader};

/// Few enough to keep every core busy.
const BATCH_BYTES: u64 = 4 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub lanes: Vec<BuiltLane>,
    /// For each of its processes.
    pub orders: Vec<ProcessOrder>,
}

/// The lanes stay in the batches that they were read in, since each is large to move.
pub fn read_all<S: EventSource>(
    context: &BuildContext,
    source: &S,
    processes: Range<u32>,
) -> Result<Vec<Batch>, S::Error> {
    let batches = split(context, processes, S::LANES_PER_READER, |process| lanes_of(context, process));
    batches.into_par_iter().with_max_len(1).map(|processes| read_batch(context, source, processes)).collect()
}

fn lanes_of(context: &BuildContext, process: u32) -> Range<u32> {
    context.definitions.processes[ProcessId(process)].lanes.clone()
}

/// Splits `items` into runs of at most `most_lanes` lanes and about [`BATCH_BYTES`].
fn split(
    context: &BuildContext,
    items: Range<u32>,
    most_lanes: usize,
    lanes_of: impl Fn(u32) -> Range<u32>,
) -> Vec<Range<u32>> {
    let mut runs = Vec::<Range<u32>>::new();
    let mut lane_count = 0;
    let mut bytes = 0u64;
    for item in items {
        let lanes = lanes_of(item);
        match runs.last_mut() {
            Some(run) if lane_count + lanes.len() <= most_lanes && bytes < BATCH_BYTES => run.end += 1,
            _ => {
                runs.push(item..item + 1);
                lane_count = 0;
                bytes = 0;
            }
        }
        lane_count += lanes.len();
        for lane in lanes {
            bytes = bytes.saturating_add(context.input_bytes[LaneId(lane)]);
        }
    }
    runs
}

/// Each batch's request log is resolved and freed at once.
fn read_batch<S: EventSource>(context: &BuildContext, source: &S, processes: Range<u32>) -> Result<Batch, S::Error> {
    let all_lanes = lanes_of(context, processes.start).start..lanes_of(context, processes.end - 1).end;
    // One process may be too large for one reader.
    let runs = split(context, all_lanes, S::LANES_PER_READER, |lane| lane..lane + 1);
    let parts = runs.into_par_iter().map(|run| read_lanes(context, source, run)).collect::<Result<Vec<_>, _>>()?;
    let mut parts = parts.into_iter();
    let mut lanes = parts.next().unwrap_or_default();
    for part in parts {
        lanes.extend(part);
    }
    let orders = link(context, processes, &mut lanes);
    if let Some(file) = context.spill_to {
        file.spill(lanes.iter_mut().map(|built| &mut built.lane)).map_err(BuildError::SpillFailed)?;
        context.budget.release_spilled(lanes.iter().map(|built| built.claimed).sum());
    }
    Ok(Batch { lanes, orders })
}

fn read_lanes<S: EventSource>(
    context: &BuildContext,
    source: &S,
    lanes: Range<u32>,
) -> Result<Vec<BuiltLane>, S::Error> {
    let locations: Vec<_> = lanes.clone().map(|lane| &context.definitions.locations[LaneId(lane)]).collect();
    let mut reader = source.reader(&locations)?;
    let mut open_calls = Vec::new();
    lanes.map(|lane| reader.read(PendingLane { context, id: LaneId(lane), open_calls: &mut open_calls })).collect()
}

/// Links the requests and records within each process.
fn link(context: &BuildContext, processes: Range<u32>, mut rest: &mut [BuiltLane]) -> Vec<ProcessOrder> {
    let mut orders = Vec::with_capacity(processes.len());
    for process in processes {
        let ids = lanes_of(context, process);
        let first = LaneId(ids.start);
        let lanes = rest.split_off_mut(..ids.len()).unwrap_or_default();
        orders.push(requests::link(ProcessLanes { first, lanes }));
        record_links::link(ProcessLanes { first, lanes });
        for built in lanes {
            built.pack_linked();
        }
    }
    orders
}
