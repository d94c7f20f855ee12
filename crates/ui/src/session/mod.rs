//! An open archive: lays out its parts, and carries out what they ask for.

mod acting;
mod layout;
mod opening;
mod saving;
mod sharing;
mod state;

pub use opening::{FirstView, Opened, Origin};
pub use state::Session;
