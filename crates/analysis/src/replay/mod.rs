//! Plays the recorded dependencies again with some time saved, to see how much sooner the run would end.

mod helpers;
mod pieces;
mod playing;
mod savings;

pub use helpers::ReplayHelpers;
pub(crate) use playing::Cursor;
pub use savings::Savings;
