//! The cost of waiting goes to the delays, up their chains, and at last to the call paths that took longer.

mod blame;
mod comparison;
mod costs;
mod pooling;

pub use blame::{Blamed, Excess, LaneBlame, WorstDelay, blame_by_lane};
pub use comparison::Comparison;
pub use costs::{Cost, CostTally, Costs, Misordering, Weighed};
pub use pooling::least_own_costs;
