//! Questions about a trace, and their answers. The window and the commands get every number from here.

pub mod call_tree;
pub mod communication;
pub mod function;
pub mod parse;
pub mod profile;
mod scope;
pub mod strips;
pub mod summary;
pub mod traffic;

pub use scope::{Filter, Kind, Scope};

use crate::trace::{Call, CollectiveId, LaneId, MessageId};

/// One thing on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Call(LaneId, Call),
    Message(MessageId),
    Collective(CollectiveId),
}

#[cfg(test)]
mod tests;
