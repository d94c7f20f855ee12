//! Two runs side by side, by function or by call path.

mod changes;
mod reasons;
mod times;

pub use changes::{Change, Changes};
pub use times::run_times;
