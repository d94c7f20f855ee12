//! From a run's files to a trace.

use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use model::{Diagnostic, Diagnostics, Phase, Place, Progress};
use rayon::prelude::*;
use store::Trace;
use store::build::{self, BuildError, Options};

use crate::error::ImportError;
use crate::feeding::Feeder;
use crate::locate::{FileSet, Format, TraceFile};
use crate::run::Run;
use crate::staged::StagedFile;
use crate::{chrome, nccl, nsight};

/// What the readers of all files report to.
pub(crate) struct Watch<'a> {
    pub progress: &'a Progress,
    anchor: &'a Path,
    staged_bytes: AtomicU64,
    available: u64,
}

impl Watch<'_> {
    /// A reader calls it after so many events.
    pub const EVENTS: u64 = 1 << 14;

    pub fn check(&self) -> Result<(), BuildError> {
        /// With the room that growing vectors leave.
        const BYTES_PER_EVENT: u64 = 48;
        self.progress.check()?;
        let needed = self.staged_bytes.fetch_add(Self::EVENTS * BYTES_PER_EVENT, Relaxed);
        if needed > self.available {
            return Err(BuildError::OutOfMemory { anchor: self.anchor.into(), needed, available: self.available });
        }
        Ok(())
    }
}

fn stage(file: &TraceFile, watch: &Watch) -> Result<StagedFile, ImportError> {
    let staged = match file.format {
        Format::Json => chrome::read(&file.path, watch)?,
        Format::Sqlite => nsight::read(&file.path, watch)?,
    };
    if staged.processes.is_empty() { Err(ImportError::NoTrace(file.path.clone())) } else { Ok(staged) }
}

/// Those that are no traces are passed over, as long as one is.
fn stage_all(set: &FileSet, watch: &Watch, diagnostics: &mut Diagnostics) -> Result<Vec<StagedFile>, ImportError> {
    let outcomes: Vec<_> = set.files.par_iter().with_max_len(1).map(|file| stage(file, watch)).collect();
    let mut staged = Vec::new();
    let mut refusal = None;
    for outcome in outcomes {
        match outcome {
            Ok(file) => staged.push(file),
            Err(ImportError::NoTrace(_)) => {}
            Err(error @ (ImportError::Rocpd(_) | ImportError::Database(..))) => {
                let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
                diagnostics.add(Diagnostic::EventsLost, || Place::elsewhere(cause));
                refusal.get_or_insert(error);
            }
            Err(error) => return Err(error),
        }
    }
    if staged.is_empty() { Err(refusal.unwrap_or(ImportError::NoTrace(set.anchor.clone()))) } else { Ok(staged) }
}

pub fn load(set: &FileSet, progress: &Progress, options: &Options) -> Result<Trace, ImportError> {
    progress.begin(Phase::Parsing).map_err(BuildError::from)?;
    progress.expect_bytes(set.paths().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum());
    let available = options.memory.unwrap_or_else(platform::memory::available);
    let watch = Watch { progress, anchor: &set.anchor, staged_bytes: AtomicU64::new(0), available };
    let mut diagnostics = Diagnostics::default();
    let files = stage_all(set, &watch, &mut diagnostics)?;
    let mut run = Run::of(files, diagnostics)?;
    nccl::match_kernels(&mut run);
    let (definitions, feeder) = Feeder::new(run, &set.anchor);
    Ok(build::build(definitions, &feeder, progress, options, platform::memory::available)?)
}
