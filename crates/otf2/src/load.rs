//! From a path to a trace.

use std::path::Path;

use model::{Phase, Progress};
use platform::ArchivePaths;
use store::Trace;
use store::build::{self, BuildError, Options};

use crate::archive::Archive;
use crate::declarations::declare;
use crate::error::LoadError;
use crate::locate::locate;
use crate::merging::{Merged, tell_processes_apart};
use crate::source::ArchiveEvents;

/// `path` is anything that [`locate`] takes.
pub fn load(path: &Path, progress: &Progress, options: &Options) -> Result<Trace, LoadError> {
    load_merged(&[locate(path)?], progress, options)
}

/// Several archives as one run. There must be at least one.
pub fn load_merged(all: &[ArchivePaths], progress: &Progress, options: &Options) -> Result<Trace, LoadError> {
    progress.begin(Phase::Definitions).map_err(BuildError::from)?;
    let mut merged = Merged::default();
    for paths in all {
        let archive = Archive::open(paths.clone())?;
        let recorded = archive.definitions(&|| !progress.is_cancelled())?;
        merged.add(archive, recorded)?;
    }
    let mut definitions = declare(&merged.parts, &merged.definitions);
    if all.len() > 1 {
        tell_processes_apart(&mut definitions.processes.raw);
    }
    let mut events = ArchiveEvents::survey(&merged, &definitions.locations, &mut definitions.diagnostics);
    if let Some(memory) = options.memory.filter(|_| options.spill_to.is_some()) {
        events.make_room_for_index(memory);
    }
    build::build(definitions, &events, progress, options, platform::memory::available)
}
