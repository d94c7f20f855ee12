//! Works out what an index holds beyond the recorded trace, with the large columns kept in its file.

use std::fs::File;
use std::sync::Arc;
use std::{io, panic, thread};

use analysis::Analysis;
use analysis::start_up::after_start_up;
use legend::Layers;
use model::query::Diagnosis;
use model::{Cancel, Cancelled, ClockOptions, Phase, Progress, RepairWhen, Storage};
use store::build::correct_clocks;
use store::{ColumnFile, Job, MappedFile, Spill, Trace};

use super::sections::{Section, Sections};
use crate::crew::Crew;
use crate::scope::Scope;
use crate::tracks::Tracks;
use crate::{catalogue, findings};

#[derive(Debug, thiserror::Error)]
pub(super) enum ContentsError {
    #[error(transparent)]
    NotWritten(#[from] io::Error),
    #[error("cancelled")]
    Cancelled,
}

impl From<Cancelled> for ContentsError {
    fn from(_: Cancelled) -> Self {
        ContentsError::Cancelled
    }
}

/// Appends all sections, with the help of the other ranks if it leads a `job`. No column of the file outlives the call.
///
/// # Safety
///
/// `columns` writes to `file`, and nothing but the job does.
pub(super) unsafe fn append_all(
    trace: Trace,
    columns: &Arc<ColumnFile>,
    file: &File,
    job: Option<&Job>,
    progress: &Progress,
) -> Result<Sections, ContentsError> {
    progress.check()?;
    let recorded = Section::append(columns, &trace)?;
    drop(trace);
    // Mapped anew it is read-only, so a repair copies what it moves.
    // SAFETY: the columns that could write to these bytes are gone, and `columns` only appends.
    let mut trace: Trace =
        recorded.map(&unsafe { MappedFile::new(file) }?).map_err(|flaw| io::Error::other(flaw.describe()))?;
    if trace.contradictions().count > 0 {
        progress.begin(Phase::Repair)?;
        repair(&mut trace, columns)?;
        if let Some(job) = job {
            trace = job.broadcast(Some(trace))?;
        }
    }
    let repaired = trace.repair.is_some().then(|| Section::append(columns, &trace)).transpose()?;

    progress.begin(Phase::Analysis)?;
    let spill = Spill::to(columns);
    let analysis = match job {
        Some(job) => Analysis::together(&trace, &spill, job),
        None => Ok(Analysis::new(&trace, &spill, progress.cancel()).ok()),
    };
    spill.finish()?;
    let analysis = Arc::new(analysis?.ok_or(Cancelled)?);
    progress.begin(Phase::Findings)?;
    if let Some(job) = job.filter(|job| job.rank_count() > 1) {
        // SAFETY: a finished analysis never changes.
        unsafe { job.lend(&*analysis) }?;
    }
    let scope = scope_of(trace, &analysis, progress.cancel())?;
    // The disk then works beside the findings, and not after them. A cancel does not wait for it.
    let to_flush = columns.clone();
    let flushing = thread::spawn(move || to_flush.sync());
    let diagnosis = diagnose(&scope, &analysis, job)?;
    progress.begin(Phase::Indexing)?;
    flushing.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
    let analysis = Section::append(columns, &*analysis)?;
    Ok(Sections { recorded, repaired, analysis, findings: Section::append(columns, &diagnosis)? })
}

fn diagnose(scope: &Scope, analysis: &Analysis, job: Option<&Job>) -> Result<Diagnosis, ContentsError> {
    let crew = Crew::new(scope, analysis, job);
    let diagnosis = findings::diagnosis_with_crew(scope, analysis, &crew, scope.catalogue.after_start_up);
    crew.dismiss()?;
    Ok(diagnosis?)
}

/// The part in [`append_all`] of a rank other than the leader.
pub(super) fn assist(mut trace: Trace, columns: &ColumnFile, job: &Job) -> io::Result<()> {
    if trace.contradictions().count > 0 {
        trace = job.broadcast(None)?;
    }
    let spill = Spill::to(columns);
    let outcome = Analysis::together(&trace, &spill, job);
    spill.finish()?;
    outcome?;
    let analysis = Arc::new(job.borrow()?);
    let scope = scope_of(trace, &analysis, &Cancel::default())?;
    Crew::new(&scope, &analysis, Some(job)).serve()
}

fn repair(trace: &mut Trace, columns: &ColumnFile) -> io::Result<()> {
    let clocks = ClockOptions { repair: RepairWhen::ItMatters, offsets: Vec::new() };
    let spill = Spill::to(columns);
    correct_clocks(trace, &clocks, |trace| after_start_up(trace).ticks(), &spill).map_err(io::Error::other)?;
    spill.finish()
}

/// Findings without a filter are the same under every legend.
fn scope_of(trace: Trace, analysis: &Arc<Analysis>, cancel: &Cancel) -> io::Result<Scope> {
    let layers = Layers::new(&[]).map_err(io::Error::other)?;
    let catalogue = catalogue::build(&trace, &layers, &Tracks::new(&trace), Storage::Indexed);
    let scope = Scope::new(Arc::new(trace), Arc::new(catalogue), Arc::default());
    Ok(scope.for_query(Some(analysis.clone()), Arc::default(), cancel.clone()))
}
