//! Sums over a collective's members, and over collectives.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use model::{Cancelled, CollectiveId, CommId, Span};
use store::{Collective, LaneMember, Operation, Site, Trace};

use super::amount::Longest;
use crate::scope::Scope;

/// What the members of one collective add up to.
pub struct Participation {
    pub sent: u128,
    pub received: u128,
    /// The sum of the members' ticks from begin to end.
    pub ticks: u128,
    /// The member that began last.
    pub last: Site,
}

pub fn participation(trace: &Trace, collective: &Collective) -> Participation {
    let mut all = Participation { sent: 0, received: 0, ticks: 0, last: Site::UNRECORDED };
    for LaneMember { member, .. } in trace.members(collective) {
        all.sent += u128::from(member.sent);
        all.received += u128::from(member.received);
        all.ticks += u128::from(member.span().ticks());
        // Of several at once, the one that the analysis takes.
        if all.last == Site::UNRECORDED || member.begin.time >= all.last.time {
            all.last = member.begin;
        }
    }
    all
}

pub struct CollectiveSum {
    pub operation: Operation,
    pub comm: CommId,
    pub count: u64,
    pub sent: u128,
    pub member_ticks: u128,
    pub longest: Longest<CollectiveId>,
}

/// The collectives that start in `span`, by operation and communicator, the costliest first.
pub fn collective_sums(scope: &Scope, span: Span) -> Result<Vec<CollectiveSum>, Cancelled> {
    let mut sums = BTreeMap::new();
    for (id, collective) in scope.collectives(span) {
        let Collective { operation, comm, .. } = *collective;
        let members = participation(&scope.trace, collective);
        let longest = Longest { ticks: collective.span.ticks(), which: id };
        let empty = CollectiveSum { operation, comm, count: 0, sent: 0, member_ticks: 0, longest };
        let sum = sums.entry((operation, comm)).or_insert(empty);
        sum.count += 1;
        sum.sent += members.sent;
        sum.member_ticks += members.ticks;
        sum.longest = sum.longest.max(longest);
    }
    scope.cancel.check()?;
    let mut sums: Vec<_> = sums.into_values().collect();
    sums.sort_by_key(|sum| Reverse(sum.member_ticks));
    Ok(sums)
}
