//! The cost of waiting goes to the delays, up their chains, and at last to the call paths that took longer.

mod amounts;
mod blame;
mod comparison;
mod costs;
mod pooling;

pub use amounts::{Cost, Weighed};
pub use blame::{Blamed, Excess, LaneBlame, WorstDelay, blame_by_lane};
pub use comparison::Comparison;
pub use costs::{CostTally, Costs, Misordering};
pub use pooling::least_own_costs;
