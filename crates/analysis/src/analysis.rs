//! The waits of a whole trace, with the delays and dependencies that link them.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use model::{Call, CallPathId, FunctionId, Idx, IndexVec, LaneId, ProcessId, Span, WaitKind, WaitRef};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use store::{Column, Trace};

use crate::call_paths::CallPaths;
use crate::delays::{Delay, PeriodOrder, Synchronisations};
use crate::dependencies::Dependency;
use crate::roles::{Role, records_user_functions};
use crate::span_sums::SpanSums;
use crate::streams::Holdup;
use crate::teams::Team;
use crate::traffic::PathTraffic;
use crate::waits::{LaneWaits, Wait};

#[derive(Serialize, Deserialize)]
pub struct Analysis {
    pub lanes: IndexVec<LaneId, LaneAnalysis>,
    pub teams: IndexVec<ProcessId, Team>,
    pub roles: IndexVec<FunctionId, Role>,
    pub call_paths: CallPaths,
    /// The critical path, in order of time.
    pub path: Column<Stretch>,
    pub(crate) synchronisations: Synchronisations,
    /// In order of time. There is at least one.
    pub(crate) periods: Vec<PeriodOrder>,
}

#[derive(Serialize, Deserialize)]
pub struct LaneAnalysis {
    pub waits: LaneWaits,
    /// The ticks in which a stream, or a thread other than the main one, has no work: between parallel regions, or outside its life.
    pub idle: SpanSums,
    /// What a stream's pauses wait for, as far as its launches are known.
    pub(crate) holdups: Column<Holdup>,
    pub traffic: FxHashMap<CallPathId, PathTraffic>,
    pub(crate) delays: Column<Delay>,
    pub(crate) dependencies: Column<Dependency>,
    /// Made when a long span is first profiled.
    #[serde(skip)]
    pub(crate) waiting_by_path: OnceLock<Vec<PathWaiting>>,
}

/// The waiting of one call path on one lane.
pub(crate) struct PathWaiting {
    pub path: CallPathId,
    /// Indices of the waits that have time in it.
    pub waits: Vec<u32>,
    /// The ticks of those before each, and of all.
    pub totals: Vec<f64>,
}

/// A part of the critical path.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Stretch {
    pub span: Span,
    pub lane: LaneId,
    padding: u32,
}

impl Stretch {
    pub fn new(lane: LaneId, span: Span) -> Self {
        Stretch { span, lane, padding: 0 }
    }
}

impl Analysis {
    #[inline]
    pub fn wait(&self, id: WaitRef) -> &Wait {
        &self.lanes[id.lane].waits.all[id.index as usize]
    }

    pub fn records_user_functions(&self, trace: &Trace, lane: LaneId) -> bool {
        records_user_functions(&trace.lanes[lane].calls, trace, &self.roles)
    }

    /// A number for each function, and for the two paths that have none.
    #[inline]
    pub(crate) fn function_slot(&self, path: CallPathId) -> usize {
        self.call_paths.nodes[path].function.map_or(path.index(), |function| function.index() + 2)
    }

    pub(crate) fn function_slots(&self) -> usize {
        self.roles.len() + 2
    }

    /// The longest wait of the call itself, and not of its callees. Each poll of a run has the run's.
    pub fn wait_in(&self, trace: &Trace, lane: LaneId, call: Call) -> Option<WaitRef> {
        /// A long call may hold millions of its callees' waits, and a selection must come at once.
        const MOST_LOOKED_AT: usize = 1000;
        let calls = &trace.lanes[lane].calls;
        let is_poll = self.roles[calls.paths[call.path].function].is_poll();
        let is_of_call = |wait: &Wait| {
            let is_inside = (call.enter + 1..=call.leave).contains(&wait.entries);
            (is_inside && calls.stack_after(wait.entries as usize) == call.path)
                || (is_poll && wait.kind() == WaitKind::Polling)
        };
        let waits =
            self.lanes[lane].waits.touching(call.span).take(MOST_LOOKED_AT).filter(|(_, wait)| is_of_call(wait));
        waits.max_by_key(|(_, wait)| wait.span.ticks()).map(|(index, _)| WaitRef { lane, index })
    }

    /// The delay of the lane that ended a wait, against that wait.
    pub fn delay_behind(&self, id: WaitRef) -> Delay {
        let wait = self.wait(id);
        let delays = &self.lanes[wait.cause].delays;
        if !wait.is_shared() {
            return delays[wait.link as usize];
        }
        let last = self.synchronisations.members[self.synchronisations.members_of(wait.link).end - 1];
        let mut delay = self.lanes[last.lane].delays[last.delay as usize];
        delay.span.start = delay.span.start.min(wait.span.start);
        Delay { reference: id, ..delay }
    }

    /// The wait that made this one's cause late, if that was more for waiting than for working.
    pub fn upstream(&self, id: WaitRef) -> Option<WaitRef> {
        const MOST_LOOKED_AT: usize = 64;
        let delay = self.delay_behind(id);
        let lane = self.wait(id).cause;
        let candidates = delay.upstream().rev().take(if delay.direct < 0.5 { MOST_LOOKED_AT } else { 0 });
        candidates.map(|index| WaitRef { lane, index }).max_by_key(|&id| (self.wait(id).span.ticks(), id))
    }
}
