//! Messages, transfers, forks and waits, as links from a moment on one lane to a moment on another.

use analysis::Wait;
use model::query::{Anchor, Link, MOST_LEVELS};
use model::{CommunicationKind, Item, LaneCall, LaneId, LinkKind, MessageId, RecordRef, Side};
use store::schema::RecordKind;
use store::{LaneEnd, Site};

use crate::launches::LaunchLink;
use crate::scope::{Scope, kind_of_message};

/// How many shown calls are open after so many of a lane's entries, up to [`MOST_LEVELS`].
pub fn level_at(scope: &Scope, lane: LaneId, entries: u32) -> u32 {
    let calls = &scope.trace.lanes[lane].calls;
    let open = calls.ancestors(calls.stack_after(entries as usize));
    open.filter(|path| scope.shown.has_function[path.function]).take(MOST_LEVELS as usize).count() as u32
}

pub fn anchor(scope: &Scope, Site { time, lane, entries }: Site) -> Anchor {
    Anchor { lane, level: level_at(scope, lane, entries), time }
}

/// None for an item that joins no two lanes.
pub fn link_of(scope: &Scope, item: Item) -> Option<Link> {
    match item {
        Item::Message(id) => Some(message_link(scope, id)),
        Item::Record(id) => transfer_link(scope, id).or_else(|| thread_link(scope, id)),
        Item::Call(_) | Item::Collective(_) | Item::Marker(_) => None,
    }
}

/// From the lane that a call waited for, at the moment that it came.
pub fn wait_link(scope: &Scope, call: LaneCall, wait: &Wait) -> Link {
    let at_end = |lane, entries| Some(anchor(scope, Site { time: wait.span.end, lane, entries }));
    Link {
        item: Item::Call(call),
        kind: LinkKind::Presumed,
        from: at_end(wait.cause, wait.cause_entries),
        to: at_end(call.lane, wait.entries),
        missing: None,
    }
}

pub fn launch_link(scope: &Scope, launch: LaunchLink) -> Link {
    let [from, to] = [launch.origin(), launch.start].map(|site| Some(anchor(scope, site)));
    Link { item: launch.work, kind: LinkKind::NonBlocking, from, to, missing: None }
}

fn message_link(scope: &Scope, id: MessageId) -> Link {
    let message = scope.trace.message(id);
    let recorded = |side| message.end(side).map(|LaneEnd { lane, end }| anchor(scope, end.site(lane)));
    let missing = [Side::Send, Side::Receive].into_iter().find(|&side| message.end(side).is_none());
    let receiver_lost_completions =
        message.process(Side::Receive).is_some_and(|receiver| scope.trace.processes[receiver].has_unfinished_receives);
    let kind = match kind_of_message(&message) {
        CommunicationKind::BlockingMessage => LinkKind::Blocking,
        CommunicationKind::NonBlockingMessage => LinkKind::NonBlocking,
        _ if missing == Some(Side::Receive) && receiver_lost_completions => LinkKind::Presumed,
        _ => LinkKind::Unmatched,
    };
    let to = match kind {
        LinkKind::Presumed => {
            scope.far_lane(&message.first).map(|lane| Anchor { lane, level: 0, time: message.first.time })
        }
        _ => recorded(Side::Receive),
    };
    Link { item: Item::Message(id), kind, from: recorded(Side::Send), to, missing }
}

fn transfer_link(scope: &Scope, id: RecordRef) -> Option<Link> {
    let transfer = scope.trace.transfer(id)?;
    let record = transfer.record;
    // Only the lane that recorded it has a call around it.
    let at = |lane, time| anchor(scope, Site { time, lane, entries: if lane == id.lane { record.entries } else { 0 } });
    Some(Link {
        item: Item::Record(id),
        kind: LinkKind::Transfer,
        from: transfer.source.map(|lane| at(lane, record.span.start)),
        to: transfer.destination.map(|lane| at(lane, record.span.end)),
        missing: None,
    })
}

fn thread_link(scope: &Scope, id: RecordRef) -> Option<Link> {
    let record = scope.trace.record(id);
    let partner = record.partner.some().filter(|_| record.links_threads(id.lane))?;
    let at = |end: RecordRef| Some(anchor(scope, scope.trace.record(end).site(end.lane)));
    let leads_to_partner = record.kind() == RecordKind::ThreadTeamEnd;
    Some(Link {
        item: Item::Record(id),
        kind: LinkKind::Thread,
        from: at(if leads_to_partner { id } else { partner }),
        to: at(if leads_to_partner { partner } else { id }),
        missing: None,
    })
}
