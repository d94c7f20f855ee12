//! Follows one process's requests across its threads, to put its sends, receives and collectives in the order they
//! started.

mod by_request;
mod linker;
mod order;
mod queue;
mod steps;

pub use linker::link;
pub use order::{ProcessOrder, report_unfinished};
