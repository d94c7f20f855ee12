//! From a reader's definitions and events to a [`Trace`](crate::Trace). What does not fit is counted in its
//! diagnostics, and kept.
//!
//! A reader of any format fills in [`Definitions`], implements [`EventSource`] and calls [`build`].

mod assembly;
mod batches;
mod budget;
mod built_lane;
mod channels;
mod clocks;
mod collectives;
mod context;
mod definitions;
mod error;
mod event;
mod grouped;
mod lane;
mod launches;
mod matching;
mod record_links;
mod request_log;
mod requests;
mod share;
mod source;
mod tables;

pub use assembly::{Options, build};
pub use built_lane::BuiltLane;
pub use clocks::correct_clocks;
pub use definitions::Definitions;
pub use error::{BuildError, PastLimit};
pub use event::{CallEvent, CallRun, CollectivePart, Envelope, Event, EventAttribute, Root};
pub use lane::{Forecast, LaneBuilder, PendingLane};
pub use source::{EventSource, LaneReader};
pub use tables::{
    CommDeclaration, CommTable, ContextTable, CounterTable, FunctionTable, MetricDeclaration, MetricMember, Peer,
    RankGroup, undefined_region_name,
};

#[cfg(test)]
mod tests;
