//! From an archive's records to a [`Trace`]. What does not fit is counted in its diagnostics, and kept.

mod archive;
mod batches;
mod calls;
mod collectives;
mod comms;
mod contexts;
mod counters;
mod functions;
mod lane;
mod matching;
mod memory;
mod part;
mod progress;
mod records;
mod repair;
mod requests;
mod system;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use memory::peak_memory;
pub use part::Part;
pub use progress::{Phase, Progress};
pub use repair::repair_clocks;

use crate::otf2::{self, Archive, OpenError};
use crate::text;
use crate::trace::*;
use archive::*;
use comms::CommTable;
use contexts::ContextTable;
use counters::CounterTable;
use functions::FunctionTable;
use lane::LoadedLane;
use memory::Budget;
use requests::ProcessOrder;
use system::System;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(
        "{anchor} needs about {} of memory, and {} is available.\nIndex it with `tracelane index`, which needs far less, or load only some ranks or a time range in the window.", text::bytes(*needed), text::bytes(*available)
    )]
    OutOfMemory { anchor: PathBuf, needed: u64, available: u64 },
    #[error(
        "The index cannot be written to {0}: {1}.\nAn index takes about 16 bytes for each event. Make room, or name another place with `tracelane index --folder`."
    )]
    IndexNotWritten(PathBuf, std::io::Error),
    #[error(
        "Indexing needs more memory than this process may take.\nRaise its limit (`ulimit -v`, or the job's), or use a machine with more."
    )]
    NoMemoryToIndex,
    #[error(
        "The cache folder {0}, through which every index is found, cannot be written: {1}.\nSet XDG_CACHE_HOME to a folder that can."
    )]
    CacheNotWritten(PathBuf, std::io::Error),
    #[error("Loading was cancelled.")]
    Cancelled,
}

/// What reading any one location needs.
struct Context<'a> {
    archive: &'a Archive,
    system: &'a System,
    functions: &'a FunctionTable,
    comms: &'a CommTable,
    windows: &'a FxHashMap<u32, Window>,
    contexts: &'a ContextTable,
    counters: &'a CounterTable,
    file_bytes: IdVec<LaneId, u64>,
    /// If none of the locations has a local definitions file, none is missing.
    expects_local_definitions: bool,
    budget: Budget,
    progress: &'a Progress,
    part: &'a Part,
    range: Option<Span>,
    spill_to: Option<&'a ColumnFile>,
}

impl Context<'_> {
    fn events_path(&self, lane: LaneId) -> PathBuf {
        self.archive.paths.events(self.system.locations[lane].id)
    }
}

#[derive(Default)]
pub struct Options<'a> {
    pub part: Part,
    /// Each batch's columns are moved here as soon as it is read.
    pub spill_to: Option<&'a ColumnFile>,
    /// The bytes that it may take, in place of those that are free.
    pub memory: Option<u64>,
}

#[cfg(test)]
pub fn load(path: &Path, progress: &Progress) -> Result<Trace, LoadError> {
    load_with(path, progress, &Options::default())
}

pub fn load_with(
    path: &Path,
    progress: &Progress,
    Options { part, spill_to, memory }: &Options,
) -> Result<Trace, LoadError> {
    progress.begin(Phase::Definitions)?;
    let archive = Archive::open(otf2::locate(path)?)?;
    let definitions = archive.definitions(&|| !progress.is_cancelled())?;
    let mut diagnostics = Diagnostics::default();
    let mut system = System::new(&definitions, &mut diagnostics);
    progress.lane_names.get_or_init(|| {
        system.locations.iter().map(|own| [system.processes[own.process].name.clone(), own.name.clone()]).collect()
    });
    if *part != Part::default() {
        diagnostics.add(Diagnostic::PartialLoad, || Place::elsewhere(part.describe()));
    }
    let mut functions = FunctionTable::new(&definitions, &mut diagnostics);
    let comms = CommTable::new(&definitions, &system, &mut diagnostics);
    let (windows, contexts) =
        (comms.windows(&definitions, &mut diagnostics), ContextTable::new(&definitions, &mut diagnostics));
    let ticks_per_second = tick_rate(&definitions, &mut diagnostics);
    let mut counters = CounterTable::new(&definitions, &system, ticks_per_second, &mut diagnostics);
    let (names, markers) = (names(&definitions), markers(&archive, &system, &mut diagnostics));
    check_strings(&definitions, &mut diagnostics);

    let size_of = |location: &Location| {
        archive
            .paths
            .events(location.id)
            .metadata()
            .ok()
            .filter(|_| part.has(&system, location))
            .map_or(0, |file| file.len())
    };
    let (file_bytes, ()) = rayon::join(
        || IdVec::from(system.locations.par_iter().map(size_of).collect::<Vec<_>>()),
        || report_stray_files(&archive, &system, &mut diagnostics),
    );
    let total_bytes = file_bytes.iter().fold(0u64, |total, &bytes| total.saturating_add(bytes));
    progress.begin(Phase::Events)?;
    progress.expect_bytes(total_bytes);
    let (loaded, orders) = batches::read_all(&Context {
        archive: &archive,
        system: &system,
        functions: &functions,
        comms: &comms,
        windows: &windows,
        contexts: &contexts,
        counters: &counters,
        file_bytes,
        // Score-P always writes them. Of other producers, only the files that are there tell.
        expects_local_definitions: archive.anchor.creator.starts_with("Score-P")
            || system.locations.iter().any(|own| archive.paths.local_definitions(own.id).exists()),
        budget: Budget::new(
            memory.unwrap_or_else(memory::available),
            total_bytes,
            &archive.paths.anchor,
            spill_to.is_some(),
        ),
        progress,
        part,
        range: part.range(&archive, &system, ticks_per_second)?,
        spill_to: *spill_to,
    })?;

    progress.begin(Phase::Matching)?;
    let mut usage = comms::Usage::default();
    let mut finish = |mut loaded: LoadedLane| {
        functions.adopt(&mut loaded, &names, &mut diagnostics);
        usage.add(loaded.lane.location.process, loaded.traffic);
        diagnostics.merge(loaded.diagnostics);
        if loaded.lane.location.name.is_empty() {
            loaded.lane.location.name = loaded
                .lane
                .series
                .first()
                .map_or("Counters".into(), |series| counters.counters[series.counter].name.clone());
        }
        loaded.lane
    };
    let mut lanes = Vec::with_capacity(system.locations.len());
    lanes.extend(loaded.into_iter().flatten().map(&mut finish));
    let mut lanes = IdVec::<LaneId, Lane>::from(lanes);
    counters.relabel_gauges(&mut lanes, &mut diagnostics);
    requests::report_unfinished(&orders, &mut system.processes, &lanes, &mut diagnostics);
    matching::pair(&mut lanes, &system.processes, &orders, &mut diagnostics);

    progress.begin(Phase::Collectives)?;
    let collectives = collectives::assemble(&lanes, &orders, &comms, &mut diagnostics);
    drop(orders);
    let comms = comms.finish(usage, &collectives, &mut diagnostics);
    let clock = Clock {
        ticks_per_second,
        run: lanes.iter().filter_map(|lane| lane.extent).reduce(Span::union).unwrap_or_default(),
    };
    report_wild_timestamps(&clock, &lanes, &mut diagnostics);

    let (functions, regions) = functions.into_parts();
    let (facts, System { nodes, processes, .. }) = (facts(archive, &definitions), system);
    let counters = counters.counters;
    let mut trace = Trace {
        facts,
        clock,
        nodes,
        processes,
        lanes,
        functions,
        regions,
        comms,
        collectives,
        counters,
        windows,
        markers,
        names,
        diagnostics,
        repair: None,
    };
    collectives::report_early_leavers(&mut trace);
    progress.finish();
    Ok(trace)
}

#[cfg(test)]
mod tests;
