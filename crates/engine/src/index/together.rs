//! One rank's part in building an index with others.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use model::query::{BuildIndex, BuiltIndex, LoadTimings};
use model::{Failure, Progress, SourcePath};
use serde::{Deserialize, Serialize};
use store::{ColumnFile, Job, Ranks};

use super::contents;
use super::error::IndexError;
use super::format::Header;
use super::writing::{self, Built, Draft};
use crate::loading::PhaseLog;
use crate::recording::Recording;

/// What the leader tells the others to do.
#[derive(Serialize, Deserialize)]
struct Plan {
    anchor: SourcePath,
    partial: SourcePath,
}

pub struct IndexedTogether {
    pub index: BuiltIndex,
    pub timings: LoadTimings,
}

/// Every rank calls it, and only the leader gets a result. One that fails must end the others.
pub fn index_together(
    question: &BuildIndex,
    cache: Option<&Path>,
    ranks: Arc<dyn Ranks>,
) -> Result<Option<IndexedTogether>, Failure> {
    let progress = Progress::default();
    if ranks.rank() > 0 {
        return follow(question, ranks, &progress).map(|()| None);
    }
    let built = lead(question, cache.ok_or(IndexError::NoCache)?, ranks, &progress)?;
    Ok(Some(IndexedTogether { timings: PhaseLog::new(&progress, built.events).timings(), index: built.index }))
}

fn announce(ranks: &dyn Ranks, plan: Option<&Plan>) -> Result<Option<Plan>, Failure> {
    let encoded = postcard::to_stdvec(&plan).map_err(|_| Failure::Protocol)?;
    postcard::from_bytes(&ranks.exchange(vec![encoded; ranks.count()])[0]).map_err(|_| Failure::Protocol)
}

struct Joined {
    columns: Arc<ColumnFile>,
    job: Job,
}

impl Plan {
    fn folder(&self) -> &Path {
        self.partial.parent().unwrap_or(&self.partial)
    }

    fn join(&self, ranks: Arc<dyn Ranks>) -> Result<Joined, IndexError> {
        let not_shared = |cause| IndexError::NotShared { folder: self.folder().into(), cause };
        // Whichever rank outlives a killed one deletes it.
        platform::output::mark_unfinished(&self.partial).map_err(not_shared)?;
        let file = File::options().read(true).write(true).open(&*self.partial).map_err(not_shared)?;
        // SAFETY: the file is new, and only the ranks know its name. Each of them comes here once.
        let columns = Arc::new(unsafe { ColumnFile::shared(file, Header::size(&self.anchor), ranks.clone()) });
        // SAFETY: as above.
        let job = unsafe { Job::new(ranks, columns.clone(), self.partial.to_path_buf()) };
        Ok(Joined { columns, job })
    }
}

fn lead(question: &BuildIndex, cache: &Path, ranks: Arc<dyn Ranks>, progress: &Progress) -> Result<Built, Failure> {
    let recording = Recording::locate(&question.archive, question.merges)?;
    let folder = question.folder.as_deref();
    // Only OTF2's files can be read apart.
    if recording.archives().is_empty() {
        announce(&*ranks, None)?;
        return Ok(writing::build(&recording, cache, folder, progress)?);
    }
    let draft = Draft::begin(&recording, cache, folder)?;
    let plan = Plan { anchor: recording.anchor().into(), partial: draft.path().into() };
    announce(&*ranks, Some(&plan))?;
    let Joined { columns, job } = plan.join(ranks)?;
    // SAFETY: `join` has opened the draft's file.
    Ok(unsafe { draft.complete(&columns, Some(&job), progress) }?)
}

fn follow(question: &BuildIndex, ranks: Arc<dyn Ranks>, progress: &Progress) -> Result<(), Failure> {
    let Some(plan) = announce(&*ranks, None)? else { return Ok(()) };
    let Joined { columns, job } = plan.join(ranks)?;
    let recording = Recording::locate(&plan.anchor, question.merges)?;
    let trace = writing::read_into(&columns, &recording, Some(&job), plan.folder(), progress)?;
    Ok(contents::assist(trace, &columns, &job).map_err(|cause| IndexError::of_writing(plan.folder(), cause))?)
}
