//! Walks a file chunk by chunk, and judges how each ends.

use std::io::{self, Read, Seek, SeekFrom};

use store::build::Forecast;

use super::chunk::{ChunkWalk, FileKind, Passed, Stop};
use super::summary::Framing;
use crate::damage::Damage;
use crate::wire::{ByteOrder, CHUNK_HEADER, END_OF_FILE, HEADER_BYTES};

const LONGEST_PADDING: usize = 4096;
/// Where a chunk's header has the number of its last event.
const LAST_EVENT_AT: usize = 10;

enum Verdict {
    NextChunk,
    Complete,
    Damaged(Damage),
}

/// Reads and walks a file's chunks, one at a time.
pub struct Chunks<R> {
    file: R,
    length: u64,
    kind: FileKind,
    chunk_bytes: usize,
    /// Of the next chunk to be walked.
    offset: u64,
    /// Where the file stands. Knowing that spares most reads a seek.
    position: u64,
    /// Of the first chunk, once that is read.
    pub order: Option<ByteOrder>,
    /// Of the chunks so far.
    pub framing: Framing,
    pub has_ended: bool,
}

impl<R: Read + Seek> Chunks<R> {
    /// `file` stands at its start, and is read up to `length`.
    pub fn new(file: R, length: u64, kind: FileKind, chunk_bytes: usize) -> Self {
        Chunks {
            file,
            length,
            kind,
            chunk_bytes,
            offset: 0,
            position: 0,
            order: None,
            framing: Framing::default(),
            has_ended: false,
        }
    }

    /// Reads the next chunk into `buffer`, and returns how many whole records it has before any damage.
    fn next(&mut self, buffer: &mut Vec<u8>) -> io::Result<u64> {
        self.read(self.offset, self.chunk_bytes, buffer)?;
        self.walk(buffer, Passed::HEADER)
    }

    /// Reads the chunk with this number, from zero on. It is yet to be walked.
    pub fn read_chunk(&mut self, number: u64, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.read(number.saturating_mul(self.chunk_bytes as u64), self.chunk_bytes, buffer)
    }

    /// Whether a chunk starts as the first does.
    pub fn has_sound_header(&self, chunk: &[u8]) -> bool {
        byte_order(chunk, self.offset).is_ok_and(|order| Some(order) == self.order)
    }

    /// Walks what is left of the next chunk, and returns how many whole records it has in all before any damage.
    pub fn walk(&mut self, chunk: &[u8], passed: Passed) -> io::Result<u64> {
        let records_before = self.framing.records;
        match self.judge(chunk, passed)? {
            Verdict::NextChunk => {}
            Verdict::Complete => self.has_ended = true,
            Verdict::Damaged(damage) => {
                self.framing.damage = Some(damage);
                self.has_ended = true;
            }
        }
        self.offset += chunk.len() as u64;
        Ok(self.framing.records - records_before)
    }

    /// `keep_going` is asked before each chunk; after a no, the result covers only what was walked.
    pub fn walk_rest(mut self, buffer: &mut Vec<u8>, keep_going: &dyn Fn() -> bool) -> io::Result<Framing> {
        while !self.has_ended && keep_going() {
            self.next(buffer)?;
        }
        Ok(self.framing)
    }

    /// Reads the first chunk, and takes the byte order from it. It is yet to be walked.
    pub fn read_first(&mut self, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.read_chunk(0, buffer)?;
        self.order = byte_order(buffer, 0).ok();
        Ok(())
    }

    pub fn has_chunk(&self, number: u64) -> bool {
        number.saturating_mul(self.chunk_bytes as u64) < self.length
    }

    /// About what the whole file holds: going by its middle, or by the front of its `first` chunk if that is all.
    pub fn forecast(&mut self, first: &[u8], buffer: &mut Vec<u8>) -> io::Result<Forecast> {
        const SAMPLE_BYTES: usize = 256 << 10;
        const LEAST_SAMPLE_BYTES: usize = 2 << 10;
        let Some(order) = self.order else { return Ok(Forecast::default()) };
        let middle = self.length / 2;
        let offset = middle - middle % self.chunk_bytes as u64;
        let sample = if self.has_chunk(1) {
            self.read(offset, SAMPLE_BYTES.min(self.chunk_bytes), buffer)?;
            buffer
        } else {
            &first[..(first.len() / 8).clamp(LEAST_SAMPLE_BYTES, SAMPLE_BYTES).min(first.len())]
        };
        if byte_order(sample, offset).is_err() {
            return Ok(Forecast::default());
        }
        let mut found = Framing::default();
        ChunkWalk::new(sample, order, offset).run(self.kind, &mut found);
        Ok(found.forecast().scaled(self.length as f64 / sample.len() as f64))
    }

    fn read(&mut self, offset: u64, most: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        let wanted = self.length.saturating_sub(offset).min(most as u64);
        if offset != self.position && wanted > 0 {
            self.position = self.file.seek(SeekFrom::Start(offset))?;
        }
        buffer.clear();
        buffer.reserve(wanted as usize);
        let outcome = self.file.by_ref().take(wanted).read_to_end(buffer);
        self.position += buffer.len() as u64;
        outcome.map(drop)
    }

    fn judge(&mut self, bytes: &[u8], passed: Passed) -> io::Result<Verdict> {
        let order = match byte_order(bytes, self.offset) {
            Ok(order) if order == *self.order.get_or_insert(order) => order,
            Ok(_) => return Ok(Verdict::Damaged(Damage::Garbled(self.offset))),
            Err(damage) => return Ok(Verdict::Damaged(damage)),
        };
        let mut chunk = ChunkWalk::new(bytes, order, self.offset);
        let verdict = walk_chunk(&mut chunk, passed, self.kind, self.chunk_bytes, &mut self.framing);
        if let Some(tag) = chunk.maybe_zeroed() {
            let is_zeroed = match verdict {
                Verdict::Damaged(damage) => matches!(damage, Damage::Zeroed(_)),
                Verdict::NextChunk => self.is_zeroed_at(self.offset + bytes.len() as u64)?,
                Verdict::Complete => false,
            };
            if is_zeroed {
                self.framing.forget(tag);
            }
        }
        Ok(verdict)
    }

    fn is_zeroed_at(&mut self, offset: u64) -> io::Result<bool> {
        let mut header = Vec::new();
        self.read(offset, HEADER_BYTES, &mut header)?;
        Ok(matches!(byte_order(&header, offset), Err(Damage::Zeroed(_))))
    }
}

/// Checks the header of the chunk that starts at `offset`.
fn byte_order(chunk: &[u8], offset: u64) -> Result<ByteOrder, Damage> {
    let header = chunk.get(..HEADER_BYTES).ok_or(Damage::cut_after(offset + chunk.len() as u64))?;
    match ByteOrder::from_mark(header[1]) {
        Some(order) if header[0] == CHUNK_HEADER => Ok(order),
        _ if all_zero(&header[1..]) => Err(Damage::Zeroed(offset)),
        _ => Err(Damage::Garbled(offset)),
    }
}

fn walk_chunk(
    chunk: &mut ChunkWalk,
    passed: Passed,
    kind: FileKind,
    chunk_bytes: usize,
    framing: &mut Framing,
) -> Verdict {
    let records_before = framing.records;
    framing.records += passed.records;
    chunk.position = passed.bytes;
    let stop = chunk.run(kind, framing);
    let rest = &chunk.bytes[chunk.position..];
    let here = chunk.offset + chunk.position as u64;
    let cut = Damage::Cut(chunk.offset + chunk.bytes.len() as u64);
    let is_full = chunk.bytes.len() == chunk_bytes;
    let last_event = chunk.order.number(&chunk.bytes[LAST_EVENT_AT..HEADER_BYTES]);
    let has_all_events = kind != FileKind::Events || framing.records >= last_event;
    match stop {
        // A producer may add a few bytes, such as a newline, after the end record.
        Stop::EndOfFile if has_all_events || (rest.starts_with(&[END_OF_FILE, 1]) && rest.len() < 8) => {
            Verdict::Complete
        }
        // An empty chunk counts as damage, because libotf2 recurses for each one.
        Stop::EndOfChunk if has_all_events && framing.records > records_before && all_zero(rest) => {
            if is_full {
                Verdict::NextChunk
            } else if chunk_bytes - chunk.position < LONGEST_PADDING {
                Verdict::Damaged(cut)
            } else {
                // Padding starts near a chunk's end. Zeros that start earlier have replaced something.
                Verdict::Damaged(Damage::Zeroed(here))
            }
        }
        Stop::EndOfChunk if all_zero(&rest[..rest.len().min(16)]) => Verdict::Damaged(Damage::Zeroed(here)),
        Stop::OutOfBytes if !is_full => Verdict::Damaged(cut),
        _ => Verdict::Damaged(Damage::Garbled(here)),
    }
}

fn all_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}
