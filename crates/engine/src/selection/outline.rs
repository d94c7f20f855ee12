//! Where a selection is on the timeline.

use model::Item;
use model::query::{MemberSpan, Outline};
use store::{LaneMember, Site};

use crate::launches::launches_of;
use crate::links::{anchor, launch_link, level_at, link_of, wait_link};
use crate::scope::Scope;

pub fn outline(scope: &Scope, item: Item) -> Outline {
    /// A graph may start thousands of kernels.
    const MOST_LAUNCHES: usize = 16;
    match item {
        Item::Call(selected) => Outline::Call {
            level: level_at(scope, selected.lane, selected.call.enter + 1),
            awaited: scope.wait_in(selected.lane, selected.call).map(|(_, wait)| wait_link(scope, selected, wait)),
            launches: launches_of(&scope.trace, item)
                .take(MOST_LAUNCHES)
                .map(|launch| launch_link(scope, launch))
                .collect(),
        },
        Item::Collective(id) => {
            let collective = &scope.trace.collectives.operations[id];
            let member_span = |LaneMember { lane, member }| MemberSpan {
                end: anchor(scope, Site { time: member.end, lane, entries: member.end_entries }),
                span: member.span(),
            };
            let members = scope.trace.members(collective).map(member_span).collect();
            Outline::Collective { is_blocking: collective.is_blocking(), members }
        }
        Item::Message(_) | Item::Record(_) | Item::Marker(_) => {
            link_of(scope, item).map_or(Outline::Span, Outline::Link)
        }
    }
}
