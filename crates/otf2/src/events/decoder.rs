//! Decodes the records that make up nearly all of a large trace, in well under half of libotf2's time.
//!
//! libotf2 reads each file up to its last record of another kind, or with attributes, and this reads the rest.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use model::Tick;
use store::build::Event;

use super::field::{Decode, Region, StringId};
use super::sink::EventSink;
use super::table::{self, DECODED_TAGS, ENTER, LEAVE, PROGRAM_BEGIN, has_no_length};
use crate::translation::Translation;
use crate::wire::{END_OF_CHUNK, ESCAPE, HEADER_BYTES, TIMESTAMP};

#[inline]
pub fn is_decoded(tag: u8) -> bool {
    const BY_TAG: [bool; 256] = {
        let mut by_tag = [false; 256];
        let mut index = 0;
        while index < DECODED_TAGS.len() {
            by_tag[DECODED_TAGS[index] as usize] = true;
            index += 1;
        }
        by_tag[PROGRAM_BEGIN as usize] = true;
        by_tag
    };
    BY_TAG[usize::from(tag)]
}

pub struct Decoder<'a, S> {
    pub sink: &'a mut S,
    pub translation: &'a mut Translation,
    /// Events that have been read, and that are to be.
    pub read: u64,
    pub wanted: u64,
    /// The last timestamp, as recorded.
    pub time: u64,
}

impl<S: EventSink> Decoder<'_, S> {
    /// Decodes from `offset` on. Returns nothing if the file is not as its framing said.
    pub fn file(&mut self, mut file: File, offset: u64, chunk_bytes: u64, buffer: &mut Vec<u8>) -> Option<()> {
        let mut offset = offset.max(HEADER_BYTES as u64);
        while self.read < self.wanted {
            let chunk_end = offset.next_multiple_of(chunk_bytes);
            buffer.clear();
            file.seek(SeekFrom::Start(offset)).ok()?;
            let length = file.by_ref().take(chunk_end - offset).read_to_end(buffer).ok()?;
            self.chunk(buffer)?;
            if self.read < self.wanted && (length as u64) < chunk_end - offset {
                return None;
            }
            offset = chunk_end + HEADER_BYTES as u64;
        }
        Some(())
    }

    /// The same for a file of one chunk, which the framing has read already.
    pub fn only_chunk(&mut self, bytes: &[u8], offset: u64) -> Option<()> {
        self.chunk(bytes.get(HEADER_BYTES.max(offset as usize)..)?).filter(|()| self.read == self.wanted)
    }

    fn chunk(&mut self, mut bytes: &[u8]) -> Option<()> {
        let mut time = self.translation.time(self.time);
        while self.read < self.wanted {
            if let Some((&[TIMESTAMP, ref stamp @ ..], rest)) = bytes.split_first_chunk::<9>() {
                bytes = rest;
                self.time = u64::from_le_bytes(*stamp);
                time = self.translation.time(self.time);
            }
            let goes_on = match bytes.split_off_first().copied().unwrap_or(END_OF_CHUNK) {
                ENTER => {
                    let Region(region) = Region::decode(&mut bytes, self.translation)?;
                    self.sink.event(time, Event::Enter { region }, None)
                }
                LEAVE => {
                    let Region(region) = Region::decode(&mut bytes, self.translation)?;
                    self.sink.event(time, Event::Leave { region }, None)
                }
                END_OF_CHUNK => break,
                tag => {
                    // Lending a copy lets `bytes` stay in registers.
                    let mut rest = bytes;
                    let goes_on = self.other(time, tag, &mut rest)?;
                    bytes = rest;
                    goes_on
                }
            };
            self.read += 1;
            if !goes_on {
                self.wanted = self.read;
            }
        }
        Some(())
    }

    /// Returns whether to go on, or nothing if the record is damaged.
    #[inline(never)]
    fn other(&mut self, time: Tick, tag: u8, bytes: &mut &[u8]) -> Option<bool> {
        // A later version of the format may add fields, so the length says where the next record starts.
        let next = if has_no_length(tag) { None } else { Some(take_length(bytes)?) };
        let mut fields = *bytes;
        let goes_on = match tag {
            PROGRAM_BEGIN => self.program_begin(time, fields)?,
            _ => table::decode(tag, time, &mut fields, self.translation, self.sink)?,
        };
        *bytes = next.unwrap_or(fields);
        Some(goes_on)
    }

    #[cold]
    fn program_begin(&mut self, time: Tick, mut fields: &[u8]) -> Option<bool> {
        let StringId(program) = StringId::decode(&mut fields, self.translation)?;
        let mut arguments = Vec::new();
        for _ in 0..u32::decode(&mut fields, self.translation)? {
            arguments.push(StringId::decode(&mut fields, self.translation)?.0);
        }
        Some(self.sink.event(time, Event::ProgramBegin { program, arguments: &arguments }, None))
    }
}

/// Takes a record's length off `bytes`, and returns what follows the record.
#[inline(always)]
fn take_length<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = match *bytes.split_off_first()? {
        ESCAPE => u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?) as usize,
        length => length.into(),
    };
    bytes.get(length..)
}
