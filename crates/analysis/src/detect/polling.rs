//! Waiting in a run of tests or probes that fail.

use model::{Call, CommId, LaneId, WaitKind};
use rustc_hash::FxHashMap;
use store::Site;

use super::{Detector, Found, entry_of};
use crate::roles::{Activity, MpiCall, Role, records_user_functions};
use crate::waits::Wait;

pub struct Polling<'a> {
    detector: Detector<'a>,
    records_user_functions: FxHashMap<LaneId, bool>,
}

impl<'a> Polling<'a> {
    pub fn new(detector: Detector<'a>) -> Self {
        Polling { detector, records_user_functions: FxHashMap::default() }
    }

    /// The polls that fail after `since` entries and before the call that succeeds, until `awaited` comes.
    pub fn add_run(&mut self, comm: CommId, lane: LaneId, success: Call, since: u32, awaited: Site, found: &mut Found) {
        let detector = self.detector;
        let calls = &detector.trace.lanes[lane].calls;
        let pauses_count = *self
            .records_user_functions
            .entry(lane)
            .or_insert_with(|| records_user_functions(calls, detector.trace, detector.roles));
        let mut add = |start: Site, end| {
            let wait = Wait::new(WaitKind::Polling, start, Site { time: awaited.time.min(end), ..awaited });
            found.lane(lane).waits.extend(wait.map(|wait| wait.on(comm)));
        };
        // The polls are taken last to first. Those with nothing but pauses between them make one wait.
        let mut start = entry_of(lane, success);
        let mut end = success.span.start;
        let mut has_called = false;
        for enter in (since..success.enter).rev().filter(|&entry| calls.is_enter(entry as usize)) {
            let Some(role) = detector.role_after(lane, enter + 1) else { continue };
            if !role.is_poll() {
                if ends_a_run(role) {
                    break;
                }
                has_called |= role.activity != Activity::Communication;
                continue;
            }
            let poll = calls.call_entered_at(enter as usize);
            if has_called || !pauses_count {
                add(start, end);
                end = poll.span.end;
            }
            start = entry_of(lane, poll);
            has_called = false;
        }
        add(start, end);
    }
}

/// A lane that makes a call which may block has stopped polling. One that asks for the time has not.
fn ends_a_run(role: Role) -> bool {
    role.mpi.is_some_and(|call| call != MpiCall::Local) || role.construct.is_some()
}
