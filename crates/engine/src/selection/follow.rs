//! The message that leads away from a selection.

use model::{Item, LaneCall, MessageId, RecordRef, Side};
use store::{Message, Trace};

/// Going to the sender from a call means the first message that the call received, and the other way round.
pub fn message_to_follow(trace: &Trace, from: Item, to: Side) -> Option<Message<'_>> {
    let LaneCall { lane, call } = match from {
        Item::Message(id) => return Some(trace.message(id)),
        Item::Call(call) => call,
        Item::Collective(_) | Item::Record(_) | Item::Marker(_) => return None,
    };
    let ends = match to {
        Side::Send => &trace.lanes[lane].receives,
        Side::Receive => &trace.lanes[lane].sends,
    };
    let index = ends.without_partners().partition_point(|end| end.entries <= call.enter);
    let end = ends.get(index).filter(|end| end.entries <= call.leave)?;
    let send = match to {
        Side::Send => end.partner.some()?,
        Side::Receive => RecordRef { lane, index: index as u32 },
    };
    Some(trace.message(MessageId { record: send, side: Side::Send }))
}
