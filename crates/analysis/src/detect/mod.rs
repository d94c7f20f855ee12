//! Finds the waits and the dependencies, by the rules in docs/analysis.md.
//!
//! Those for messages, threads and devices follow from one process's columns and its messages' partners. Those of an
//! operation that several processes join follow from its members' times alone.

mod barriers;
mod collectives;
mod devices;
mod epochs;
mod found;
mod locks;
mod messages;
mod polling;
mod threads;
mod unrecorded;
mod wrong_order;

use model::{Call, Cancel, FunctionId, IndexVec, LaneId, Process};
use rayon::prelude::*;
use store::{Job, Site, Trace};

use crate::roles::Role;
use crate::streams::Streams;
use crate::teams::Team;
pub(crate) use found::{Arrival, Found, InStep, LaneFound};

/// What every detector looks at.
#[derive(Clone, Copy)]
pub(crate) struct Detector<'a> {
    pub trace: &'a Trace,
    pub roles: &'a IndexVec<FunctionId, Role>,
    pub cancel: &'a Cancel,
}

impl<'a> Detector<'a> {
    pub fn within_process(self, process: &Process, team: &Team, streams: &Streams) -> Found {
        let mut found = Found::for_lanes(process.lanes.clone());
        if self.cancel.is_set() {
            return found;
        }
        messages::find(self, process, &mut found);
        if process.lanes.len() > 1 {
            barriers::find(self, process, team, &mut found);
            locks::find_among_threads(self, process, &mut found);
            threads::find(self, process, team, &mut found);
            devices::find(self, process, streams, &mut found);
        }
        found
    }

    /// In parts, which each have all lanes. Each rank of a `job` gets a run of them.
    pub fn among_processes(self, job: Option<&Job>) -> Vec<Found> {
        let mut parts: Vec<_> = collectives::parts(self.trace).map(Some).collect();
        parts.push(None);
        let of_part = |&operations: &Option<_>| {
            let mut found = Found::for_lanes(0..self.trace.lanes.len() as u32);
            match operations {
                Some(operations) => collectives::find(self, operations, &mut found),
                None => self.find_without_collective_records(&mut found),
            }
            found
        };
        parts[job.map_or(0..parts.len(), |job| job.part_of(parts.len()))]
            .par_iter()
            .with_max_len(1)
            .map(of_part)
            .collect()
    }

    fn find_without_collective_records(self, found: &mut Found) {
        unrecorded::find(self, found);
        if !self.trace.windows.is_empty() {
            epochs::find(self, found);
            locks::find_on_windows(self, found);
        }
    }

    /// Of the innermost call that is open after so many of a lane's entries.
    #[inline]
    fn role_after(self, lane: LaneId, entries: u32) -> Option<Role> {
        self.trace.lanes[lane].calls.function_after(entries).map(|function| self.roles[function])
    }

    #[inline]
    fn role_of(self, lane: LaneId, call: Call) -> Role {
        self.roles[self.trace.lanes[lane].calls.paths[call.path].function]
    }

    /// A lane's calls of the functions with a `wanted` role. A lane without any is not scanned.
    fn calls_of(self, lane: LaneId, wanted: impl Fn(Role) -> bool) -> impl DoubleEndedIterator<Item = Call> {
        let calls = &self.trace.lanes[lane].calls;
        let paths = calls.paths_of(|function| wanted(self.roles[function]));
        calls.calls_of_paths(paths)
    }
}

/// The moment just after a call's Enter.
#[inline]
fn entry_of(lane: LaneId, call: Call) -> Site {
    Site { time: call.span.start, lane, entries: call.enter + 1 }
}
