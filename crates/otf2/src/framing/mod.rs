//! Walks a file's chunks and records without decoding them, to find how many can safely be read.
//!
//! libotf2 ignores short reads, so on a cut file it replays old events for ever. It also allocates and loops on
//! counts inside records, which are checked here against the record's length.
//!
//! The decoder makes the same checks as it goes, so of its chunks only the rest is walked.

mod chunk;
mod file;
mod items;
mod summary;

pub use chunk::{FileKind, Passed};
pub use file::Chunks;
pub use items::has_room_for_items;
pub use summary::Framing;

#[cfg(test)]
mod tests;
