//! A lane's calls: from each entry's tick on, its call stack is open.
//!
//! Every entry opens or closes exactly one call, so an entry is an Enter if its stack is deeper than the one before.

mod checkpoints;
mod depths;
mod entries;
mod nesting;
mod overtaking;
mod paths;
mod stacks;
mod totals;

pub use entries::{Calls, Unlisted};
pub use overtaking::OutOfOrderLeave;
pub use paths::CallPath;
pub use stacks::{Stacks, StacksBuilder};
