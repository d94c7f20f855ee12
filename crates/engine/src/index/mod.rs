//! Indices: a trace and its analysis as a file that later opens map. An index is a cache, and is ignored at the slightest doubt.

pub(crate) mod answers;
mod cache;
mod contents;
mod error;
mod format;
mod hashes;
mod in_use;
mod partial;
mod reading;
mod sections;
#[cfg(test)]
mod tests;
mod together;
mod writing;

pub(crate) use in_use::IndexInUse;
pub(crate) use reading::{Mapped, open};
pub use together::index_together;
pub(crate) use writing::{build, estimated_bytes};
