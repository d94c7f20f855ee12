//! What must come before what: a send before its receive, and some members' entries before others leave a collective.

use model::{CommKind, FunctionId, IndexVec, LaneId, MapItems, ProcessId, RecordRef, Span, Topology};

use crate::{Collective, CollectiveMember, MessageEnd, Site, Trace};

/// A message that has both its ends.
#[derive(Clone, Copy)]
pub struct Delivery {
    pub send: Site,
    pub sender: ProcessId,
    pub receiver: ProcessId,
    pub receive: MessageEnd,
}

impl Delivery {
    /// The time before the receive in which its `lane` may have waited for it.
    pub fn wait(&self, trace: &Trace, lane: LaneId) -> Span {
        let last_entry = (self.receive.entries as usize).checked_sub(1);
        let since = last_entry.map_or(self.receive.time, |entry| trace.lanes[lane].calls.ticks().at(entry));
        Span::between(since, self.receive.time)
    }
}

#[inline]
pub fn delivery(trace: &Trace, lane: LaneId, receive: MessageEnd) -> Option<Delivery> {
    let partner = receive.partner.some()?;
    let sending = &trace.lanes[partner.lane];
    let send = sending.sends.at(partner.index as usize).site(partner.lane);
    Some(Delivery { send, sender: sending.location.process, receiver: trace.lanes[lane].location.process, receive })
}

pub fn deliveries(trace: &Trace, lane: LaneId) -> impl Iterator<Item = Delivery> {
    trace.lanes[lane].receives.iter().filter_map(move |receive| delivery(trace, lane, receive))
}

/// Which way a collective's data goes.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Barrier,
    /// Every member gives and gets the same amount.
    Even,
    /// Whoever gets data gets it from all that give some.
    Uneven,
    FromRoot,
    ToRoot,
}

/// A member of a collective. None that `waits` can leave before all that are awaited have entered.
#[derive(Clone, Copy)]
pub struct Participant {
    pub id: RecordRef,
    pub process: ProcessId,
    pub member: CollectiveMember,
    pub is_awaited: bool,
    pub waits: bool,
}

pub struct CollectiveOrder<'a> {
    trace: &'a Trace,
    /// Tracers record these as plain collectives, yet only neighbours wait for each other.
    is_among_neighbours: IndexVec<FunctionId, bool>,
}

impl<'a> CollectiveOrder<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let is_among_neighbours = trace
            .functions
            .map(|function| function.mpi_operation().is_some_and(|operation| operation.contains("neighbor_")));
        CollectiveOrder { trace, is_among_neighbours }
    }

    fn flow(&self, collective: &Collective) -> Option<Flow> {
        let trace = self.trace;
        let begin = trace.members(collective).next()?.member.begin;
        let function = trace.lanes[begin.lane].calls.function_after(begin.entries);
        if collective.members < 2
            || collective.is_on_window()
            || function.is_some_and(|function| self.is_among_neighbours[function])
            || trace.comm(collective.comm).is_some_and(|comm| comm.kind == CommKind::Inter)
        {
            return None;
        }
        match collective.operation.name()? {
            "barrier" => Some(Flow::Barrier),
            "allreduce" | "allgather" | "alltoall" | "reduce_scatter_block" => Some(Flow::Even),
            "allgatherv" | "reduce_scatter" => Some(Flow::Uneven),
            "bcast" | "scatter" | "scatterv" => Some(Flow::FromRoot),
            "reduce" | "gather" | "gatherv" => Some(Flow::ToRoot),
            _ => None,
        }
    }

    /// In order of rank. There are none where the standard promises no order.
    pub fn participants(&self, collective: &'a Collective) -> impl Iterator<Item = Participant> + Clone + use<'a> {
        let trace = self.trace;
        let flow = self.flow(collective);
        let ids = trace.collectives.member_ids(collective);
        ids.iter().filter_map(move |&id| participant(trace, collective, flow?, id))
    }
}

#[inline(always)]
fn participant(trace: &Trace, collective: &Collective, flow: Flow, id: RecordRef) -> Option<Participant> {
    let member = trace.member(id);
    let process = trace.location(id.lane).process;
    let is_root = process == collective.root;
    let gives = member.sent > 0;
    let gets = member.received > 0;
    let is_awaited = match flow {
        Flow::Barrier => true,
        Flow::Even => gives || gets,
        Flow::Uneven => gives,
        Flow::FromRoot => is_root,
        Flow::ToRoot => !is_root && gives,
    };
    let waits = match flow {
        Flow::Barrier | Flow::Even => is_awaited,
        Flow::Uneven => gets,
        Flow::FromRoot => !is_root && gets,
        Flow::ToRoot => is_root,
    };
    let is_rooted = matches!(flow, Flow::FromRoot | Flow::ToRoot);
    let agrees = member.operation == collective.operation && (!is_rooted || member.root == collective.root);
    (agrees && (is_awaited || waits)).then_some(Participant { id, process, member, is_awaited, waits })
}
