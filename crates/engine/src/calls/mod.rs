//! Single calls: finding them, and how their lengths are spread.

mod lengths;
mod neighbours;
mod scan;
mod search;

pub use lengths::{compare, histogram};
pub use neighbours::{nearest_edge, neighbour};
pub use scan::{CallPosition, wanted_among};
pub use search::{call_at, count, displayed_call, longest, longest_of_path, most_within, next, previous};

#[cfg(test)]
mod tests;
