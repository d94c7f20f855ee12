//! Questions about a trace, and their answers. The window and the commands get every number from here.

mod buckets;
pub mod call_tree;
pub mod communication;
pub mod comparison;
pub mod counterparts;
pub mod counters;
pub mod devices;
pub mod efficiency;
pub mod events;
mod filter;
pub mod function;
pub mod io;
pub mod neighbours;
pub mod parse;
pub mod profile;
mod scope;
pub mod strips;
pub mod summary;
pub mod traffic;
pub mod transfers;
pub mod waiting;

pub use buckets::Buckets;
pub use filter::{Filter, Kind};
pub use scope::Scope;

use crate::trace::{Call, CollectiveId, LaneId, MessageId, RecordRef, Site, Span, Trace};

/// One thing on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Call(LaneId, Call),
    Message(MessageId),
    Collective(CollectiveId),
    Record(RecordRef),
    /// An index into the trace's markers.
    Marker(usize),
}

impl Item {
    pub fn span(self, trace: &Trace) -> Span {
        match self {
            Item::Call(_, call) => call.span,
            Item::Message(id) => trace.message(id).span(),
            Item::Collective(id) => trace.collectives.operations[id].span,
            Item::Record(id) => trace.record(id).span,
            Item::Marker(index) => trace.markers[index].span,
        }
    }

    /// The lane to bring on screen for it.
    pub fn lane(self, trace: &Trace) -> Option<LaneId> {
        match self {
            Item::Call(lane, _) => Some(lane),
            Item::Message(MessageId { record, .. }) | Item::Record(record) => Some(record.lane),
            Item::Marker(index) => trace.markers[index].lane,
            Item::Collective(id) => trace.members(&trace.collectives.operations[id]).next().map(|(lane, _)| lane),
        }
    }

    /// The innermost call that is open at a record.
    pub fn call_at(trace: &Trace, site: Site) -> Option<Item> {
        trace.lanes[site.lane].calls.innermost_after(site.entries as usize).map(|call| Item::Call(site.lane, call))
    }
}

#[cfg(test)]
mod tests;
