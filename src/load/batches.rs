//! Reads the locations in parallel, in batches of whole processes.

use std::ops::Range;

use super::*;
use crate::otf2::LocationReader;

/// Splits `items` into runs of at most one reader's locations, and few enough bytes to keep every core busy.
fn batches(items: Range<u32>, context: &Context, lanes_of: impl Fn(u32) -> Range<u32>) -> Vec<Range<u32>> {
    const BATCH_BYTES: u64 = 4 << 20;
    let (mut batches, mut lanes, mut bytes) = (Vec::<Range<u32>>::new(), 0, 0u64);
    for item in items {
        let own = lanes_of(item);
        match batches.last_mut() {
            Some(batch) if lanes + own.len() <= LocationReader::BATCH && bytes < BATCH_BYTES => batch.end += 1,
            _ => {
                batches.push(item..item + 1);
                (lanes, bytes) = (0, 0);
            }
        }
        lanes += own.len();
        bytes = own.fold(bytes, |bytes, lane| bytes.saturating_add(context.file_bytes[LaneId(lane)]));
    }
    batches
}

/// The lanes stay in the parts that they were read in, since each is large to move.
type Loaded = (Vec<Vec<LoadedLane>>, Vec<ProcessOrder>);

/// Each batch's request log is resolved and freed at once.
pub(super) fn read_all(context: &Context) -> Result<Loaded, LoadError> {
    let processes = &context.system.processes;
    let lanes_of = |process| processes[ProcessId(process)].lanes.clone();
    let read_batch = |batch: Range<u32>| -> Result<(Vec<LoadedLane>, Vec<ProcessOrder>), LoadError> {
        let own = lanes_of(batch.start).start..lanes_of(batch.end - 1).end;
        let parts = batches(own, context, |lane| lane..lane + 1).into_par_iter().map(|part| lane::read(context, part));
        let joined = |mut all: Vec<_>, more| {
            all.extend(more);
            all
        };
        let mut lanes = parts.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(joined).unwrap_or_default();
        let mut rest = lanes.as_mut_slice();
        let mut link = |lanes: Range<u32>| {
            let (first, own) = (LaneId(lanes.start), rest.split_off_mut(..lanes.len()).unwrap_or_default());
            let order = requests::link(first, own);
            records::link(first, own);
            order
        };
        let orders = batch.map(lanes_of).map(&mut link).collect();
        if let Some(file) = context.spill_to {
            let columns = lanes.iter_mut().flat_map(|loaded| loaded.lane.columns()).collect();
            file.spill(columns).map_err(|error| LoadError::IndexNotWritten(PathBuf::new(), error))?;
            context.budget.release_spilled(lanes.iter().map(|loaded| loaded.claimed).sum());
        }
        Ok((lanes, orders))
    };
    let all = batches(0..processes.len() as u32, context, lanes_of).into_par_iter().with_max_len(1).map(read_batch);
    let (lanes, orders): (Vec<_>, Vec<_>) = all.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    Ok((lanes, orders.into_iter().flatten().collect()))
}
