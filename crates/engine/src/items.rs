//! Where the things on the timeline are.

use model::{Item, LaneCall, LaneId, MessageId, Span};
use store::Trace;

pub fn span_of(trace: &Trace, item: Item) -> Span {
    match item {
        Item::Call(LaneCall { call, .. }) => call.span,
        Item::Message(id) => trace.message(id).span(),
        Item::Collective(id) => trace.collectives.operations[id].span,
        Item::Record(id) => trace.record(id).span,
        Item::Marker(index) => trace.markers[index].span,
    }
}

/// The lane to bring on screen for it.
pub fn lane_of(trace: &Trace, item: Item) -> Option<LaneId> {
    match item {
        Item::Call(LaneCall { lane, .. }) => Some(lane),
        Item::Message(MessageId { record, .. }) | Item::Record(record) => Some(record.lane),
        Item::Marker(index) => trace.markers[index].lane,
        Item::Collective(id) => trace.members(&trace.collectives.operations[id]).next().map(|first| first.lane),
    }
}
