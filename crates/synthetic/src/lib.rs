//! Writes OTF2 archives through libotf2: tracelane's example, and the inputs of its tests.

mod archive;
mod example;
mod writer;

pub use archive::*;
pub use example::example;
