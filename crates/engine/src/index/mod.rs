//! Indices: a loaded trace as a file that later opens map. An index is a cache, and is ignored at the slightest doubt.

pub(crate) mod answers;
mod cache;
mod error;
mod format;
mod hashes;
mod partial;
mod reading;
#[cfg(test)]
mod tests;
mod writing;

pub(crate) use reading::open;
pub(crate) use writing::build;
