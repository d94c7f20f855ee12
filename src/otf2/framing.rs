//! Walks a file's chunks and records without decoding them, to find how many libotf2 can safely read.
//!
//! libotf2 ignores short reads, so on a cut file it replays old events for ever. It also allocates and loops on
//! counts inside records, which are checked here against the record's length.

use std::fmt;
use std::io::{self, Read};

use super::decoder::{self, Handover};

pub(super) const END_OF_CHUNK: u8 = 0;
const END_OF_FILE: u8 = 2;
pub(super) const CHUNK_HEADER: u8 = 3;
pub(super) const HEADER_BYTES: usize = 18;
const LONGEST_PADDING: usize = 4096;
pub(super) const TIMESTAMP: u8 = 5;
const ATTRIBUTE_LIST: u8 = 6;
const FIRST_EVENT: u8 = 10;
pub(super) const ENTER: u8 = 12;
pub(super) const LEAVE: u8 = 13;
const METRIC: u8 = 31;
pub(super) const PROGRAM_BEGIN: u8 = 83;
const FIRST_DEFINITION: u8 = 5;
const MAPPING_TABLE: u8 = 5;
const GROUP: u8 = 18;
/// As a length, says that 8 bytes of length follow. As an integer's size, stands for "undefined".
pub(super) const ESCAPE: u8 = 0xff;

/// These event types hold one compressed integer, and no length.
#[inline]
pub(super) fn has_no_length(record_type: u8) -> bool {
    matches!(record_type, ENTER | LEAVE | 16 | 17 | 20 | 21 | 24 | 28..=30)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileKind {
    Events,
    GlobalDefinitions,
    LocalDefinitions,
    Markers,
}

/// How a file goes wrong, and at which byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    Cut(u64),
    Zeroed(u64),
    Garbled(u64),
    /// Well framed, but libotf2 stopped after this many records.
    Undecodable(u64),
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Damage::Cut(0) => write!(f, "empty"),
            Damage::Cut(at) => write!(f, "cut short after {at} bytes"),
            Damage::Zeroed(at) => write!(f, "filled with zeros from byte {at}"),
            Damage::Garbled(at) => write!(f, "damaged at byte {at}"),
            Damage::Undecodable(records) => write!(f, "damaged after record {records}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Framing {
    /// Whole events or definitions before any damage.
    pub records: u64,
    pub(super) chunks: u64,
    pub damage: Option<Damage>,
    pub has_attributes: bool,
    pub(super) handover: Handover,
    by_type: Box<[u64; 256]>,
}

impl Default for Framing {
    fn default() -> Self {
        Framing {
            records: 0,
            chunks: 0,
            damage: None,
            has_attributes: false,
            handover: Handover::default(),
            by_type: Box::new([0; 256]),
        }
    }
}

impl Framing {
    fn count(&self, types: &[u8]) -> usize {
        types.iter().map(|&kind| self.by_type[usize::from(kind)] as usize).sum()
    }

    pub fn enters(&self) -> usize {
        self.count(&[ENTER, 66])
    }

    pub fn sends(&self) -> usize {
        self.count(&[14, 15])
    }

    pub fn receives(&self) -> usize {
        self.count(&[18, 19, 90, 92])
    }

    pub fn collectives(&self) -> usize {
        self.count(&[23, 38, 86])
    }

    /// Records that start, complete or cancel a request.
    pub fn request_records(&self) -> usize {
        self.count(&[15, 16, 17, 19, 21, 85, 86])
    }

    fn forget(&mut self, kind: u8) {
        self.records -= 1;
        self.by_type[usize::from(kind)] -= 1;
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub(super) fn from_mark(mark: u8) -> Option<Self> {
        match mark {
            0x42 => Some(Self::Little),
            0x23 => Some(Self::Big),
            _ => None,
        }
    }

    pub(super) fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }

    /// Takes a compressed integer off the front of `bytes`.
    fn compressed(self, bytes: &mut &[u8]) -> Option<u64> {
        match *bytes.split_off_first()? {
            ESCAPE => Some(u64::MAX),
            size @ 0..=8 => Some(self.number(bytes.split_off(..usize::from(size))?)),
            _ => None,
        }
    }
}

/// Why the walk of a chunk stopped.
enum Stop {
    EndOfChunk,
    EndOfFile,
    OutOfBytes,
    Nonsense,
}

struct ChunkWalk<'a> {
    bytes: &'a [u8],
    order: ByteOrder,
    /// Where the record that stopped the walk starts.
    position: usize,
    /// The type of the last counted record, and where it ends.
    last: (u8, usize),
    /// Where the chunk starts in its file.
    offset: u64,
    /// The last timestamp, if the file is little-endian.
    time: u64,
}

impl ChunkWalk<'_> {
    /// The end of the record whose length field is at `at`, if its declared counts fit in it.
    fn sized_record_end(&self, file: FileKind, kind: u8, at: usize) -> Result<usize, Stop> {
        let (start, length) = match *self.bytes.get(at).ok_or(Stop::OutOfBytes)? {
            ESCAPE => (at + 9, self.order.number(self.bytes.get(at + 1..at + 9).ok_or(Stop::OutOfBytes)?)),
            length => (at + 1, length.into()),
        };
        let end = start.saturating_add(length as usize);
        let payload = self.bytes.get(start..end).ok_or(Stop::OutOfBytes)?;
        self.counts_fit(file, kind, payload).filter(|&fit| fit).map(|_| end).ok_or(Stop::Nonsense)
    }

    #[inline]
    fn counts_fit(&self, file: FileKind, kind: u8, mut payload: &[u8]) -> Option<bool> {
        let (order, rest) = (self.order, &mut payload);
        let items = match (file, kind) {
            (FileKind::Events, ATTRIBUTE_LIST) => order.compressed(rest)?.saturating_mul(3),
            (FileKind::Events, METRIC) => {
                order.compressed(rest).and_then(|_| rest.split_off_first()).map(|&n| 2 * u64::from(n))?
            }
            (FileKind::Events, PROGRAM_BEGIN) => order.compressed(rest).and_then(|_| order.compressed(rest))?,
            (FileKind::Events, _) => 0,
            (FileKind::LocalDefinitions, MAPPING_TABLE) => {
                rest.split_off_first().and_then(|_| order.compressed(rest))?
            }
            (_, GROUP) => {
                let _id_name_and_type = (order.compressed(rest)?, order.compressed(rest)?, rest.split_off_first()?);
                order.compressed(rest)?
            }
            _ => 0,
        };
        Some(items <= rest.len() as u64)
    }

    fn events(&mut self, framing: &mut Framing) -> Result<std::convert::Infallible, Stop> {
        let bytes = self.bytes;
        let byte_at = |at: usize| bytes.get(at).copied().ok_or(Stop::OutOfBytes);
        let mut after_attributes = false;
        loop {
            if !after_attributes && self.order == ByteOrder::Little {
                self.calls(framing);
            }
            let mut at = self.position;
            if let Some([TIMESTAMP, stamp @ ..]) = bytes[at..].first_chunk::<9>() {
                (at, self.time) = (at + 9, u64::from_le_bytes(*stamp));
            }
            let kind = byte_at(at)?;
            let end = match kind {
                _ if has_no_length(kind) => match byte_at(at + 1)? {
                    size @ 0..=8 => at + 2 + usize::from(size),
                    ESCAPE => at + 2,
                    _ => return Err(Stop::Nonsense),
                },
                FIRST_EVENT.. => self.sized_record_end(FileKind::Events, kind, at + 1)?,
                // libotf2 recurses for each attribute list, so a run of them would overflow its stack.
                ATTRIBUTE_LIST if !after_attributes => {
                    self.position = self.sized_record_end(FileKind::Events, kind, at + 1)?;
                    (after_attributes, framing.has_attributes) = (true, true);
                    continue;
                }
                END_OF_CHUNK | END_OF_FILE => {
                    self.position = at;
                    return Err(if kind == END_OF_FILE { Stop::EndOfFile } else { Stop::EndOfChunk });
                }
                TIMESTAMP if at == self.position => return Err(Stop::OutOfBytes),
                _ => return Err(Stop::Nonsense),
            };
            if end > bytes.len() {
                return Err(Stop::OutOfBytes);
            }
            self.count(framing, kind, end);
            if std::mem::take(&mut after_attributes) || !decoder::knows(kind) || self.order == ByteOrder::Big {
                framing.handover =
                    Handover { records: framing.records, offset: self.offset + end as u64, time: self.time };
            }
        }
    }

    /// Passes a run of stamped Enters and Leaves, which is most of a file, with all counts in registers.
    #[inline]
    fn calls(&mut self, framing: &mut Framing) {
        let (mut at, mut enters, mut all, mut last) = (self.position, 0, 0, None);
        while let Some(record @ &[TIMESTAMP, .., kind @ (ENTER | LEAVE), size @ 0..=4, _, _, _, _]) =
            self.bytes[at..].first_chunk::<15>()
        {
            // Branching on the usual size lets the processor run ahead of the load.
            at += if size == 1 { 12 } else { std::hint::black_box(11 + usize::from(size)) };
            (enters, all, last) = (enters + u64::from(kind == ENTER), all + 1, Some(record));
        }
        if let Some(&[_, ref stamp @ .., kind, _, _, _, _, _]) = last {
            framing.records += all;
            framing.by_type[usize::from(ENTER)] += enters;
            framing.by_type[usize::from(LEAVE)] += all - enters;
            (self.position, self.last, self.time) = (at, (kind, at), u64::from_le_bytes(*stamp));
        }
    }

    fn definitions(&mut self, file: FileKind, framing: &mut Framing) -> Result<std::convert::Infallible, Stop> {
        loop {
            match *self.bytes.get(self.position).ok_or(Stop::OutOfBytes)? {
                END_OF_CHUNK => return Err(Stop::EndOfChunk),
                END_OF_FILE => return Err(Stop::EndOfFile),
                kind @ FIRST_DEFINITION.. => {
                    let end = self.sized_record_end(file, kind, self.position + 1)?;
                    self.count(framing, kind, end);
                }
                _ => return Err(Stop::Nonsense),
            }
        }
    }

    #[inline]
    fn count(&mut self, framing: &mut Framing, kind: u8, end: usize) {
        framing.records += 1;
        framing.by_type[usize::from(kind)] += 1;
        (self.last, self.position) = ((kind, end), end);
    }
}

fn all_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

/// Walks `file`. `keep_going` is asked before each chunk; after a no, the result covers only what was walked.
pub(super) fn walk(
    mut file: impl Read,
    kind: FileKind,
    chunk_bytes: usize,
    buffer: &mut Vec<u8>,
    keep_going: &dyn Fn() -> bool,
) -> io::Result<Framing> {
    let mut framing = Framing::default();
    // The type of the last record, if zeros that follow it may have begun inside it.
    let mut maybe_zeroed = None;
    let (mut offset, mut time) = (0, 0);
    while framing.damage.is_none() && keep_going() {
        buffer.clear();
        buffer.reserve(chunk_bytes);
        file.by_ref().take(chunk_bytes as u64).read_to_end(buffer)?;
        framing.chunks += 1;
        let (bytes, before) = (buffer.as_slice(), framing.records);
        let cut = Damage::Cut(offset + bytes.len() as u64);
        let order = bytes.get(1).copied().and_then(ByteOrder::from_mark).filter(|_| bytes[0] == CHUNK_HEADER);
        let (Some(order), Some(header)) = (order, bytes.get(..HEADER_BYTES)) else {
            framing.damage = Some(match bytes.get(1..HEADER_BYTES) {
                None => cut,
                Some(header) if all_zero(header) => Damage::Zeroed(offset),
                Some(_) => Damage::Garbled(offset),
            });
            break;
        };
        let mut chunk = ChunkWalk { bytes, order, position: HEADER_BYTES, last: (0, 0), offset, time };
        let Err(stop) = match kind {
            FileKind::Events => chunk.events(&mut framing),
            _ => chunk.definitions(kind, &mut framing),
        };
        time = chunk.time;
        let (last_kind, last_end) = chunk.last;
        maybe_zeroed = (last_end == chunk.position && bytes[last_end - 1] == 0).then_some(last_kind);
        let (rest, here) = (&bytes[chunk.position..], offset + chunk.position as u64);
        let is_full = bytes.len() == chunk_bytes;
        let has_all_events = kind != FileKind::Events || framing.records >= order.number(&header[10..]);
        framing.damage = match stop {
            // A producer may add a few bytes, such as a newline, after the end record.
            Stop::EndOfFile if has_all_events || (rest.starts_with(&[END_OF_FILE, 1]) && rest.len() < 8) => break,
            // An empty chunk counts as damage, because libotf2 recurses for each one.
            Stop::EndOfChunk if has_all_events && framing.records > before && all_zero(rest) => {
                // Padding starts near a chunk's end. Zeros that start earlier have replaced something.
                (!is_full).then_some(if chunk_bytes - chunk.position < LONGEST_PADDING {
                    cut
                } else {
                    Damage::Zeroed(here)
                })
            }
            Stop::EndOfChunk if all_zero(&rest[..rest.len().min(16)]) => Some(Damage::Zeroed(here)),
            Stop::OutOfBytes if !is_full => Some(cut),
            _ => Some(Damage::Garbled(here)),
        };
        offset += bytes.len() as u64;
    }
    if let (Some(Damage::Zeroed(_)), Some(kind)) = (framing.damage, maybe_zeroed) {
        framing.forget(kind);
    }
    Ok(framing)
}

#[cfg(test)]
mod tests;
