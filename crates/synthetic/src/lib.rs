//! Writes OTF2 archives through libotf2: tracelane's example, and the inputs of its tests.

mod archive;
mod example;
mod medley;
mod mutation;
mod simulation;
mod tangle;
mod writer;

pub use archive::*;
pub use example::example;
pub use medley::medley;
pub use mutation::mutated;
pub use simulation::Simulation;
pub use tangle::tangle;
