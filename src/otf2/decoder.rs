//! Decodes the records that make up nearly all of a large trace, in well under half of libotf2's time.
//!
//! libotf2 reads each file up to its last record of another kind, or with attributes, and this reads the rest.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::framing::{END_OF_CHUNK, ENTER, ESCAPE, HEADER_BYTES, LEAVE, PROGRAM_BEGIN, TIMESTAMP, has_no_length};
use super::translation::Translation;
use super::{Attributes, CollectiveRecord, Envelope, Event, EventSink};
use crate::trace::RecordKind::{self, *};

#[derive(Clone, Copy)]
enum Field {
    Byte,
    Word,
    Long,
    Comm,
}

const MOST_FIELDS: usize = 6;

/// A record type's fields in the file, if it is one that is decoded here.
#[inline(always)]
const fn layout(record_type: u8) -> Option<(RecordKind, &'static [Field])> {
    use Field::*;
    Some(match record_type {
        ENTER => (Enter, &[Word]),
        LEAVE => (Leave, &[Word]),
        14 => (MpiSend, &[Word, Comm, Word, Long]),
        15 => (MpiIsend, &[Word, Comm, Word, Long, Long]),
        16 => (MpiIsendComplete, &[Long]),
        17 => (MpiIrecvRequest, &[Long]),
        18 => (MpiRecv, &[Word, Comm, Word, Long]),
        19 => (MpiIrecv, &[Word, Comm, Word, Long, Long]),
        20 => (MpiRequestTest, &[Long]),
        21 => (MpiRequestCancelled, &[Long]),
        22 => (MpiCollectiveBegin, &[]),
        23 => (MpiCollectiveEnd, &[Byte, Comm, Word, Long, Long]),
        53 => (ThreadFork, &[Byte, Word]),
        54 => (ThreadJoin, &[Byte]),
        55 => (ThreadTeamBegin, &[Comm]),
        56 => (ThreadTeamEnd, &[Comm]),
        57 => (ThreadAcquireLock, &[Byte, Word, Word]),
        58 => (ThreadReleaseLock, &[Byte, Word, Word]),
        59 => (ThreadTaskCreate, &[Comm, Word, Word]),
        60 => (ThreadTaskSwitch, &[Comm, Word, Word]),
        61 => (ThreadTaskComplete, &[Comm, Word, Word]),
        PROGRAM_BEGIN => (ProgramBegin, &[]),
        84 => (ProgramEnd, &[Long]),
        85 => (NonBlockingCollectiveRequest, &[Long]),
        86 => (NonBlockingCollectiveComplete, &[Byte, Comm, Word, Long, Long, Long]),
        87 => (CommCreate, &[Comm]),
        88 => (CommDestroy, &[Comm]),
        _ => return None,
    })
}

#[inline]
pub(super) fn knows(record_type: u8) -> bool {
    const KNOWN: [bool; 256] = {
        let (mut known, mut record_type) = ([false; 256], 0);
        while record_type < known.len() {
            known[record_type] = layout(record_type as u8).is_some();
            record_type += 1;
        }
        known
    };
    KNOWN[usize::from(record_type)]
}

/// Where in a little-endian event file decoding takes over.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Handover {
    /// The events before it, which libotf2 reads.
    pub records: u64,
    pub offset: u64,
    /// The last timestamp before it, as recorded.
    pub time: u64,
}

/// Takes a compressed integer of at most `width` bytes off the front of `bytes`.
#[inline(always)]
fn number(bytes: &mut &[u8], width: u8) -> Option<u64> {
    let size = *bytes.split_off_first()?;
    if size > width {
        return (size == ESCAPE).then_some(u64::MAX >> (64 - 8 * width));
    }
    // Branching on the usual size lets the processor run ahead of the load.
    if size == 1 {
        return bytes.split_off_first().map(|&byte| byte.into());
    }
    let mask = u64::MAX.checked_shr(64 - 8 * u32::from(size)).unwrap_or(0);
    let whole = bytes.first_chunk().map(|eight| u64::from_le_bytes(*eight) & mask);
    let own = bytes.split_off(..usize::from(size))?;
    Some(whole.unwrap_or_else(|| own.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))))
}

pub(super) struct Decoder<'a, S> {
    pub sink: &'a mut S,
    pub translation: &'a mut Translation,
    /// Events that have been read, and that are to be.
    pub read: u64,
    pub wanted: u64,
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
                (self.time, bytes) = (u64::from_le_bytes(*stamp), rest);
                time = self.translation.time(self.time);
            }
            let goes_on = match bytes.split_off_first().copied().unwrap_or(END_OF_CHUNK) {
                ENTER => {
                    let region = self.translation.regions.global(number(&mut bytes, 4)?);
                    self.sink.event(time, Enter, Event::Enter { region }, Attributes::NONE)
                }
                LEAVE => {
                    let region = self.translation.regions.global(number(&mut bytes, 4)?);
                    self.sink.event(time, Leave, Event::Leave { region }, Attributes::NONE)
                }
                END_OF_CHUNK => break,
                record_type => {
                    let mut rest = bytes;
                    let goes_on = self.other(time, record_type, &mut rest)?;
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

    #[inline(never)]
    fn other(&mut self, time: u64, record_type: u8, bytes: &mut &[u8]) -> Option<bool> {
        // Each of MPI's frequent types gets a copy of `record` in which its layout is a constant.
        macro_rules! specialised { ($($own:literal)*) => { match record_type { $($own => self.record(time, $own, bytes),)* _ => self.record(time, record_type, bytes) } }; }
        specialised!(14 15 16 17 18 19 22 23)
    }

    #[inline(always)]
    fn record(&mut self, time: u64, record_type: u8, bytes: &mut &[u8]) -> Option<bool> {
        let (kind, layout) = layout(record_type)?;
        let length = match has_no_length(record_type) {
            true => None,
            false => Some(match *bytes.split_off_first()? {
                ESCAPE => u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?) as usize,
                length => length.into(),
            }),
        };
        // A later version of the format may add fields, so the length says where the next record starts.
        let next = length.map(|length| bytes.get(length..));
        let (mut fields, mut strings) = ([0; MOST_FIELDS], Vec::new());
        for (value, field) in fields.iter_mut().zip(layout) {
            *value = match field {
                Field::Byte => (*bytes.split_off_first()?).into(),
                Field::Word => number(bytes, 4)?,
                Field::Long => number(bytes, 8)?,
                Field::Comm => self.translation.comms.global(number(bytes, 4)?).into(),
            };
        }
        let [a, b, c, d, e, f] = fields;
        let envelope = Envelope { peer: a as u32, comm: b as u32, tag: c as u32, bytes: d };
        let record = CollectiveRecord { operation: a as u8, comm: b as u32, root: c as u32, sent: d, received: e };
        let event = match kind {
            MpiSend | MpiIsend => Event::Send { envelope, request: (kind == MpiIsend).then_some(e) },
            MpiRecv | MpiIrecv => Event::Receive { envelope, request: (kind == MpiIrecv).then_some(e) },
            MpiIsendComplete => Event::SendCompleted { request: a },
            MpiIrecvRequest => Event::ReceivePosted { request: a },
            MpiCollectiveBegin => Event::CollectiveBegin { request: None },
            MpiCollectiveEnd => Event::CollectiveEnd { record, request: None },
            NonBlockingCollectiveRequest => Event::CollectiveBegin { request: Some(a) },
            NonBlockingCollectiveComplete => Event::CollectiveEnd { record, request: Some(f) },
            ProgramBegin => {
                strings.push(self.translation.strings.global(number(bytes, 4)?).into());
                for _argument in 0..number(bytes, 4)? {
                    strings.push(self.translation.strings.global(number(bytes, 4)?).into());
                }
                Event::Plain(&strings)
            }
            _ => Event::Plain(&fields[..layout.len()]),
        };
        if let Some(next) = next {
            *bytes = next?;
        }
        Some(self.sink.event(time, kind, event, Attributes::NONE))
    }
}

#[cfg(test)]
mod tests;
