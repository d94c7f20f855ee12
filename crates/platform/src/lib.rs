//! What tracelane asks of the operating system: files written whole, folders, priorities and memory.

mod archive_paths;
mod cgroup;
pub mod fatal;
pub mod folders;
pub mod frugal;
mod mapping_guard;
pub mod memory;
pub mod output;
pub mod page_cache;
mod priority;
pub mod process;
#[cfg(target_os = "linux")]
pub mod scratch;
mod temporary;

pub use archive_paths::{ArchivePaths, entries, has_extension, starts_like_an_anchor};
pub use mapping_guard::MappingGuard;
pub use priority::run_at;
pub use temporary::TemporaryFolder;
