//! Takes each location's files through the reader, and reports those that are damaged.

use super::*;

pub(in crate::load) fn read(context: &Context, lanes: Range<u32>) -> Result<Vec<LoadedLane>, LoadError> {
    let mut reader = context.archive.reader(lanes.clone().map(|lane| context.system.locations[LaneId(lane)].id))?;
    let mut open_calls = Vec::new();
    lanes.map(|lane| read_one(context, &mut reader, LaneId(lane), &mut open_calls)).collect()
}

fn read_one(
    context: &Context,
    reader: &mut LocationReader,
    id: LaneId,
    open_calls: &mut Vec<u32>,
) -> Result<LoadedLane, LoadError> {
    let (location, paths) = (&context.system.locations[id], &context.archive.paths);
    let is_wanted = context.part.has(context.system, location);
    let local_problem = reader.apply_local_definitions(location.id).err();
    let (framing, unread) = match reader.frame_events(location.id, &|| is_wanted && !context.progress.is_cancelled()) {
        Ok(framing) => (framing, None),
        Err(problem) => (Framing::default(), Some(problem)),
    };
    context.progress.check()?;
    if framing.records > limits::EVENTS_PER_LOCATION {
        let what = format!("{} events", framing.records);
        return Err(
            OpenError::PastLimit { path: paths.events(location.id), what, limit: limits::EVENTS_PER_LOCATION }.into()
        );
    }
    let (lasting, passing) = if context.range.is_some() { (0, 0) } else { memory_needed(&framing) };
    context.budget.claim(lasting + passing, context.file_bytes[id])?;
    let mut builder = LaneBuilder::new(context, id, &framing, open_calls);
    let (events, damage) = reader.read_events(location.id, &framing, &mut builder);
    let mut loaded = builder.finish(events)?;
    context.budget.release(passing);
    loaded.claimed += lasting;

    let last_event = loaded.lane.extent.map(|extent| extent.end);
    let place = |time, path: std::path::PathBuf, problem| Place {
        lane: Some(id),
        time,
        detail: format!("{} {problem}", path.display()),
    };
    if let Some(problem) = unread.or(damage.map(FileProblem::Damaged)) {
        loaded.lane.incomplete = true;
        loaded
            .diagnostics
            .add(Diagnostic::IncompleteLocation, || place(last_event, paths.events(location.id), problem));
    }
    if let Some(problem) = local_problem.filter(|_| context.expects_local_definitions && events > 0) {
        loaded
            .diagnostics
            .add(Diagnostic::LocalDefinitionsLost, || place(None, paths.local_definitions(location.id), problem));
    }
    Ok(loaded)
}

pub(super) fn log_length(framing: &Framing) -> usize {
    framing.sends() + framing.receives() + 2 * framing.collectives() + framing.request_records()
}

/// The bytes that a lane keeps, and those that it needs only while its batch loads.
fn memory_needed(framing: &Framing) -> (u64, u64) {
    let message_ends = (framing.sends() + framing.receives()) * (size_of::<MessageEnd>() + size_of::<RecordRef>());
    let members = framing.collectives() * (size_of::<CollectiveMember>() + 2 * size_of::<RecordRef>());
    let lasting = size_of::<LoadedLane>() + framing.enters() * 2 * BYTES_PER_ENTRY as usize + message_ends + members;
    (lasting as u64, (log_length(framing) * size_of::<Step>()) as u64)
}
