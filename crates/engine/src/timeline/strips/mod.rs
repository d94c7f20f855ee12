//! What fills each bucket of a row: the functions with the most time in it.

mod displayed;
mod sweep;
mod tally;

pub use sweep::{strip, strip_with_shared_cells};
pub use tally::{Class, classes};

#[cfg(test)]
mod tests;
