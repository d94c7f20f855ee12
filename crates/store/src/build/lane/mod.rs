//! Turns one lane's events into its columns.

mod builder;
mod calls;
mod communication;
mod forecast;
mod interruptions;
mod meter;
mod overlap;
mod paths;
mod pending;
mod samples;

pub use builder::LaneBuilder;
pub use forecast::Forecast;
pub use pending::PendingLane;
