//! Plays the recorded dependencies again with some time saved, to see how much sooner the run would end.

mod pieces;
mod playing;
mod savings;

pub(crate) use playing::Cursor;
pub use playing::{Played, Script};
pub use savings::Savings;
