//! Walks the records of one chunk.

use std::convert::Infallible;

use super::items::has_room_for_items;
use super::summary::Framing;
use crate::events::{ENTER, LEAVE, has_no_length};
use crate::wire::{ATTRIBUTE_LIST, ByteOrder, END_OF_CHUNK, END_OF_FILE, ESCAPE, FIRST_EVENT, HEADER_BYTES, TIMESTAMP};

const FIRST_DEFINITION: u8 = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Events,
    GlobalDefinitions,
    LocalDefinitions,
    Markers,
}

/// The front of a chunk that is known to be whole. No zero follows it.
#[derive(Clone, Copy)]
pub struct Passed {
    pub records: u64,
    pub bytes: usize,
}

impl Passed {
    pub const HEADER: Passed = Passed { records: 0, bytes: HEADER_BYTES };
}

/// Why the walk of a chunk stopped.
pub enum Stop {
    EndOfChunk,
    EndOfFile,
    OutOfBytes,
    Nonsense,
}

pub struct ChunkWalk<'a> {
    pub bytes: &'a [u8],
    pub order: ByteOrder,
    /// Where the chunk starts in its file.
    pub offset: u64,
    /// Where the record that stopped the walk starts.
    pub position: usize,
    /// The tag of the last counted record, and where it ends.
    last_tag: u8,
    last_end: usize,
}

impl<'a> ChunkWalk<'a> {
    pub fn new(bytes: &'a [u8], order: ByteOrder, offset: u64) -> Self {
        ChunkWalk { bytes, order, offset, position: HEADER_BYTES, last_tag: 0, last_end: 0 }
    }

    /// Counts its whole records into `framing`.
    pub fn run(&mut self, file: FileKind, framing: &mut Framing) -> Stop {
        let Err(stop) = match file {
            FileKind::Events => self.events(framing),
            _ => self.definitions(file, framing),
        };
        stop
    }

    /// The tag of the last record, if zeros that follow it may have begun inside it.
    pub fn maybe_zeroed(&self) -> Option<u8> {
        (self.last_end == self.position && self.bytes[self.last_end - 1] == 0).then_some(self.last_tag)
    }

    #[inline]
    fn byte_at(&self, at: usize) -> Result<u8, Stop> {
        self.bytes.get(at).copied().ok_or(Stop::OutOfBytes)
    }

    /// The end of the record whose length field is at `at`, if its declared counts fit in it.
    #[inline(always)]
    fn sized_record_end(&self, file: FileKind, tag: u8, at: usize) -> Result<usize, Stop> {
        let mut start = at + 1;
        let mut length = u64::from(self.byte_at(at)?);
        if length == u64::from(ESCAPE) {
            length = self.order.number(self.bytes.get(start..start + 8).ok_or(Stop::OutOfBytes)?);
            start += 8;
        }
        let end = start.saturating_add(length as usize);
        let payload = self.bytes.get(start..end).ok_or(Stop::OutOfBytes)?;
        if has_room_for_items(self.order, file, tag, payload) { Ok(end) } else { Err(Stop::Nonsense) }
    }

    fn events(&mut self, framing: &mut Framing) -> Result<Infallible, Stop> {
        let mut after_attributes = false;
        loop {
            if !after_attributes && self.order == ByteOrder::Little {
                self.calls(framing);
            }
            let mut at = self.position;
            if let Some([TIMESTAMP, ..]) = self.bytes[at..].first_chunk::<9>() {
                at += 9;
            }
            let tag = self.byte_at(at)?;
            let end = match tag {
                _ if has_no_length(tag) => match self.byte_at(at + 1)? {
                    size @ 0..=8 => at + 2 + usize::from(size),
                    ESCAPE => at + 2,
                    _ => return Err(Stop::Nonsense),
                },
                FIRST_EVENT.. => self.sized_record_end(FileKind::Events, tag, at + 1)?,
                // libotf2 recurses for each attribute list, so a run of them would overflow its stack.
                ATTRIBUTE_LIST if !after_attributes => {
                    self.position = self.sized_record_end(FileKind::Events, tag, at + 1)?;
                    after_attributes = true;
                    continue;
                }
                END_OF_CHUNK | END_OF_FILE => {
                    self.position = at;
                    return Err(if tag == END_OF_FILE { Stop::EndOfFile } else { Stop::EndOfChunk });
                }
                TIMESTAMP if at == self.position => return Err(Stop::OutOfBytes),
                _ => return Err(Stop::Nonsense),
            };
            if end > self.bytes.len() {
                return Err(Stop::OutOfBytes);
            }
            framing.add(tag, 1);
            self.pass(tag, end);
            after_attributes = false;
        }
    }

    /// Passes a run of stamped Enters and Leaves, which is most of a file, with all counts in registers.
    #[inline]
    fn calls(&mut self, framing: &mut Framing) {
        let mut at = self.position;
        let mut enters = 0;
        let mut all = 0;
        let mut last = None;
        while let Some(&[TIMESTAMP, .., tag @ (ENTER | LEAVE), size @ 0..=4, _, _, _, _]) =
            self.bytes[at..].first_chunk::<15>()
        {
            // Branching on the usual size lets the processor run ahead of the load.
            at += if size == 1 { 12 } else { std::hint::black_box(11 + usize::from(size)) };
            enters += u64::from(tag == ENTER);
            all += 1;
            last = Some(tag);
        }
        if let Some(tag) = last {
            framing.add(ENTER, enters);
            framing.add(LEAVE, all - enters);
            self.pass(tag, at);
        }
    }

    fn definitions(&mut self, file: FileKind, framing: &mut Framing) -> Result<Infallible, Stop> {
        loop {
            match self.byte_at(self.position)? {
                END_OF_CHUNK => return Err(Stop::EndOfChunk),
                END_OF_FILE => return Err(Stop::EndOfFile),
                tag @ FIRST_DEFINITION.. => {
                    let end = self.sized_record_end(file, tag, self.position + 1)?;
                    framing.add(tag, 1);
                    self.pass(tag, end);
                }
                _ => return Err(Stop::Nonsense),
            }
        }
    }

    /// Moves on to the `end` of a counted record.
    #[inline]
    fn pass(&mut self, tag: u8, end: usize) {
        self.last_tag = tag;
        self.last_end = end;
        self.position = end;
    }
}
