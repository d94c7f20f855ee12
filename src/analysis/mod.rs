//! Who waits, for whom, and what that adds up to. docs/analysis.md defines each figure. It knows nothing of filters.

mod blame;
mod call_finder;
mod cancel;
mod chains;
mod mpi_waits;
mod path;
pub mod start_up;
pub mod steps;
mod thread_waits;
mod waits;

use rayon::prelude::*;

pub use blame::{Blame, Blamed, Costs};
pub use call_finder::CallFinder;
pub use cancel::Cancel;
pub use path::Stretch;
pub use waits::{LaneWaits, Wait, WaitKind, WaitRef};

use crate::trace::*;

pub struct Analysis {
    pub lanes: IdVec<LaneId, LaneWaits>,
    /// The critical path, in order of time.
    pub path: Vec<Stretch>,
    /// The functions in which some call waits.
    is_waiting_function: IdVec<FunctionId, bool>,
    /// The lane of each wait, with every wait after those that it passes its blame on to.
    order: Vec<LaneId>,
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
        let mut waits: IdVec<LaneId, Vec<Wait>> =
            trace.processes.par_iter().flat_map_iter(of_process).collect::<Vec<_>>().into();
        let meetings = mpi_waits::in_collectives(trace, &mut waits);
        mpi_waits::at_finalize(trace, &mut waits);
        let mut lanes: IdVec<LaneId, LaneWaits> =
            waits.par_iter_mut().map(|own| LaneWaits::new(std::mem::take(own))).collect::<Vec<_>>().into();
        let mut is_waiting_function = trace.functions.map(|_| false);
        for (lane, own) in lanes.pairs() {
            let functions = own.waits.iter().filter_map(|wait| trace.lanes[lane].calls.function_after(wait.entries));
            functions.for_each(|function| is_waiting_function[function] = true);
        }
        let order = chains::link(trace, &mut lanes, &meetings, cancel)?;
        let path = path::critical_path(trace, &lanes);
        (!cancel.is_set()).then_some(Analysis { lanes, path, is_waiting_function, order })
    }

    pub fn wait(&self, id: WaitRef) -> &Wait {
        &self.lanes[id.lane].waits[id.index as usize]
    }

    /// The longest wait of the call itself, and not of its callees.
    pub fn wait_in(&self, trace: &Trace, lane: LaneId, call: Call) -> Option<WaitRef> {
        /// A long call may hold millions of its callees' waits, and this runs on the window's thread.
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
}

#[cfg(test)]
mod tests;
