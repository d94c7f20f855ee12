//! Who waits, for whom, and what that adds up to. docs/analysis.md defines each figure. It knows nothing of filters.

mod analysis;
mod blame;
mod call_finder;
mod chains;
mod logical_time;
mod mpi_waits;
mod path;
pub mod start_up;
#[cfg(test)]
mod tests;
mod thread_waits;
mod waits;

pub use analysis::Analysis;
pub use blame::{Blame, Blamed, Costs};
pub use call_finder::CallFinder;
pub use logical_time::{Act, LogicalTime, StepPlace, Stepped};
pub use path::Stretch;
pub use waits::{LaneWaits, Wait};
