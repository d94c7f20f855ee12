//! Where a lost record may have shifted the pairing, so that a contradiction says nothing of clocks.

use model::{CommId, Diagnostic, ProcessId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependencies::{Delivery, Participant};
use crate::Trace;

#[derive(PartialEq, Eq, Hash)]
struct Route {
    sender: ProcessId,
    receiver: ProcessId,
    comm: CommId,
    tag: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Membership {
    process: ProcessId,
    comm: CommId,
}

pub struct Soundness {
    with_leftovers: FxHashSet<Route>,
    short_of_collectives: FxHashSet<Membership>,
}

impl Soundness {
    pub fn new(trace: &Trace) -> Self {
        let occurs = |kind| trace.diagnostics.count(kind) > 0;
        let mut soundness = Soundness { with_leftovers: Default::default(), short_of_collectives: Default::default() };
        if occurs(Diagnostic::UnmatchedSend) || occurs(Diagnostic::UnmatchedReceive) {
            soundness.with_leftovers = routes_with_leftovers(trace);
        }
        if occurs(Diagnostic::CollectiveIncomplete) {
            soundness.short_of_collectives = members_with_too_few(trace);
        }
        // What is lost at a file's end shifts nothing before it.
        let cut: FxHashSet<_> =
            trace.lanes.iter().filter(|lane| lane.incomplete).map(|lane| lane.location.process).collect();
        soundness.with_leftovers.retain(|route| !cut.contains(&route.sender) && !cut.contains(&route.receiver));
        soundness.short_of_collectives.retain(|membership| !cut.contains(&membership.process));
        soundness
    }

    pub fn trusts_message(&self, &Delivery { sender, receiver, receive, .. }: &Delivery) -> bool {
        !self.with_leftovers.contains(&Route { sender, receiver, comm: receive.comm, tag: receive.tag })
    }

    pub fn trusts_member(&self, part: &Participant) -> bool {
        !self.short_of_collectives.contains(&Membership { process: part.process, comm: part.member.comm })
    }
}

fn routes_with_leftovers(trace: &Trace) -> FxHashSet<Route> {
    let mut routes = FxHashSet::default();
    for lane in &trace.lanes {
        let own = lane.location.process;
        for send in lane.sends.iter().filter(|send| send.partner.some().is_none()) {
            routes.insert(Route { sender: own, receiver: send.peer, comm: send.comm, tag: send.tag });
        }
        for receive in lane.unmatched_receives.iter().map(|&index| lane.receives.at(index as usize)) {
            routes.insert(Route { sender: receive.peer, receiver: own, comm: receive.comm, tag: receive.tag });
        }
    }
    routes
}

fn members_with_too_few(trace: &Trace) -> FxHashSet<Membership> {
    let mut joined = FxHashMap::<Membership, u64>::default();
    for lane in &trace.lanes {
        for member in lane.collective_members.iter().filter(|member| !member.is_on_window()) {
            *joined.entry(Membership { process: lane.location.process, comm: member.comm }).or_default() += 1;
        }
    }
    let mut most = FxHashMap::<CommId, u64>::default();
    for (membership, &count) in &joined {
        let most = most.entry(membership.comm).or_default();
        *most = count.max(*most);
    }
    let too_few = joined.into_iter().filter(|(membership, count)| *count < most[&membership.comm]);
    too_few.map(|(membership, _)| membership).collect()
}
