//! Counters as they are plotted and derived.

mod formula;
mod registry;
mod series;

pub use registry::Tracks;
pub use series::{TrackSeries, synchronous};
