//! One file that tells of a run, for someone who has neither the archive nor tracelane.

mod markup;
mod sections;

pub use sections::{Figures, RunReport};
