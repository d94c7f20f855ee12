//! Finds one thing on the timeline, and tells all that is known of it.

mod causes;
mod details;
mod find;
mod follow;
mod outline;

pub use details::details;
pub use find::find;

#[cfg(test)]
mod tests;
