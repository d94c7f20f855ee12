//! The cost of waiting goes to the delays, up their chains, and at last to the call paths that took longer.

mod blame;
mod comparison;
mod costs;
mod pooling;

pub use blame::{Blamed, Excess, LaneDelays, WorstDelay};
pub use comparison::Comparison;
pub use costs::{Cost, Costs, Misordering, Weighed};
