//! Loading only some ranks, or a range of time.

use rayon::prelude::*;

use super::LoadError;
use super::system::System;
use crate::otf2::{Archive, Attributes, Event, EventSink, LocationReader};
use crate::query::parse::NumberList;
use crate::text;
use crate::trace::{Clock, Location, RecordKind, Span, Tick};

/// The default is everything. Times are seconds after time zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    pub ranks: Option<NumberList>,
    pub from: Option<f64>,
    pub to: Option<f64>,
}

struct FirstEvent(Option<Tick>);

impl EventSink for FirstEvent {
    fn event(&mut self, time: u64, _: RecordKind, _: Event, _: Attributes) -> bool {
        self.0 = Some(Tick(time));
        false
    }
}

impl Part {
    pub(super) fn has(&self, system: &System, location: &Location) -> bool {
        self.ranks.as_ref().is_none_or(|ranks| ranks.contains(system.processes[location.process].rank))
    }

    /// The range in ticks, if there is one. It takes a look at each location's first event to find time zero.
    pub(super) fn range(
        &self,
        archive: &Archive,
        system: &System,
        ticks_per_second: u64,
    ) -> Result<Option<Span>, LoadError> {
        if self.from.or(self.to).is_none() {
            return Ok(None);
        }
        let wanted: Vec<_> =
            system.locations.iter().filter(|location| self.has(system, location)).map(|location| location.id).collect();
        let earliest_of = |batch: &[u64]| -> Result<Option<Tick>, LoadError> {
            let mut reader = archive.reader(batch.iter().copied())?;
            let first_of = |&location: &u64| {
                _ = reader.apply_local_definitions(location);
                let (is_first_chunk, mut sink) = (std::cell::Cell::new(true), FirstEvent(None));
                let framing = reader.frame_events(location, &|| is_first_chunk.replace(false)).ok()?;
                reader.read_events(location, &framing, &mut sink);
                sink.0
            };
            Ok(batch.iter().filter_map(first_of).min())
        };
        let firsts = wanted.par_chunks(LocationReader::BATCH).map(earliest_of).collect::<Result<Vec<_>, _>>()?;
        let clock = Clock { ticks_per_second, run: Span::at(firsts.into_iter().flatten().min().unwrap_or_default()) };
        Ok(Some(Span::between(
            clock.tick_at(self.from.unwrap_or(0.0)),
            self.to.map_or(Tick(u64::MAX), |to| clock.tick_at(to)),
        )))
    }

    pub(super) fn describe(&self) -> String {
        let ranks = self.ranks.as_ref().map(|ranks| format!("ranks {ranks}"));
        let [from, to] = [("from", self.from), ("up to", self.to)]
            .map(|(word, time)| time.map(|time| format!("{word} {}", text::duration(time))));
        format!("only this is loaded: {}", [ranks, from, to].into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
