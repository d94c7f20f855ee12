//! Decodes the records of little-endian event files, several times as fast as libotf2 and with the same result.

use model::Tick;
use store::Reading;
use store::build::{CallEvent, CallRun, Event, EventAttribute};

use super::field::{Field, MetricId, Region, StringId, take_bytes};
use super::lists::{decode_arguments, decode_attributes, decode_readings};
use super::sink::EventSink;
use super::table::{self, ENTER, LEAVE, METRIC, PROGRAM_BEGIN, has_no_length};
use crate::translation::Translation;
use crate::wire::{ATTRIBUTE_LIST, ESCAPE, TIMESTAMP};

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

impl<'a, S: EventSink> Decoder<'a, S> {
    pub fn new(sink: &'a mut S, translation: &'a mut Translation) -> Self {
        Decoder { sink, translation, read: 0, time: 0, attributes: Vec::new(), readings: Vec::new() }
    }

    /// Delivers so many `events` from the front of `bytes`, in which the framing has found them.
    pub fn decode(&mut self, mut bytes: &[u8], events: u64) -> Result<(), Halt> {
        let end = self.read + events;
        while self.read < end {
            if let [TIMESTAMP, _, _, _, _, _, _, _, _, ENTER | LEAVE, ..] = bytes {
                bytes = self.calls(bytes, end - self.read);
                if self.read == end {
                    break;
                }
            }
            let goes_on = self.event(&mut bytes).ok_or(Halt::Undecodable)?;
            self.read += 1;
            if !goes_on {
                return Err(Halt::StoppedBySink);
            }
        }
        Ok(())
    }

    /// Returns what follows those that the sink takes.
    #[inline(never)]
    fn calls<'b>(&mut self, bytes: &'b [u8], most: u64) -> &'b [u8] {
        // The loop is much shorter where ids and times stay as they are.
        if self.translation.changes_calls() { self.run::<true>(bytes, most) } else { self.run::<false>(bytes, most) }
    }

    #[inline(always)]
    fn run<'b, const TRANSLATES: bool>(&mut self, bytes: &'b [u8], most: u64) -> &'b [u8] {
        let mut run = StampedCalls::<TRANSLATES> {
            bytes,
            time: self.time,
            peeked_time: 0,
            peeked_length: 0,
            translation: self.translation,
        };
        self.read += self.sink.calls(&mut run, most);
        self.time = run.time;
        run.bytes
    }

    /// Returns whether to go on, or nothing if the record is damaged.
    #[inline(always)]
    fn event(&mut self, bytes: &mut &[u8]) -> Option<bool> {
        let mut tag = self.stamp_and_tag(bytes)?;
        if tag == ATTRIBUTE_LIST {
            *bytes = self.attribute_list(bytes)?;
            tag = self.stamp_and_tag(bytes)?;
        }
        let time = self.translation.time(self.time);
        match tag {
            ENTER => {
                let region = Region::decode(bytes, self.translation)?;
                Some(self.sink.event(time, Event::Enter { region }))
            }
            LEAVE => {
                let region = Region::decode(bytes, self.translation)?;
                Some(self.sink.event(time, Event::Leave { region }))
            }
            _ => {
                // Lending a copy lets `bytes` stay in registers.
                let mut rest = *bytes;
                let goes_on = self.other(time, tag, &mut rest);
                *bytes = rest;
                goes_on
            }
        }
    }

    #[inline(always)]
    fn stamp_and_tag(&mut self, bytes: &mut &[u8]) -> Option<u8> {
        if let Some((&[TIMESTAMP, ref stamp @ ..], rest)) = bytes.split_first_chunk::<9>() {
            *bytes = rest;
            self.time = u64::from_le_bytes(*stamp);
        }
        bytes.split_off_first().copied()
    }

    /// Returns what follows it.
    #[inline(never)]
    fn attribute_list<'b>(&mut self, mut bytes: &'b [u8]) -> Option<&'b [u8]> {
        let length = take_length(&mut bytes)?;
        decode_attributes(bytes, length, self.translation, &mut self.attributes)?;
        if !self.attributes.is_empty() {
            self.sink.attributes(&self.attributes);
        }
        bytes.get(length..)
    }

    #[inline(never)]
    fn other(&mut self, time: Tick, tag: u8, bytes: &mut &[u8]) -> Option<bool> {
        // A later version of the format may add fields, so the length says where the next record starts.
        let length = if has_no_length(tag) { None } else { Some(take_length(bytes)?) };
        let mut fields = *bytes;
        let goes_on = match tag {
            METRIC => self.metric(time, fields)?,
            PROGRAM_BEGIN => self.program_begin(time, fields)?,
            _ => table::decode(tag, time, &mut fields, self.translation, self.sink)?,
        };
        *bytes = length.map_or(Some(fields), |length| bytes.get(length..))?;
        Some(goes_on)
    }

    #[inline]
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

/// The Enters and Leaves that have a timestamp of their own.
struct StampedCalls<'a, 'b, const TRANSLATES: bool> {
    bytes: &'b [u8],
    /// The last timestamp before them, as recorded.
    time: u64,
    peeked_time: u64,
    peeked_length: usize,
    translation: &'a mut Translation,
}

impl<const TRANSLATES: bool> CallRun for StampedCalls<'_, '_, TRANSLATES> {
    #[inline(always)]
    fn peek(&mut self) -> Option<CallEvent> {
        let &[TIMESTAMP, ref stamp @ .., tag @ (ENTER | LEAVE), size, a, b, c, d] = self.bytes.first_chunk::<15>()?
        else {
            return None;
        };
        self.peeked_time = u64::from_le_bytes(*stamp);
        // Branching on the size lets the processor run ahead of the load.
        let (region, length) = match size {
            1 => (u32::from(a), 12),
            2 => (u32::from_le_bytes([a, b, 0, 0]), 13),
            0 => (0, 11),
            3 => (u32::from_le_bytes([a, b, c, 0]), 14),
            4 => (u32::from_le_bytes([a, b, c, d]), 15),
            _ => return None,
        };
        self.peeked_length = length;
        let mut call = CallEvent { time: Tick(self.peeked_time), region, is_enter: tag == ENTER };
        if TRANSLATES {
            call.time = self.translation.time(self.peeked_time);
            call.region = Region::global(region.into(), self.translation);
        }
        Some(call)
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.bytes = &self.bytes[self.peeked_length..];
        self.time = self.peeked_time;
    }
}

#[inline(always)]
fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    match *bytes.split_off_first()? {
        ESCAPE => Some(u64::from_le_bytes(take_bytes(bytes)?) as usize),
        length => Some(length.into()),
    }
}
