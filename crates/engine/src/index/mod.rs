//! Indices: a trace and its analysis as a file that later opens map. An index is a cache, and is ignored at the slightest doubt.

pub(crate) mod answers;
mod cache;
mod contents;
mod error;
mod format;
mod hashes;
mod partial;
mod reading;
mod sections;
#[cfg(test)]
mod tests;
mod writing;

pub(crate) use reading::{Mapped, open};
pub(crate) use writing::{build, estimated_bytes};
