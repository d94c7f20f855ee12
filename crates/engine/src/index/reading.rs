//! Maps a trace from its index, with the analysis where that is of the same times.

use std::fs::File;
use std::path::Path;

use analysis::Analysis;
use model::query::{Diagnosis, IndexFlaw};
use model::{ClockOptions, RepairReason, RepairWhen};
use store::Trace;

use super::format::Header;
use super::hashes::path_in;
use super::sections::Sections;
use crate::recording::Recording;

pub(crate) struct Mapped {
    pub trace: Trace,
    /// Whether the clocks are as the options ask, with nothing left to fit.
    pub has_settled_clocks: bool,
    pub analysis: Option<Analysis>,
    /// For the run after start-up, with no filter.
    pub diagnosis: Option<Diagnosis>,
}

pub(super) fn sections_of(header: &Header, file: &File, recording: &Recording) -> Result<Sections, IndexFlaw> {
    let sections: Sections = postcard::from_bytes(&header.check(file, recording)?).map_err(|_| IndexFlaw::Damaged)?;
    if sections.recorded.is_current::<Trace>() { Ok(sections) } else { Err(IndexFlaw::OtherVersion) }
}

/// Nothing if `cache` has no index of this archive.
pub(crate) fn open(cache: &Path, recording: &Recording, clocks: &ClockOptions) -> Result<Option<Mapped>, IndexFlaw> {
    let Ok(file) = File::open(path_in(cache, recording.anchor())) else { return Ok(None) };
    let sections = sections_of(&Header::read(&file).ok_or(IndexFlaw::Damaged)?, &file, recording)?;
    // SAFETY: an index gets its name once it is complete, and is then only ever replaced whole or deleted. Like any
    // mapped file, it relies on other programs to leave it alone.
    let mut mapped = unsafe { map(&file, &sections, clocks) }?;
    mapped.trace.facts.anchor = recording.anchor().into();
    Ok(Some(mapped))
}

/// # Safety
///
/// The file must stay as it is.
unsafe fn map(file: &File, sections: &Sections, clocks: &ClockOptions) -> Result<Mapped, IndexFlaw> {
    let is_untyped = clocks.offsets.is_empty();
    let repaired = sections.repaired.as_ref().filter(|_| is_untyped && clocks.repair != RepairWhen::Never);
    // SAFETY: the caller's promise.
    let mut trace: Trace = unsafe { repaired.unwrap_or(&sections.recorded).map(file) }?;
    if let Some(repair) = trace.repair.as_mut().filter(|_| clocks.repair == RepairWhen::Always) {
        repair.reason = RepairReason::Asked;
    }
    let has_settled_clocks = is_untyped && (repaired.is_some() || clocks.repair != RepairWhen::Always);
    let keeps_times = has_settled_clocks || (is_untyped && trace.contradictions().count == 0);
    let is_analysed =
        keeps_times && repaired.is_some() == sections.repaired.is_some() && sections.analysis.is_current::<Analysis>();
    let is_diagnosed = is_analysed && sections.findings.is_current::<Diagnosis>();
    // SAFETY: as above.
    let analysis = is_analysed.then(|| unsafe { sections.analysis.map(file) }).transpose()?;
    // SAFETY: as above.
    let diagnosis = is_diagnosed.then(|| unsafe { sections.findings.map(file) }).transpose()?;
    Ok(Mapped { trace, has_settled_clocks, analysis, diagnosis })
}
