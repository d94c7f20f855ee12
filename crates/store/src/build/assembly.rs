//! The phases of a build, from the definitions to the finished trace.

use model::query::Part;
use model::{
    Clock, Contradictions, Diagnostic, IndexVec, LaneId, Location, Phase, Place, Process, Progress, Span, Tick,
};
use rayon::prelude::*;

use super::batches::{self, Batch};
use super::budget::Budget;
use super::built_lane::BuiltLane;
use super::context::BuildContext;
use super::definitions::Definitions;
use super::error::BuildError;
use super::grouped::Grouped;
use super::source::{EventSource, LaneReader};
use super::tables::CommUsage;
use super::{clocks, collectives, matching, requests, share};
use crate::{ColumnFile, Job, Lane, Trace};

#[derive(Default)]
pub struct Options<'a> {
    pub part: Part,
    /// Each batch's columns are moved here as soon as it is read.
    pub spill_to: Option<&'a ColumnFile>,
    /// The bytes that it may take, in place of those that are free.
    pub memory: Option<u64>,
    /// Each of its ranks reads a share, and all get the whole trace, mapped from the file that they spill to.
    pub job: Option<&'a Job>,
}

#[derive(Clone, Copy, PartialEq)]
enum Messages {
    Unpaired,
    Paired,
}

/// `free_memory` is asked unless the options name a limit.
pub fn build<S: EventSource>(
    mut definitions: Definitions,
    source: &S,
    progress: &Progress,
    options: &Options,
    free_memory: fn() -> u64,
) -> Result<Trace, S::Error> {
    progress.lane_names.get_or_init(|| {
        let names = |location: &Location| [definitions.processes[location.process].name.clone(), location.name.clone()];
        definitions.locations.iter().map(names).collect()
    });
    if options.part != Part::default() {
        definitions.diagnostics.add(Diagnostic::PartialLoad, || Place::elsewhere(options.part.describe()));
    }
    let memory = options.memory.unwrap_or_else(free_memory);
    let batches = read_events(&definitions, source, progress, options, memory)?;
    progress.begin(Phase::Matching).map_err(BuildError::from)?;
    Ok(match options.job {
        None => assemble(definitions, batches, Messages::Unpaired, progress)?,
        Some(job) => assemble_together(definitions, batches, job, progress)?,
    })
}

fn assemble_together(
    definitions: Definitions,
    batches: Vec<Batch>,
    job: &Job,
    progress: &Progress,
) -> Result<Trace, BuildError> {
    let mut share = share::pair(batches, &definitions.processes, job);
    job.spill(share.lanes.iter_mut().map(|built| &mut built.lane)).map_err(BuildError::SpillFailed)?;
    let shares = job.gather(share).map_err(BuildError::SpillFailed)?;
    let trace = shares.map(|shares| assemble(definitions, shares, Messages::Paired, progress)).transpose()?;
    job.broadcast(trace).map_err(BuildError::SpillFailed)
}

fn read_events<S: EventSource>(
    definitions: &Definitions,
    source: &S,
    progress: &Progress,
    options: &Options,
    memory: u64,
) -> Result<Vec<Batch>, S::Error> {
    let Options { part, spill_to, .. } = options;
    let wanted_bytes = |lane| if definitions.is_in_part(lane, part) { source.input_bytes(lane) } else { 0 };
    let input_bytes: IndexVec<LaneId, u64> = definitions.locations.indices().map(wanted_bytes).collect();
    let total_input_bytes = input_bytes.iter().copied().fold(0, u64::saturating_add);
    progress.begin(Phase::Events).map_err(BuildError::from)?;
    progress.expect_bytes(total_input_bytes);
    // Spilled columns leave memory, so the input so far says nothing of the rest.
    let projected_bytes = if spill_to.is_some() { 0 } else { total_input_bytes };
    let budget = Budget::new(memory, projected_bytes, &definitions.facts.anchor);
    let range = range_of(part, definitions, source)?;
    let mut processes = 0..definitions.processes.len() as u32;
    if let Some(job) = options.job {
        let bytes_of =
            |process: &Process| process.lane_ids().map(|lane| input_bytes[lane]).fold(0, u64::saturating_add);
        job.divide(&Vec::from_iter(definitions.processes.iter().map(bytes_of))).map_err(BuildError::SpillFailed)?;
        processes = job.share();
    }
    let context = BuildContext {
        definitions,
        input_bytes,
        total_input_bytes,
        budget,
        progress,
        part,
        range,
        spill_to: *spill_to,
    };
    batches::read_all(&context, source, processes)
}

/// The part's range in ticks, if it has one. It takes a look at each lane's first event to find time zero.
fn range_of<S: EventSource>(part: &Part, definitions: &Definitions, source: &S) -> Result<Option<Span>, S::Error> {
    if part.from.is_none() && part.to.is_none() {
        return Ok(None);
    }
    let lanes = definitions.locations.indices().filter(|&lane| definitions.is_in_part(lane, part));
    let wanted: Vec<_> = lanes.map(|lane| &definitions.locations[lane]).collect();
    let earliest_of = |locations: &[&Location]| -> Result<Option<Tick>, S::Error> {
        let mut reader = source.reader(locations)?;
        Ok(locations.iter().filter_map(|location| reader.first_event(location)).min())
    };
    let firsts = wanted.par_chunks(S::LANES_PER_READER).map(earliest_of).collect::<Result<Vec<_>, _>>()?;
    let time_zero = firsts.into_iter().flatten().min().unwrap_or_default();
    let clock = Clock { ticks_per_second: definitions.ticks_per_second, run: Span::at(time_zero) };
    let from = clock.tick_at(part.from.unwrap_or(0.0));
    let to = part.to.map_or(Tick(u64::MAX), |to| clock.tick_at(to));
    Ok(Some(Span::between(from, to)))
}

/// Links the processes to each other.
fn assemble(
    mut definitions: Definitions,
    batches: Vec<Batch>,
    messages: Messages,
    progress: &Progress,
) -> Result<Trace, BuildError> {
    let mut usage = CommUsage::default();
    let mut lanes = IndexVec::with_capacity(definitions.locations.len());
    let mut orders = Vec::with_capacity(definitions.processes.len());
    for batch in batches {
        for built in batch.lanes {
            lanes.push(adopt(built, &mut definitions, &mut usage));
        }
        orders.extend(batch.orders);
    }
    let diagnostics = &mut definitions.diagnostics;
    definitions.counters.relabel_gauges(&mut lanes.raw, diagnostics);
    requests::report_unfinished(&orders, &mut definitions.processes, &lanes, diagnostics);
    if messages == Messages::Unpaired {
        matching::pair(lanes.iter_mut(), &definitions.processes, &orders);
    }
    let orders: Vec<_> = orders.into_iter().map(|order| order.collectives).collect();
    if messages == Messages::Unpaired {
        matching::Surveys::new(&lanes, &definitions.processes).apply(&mut lanes, diagnostics);
    }

    progress.begin(Phase::Collectives)?;
    collectives::admit(orders.iter().map(Grouped::record_count), &definitions.facts.anchor)?;
    let collectives = collectives::assemble(&lanes, &definitions.processes, &orders, &definitions.comms, diagnostics);
    drop(orders);
    for collective in collectives.operations.iter() {
        usage.add_collective(collective);
    }
    definitions.memberships.rank_orders = definitions.comms.unusual_rank_orders();
    let comms = definitions.comms.finish(usage, diagnostics);
    let run = lanes.iter().filter_map(|lane| lane.extent).reduce(Span::union).unwrap_or_default();
    let clock = Clock { ticks_per_second: definitions.ticks_per_second, run };

    let mut trace = Trace {
        facts: definitions.facts,
        clock,
        nodes: definitions.nodes,
        processes: definitions.processes,
        lanes,
        functions: definitions.functions.functions,
        regions: definitions.functions.regions,
        comms,
        collectives,
        counters: definitions.counters.counters,
        windows: definitions.windows,
        markers: definitions.markers,
        names: definitions.names,
        memberships: definitions.memberships,
        diagnostics: definitions.diagnostics,
        contradictions: Contradictions::default(),
        repair: None,
    };
    super::launches::link(&mut trace);
    clocks::report(&mut trace);
    progress.finish();
    Ok(trace)
}

/// Adds to the definitions what only a lane's events tell.
fn adopt(built: BuiltLane, definitions: &mut Definitions, usage: &mut CommUsage) -> Lane {
    let mut lane = built.lane;
    definitions.functions.adopt(&mut lane, &built.undefined_regions, &mut definitions.diagnostics);
    definitions.functions.note_categories(&lane, &definitions.names);
    for used in built.traffic {
        usage.add(lane.location.process, used.comm, used.traffic);
    }
    definitions.diagnostics.merge(built.diagnostics);
    if lane.location.name.is_empty() {
        let counter = lane.series.first().map(|series| &definitions.counters.counters[series.counter]);
        lane.location.name = counter.map_or("Counters".into(), |counter| counter.name.clone());
    }
    lane
}
