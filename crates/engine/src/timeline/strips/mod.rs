//! What fills each bucket of a row: the functions with the most time in it.

mod changes;
mod displayed;
mod kept;
mod sweep;
mod tally;

pub use displayed::WeightedLane;
pub use kept::{KeptStrips, Strip, StripKey, Strips};
pub use sweep::{is_dense, strip};
pub use tally::{Class, classes};

#[cfg(test)]
mod tests;
