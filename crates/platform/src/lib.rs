//! What tracelane asks of the operating system: files written whole, folders, priorities and memory.

mod archive_paths;
pub mod folders;
pub mod memory;
pub mod output;
mod priority;

pub use archive_paths::{ArchivePaths, entries, has_extension, starts_like_an_anchor};
pub use priority::run_at;
