//! From a path to a trace: through the archive's index, or by reading the archive.

mod example;
mod numbered;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use analysis::Analysis;
use analysis::start_up::after_start_up;
use model::query::{Access, Diagnosis, Input, Open, Part};
use model::{ClockOptions, Diagnostic, Failure, Phase, Place, Progress, RepairWhen, Storage};
use store::build::{Options, correct_clocks};
use store::{Spill, Trace};

use crate::index::{self, IndexInUse, Mapped};
use crate::recording::Recording;
use example::Example;

pub(crate) struct Loaded {
    pub trace: Trace,
    pub storage: Storage,
    pub index: Option<Arc<IndexInUse>>,
    /// An index may hold these two. The findings are for the run after start-up, with no filter.
    pub analysis: Option<Analysis>,
    pub diagnosis: Option<Diagnosis>,
    has_settled_clocks: bool,
}

impl Loaded {
    pub fn in_memory(mut trace: Trace) -> Loaded {
        let storage = Storage::InMemory { index_bytes: index::estimated_bytes(&mut trace) };
        Loaded { trace, storage, index: None, analysis: None, diagnosis: None, has_settled_clocks: false }
    }
}

/// Without a `cache` folder, no index is used or built.
pub(crate) fn load(open: &Open, cache: Option<&Path>, progress: &Progress) -> Result<Loaded, Failure> {
    Ok(match &open.input {
        Input::Path(path) => load_recording(&Recording::locate(path, false)?, open, cache, progress)?,
        Input::Merged(path) => load_recording(&Recording::locate(path, true)?, open, cache, progress)?,
        Input::Example => read(&Recording::locate(&Example::write()?.anchor, false)?, Part::default(), progress)?,
    })
}

/// Sets the clocks and the functions as `open` asks.
pub(crate) fn adjust(mut loaded: Loaded, open: &Open, progress: &Progress) -> Result<Loaded, Failure> {
    let clocks = &open.clocks;
    let may_repair = clocks.repair == RepairWhen::ItMatters && loaded.trace.contradictions().count > 0;
    if !loaded.has_settled_clocks && (may_repair || clocks.repair == RepairWhen::Always || !clocks.offsets.is_empty()) {
        progress.begin(Phase::Repair)?;
        correct_clocks(&mut loaded.trace, clocks, |trace| after_start_up(trace).ticks(), &Spill::default())
            .map_err(|error| Failure::CannotOpen { message: error.to_string() })?;
        progress.finish();
    }
    if open.joins_numbered && numbered::join(&mut loaded.trace) {
        loaded.analysis = None;
        loaded.diagnosis = None;
    }
    Ok(loaded)
}

fn load_recording(
    recording: &Recording,
    open: &Open,
    cache: Option<&Path>,
    progress: &Progress,
) -> Result<Loaded, Failure> {
    match (&open.access, cache) {
        (Access::Part(part), _) => read(recording, part.clone(), progress),
        (Access::WithoutIndex, _) | (_, None) => read(recording, Part::default(), progress),
        (Access::BuildIndex, Some(cache)) => {
            index::build(recording, cache, None, progress)?;
            map_or_read(recording, cache, &open.clocks, progress)
        }
        (Access::PreferIndex, Some(cache)) => {
            progress.begin(Phase::Mapping)?;
            map_or_read(recording, cache, &open.clocks, progress)
        }
    }
}

/// Reads the archive if it has no index, or one with a flaw.
fn map_or_read(
    recording: &Recording,
    cache: &Path,
    clocks: &ClockOptions,
    progress: &Progress,
) -> Result<Loaded, Failure> {
    let mapped = index::open(cache, recording, clocks);
    progress.finish();
    match mapped {
        Ok(Some(Mapped { file, trace, has_settled_clocks, analysis, diagnosis })) => {
            Ok(Loaded { trace, storage: Storage::Indexed, index: Some(file), analysis, diagnosis, has_settled_clocks })
        }
        Ok(None) => read(recording, Part::default(), progress),
        Err(flaw) => {
            let mut loaded = read(recording, Part::default(), progress)?;
            let detail =
                format!("the index of {} is {}, and is ignored", recording.anchor().display(), flaw.describe());
            loaded.trace.diagnostics.add(Diagnostic::IndexIgnored, || Place::elsewhere(detail));
            Ok(loaded)
        }
    }
}

fn read(recording: &Recording, part: Part, progress: &Progress) -> Result<Loaded, Failure> {
    Ok(Loaded::in_memory(recording.read(progress, &Options { part, ..Options::default() })?))
}
