//! The waits of a whole trace, and the chains that they form.

use model::{Call, Cancel, FunctionId, IndexVec, LaneId, MapItems, Process, WaitRef};
use rayon::prelude::*;
use store::Trace;

use crate::path::Stretch;
use crate::waits::{LaneWaits, Wait};
use crate::{chains, mpi_waits, path, thread_waits};

pub struct Analysis {
    pub lanes: IndexVec<LaneId, LaneWaits>,
    /// The critical path, in order of time.
    pub path: Vec<Stretch>,
    /// The functions in which some call waits.
    pub(crate) is_waiting_function: IndexVec<FunctionId, bool>,
    /// The lane of each wait, with every wait after those that it passes its blame on to.
    pub(crate) order: Vec<LaneId>,
}

impl Analysis {
    pub fn new(trace: &Trace, cancel: &Cancel) -> Option<Self> {
        let roles = thread_waits::Roles::new(trace);
        let is_probe = Some(mpi_waits::probes(trace)).filter(|is_probe| is_probe.contains(&true));
        let of_process = |process: &Process| {
            let mut waits = vec![Vec::new(); process.lanes.len()];
            let mut add = |lane: LaneId, wait| waits[(lane.0 - process.lanes.start) as usize].push(wait);
            if !cancel.is_set() {
                mpi_waits::for_messages(trace, process, is_probe.as_ref(), &mut add);
                thread_waits::within(trace, process, &roles, &mut add);
            }
            waits
        };
        let mut waits: IndexVec<LaneId, Vec<Wait>> =
            trace.processes.raw.par_iter().flat_map_iter(of_process).collect::<Vec<_>>().into();
        let synchronisations = mpi_waits::in_collectives(trace, &mut waits);
        mpi_waits::at_finalize(trace, &mut waits);
        let mut lanes: IndexVec<LaneId, LaneWaits> =
            waits.raw.par_iter_mut().map(|own| LaneWaits::new(std::mem::take(own))).collect::<Vec<_>>().into();
        let mut is_waiting_function = trace.functions.map(|_| false);
        for (lane, own) in lanes.iter_enumerated() {
            let functions = own.waits.iter().filter_map(|wait| trace.lanes[lane].calls.function_after(wait.entries));
            functions.for_each(|function| is_waiting_function[function] = true);
        }
        let order = chains::link(trace, &mut lanes, &synchronisations, cancel)?;
        let path = path::critical_path(trace, &lanes);
        (!cancel.is_set()).then_some(Analysis { lanes, path, is_waiting_function, order })
    }

    pub fn wait(&self, id: WaitRef) -> &Wait {
        &self.lanes[id.lane].waits[id.index as usize]
    }

    /// The longest wait of the call itself, and not of its callees.
    pub fn wait_in(&self, trace: &Trace, lane: LaneId, call: Call) -> Option<WaitRef> {
        /// A long call may hold millions of its callees' waits, and a selection must come at once.
        const MOST_LOOKED_AT: usize = 1000;
        let is_own = |wait: &Wait| {
            (call.enter + 1..=call.leave).contains(&wait.entries)
                && trace.lanes[lane].calls.stack_after(wait.entries as usize) == call.path
        };
        let own = self.lanes[lane].touching(call.span).take(MOST_LOOKED_AT).filter(|(_, wait)| is_own(wait));
        own.max_by_key(|(_, wait)| wait.span.ticks()).map(|(index, _)| WaitRef { lane, index })
    }

    /// Every wait, each after those that it passes its blame on to.
    fn in_order(&self) -> impl Iterator<Item = WaitRef> {
        let mut done = self.lanes.map(|_| 0);
        self.order.iter().map(move |&lane| {
            done[lane] += 1;
            WaitRef { lane, index: done[lane] - 1 }
        })
    }

    /// The wait that made this one's cause late, if that was more for waiting than for working.
    pub fn upstream(&self, id: WaitRef) -> Option<WaitRef> {
        const MOST_LOOKED_AT: usize = 64;
        let (link, lane) = (&self.lanes[id.lane].links[id.index as usize], self.wait(id).cause);
        let candidates = link.upstream.clone().rev().take(if link.direct < 0.5 { MOST_LOOKED_AT } else { 0 });
        candidates.map(|index| WaitRef { lane, index }).max_by_key(|&id| (self.wait(id).span.ticks(), id))
    }

    /// The wait that this one's cause was in while this one had already begun, if both are for messages.
    pub fn concurrent_upstream(&self, id: WaitRef) -> Option<WaitRef> {
        let (wait, link) = (self.wait(id), &self.lanes[id.lane].links[id.index as usize]);
        let last =
            WaitRef { lane: wait.cause, index: link.upstream.clone().next_back().filter(|_| link.direct < 1.0)? };
        let is_chained = wait.kind.is_for_a_message()
            && self.wait(last).kind.is_for_a_message()
            && self.wait(last).span.end > wait.span.start;
        is_chained.then_some(last)
    }

    /// For each wait, the lane at the head of its chain.
    pub fn origins(&self) -> IndexVec<LaneId, Vec<LaneId>> {
        let mut origins: IndexVec<LaneId, Vec<LaneId>> = self.lanes.map(|own| Vec::with_capacity(own.waits.len()));
        for id in self.in_order() {
            let origin = self
                .upstream(id)
                .map_or(self.wait(id).cause, |upstream| origins[upstream.lane][upstream.index as usize]);
            origins[id.lane].push(origin);
        }
        origins
    }
}
