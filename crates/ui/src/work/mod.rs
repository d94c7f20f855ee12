//! Work that runs off the window's thread.

mod computed;
mod connection;
mod jobs;
mod latest;
mod outage;

pub use computed::Computed;
pub use connection::Connection;
pub use jobs::{Job, Jobs, panic_text};
pub use latest::{Answered, Latest, Superseded, Task};
pub use outage::Outage;
