//! Reads the files of a few locations.

use std::path::Path;

use otf2_sys as sys;

use crate::archive::{Archive, open_regular};
use crate::damage::{Damage, FileProblem};
use crate::error::OpenError;
use crate::events::{Decoder, EventSink, LibraryEnd, read_by_library};
use crate::ffi::Handle;
use crate::framing::{FileKind, Framing};
use crate::translation::Translation;

#[derive(Debug, PartialEq)]
pub struct EventsRead {
    pub events: u64,
    pub damage: Option<Damage>,
}

impl EventsRead {
    fn undecodable_after(events: u64) -> Self {
        EventsRead { events, damage: Some(Damage::Undecodable(events)) }
    }
}

/// It works on one thread. For each location, call the methods once, in the order they stand here.
pub struct LocationReader<'a> {
    archive: &'a Archive,
    handle: Handle,
    /// The chunk that was read last.
    buffer: Vec<u8>,
    /// The current location's, unless its local definitions are damaged: only libotf2 knows what it made of those.
    translation: Option<Translation>,
}

impl<'a> LocationReader<'a> {
    pub fn open(archive: &'a Archive, locations: impl IntoIterator<Item = u64>) -> Result<Self, OpenError> {
        let handle = archive.handle()?;
        // SAFETY: the handle is open. A failure here shows as a failure to get a location's reader.
        unsafe {
            for location in locations {
                sys::OTF2_Reader_SelectLocation(handle.raw(), location);
            }
            sys::OTF2_Reader_OpenDefFiles(handle.raw());
            sys::OTF2_Reader_OpenEvtFiles(handle.raw());
        }
        Ok(LocationReader { archive, handle, buffer: Vec::new(), translation: None })
    }

    fn walk(&mut self, path: &Path, kind: FileKind, keep_going: &dyn Fn() -> bool) -> Result<Framing, FileProblem> {
        if self.archive.anchor.in_sion_containers {
            return Ok(Framing::unchecked());
        }
        Ok(self.archive.walk(path, kind, &mut self.buffer, keep_going)?)
    }

    /// Applies the location's id mappings and clock offsets, as far as they can be read.
    pub fn apply_local_definitions(&mut self, location: u64) -> Result<(), FileProblem> {
        self.translation = Some(Translation::default());
        let path = self.archive.paths.local_definitions(location);
        let framing = self.walk(&path, FileKind::LocalDefinitions, &|| true)?;
        if framing.records > 0 {
            self.translation = None;
            let translation =
                Translation::read(&self.handle, location, framing.records).map_err(FileProblem::Damaged)?;
            self.translation = Some(translation);
        }
        framing.damage.map_or(Ok(()), |damage| Err(FileProblem::Damaged(damage)))
    }

    pub fn frame_events(&mut self, location: u64, keep_going: &dyn Fn() -> bool) -> Result<Framing, FileProblem> {
        self.walk(&self.archive.paths.events(location), FileKind::Events, keep_going)
    }

    /// Feeds the framed events to `sink`, until it says stop.
    pub fn read_events(&mut self, location: u64, framing: &Framing, sink: &mut impl EventSink) -> EventsRead {
        let handover = framing.handover;
        let for_library =
            if self.translation.is_some() { handover.records.min(framing.records) } else { framing.records };
        let by_library = read_by_library(&self.handle, location, for_library, sink);
        let read = by_library.events;
        if by_library.end == LibraryEnd::Failed {
            return EventsRead::undecodable_after(read);
        }
        let has_more = by_library.end == LibraryEnd::Finished && read == for_library && read < framing.records;
        let Some(translation) = self.translation.as_mut().filter(|_| has_more) else {
            return EventsRead { events: read, damage: framing.damage };
        };
        let mut decoder = Decoder { sink, translation, read, wanted: framing.records, time: handover.time };
        let decoded = if framing.chunks == 1 {
            decoder.only_chunk(&self.buffer, handover.offset)
        } else {
            let chunk_bytes = self.archive.anchor.event_chunk_bytes as u64;
            let file = open_regular(&self.archive.paths.events(location)).ok();
            file.and_then(|file| decoder.file(file.into_inner(), handover.offset, chunk_bytes, &mut self.buffer))
        };
        match decoded {
            Some(()) => EventsRead { events: decoder.read, damage: framing.damage },
            None => EventsRead::undecodable_after(decoder.read),
        }
    }
}
