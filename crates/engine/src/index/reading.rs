//! Maps a trace from its index, with the analysis where that is of the same times.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use analysis::Analysis;
use model::query::{Diagnosis, IndexFlaw};
use model::{ClockOptions, RepairReason, RepairWhen};
use store::{MappedFile, Trace};

use super::format::Header;
use super::hashes::path_in;
use super::in_use::IndexInUse;
use super::sections::Sections;
use crate::recording::Recording;

pub(crate) struct Mapped {
    pub file: Arc<IndexInUse>,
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
    let path = path_in(cache, recording.anchor());
    let Ok(file) = File::open(&path) else { return Ok(None) };
    let sections = sections_of(&Header::read(&file).ok_or(IndexFlaw::Damaged)?, &file, recording)?;
    // SAFETY: an index gets its name once it is complete, and is then only ever replaced whole or deleted. Like any
    // mapped file, it relies on other programs to leave it alone; one that cuts it is caught by `IndexInUse`.
    let columns = unsafe { MappedFile::new(&file) }.map_err(|error| match error.kind() {
        io::ErrorKind::OutOfMemory => IndexFlaw::Unmappable,
        _ => IndexFlaw::Damaged,
    })?;
    let mut mapped = map(Arc::new(IndexInUse::new(&path, file, columns)), &sections, clocks)?;
    mapped.trace.facts.anchor = recording.anchor().into();
    Ok((recording.may_be_merged() || !mapped.trace.facts.is_merged).then_some(mapped))
}

fn map(file: Arc<IndexInUse>, sections: &Sections, clocks: &ClockOptions) -> Result<Mapped, IndexFlaw> {
    let is_untyped = clocks.offsets.is_empty();
    let repaired = sections.repaired.as_ref().filter(|_| is_untyped && clocks.repair != RepairWhen::Never);
    let mut trace: Trace = repaired.unwrap_or(&sections.recorded).map(&file.columns)?;
    if let Some(repair) = trace.repair.as_mut().filter(|_| clocks.repair == RepairWhen::Always) {
        repair.reason = RepairReason::Asked;
    }
    let has_settled_clocks = is_untyped && (repaired.is_some() || clocks.repair != RepairWhen::Always);
    let keeps_times = has_settled_clocks || (is_untyped && trace.contradictions().count == 0);
    let is_analysed =
        keeps_times && repaired.is_some() == sections.repaired.is_some() && sections.analysis.is_current::<Analysis>();
    let is_diagnosed = is_analysed && sections.findings.is_current::<Diagnosis>();
    let analysis = is_analysed.then(|| sections.analysis.map(&file.columns)).transpose()?;
    let diagnosis = is_diagnosed.then(|| sections.findings.map(&file.columns)).transpose()?;
    Ok(Mapped { file, trace, has_settled_clocks, analysis, diagnosis })
}
