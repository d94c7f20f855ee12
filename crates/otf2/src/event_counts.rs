//! Whether the counts of events in an archive's definitions can be believed.

use std::fs::File;
use std::os::unix::fs::FileExt;

use crate::archive::Archive;
use crate::wire::{ByteOrder, HEADER_BYTES};

/// A location, as its own archive knows it.
pub struct Declared {
    pub location: u64,
    pub events: u64,
}

/// The last chunk's header ends with the number of the file's last event.
fn events_in_file(archive: &Archive, location: u64) -> Option<u64> {
    let file = File::open(archive.paths.events(location)).ok()?;
    let last_byte = file.metadata().ok()?.len().checked_sub(1)?;
    let last_chunk = last_byte - last_byte.checked_rem(archive.anchor.event_chunk_bytes as u64)?;
    let mut header = [0; HEADER_BYTES];
    file.read_exact_at(&mut header, last_chunk).ok()?;
    Some(ByteOrder::from_mark(header[1])?.number(&header[HEADER_BYTES - size_of::<u64>()..]))
}

/// EZTrace declares 2, APEX its number of functions, and CASITA the count from before it rewrote the file. Only APEX gives its name,
/// so a nameless producer is believed if at least half of a sample agrees.
pub fn are_reliable(archive: &Archive, declared: &[Declared]) -> bool {
    const SAMPLE: usize = 16;
    let creator = archive.anchor.creator.trim();
    if creator.starts_with("APEX") || creator.starts_with("EZTrace") {
        return false;
    }
    if !creator.is_empty() {
        return true;
    }
    let sample = declared.iter().step_by(declared.len().div_ceil(SAMPLE).max(1));
    let agreeing = sample.clone().filter(|one| events_in_file(archive, one.location) == Some(one.events));
    2 * agreeing.count() >= sample.len()
}
