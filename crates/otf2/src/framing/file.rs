//! Walks a file chunk by chunk, and judges how each ends.

use std::io::{self, Read};

use super::chunk::{ChunkWalk, FileKind, Stop};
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

/// Walks `file`. `keep_going` is asked before each chunk; after a no, the result covers only what was walked.
pub fn walk(
    mut file: impl Read,
    kind: FileKind,
    chunk_bytes: usize,
    buffer: &mut Vec<u8>,
    keep_going: &dyn Fn() -> bool,
) -> io::Result<Framing> {
    let mut framing = Framing::default();
    let mut maybe_zeroed = None;
    let mut offset = 0;
    let mut time = 0;
    while framing.damage.is_none() && keep_going() {
        buffer.clear();
        buffer.reserve(chunk_bytes);
        file.by_ref().take(chunk_bytes as u64).read_to_end(buffer)?;
        framing.chunks += 1;
        let order = match byte_order(buffer, offset) {
            Ok(order) => order,
            Err(damage) => {
                framing.damage = Some(damage);
                break;
            }
        };
        let mut chunk = ChunkWalk::new(buffer, order, offset, time);
        match walk_chunk(&mut chunk, kind, chunk_bytes, &mut framing) {
            Verdict::NextChunk => {}
            Verdict::Complete => break,
            Verdict::Damaged(damage) => framing.damage = Some(damage),
        }
        maybe_zeroed = chunk.maybe_zeroed();
        time = chunk.time;
        offset += buffer.len() as u64;
    }
    if let Some(Damage::Zeroed(_)) = framing.damage
        && let Some(tag) = maybe_zeroed
    {
        framing.forget(tag);
    }
    Ok(framing)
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

fn walk_chunk(chunk: &mut ChunkWalk, kind: FileKind, chunk_bytes: usize, framing: &mut Framing) -> Verdict {
    let records_before = framing.records;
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
