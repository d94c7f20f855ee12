//! One picture of the timeline: what it asks, how the answer is painted, and what is at a point of it.

mod calls;
mod communication;
mod counters;
mod critical_path;
mod density;
mod flatten;
mod gaps;
mod hit;
mod hit_box;
mod ink;
mod labels;
mod lanes;
mod markers;
mod marks;
mod picture;
mod request;
mod vector;
mod waiting;

pub use counters::StripScale;
pub use density::DENSITY_HEIGHT;
pub use hit::{CounterProbe, Hit};
pub use hit_box::HitBox;
pub use picture::Picture;
pub use request::{Medium, PictureRequest};
