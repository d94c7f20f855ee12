//! The staged files together: one numbering of functions, one clock, and a rank for each process.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use model::{Diagnostic, Diagnostics, Place, text};

use crate::error::ImportError;
use crate::staged::{Functions, Note, Process, Region, StagedFile, Times};

pub struct Run {
    pub producer: &'static str,
    /// Nanoseconds since 1970, or zero.
    pub origin: i64,
    pub functions: Functions,
    /// In order of rank. Each has one.
    pub processes: Vec<Process>,
    pub notes: Vec<Note>,
    pub diagnostics: Diagnostics,
}

/// A process, and the first file that it is in.
struct Recorded {
    process: Process,
    path: PathBuf,
    /// What each of its files covers.
    stretches: Vec<Times>,
}

impl Recorded {
    fn new(process: Process, path: &Path) -> Self {
        Recorded { stretches: Vec::from_iter(process.times()), process, path: path.into() }
    }

    /// Without ranks, pids that are the same may be those of other hosts, at the same time.
    fn is_process_of(&self, other: &Process) -> bool {
        let Some(more) = other.times() else { return false };
        let fits = |known: &Times| known.end <= more.start || more.end <= known.start || *known == more;
        self.process.pid == other.pid && self.process.host == other.host && self.stretches.iter().all(fits)
    }
}

impl Run {
    /// There must be a file.
    pub fn of(files: Vec<StagedFile>, diagnostics: Diagnostics) -> Result<Run, ImportError> {
        let origin = files.iter().map(|file| file.origin).min().unwrap_or(0);
        let producer = files[0].producer;
        let mut run = Run {
            producer,
            origin,
            functions: Functions::default(),
            processes: Vec::new(),
            notes: Vec::new(),
            diagnostics,
        };
        let mut ranked = BTreeMap::<u32, Recorded>::new();
        let mut unranked = Vec::<Recorded>::new();
        for file in files {
            let path = file.path.clone();
            let earlier_files = unranked.len();
            for process in run.take_in(file) {
                let same = match process.rank {
                    Some(rank) => ranked.get_mut(&rank),
                    None => unranked[..earlier_files].iter_mut().find(|other| other.is_process_of(&process)),
                };
                match (same, process.rank) {
                    (Some(same), _) => run.continue_process(same, process, &path)?,
                    (None, Some(rank)) => _ = ranked.insert(rank, Recorded::new(process, &path)),
                    (None, None) => unranked.push(Recorded::new(process, &path)),
                }
            }
        }
        let mut next_rank = ranked.last_key_value().map_or(0, |(rank, _)| rank.saturating_add(1));
        run.processes.extend(ranked.into_values().map(|recorded| recorded.process));
        for Recorded { process, .. } in unranked {
            run.processes.push(Process { rank: Some(next_rank), ..process });
            next_rank = next_rank.saturating_add(1);
        }
        run.report_missing_ranks();
        Ok(run)
    }

    fn take_in(&mut self, mut file: StagedFile) -> Vec<Process> {
        let offset = file.origin.saturating_sub(self.origin);
        let number = |region: &Region| self.functions.number(region.function.name.as_bytes(), |_| region.clone());
        let numbers: Vec<_> = file.functions.all.iter().map(number).collect();
        for lane in file.processes.iter_mut().flat_map(|process| &mut process.lanes) {
            lane.renumber(&numbers, offset);
        }
        self.notes.extend(file.notes.into_iter().map(|note| Note { time: note.time.saturating_add(offset), ..note }));
        self.diagnostics.merge(file.diagnostics);
        file.processes
    }

    /// A profiler with a schedule writes a file for each stretch that it records.
    fn continue_process(&mut self, first: &mut Recorded, more: Process, path: &Path) -> Result<(), ImportError> {
        if !first.is_process_of(&more) {
            return Err(ImportError::SeveralRuns(first.path.clone(), path.into(), more.rank.unwrap_or(0)));
        }
        if more.times().is_some_and(|times| first.stretches.contains(&times)) {
            let detail = || format!("{} repeats another file", path.display());
            self.diagnostics.add(Diagnostic::NotShown, || Place::elsewhere(detail()));
            return Ok(());
        }
        first.stretches.extend(more.times());
        first.process.awaited_streams.extend(more.awaited_streams);
        for mut lane in more.lanes {
            // These name communicators by their places in their own file.
            if !more.memberships.is_empty() {
                lane.inside.clear();
                lane.points.clear();
                let detail = || format!("the messages of {}, a further recording of its process", path.display());
                self.diagnostics.add(Diagnostic::NotShown, || Place::elsewhere(detail()));
            }
            first.process.absorb(lane);
        }
        Ok(())
    }

    fn report_missing_ranks(&mut self) {
        let size = self.processes.iter().filter_map(|process| process.world_size).max().unwrap_or(0);
        if size as usize > self.processes.len() {
            let ranks = text::number_ranges(self.processes.iter().filter_map(|process| process.rank));
            let detail = format!("of {size} ranks, only these: {}", text::shortened(&ranks, 80));
            self.diagnostics.add(Diagnostic::RanksMissing, || Place::elsewhere(detail));
        }
    }
}
