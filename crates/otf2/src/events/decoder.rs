//! Decodes the records of little-endian event files, several times as fast as libotf2 and with the same result.

use model::Tick;
use store::Reading;
use store::build::{Event, EventAttribute};

use super::field::{Field, MetricId, Region, StringId, take_bytes};
use super::lists::{decode_arguments, decode_attributes, decode_readings};
use super::sink::EventSink;
use super::stamped_calls::StampedCalls;
use super::table::{self, ENTER, LEAVE, METRIC, PROGRAM_BEGIN, has_no_length};
use crate::framing::{FileKind, Passed, has_room_for_items};
use crate::translation::Translation;
use crate::wire::{ATTRIBUTE_LIST, ByteOrder, END_OF_CHUNK, ESCAPE, FIRST_EVENT, HEADER_BYTES, TIMESTAMP};

pub struct Decoder<'a, S> {
    sink: &'a mut S,
    translation: &'a mut Translation,
    /// The events that have been delivered.
    pub read: u64,
    /// The last timestamp, as recorded.
    time: u64,
    attributes: Vec<EventAttribute>,
    readings: Vec<Reading>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Halt {
    StoppedBySink,
    Undecodable,
}

pub struct StoppedBySink;

/// A record that lies whole in its chunk.
#[derive(Clone, Copy)]
struct Record<'b> {
    tag: u8,
    /// From its first field to the chunk's end, since libotf2 too reads fields beyond a length that is too short.
    fields: &'b [u8],
    length: usize,
    /// What follows it.
    rest: &'b [u8],
}

impl Record<'_> {
    #[inline(always)]
    fn has_room_for_items(&self, tag: u8) -> bool {
        has_room_for_items(ByteOrder::Little, FileKind::Events, tag, &self.fields[..self.length])
    }
}

impl<'a, S: EventSink> Decoder<'a, S> {
    pub fn new(sink: &'a mut S, translation: &'a mut Translation) -> Self {
        Decoder { sink, translation, read: 0, time: 0, attributes: Vec::new(), readings: Vec::new() }
    }

    /// Delivers a chunk's events up to the first that is in any doubt. Only the framing can tell what is wrong with that.
    pub fn decode_front(&mut self, chunk: &[u8]) -> Result<Passed, StoppedBySink> {
        let read_before = self.read;
        let mut bytes = &chunk[HEADER_BYTES..];
        loop {
            if starts_run(bytes) {
                bytes = self.calls(bytes);
            }
            let mut rest = bytes;
            let Some(goes_on) = self.event::<false>(&mut rest) else {
                return Ok(Passed { records: self.read - read_before, bytes: chunk.len() - bytes.len() });
            };
            self.read += 1;
            if !goes_on {
                return Err(StoppedBySink);
            }
            bytes = rest;
        }
    }

    /// Delivers so many `events` from the front of `bytes`, in which the framing has found them.
    pub fn decode_walked(&mut self, mut bytes: &[u8], events: u64) -> Result<(), Halt> {
        for _ in 0..events {
            let goes_on = self.event::<true>(&mut bytes).ok_or(Halt::Undecodable)?;
            self.read += 1;
            if !goes_on {
                return Err(Halt::StoppedBySink);
            }
        }
        Ok(())
    }

    /// Returns what follows those that the sink takes.
    #[inline(always)]
    fn calls<'b>(&mut self, bytes: &'b [u8]) -> &'b [u8] {
        // The loop is much shorter where ids and times stay as they are.
        if self.translation.changes_calls() { self.run::<true>(bytes) } else { self.run::<false>(bytes) }
    }

    #[inline(never)]
    fn run<'b, const TRANSLATES: bool>(&mut self, bytes: &'b [u8]) -> &'b [u8] {
        let mut run = StampedCalls::<TRANSLATES>::new(bytes, self.time, self.translation);
        self.read += self.sink.calls(&mut run);
        self.time = run.time;
        run.bytes
    }

    /// Returns whether to go on, or nothing if the record is damaged. Unless it `IS_WALKED`, so is one that a zero follows,
    /// since zeros may have begun inside it.
    #[inline(always)]
    fn event<const IS_WALKED: bool>(&mut self, bytes: &mut &[u8]) -> Option<bool> {
        let mut record = self.record(bytes)?;
        let mut has_attributes = false;
        if record.tag == ATTRIBUTE_LIST {
            if !record.has_room_for_items(ATTRIBUTE_LIST) {
                return None;
            }
            decode_attributes(record.fields, record.length, self.translation, &mut self.attributes)?;
            has_attributes = !self.attributes.is_empty();
            record = self.record(record.rest)?;
        }
        if record.tag < FIRST_EVENT || (!IS_WALKED && record.rest.first() == Some(&END_OF_CHUNK)) {
            return None;
        }
        if has_attributes {
            self.sink.attributes(&self.attributes);
        }
        *bytes = record.rest;
        let time = self.translation.time(self.time);
        match record.tag {
            ENTER => {
                let region = Region::decode(&mut record.fields, self.translation)?;
                Some(self.sink.event(time, Event::Enter { region }))
            }
            LEAVE => {
                let region = Region::decode(&mut record.fields, self.translation)?;
                Some(self.sink.event(time, Event::Leave { region }))
            }
            METRIC => record.has_room_for_items(METRIC).then(|| self.metric(time, record.fields))?,
            PROGRAM_BEGIN => {
                record.has_room_for_items(PROGRAM_BEGIN).then(|| self.program_begin(time, record.fields))?
            }
            tag => self.other(time, tag, record.fields),
        }
    }

    /// The one at the front of `bytes`. It takes note of a timestamp before it.
    #[inline(always)]
    fn record<'b>(&mut self, mut bytes: &'b [u8]) -> Option<Record<'b>> {
        if let Some((&[TIMESTAMP, ref stamp @ ..], rest)) = bytes.split_first_chunk::<9>() {
            bytes = rest;
            self.time = u64::from_le_bytes(*stamp);
        }
        let tag = *bytes.split_off_first()?;
        // A later version of the format may add fields, so the length says where the next record starts.
        let length = if has_no_length(tag) { length_of_number(bytes)? } else { take_length(&mut bytes)? };
        Some(Record { tag, fields: bytes, length, rest: bytes.get(length..)? })
    }

    #[inline(never)]
    fn other(&mut self, time: Tick, tag: u8, mut fields: &[u8]) -> Option<bool> {
        table::decode(tag, time, &mut fields, self.translation, self.sink)
    }

    #[inline(never)]
    fn metric(&mut self, time: Tick, mut fields: &[u8]) -> Option<bool> {
        let metric = MetricId::decode(&mut fields, self.translation)?;
        decode_readings(fields, &mut self.readings)?;
        Some(self.sink.event(time, Event::Metric { metric, values: &self.readings }))
    }

    #[cold]
    fn program_begin(&mut self, time: Tick, mut fields: &[u8]) -> Option<bool> {
        let program = StringId::decode(&mut fields, self.translation)?;
        let arguments = decode_arguments(fields, self.translation)?;
        Some(self.sink.event(time, Event::ProgramBegin { program, arguments: &arguments }))
    }
}

/// Whether a stamped Enter or Leave comes next, and no attribute list after it. A run of one is not worth starting.
#[inline(always)]
fn starts_run(bytes: &[u8]) -> bool {
    const STAMP_BYTES: usize = 9;
    let Some(front @ &[TIMESTAMP, _, _, _, _, _, _, _, _, ENTER | LEAVE, size, ..]) = bytes.first_chunk::<32>() else {
        return false;
    };
    let next = STAMP_BYTES + 2 + usize::from(size & 7);
    front[next + STAMP_BYTES] != ATTRIBUTE_LIST
}

#[inline(always)]
fn length_of_number(bytes: &[u8]) -> Option<usize> {
    match *bytes.first()? {
        size @ 0..=8 => Some(1 + usize::from(size)),
        ESCAPE => Some(1),
        _ => None,
    }
}

#[inline(always)]
fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    match *bytes.split_off_first()? {
        ESCAPE => Some(u64::from_le_bytes(take_bytes(bytes)?) as usize),
        length => Some(length.into()),
    }
}
