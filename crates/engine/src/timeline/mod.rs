//! What a picture of the timeline shows, in buckets of time and rows of lanes.

mod collective_rows;
mod communication;
mod critical_path;
mod folding;
mod gaps;
mod levels;
mod mark_shares;
mod other_comms;
mod picture;
mod rows;
mod sampling;
mod strips;
mod waiting;

pub use picture::{PictureInputs, overview, stack_depths, timeline};
pub use sampling::{MpiTimes, is_sampled, scattered};
pub use strips::KeptStrips;

#[cfg(test)]
mod tests;
