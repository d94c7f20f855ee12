//! Who waits, for whom, and what that adds up to. docs/analysis.md defines each figure. It knows nothing of filters.

mod analysis;
mod backward;
mod build;
mod call_finder;
mod call_paths;
mod causes;
mod delays;
mod dependencies;
mod detect;
mod detected;
mod logical_time;
mod path;
mod profile;
mod replay;
mod roles;
mod span_sums;
pub mod start_up;
mod streams;
mod teams;
#[cfg(test)]
mod tests;
mod together;
mod traffic;
mod waits;

pub use analysis::{Analysis, LaneAnalysis, Stretch};
pub use call_finder::CallFinder;
pub use call_paths::{CallPathNode, CallPaths};
pub use causes::{
    Blamed, Comparison, Cost, CostTally, Costs, Excess, LaneBlame, Misordering, Weighed, WorstDelay, blame_by_lane,
    least_own_costs,
};
pub use delays::Delay;
pub use logical_time::{Act, LogicalTime, StepPlace, Stepped};
pub use profile::{Profile, flushes};
pub use replay::{Played, Savings, Script};
pub use roles::{Activity, Construct, MpiCall, Role};
pub use span_sums::SpanSums;
pub use teams::Team;
pub use traffic::PathTraffic;
pub use waits::{LaneWaits, Wait};
