//! Walks a file's chunks and records without decoding them, to find how many can safely be read.
//!
//! libotf2 ignores short reads, so on a cut file it replays old events for ever. It also allocates and loops on
//! counts inside records, which are checked here against the record's length.

mod chunk;
mod file;
mod summary;

pub use chunk::FileKind;
pub use file::Chunks;
pub use summary::Framing;

#[cfg(test)]
mod tests;
