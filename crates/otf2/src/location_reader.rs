//! Reads the files of a few locations.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::{io, mem};

use otf2_sys as sys;
use store::build::Forecast;

use crate::archive::{Archive, open_regular, open_regular_in};
use crate::damage::{Damage, FileProblem};
use crate::error::OpenError;
use crate::events::{Decoder, EventSink, Halt, LibraryEnd, read_by_library, through_pipeline};
use crate::ffi::Handle;
use crate::framing::{Chunks, FileKind, Framing, Passed};
use crate::translation::Translation;
use crate::wire::ByteOrder;

/// The layouts of a later version's records may differ.
const LAST_DECODED_VERSION: u8 = 3;

#[derive(Debug, Default)]
pub struct EventsRead {
    pub events: u64,
    pub problem: Option<FileProblem>,
}

impl EventsRead {
    fn new(events: u64, damage: Option<Damage>) -> Self {
        EventsRead { events, problem: damage.map(FileProblem::Damaged) }
    }
}

/// A location's event file, ready to be read.
pub struct EventFile {
    pub forecast: Forecast,
    reading: Reading,
}

#[cfg(test)]
impl EventFile {
    pub fn is_decoded(&self) -> bool {
        matches!(self.reading, Reading::Decoder(_))
    }
}

enum Reading {
    /// The first chunk is in the reader's buffer.
    Decoder(Chunks<File>),
    Library(Framing),
}

/// For each location, call the methods once, in the order they stand here.
pub struct LocationReader<'a> {
    archive: &'a Archive,
    handle: Handle,
    /// Looking up each file's whole path would take a twentieth of the load of many small ones.
    event_folder: Option<OwnedFd>,
    /// The chunk that is decoded, and the one that is read meanwhile.
    buffer: Vec<u8>,
    next_buffer: Vec<u8>,
    /// The current location's, unless its local definitions are damaged: only libotf2 knows what it made of those.
    translation: Option<Translation>,
}

impl<'a> LocationReader<'a> {
    pub fn open(archive: &'a Archive, locations: &[u64]) -> Result<Self, OpenError> {
        /// Fewer are not worth an open file, where a batch has readers for many merged archives.
        const MANY_LOCATIONS: usize = 16;
        let handle = archive.handle()?;
        // SAFETY: the handle is open. A failure here shows as a failure to get a location's reader.
        unsafe {
            for &location in locations {
                sys::OTF2_Reader_SelectLocation(handle.raw(), location);
            }
            sys::OTF2_Reader_OpenDefFiles(handle.raw());
            sys::OTF2_Reader_OpenEvtFiles(handle.raw());
        }
        let event_folder = (locations.len() >= MANY_LOCATIONS).then(|| archive.open_event_folder().ok()).flatten();
        Ok(LocationReader {
            archive,
            handle,
            event_folder,
            buffer: Vec::new(),
            next_buffer: Vec::new(),
            translation: None,
        })
    }

    /// `path` is in the event folder.
    fn chunks(&self, path: &Path, kind: FileKind) -> io::Result<Chunks<File>> {
        let file = match self.event_folder.as_ref().zip(path.file_name()) {
            Some((folder, name)) => open_regular_in(folder, name.as_ref()),
            None => open_regular(path),
        };
        Ok(self.archive.chunks(file?, kind))
    }

    /// Applies the location's id mappings and clock offsets, as far as they can be read.
    pub fn apply_local_definitions(&mut self, location: u64) -> Result<(), FileProblem> {
        self.translation = Some(Translation::default());
        let framing = if self.archive.anchor.in_sion_containers {
            Framing::unchecked()
        } else {
            let path = self.archive.paths.local_definitions(location);
            self.chunks(&path, FileKind::LocalDefinitions)?.walk_rest(&mut self.buffer, &|| true)?
        };
        if framing.records > 0 {
            self.translation = None;
            let translation =
                Translation::read(&self.handle, location, framing.records).map_err(FileProblem::Damaged)?;
            self.translation = Some(translation);
        }
        framing.damage.map_or(Ok(()), |damage| Err(FileProblem::Damaged(damage)))
    }

    /// Makes libotf2 read the location's events.
    #[cfg(test)]
    pub fn do_without_decoder(&mut self) {
        self.translation = None;
    }

    /// A file that libotf2 must read is walked first, for as long as `keep_going` says.
    pub fn open_events(&mut self, location: u64, keep_going: &dyn Fn() -> bool) -> Result<EventFile, FileProblem> {
        let by_library =
            |framing: Framing| EventFile { forecast: framing.forecast(), reading: Reading::Library(framing) };
        if self.archive.anchor.in_sion_containers {
            return Ok(by_library(Framing::unchecked()));
        }
        let mut chunks = self.chunks(&self.archive.paths.events(location), FileKind::Events)?;
        if !keep_going() {
            return Ok(by_library(Framing::default()));
        }
        chunks.read_first(&mut self.buffer)?;
        let is_known = self.archive.anchor.version.major <= LAST_DECODED_VERSION;
        if is_known && self.translation.is_some() && chunks.order == Some(ByteOrder::Little) {
            let forecast = chunks.forecast(&self.buffer, &mut self.next_buffer)?;
            return Ok(EventFile { forecast, reading: Reading::Decoder(chunks) });
        }
        chunks.walk(&self.buffer, Passed::HEADER)?;
        Ok(by_library(chunks.walk_rest(&mut self.buffer, keep_going)?))
    }

    /// Feeds the whole events before any damage to `sink`, until it says stop.
    pub fn read_events(&mut self, location: u64, file: EventFile, sink: &mut impl EventSink) -> EventsRead {
        match file.reading {
            Reading::Decoder(chunks) => self.decode(chunks, sink),
            Reading::Library(framing) => {
                let read = read_by_library(&self.handle, location, framing.records, sink);
                let has_failed = read.end == LibraryEnd::Failed;
                EventsRead::new(read.events, has_failed.then_some(Damage::Undecodable(read.events)).or(framing.damage))
            }
        }
    }

    /// The same, with `sink` on a thread of its own. That is sooner done where a core is free, but more work in all.
    pub fn read_events_on_two_cores(
        &mut self,
        location: u64,
        file: EventFile,
        sink: &mut impl EventSink,
    ) -> EventsRead {
        let (read, drained) = through_pipeline(sink, |pipeline| self.read_events(location, file, pipeline));
        if drained.has_stopped { EventsRead::new(drained.events, None) } else { read }
    }

    fn decode(&mut self, chunks: Chunks<File>, sink: &mut impl EventSink) -> EventsRead {
        let LocationReader { buffer, next_buffer, translation, .. } = self;
        let mut decoder = Decoder::new(sink, translation.get_or_insert_default());
        match decode_chunks(&mut decoder, chunks, buffer, next_buffer) {
            Ok(damage) => EventsRead::new(decoder.read, damage),
            Err(error) => EventsRead { events: decoder.read, problem: Some(error.into()) },
        }
    }
}

/// The first chunk is in `buffer`.
fn decode_chunks(
    decoder: &mut Decoder<impl EventSink>,
    mut chunks: Chunks<File>,
    buffer: &mut Vec<u8>,
    next_buffer: &mut Vec<u8>,
) -> io::Result<Option<Damage>> {
    let mut next_number = 1;
    loop {
        let is_sound = chunks.has_sound_header(buffer);
        let mut decode = || if is_sound { decoder.decode_front(buffer) } else { Ok(Passed::HEADER) };
        // A core that has no lane to read takes the next chunk.
        let (front, next) = if chunks.has_chunk(next_number) {
            rayon::join(decode, || chunks.read_chunk(next_number, next_buffer))
        } else {
            next_buffer.clear();
            (decode(), Ok(()))
        };
        let Ok(passed) = front else { return Ok(None) };
        let events = chunks.walk(buffer, passed)?;
        match decoder.decode_walked(buffer.get(passed.bytes..).unwrap_or_default(), events - passed.records) {
            Err(Halt::StoppedBySink) => return Ok(None),
            Err(Halt::Undecodable) => return Ok(Some(Damage::Undecodable(decoder.read))),
            Ok(()) if chunks.has_ended => return Ok(chunks.framing.damage),
            Ok(()) => next?,
        }
        mem::swap(buffer, next_buffer);
        next_number += 1;
    }
}
