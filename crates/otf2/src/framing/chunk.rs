//! Walks the records of one chunk.

use std::convert::Infallible;

use super::summary::Framing;
use crate::events::{ENTER, LEAVE, METRIC, PROGRAM_BEGIN, has_no_length};
use crate::wire::{ATTRIBUTE_LIST, ByteOrder, END_OF_CHUNK, END_OF_FILE, ESCAPE, HEADER_BYTES, TIMESTAMP};

const FIRST_EVENT: u8 = 10;
const FIRST_DEFINITION: u8 = 5;
const MAPPING_TABLE: u8 = 5;
const GROUP: u8 = 18;

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Events,
    GlobalDefinitions,
    LocalDefinitions,
    Markers,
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
        let mut payload = self.bytes.get(start..end).ok_or(Stop::OutOfBytes)?;
        let needed = self.least_bytes_of_items(file, tag, &mut payload).ok_or(Stop::Nonsense)?;
        if needed <= payload.len() as u64 { Ok(end) } else { Err(Stop::Nonsense) }
    }

    /// Takes `payload` up to its count of items, if it has one, and returns the fewest bytes that they need.
    #[inline(always)]
    fn least_bytes_of_items(&self, file: FileKind, tag: u8, payload: &mut &[u8]) -> Option<u64> {
        match (file, tag) {
            (FileKind::Events, ATTRIBUTE_LIST) => Some(self.order.compressed(payload)?.saturating_mul(3)),
            (FileKind::Events, METRIC) => {
                let _metric = self.order.compressed(payload)?;
                Some(2 * u64::from(*payload.split_off_first()?))
            }
            (FileKind::Events, PROGRAM_BEGIN) => {
                let _program = self.order.compressed(payload)?;
                self.order.compressed(payload)
            }
            (FileKind::Events, _) => Some(0),
            (FileKind::LocalDefinitions, MAPPING_TABLE) => {
                let _mapping_type = payload.split_off_first()?;
                self.order.compressed(payload)
            }
            (_, GROUP) => {
                let _id = self.order.compressed(payload)?;
                let _name = self.order.compressed(payload)?;
                let _group_type = payload.split_off_first()?;
                self.order.compressed(payload)
            }
            _ => Some(0),
        }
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
