//! From a path to a trace: through the archive's index, or by reading the archive.

mod example;
#[cfg(test)]
mod tests;

use std::path::Path;

use model::query::{Access, Input, Open, Part};
use model::{Diagnostic, Failure, Phase, Place, Progress, RepairWhen};
use platform::ArchivePaths;
use store::Trace;
use store::build::{Options, correct_clocks};

use crate::index;
use crate::load_failure::load_failure;
use example::Example;

/// Without a `cache` folder, no index is used or built.
pub(crate) fn load(open: &Open, cache: Option<&Path>, progress: &Progress) -> Result<Trace, Failure> {
    let mut trace = match &open.input {
        Input::Path(path) => load_archive(path, &open.access, cache, progress)?,
        Input::Example => read(&Example::write()?.anchor, Part::default(), progress)?,
    };
    let may_repair = open.clocks.repair == RepairWhen::ItMatters && trace.contradictions().count > 0;
    if may_repair || open.clocks.repair == RepairWhen::Always || !open.clocks.offsets.is_empty() {
        progress.begin(Phase::Repair)?;
        correct_clocks(&mut trace, &open.clocks, |trace| analysis::start_up::after_start_up(trace).ticks())
            .map_err(|error| Failure::CannotOpen { message: error.to_string() })?;
        progress.finish();
    }
    Ok(trace)
}

fn load_archive(path: &Path, access: &Access, cache: Option<&Path>, progress: &Progress) -> Result<Trace, Failure> {
    let paths = otf2::locate(path).map_err(load_failure)?;
    match (access, cache) {
        (Access::Part(part), _) => read(&paths.anchor, part.clone(), progress),
        (Access::WithoutIndex, _) | (_, None) => read(&paths.anchor, Part::default(), progress),
        (Access::BuildIndex, Some(cache)) => {
            index::build(&paths, cache, None, progress)?;
            map_or_read(&paths, cache, progress)
        }
        (Access::PreferIndex, Some(cache)) => {
            progress.begin(Phase::Mapping)?;
            map_or_read(&paths, cache, progress)
        }
    }
}

/// Reads the archive if it has no index, or one with a flaw.
fn map_or_read(paths: &ArchivePaths, cache: &Path, progress: &Progress) -> Result<Trace, Failure> {
    let mapped = index::open(cache, paths);
    progress.finish();
    match mapped {
        Ok(Some(trace)) => Ok(trace),
        Ok(None) => read(&paths.anchor, Part::default(), progress),
        Err(flaw) => {
            let mut trace = read(&paths.anchor, Part::default(), progress)?;
            let detail = format!("the index of {} is {}, and is ignored", paths.anchor.display(), flaw.describe());
            trace.diagnostics.add(Diagnostic::IndexIgnored, || Place::elsewhere(detail));
            Ok(trace)
        }
    }
}

fn read(anchor: &Path, part: Part, progress: &Progress) -> Result<Trace, Failure> {
    let loaded = otf2::load(anchor, progress, &Options { part, ..Options::default() });
    // A read that was stopped half way can look like damage.
    progress.check()?;
    loaded.map_err(load_failure)
}
