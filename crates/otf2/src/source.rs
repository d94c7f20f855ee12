//! Takes each location's files through the reader into the builder, and reports those that are damaged.

use std::cell::Cell;

use model::{Diagnostic, Diagnostics, IndexVec, LaneId, Location, Place, Tick};
use platform::ArchivePaths;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use store::build::{BuiltLane, CallRun, Event, EventAttribute, EventSource, LaneBuilder, LaneReader, PendingLane};
use store::schema::AnyFields;

use crate::archive::Archive;
use crate::error::LoadError;
use crate::events::EventSink;
use crate::location_reader::{EventsRead, LocationReader};

pub struct ArchiveEvents<'a> {
    archive: &'a Archive,
    file_bytes: IndexVec<LaneId, u64>,
    /// If none of the locations has a local definitions file, none is missing.
    expects_local_definitions: bool,
}

impl<'a> ArchiveEvents<'a> {
    /// Looks at the event folder, and reports the files in it that belong to no location.
    pub fn survey(archive: &'a Archive, locations: &IndexVec<LaneId, Location>, diagnostics: &mut Diagnostics) -> Self {
        let paths = &archive.paths;
        let size_of = |location: &Location| paths.events(location.id).metadata().map_or(0, |file| file.len());
        let (file_bytes, ()) = rayon::join(
            || locations.raw.par_iter().map(size_of).collect::<Vec<_>>(),
            || report_stray_files(paths, &locations.raw, diagnostics),
        );
        // Score-P always writes them. Of other producers, only the files that are there tell.
        let expects_local_definitions = archive.anchor.creator.starts_with("Score-P")
            || locations.iter().any(|location| paths.local_definitions(location.id).exists());
        ArchiveEvents { archive, file_bytes: file_bytes.into(), expects_local_definitions }
    }
}

fn report_stray_files(paths: &ArchivePaths, locations: &[Location], diagnostics: &mut Diagnostics) {
    let defined: FxHashSet<_> = locations.iter().map(|location| location.id).collect();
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
        let files = LocationReader::open(self.archive, locations.iter().map(|location| location.id))?;
        Ok(BatchReader { events: self, files })
    }
}

struct BatchReader<'a> {
    events: &'a ArchiveEvents<'a>,
    files: LocationReader<'a>,
}

impl LaneReader for BatchReader<'_> {
    type Error = LoadError;

    fn first_event(&mut self, location: &Location) -> Option<Tick> {
        // Any problem is reported when the lane is read.
        let _ = self.files.apply_local_definitions(location.id);
        let is_first_chunk = Cell::new(true);
        let file = self.files.open_events(location.id, &|| is_first_chunk.replace(false)).ok()?;
        let mut sink = FirstEvent(None);
        self.files.read_events(location.id, file, &mut sink);
        sink.0
    }

    fn read(&mut self, lane: PendingLane) -> Result<BuiltLane, LoadError> {
        let location = lane.location().id;
        let paths = &self.events.archive.paths;
        let local_problem = self.files.apply_local_definitions(location).err();
        let file = self.files.open_events(location, &|| lane.is_wanted());
        let forecast = file.as_ref().map(|file| file.forecast).unwrap_or_default();
        let builder = lane.begin(forecast, paths.events(location))?;
        let mut sink = LaneSink { builder, paths, location };
        let read = match file {
            Ok(file) => self.files.read_events(location, file, &mut sink),
            Err(problem) => EventsRead { events: 0, problem: Some(problem) },
        };
        let mut built = sink.builder.finish(read.events)?;

        if let Some(problem) = read.problem {
            built.mark_incomplete(problem.describe(&paths.events(location)));
        }
        if let Some(problem) = local_problem.filter(|_| self.events.expects_local_definitions && read.events > 0) {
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
}

impl EventSink for LaneSink<'_> {
    #[inline]
    fn attributes(&mut self, attributes: &[EventAttribute]) {
        self.builder.attach_to_next(attributes);
    }

    #[inline(always)]
    fn calls(&mut self, run: &mut impl CallRun, most: u64) -> u64 {
        self.builder.add_calls(run, most)
    }

    #[inline(always)]
    fn event(&mut self, time: Tick, event: Event) -> bool {
        let goes_on = self.builder.add(time, event);
        if goes_on && matches!(event, Event::Record(AnyFields::Unknown(_))) {
            self.builder.report(Diagnostic::UnknownRecord, || {
                let file = self.paths.events(self.location);
                format!("{} has records of a type that is too new to be read", file.display())
            });
        }
        goes_on
    }
}
