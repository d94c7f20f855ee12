//! An open archive: lays out its parts, and carries out what they ask for.

mod acting;
mod layout;
mod opening;
mod saving;
mod state;

pub use opening::{Opened, Origin, first_view};
pub use state::Session;
