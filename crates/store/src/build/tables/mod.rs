//! The things that a reader declares under its ids, and that events refer to.

mod comms;
mod contexts;
mod counters;
mod functions;

pub use comms::{CommDeclaration, CommTable, Peer, RankGroup};
pub(super) use comms::{CommUsage, Peers};
pub use contexts::ContextTable;
pub(super) use contexts::Frame;
pub use counters::{CounterTable, MetricDeclaration, MetricMember};
pub(super) use functions::Callee;
pub use functions::{FunctionTable, undefined_region_name};
