//! Takes each location's files through the reader into the builder, and reports those that are damaged.

use std::cell::Cell;
use std::collections::BTreeMap;

use model::{Diagnostic, Diagnostics, IndexVec, LaneId, Location, Place, Tick, text};
use platform::ArchivePaths;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use store::build::{BuiltLane, CallRun, Event, EventAttribute, EventSource, LaneBuilder, LaneReader, PendingLane};
use store::schema::AnyFields;

use crate::archive::{Archive, open_regular};
use crate::error::LoadError;
use crate::event_counts::{self, Declared};
use crate::events::EventSink;
use crate::location_reader::{EventsRead, LocationReader};
use crate::merging::{Merged, Part, Shift};

pub struct ArchiveEvents<'a> {
    parts: &'a [Part],
    file_bytes: IndexVec<LaneId, u64>,
    /// For each part. If none of its locations has a local definitions file, none is missing.
    expects_local_definitions: Vec<bool>,
    /// By location, where the producer's count can be trusted.
    declared_events: FxHashMap<u64, u64>,
    /// Whether each file is dropped from the page cache once it is read.
    leaves_cache: bool,
}

/// A location as its own archive knows it.
#[derive(Clone, Copy)]
struct Origin {
    part: usize,
    id: u64,
}

impl Origin {
    fn of(location: &Location, parts: &[Part]) -> Self {
        Origin::of_id(location.id, parts)
    }

    fn of_id(id: u64, parts: &[Part]) -> Self {
        let part = parts.partition_point(|part| part.shift.locations <= id) - 1;
        Origin { part, id: id - parts[part].shift.locations }
    }
}

impl<'a> ArchiveEvents<'a> {
    /// Looks at the event folders, and reports the files in them that belong to no location.
    pub fn survey(merged: &'a Merged, locations: &IndexVec<LaneId, Location>, diagnostics: &mut Diagnostics) -> Self {
        let parts = &merged.parts[..];
        let origins: Vec<_> = locations.iter().map(|location| Origin::of(location, parts)).collect();
        let mut defined = vec![FxHashSet::default(); parts.len()];
        for origin in &origins {
            defined[origin.part].insert(origin.id);
        }
        let size_of = |origin: &Origin| {
            parts[origin.part].archive.paths.events(origin.id).metadata().map_or(0, |file| file.len())
        };
        let check_folders = || {
            let check = |(Part { archive, .. }, defined): (&Part, &FxHashSet<u64>)| {
                report_stray_files(&archive.paths, defined, diagnostics);
                // Score-P always writes them. Of other producers, only the files that are there tell.
                archive.anchor.creator.starts_with("Score-P")
                    || defined.iter().any(|&id| archive.paths.local_definitions(id).exists())
            };
            parts.iter().zip(&defined).map(check).collect()
        };
        let (file_bytes, expects_local_definitions) =
            rayon::join(|| origins.par_iter().map(size_of).collect::<Vec<_>>(), check_folders);
        ArchiveEvents {
            parts,
            file_bytes: file_bytes.into(),
            expects_local_definitions,
            declared_events: declared_events(merged),
            leaves_cache: false,
        }
    }

    /// An index is about as large as its archive. Where `memory` cannot hold both, the system would keep the archive,
    /// which is not needed again, and the analysis would read the index back from the disk.
    pub fn make_room_for_index(&mut self, memory: u64) {
        self.leaves_cache = self.file_bytes.iter().copied().fold(0, u64::saturating_add) > memory / 3;
    }
}

fn declared_events(merged: &Merged) -> FxHashMap<u64, u64> {
    let mut by_part: Vec<_> = merged.parts.iter().map(|_| Vec::new()).collect();
    let mut seen = FxHashSet::default();
    for location in &merged.definitions.locations {
        // The first definition of an id holds.
        if seen.insert(location.id) && location.events > 0 {
            let origin = Origin::of_id(location.id, &merged.parts);
            by_part[origin.part].push(Declared { location: origin.id, events: location.events });
        }
    }
    let mut counts = FxHashMap::default();
    for (part, declared) in merged.parts.iter().zip(by_part) {
        if event_counts::are_reliable(&part.archive, &declared) {
            counts.extend(declared.iter().map(|one| (one.location + part.shift.locations, one.events)));
        }
    }
    counts
}

fn report_stray_files(paths: &ArchivePaths, defined: &FxHashSet<u64>, diagnostics: &mut Diagnostics) {
    for stray in paths.locations_with("evt").into_iter().filter(|id| !defined.contains(id)) {
        let detail = || format!("{} belongs to no defined location", paths.events(stray).display());
        diagnostics.add(Diagnostic::StrayEventFile, || Place::elsewhere(detail()));
    }
}

impl EventSource for ArchiveEvents<'_> {
    type Error = LoadError;

    /// One libotf2 reader's cost is quadratic in its locations: 18.9 s against 1.9 s in batches, at 50,000.
    const LANES_PER_READER: usize = 64;

    fn input_bytes(&self, lane: LaneId) -> u64 {
        self.file_bytes[lane]
    }

    fn reader(&self, locations: &[&Location]) -> Result<impl LaneReader<Error = LoadError>, LoadError> {
        let mut ids = BTreeMap::<usize, Vec<u64>>::new();
        for origin in locations.iter().map(|location| Origin::of(location, self.parts)) {
            ids.entry(origin.part).or_default().push(origin.id);
        }
        let mut files = BTreeMap::new();
        for (part, ids) in ids {
            files.insert(part, LocationReader::open(&self.parts[part].archive, &ids)?);
        }
        Ok(BatchReader { events: self, files })
    }
}

struct BatchReader<'a> {
    events: &'a ArchiveEvents<'a>,
    /// By part.
    files: BTreeMap<usize, LocationReader<'a>>,
}

impl LaneReader for BatchReader<'_> {
    type Error = LoadError;

    fn first_event(&mut self, location: &Location) -> Option<Tick> {
        let Origin { part, id } = Origin::of(location, self.events.parts);
        let files = self.files.get_mut(&part)?;
        // Any problem is reported when the lane is read.
        let _ = files.apply_local_definitions(id);
        let is_first_chunk = Cell::new(true);
        let file = files.open_events(id, &|| is_first_chunk.replace(false)).ok()?;
        let mut sink = FirstEvent(None);
        files.read_events(id, file, &mut sink);
        sink.0.map(|time| self.events.parts[part].shift.time(time))
    }

    fn read(&mut self, lane: PendingLane) -> Result<BuiltLane, LoadError> {
        let Origin { part, id: location } = Origin::of(lane.location(), self.events.parts);
        let Part { archive: Archive { paths, .. }, shift } = &self.events.parts[part];
        let files = self.files.get_mut(&part).expect("a reader is asked only about its own lanes");
        let local_problem = files.apply_local_definitions(location).err();
        let file = files.open_events(location, &|| lane.is_wanted());
        let forecast = file.as_ref().map(|file| file.forecast).unwrap_or_default();
        let declared = self.events.declared_events.get(&lane.location().id).filter(|_| lane.is_wanted());
        let has_core_to_spare = lane.has_core_to_spare();
        let builder = lane.begin(forecast, paths.events(location))?;
        let mut sink = LaneSink { builder, paths, location, shift: (part > 0).then_some(shift), has_stopped: false };
        let read = match file {
            Ok(file) if has_core_to_spare => files.read_events_on_two_cores(location, file, &mut sink),
            Ok(file) => files.read_events(location, file, &mut sink),
            Err(problem) => EventsRead { events: 0, problem: Some(problem) },
        };
        if self.events.leaves_cache
            && let Ok(file) = open_regular(&paths.events(location))
        {
            platform::page_cache::release(file.get_ref());
        }
        let mut built = sink.builder.finish(read.events)?;

        if let Some(problem) = read.problem {
            built.mark_incomplete(problem.describe(&paths.events(location)));
        } else if let Some(&declared) = declared.filter(|&&declared| declared != read.events && !sink.has_stopped) {
            let file = paths.events(location);
            let detail = format!(
                "{} holds {}, but {} are declared",
                file.display(),
                text::counted(read.events, "event"),
                text::count(declared)
            );
            built.report(Diagnostic::EventCountDiffers, detail);
        }
        if let Some(problem) = local_problem.filter(|_| self.events.expects_local_definitions[part] && read.events > 0)
        {
            built.report(Diagnostic::LocalDefinitionsLost, problem.describe(&paths.local_definitions(location)));
        }
        Ok(built)
    }
}

struct FirstEvent(Option<Tick>);

impl EventSink for FirstEvent {
    fn attributes(&mut self, _: &[EventAttribute]) {}

    fn event(&mut self, time: Tick, _: Event) -> bool {
        self.0 = Some(time);
        false
    }
}

struct LaneSink<'a> {
    builder: LaneBuilder<'a>,
    paths: &'a ArchivePaths,
    location: u64,
    shift: Option<&'a Shift>,
    has_stopped: bool,
}

impl EventSink for LaneSink<'_> {
    #[inline]
    fn attributes(&mut self, attributes: &[EventAttribute]) {
        let Some(shift) = self.shift else { return self.builder.attach_to_next(attributes) };
        for &attribute in attributes {
            self.builder.attach_to_next(&[shift.attribute(attribute)]);
        }
    }

    #[inline(always)]
    fn calls(&mut self, run: &mut impl CallRun) -> u64 {
        if self.shift.is_some() { 0 } else { self.builder.add_calls(run) }
    }

    #[inline(always)]
    fn event(&mut self, time: Tick, event: Event) -> bool {
        let goes_on = match self.shift {
            None => self.builder.add(time, event),
            Some(shift) => shift.add_to(&mut self.builder, time, event),
        };
        if goes_on && matches!(event, Event::Record(AnyFields::Unknown(_))) {
            self.builder.report(Diagnostic::UnknownRecord, || {
                let file = self.paths.events(self.location);
                format!("{} has records of a type that is too new to be read", file.display())
            });
        }
        if !goes_on {
            self.has_stopped = true;
        }
        goes_on
    }
}
