//! From a path to a trace.

use std::path::Path;

use model::{Phase, Progress};
use store::Trace;
use store::build::{self, BuildError, Options};

use crate::archive::Archive;
use crate::declarations::declare;
use crate::error::LoadError;
use crate::locate::locate;
use crate::source::ArchiveEvents;

/// `path` is anything that [`locate`] takes.
pub fn load(path: &Path, progress: &Progress, options: &Options) -> Result<Trace, LoadError> {
    progress.begin(Phase::Definitions).map_err(BuildError::from)?;
    let archive = Archive::open(locate(path)?)?;
    let recorded = archive.definitions(&|| !progress.is_cancelled())?;
    let mut definitions = declare(&archive, &recorded);
    let events = ArchiveEvents::survey(&archive, &definitions.locations, &mut definitions.diagnostics);
    build::build(definitions, &events, progress, options, platform::memory::available)
}
