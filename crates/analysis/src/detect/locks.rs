//! Waiting for a lock or a critical section, until its previous holder releases it.

use std::collections::BTreeMap;

use model::{Call, LaneId, Process, Tick, WaitKind};
use store::schema::{AnyFields, RecordKind, RmaAcquireLock, RmaRequestLock};
use store::{AttributeValue, Record, Site, Trace};

use super::{Detector, Found, entry_of};
use crate::call_finder::CallFinder;
use crate::roles::{Activity, LockCall};
use crate::waits::Wait;

/// From the record that asks for a lock or gets it, to the one that releases it.
#[derive(Clone, Copy)]
struct Hold {
    acquired: Site,
    released: Site,
    is_exclusive: bool,
}

impl Hold {
    fn of(trace: &Trace, lane: LaneId, record: &Record, is_exclusive: bool) -> Hold {
        let entries = record.partner.some().map_or(record.entries, |release| trace.record(release).entries);
        Hold { acquired: record.site(lane), released: Site { time: record.span.end, lane, entries }, is_exclusive }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ThreadLock {
    Recorded { paradigm: Option<u8>, id: u32 },
    AtAddress(u64),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WindowLock {
    window: u32,
    target: u32,
    id: u64,
}

type ThreadLocks = BTreeMap<ThreadLock, Vec<Hold>>;

pub fn find_among_threads(detector: Detector, process: &Process, found: &mut Found) {
    let mut locks = ThreadLocks::new();
    for lane in process.lane_ids() {
        add_recorded_holds(detector.trace, lane, &mut locks);
        add_holds_between_calls(detector, lane, &mut locks);
    }
    let mut finder = CallFinder::new(detector.trace);
    for holds in locks.into_values() {
        let mut turns: Vec<_> = holds.into_iter().map(|hold| Turn::new(detector, hold, &mut finder)).collect();
        turns.sort_by_key(|turn| turn.got);
        let mut previous = turns[0].hold;
        for &Turn { hold, call, got } in &turns[1..] {
            let lane = hold.acquired.lane;
            if let Some(call) =
                call.filter(|call| previous.acquired.lane != lane && previous.released.time > call.span.start)
            {
                found.wait(WaitKind::Lock, Wait::NO_COMM, entry_of(lane, call), got, previous.released);
            }
            // A nested lock's inner holds end before the outer one does.
            if lane != previous.acquired.lane || hold.released.time > previous.released.time {
                previous = hold;
            }
        }
    }
}

/// A thread's hold, with the call that waits for it.
struct Turn {
    hold: Hold,
    call: Option<Call>,
    got: Tick,
}

impl Turn {
    fn new(detector: Detector, hold: Hold, finder: &mut CallFinder) -> Turn {
        // A condition variable's wait takes its mutex again, but is not about the mutex.
        let is_for_lock = |&call: &Call| detector.role_of(hold.acquired.lane, call).activity == Activity::ThreadRuntime;
        let call = finder.call_at(hold.acquired).filter(is_for_lock);
        // EZTrace writes the record when the lock is asked for. A critical section's call also holds the release.
        let returned = call.filter(|call| call.leave < hold.released.entries).map(|call| call.span.end);
        Turn { hold, call, got: returned.unwrap_or(hold.acquired.time) }
    }
}

fn add_recorded_holds(trace: &Trace, lane: LaneId, locks: &mut ThreadLocks) {
    for record in &trace.lanes[lane].records {
        let lock = match trace.lanes[lane].any_fields(record) {
            Some(AnyFields::ThreadAcquireLock(acquire)) => {
                ThreadLock::Recorded { paradigm: Some(acquire.paradigm), id: acquire.lock }
            }
            Some(AnyFields::OmpAcquireLock(acquire)) => ThreadLock::Recorded { paradigm: None, id: acquire.lock },
            _ => continue,
        };
        locks.entry(lock).or_default().push(Hold::of(trace, lane, record, true));
    }
}

/// EZTrace writes no record for a pthread lock, but gives its address as the attribute of each call.
fn add_holds_between_calls(detector: Detector, lane: LaneId, locks: &mut ThreadLocks) {
    let recorded = &detector.trace.lanes[lane];
    let mut held = BTreeMap::<u64, Site>::new();
    for call in detector.calls_of(lane, |role| role.lock.is_some()) {
        let mut attributes = recorded.attributes_at(call.span.start, call.enter);
        let first = attributes.find(|attribute| attribute.kind == RecordKind::Enter);
        let Some(AttributeValue::Unsigned(address)) = first.map(|attribute| attribute.value) else { continue };
        let site = entry_of(lane, call);
        if detector.role_of(lane, call).lock == Some(LockCall::Acquire) {
            held.insert(address, site);
        } else if let Some(acquired) = held.remove(&address) {
            let hold = Hold { acquired, released: site, is_exclusive: true };
            locks.entry(ThreadLock::AtAddress(address)).or_default().push(hold);
        }
    }
}

/// MPI may take a lock as late as the call that releases it, so only the order of the releases is known.
pub fn find_on_windows(detector: Detector, found: &mut Found) {
    const EXCLUSIVE: u8 = 0;
    let trace = detector.trace;
    let mut locks = BTreeMap::<_, Vec<Hold>>::new();
    for (lane, recorded) in trace.lanes.iter_enumerated() {
        for record in recorded.records.iter().filter(|record| record.is_ended != 0) {
            if let Some(
                AnyFields::RmaRequestLock(RmaRequestLock { window, target, lock, lock_type })
                | AnyFields::RmaAcquireLock(RmaAcquireLock { window, target, lock, lock_type }),
            ) = recorded.any_fields(record)
            {
                let holds = locks.entry(WindowLock { window, target, id: lock }).or_default();
                let hold = Hold::of(trace, lane, record, lock_type == EXCLUSIVE);
                // A request and the acquisition that follows it share their release.
                if holds.last().is_none_or(|last| last.released != hold.released) {
                    holds.push(hold);
                }
            }
        }
    }
    let mut finder = CallFinder::new(trace);
    for (lock, mut holds) in locks {
        let comm = trace.windows.get(&lock.window).map_or(Wait::NO_COMM, |window| window.comm);
        holds.sort_by_cached_key(|hold| finder.call_at(hold.released).map_or(hold.released.time, |call| call.span.end));
        let mut previous = None::<Hold>;
        let mut previous_exclusive = None;
        for hold in holds {
            let lane = hold.acquired.lane;
            let conflicting = if hold.is_exclusive { previous } else { previous_exclusive };
            if let Some(Hold { released, .. }) = conflicting.filter(|other| other.released.lane != lane)
                && let Some(call) = blocked_call(detector, hold, released.time)
            {
                found.wait(WaitKind::Lock, comm, entry_of(lane, call), call.span.end, released);
            }
            previous = Some(hold);
            if hold.is_exclusive {
                previous_exclusive = previous;
            }
        }
    }
}

/// The call of MPI or SHMEM that is open at `time`, if it belongs to the hold.
fn blocked_call(detector: Detector, hold: Hold, time: Tick) -> Option<Call> {
    let lane = hold.acquired.lane;
    let calls = &detector.trace.lanes[lane].calls;
    let call = calls.innermost_after(calls.entries_until(time.minus(1)))?;
    let belongs = call.leave >= hold.acquired.entries && call.enter < hold.released.entries;
    (belongs && detector.role_of(lane, call).activity == Activity::Communication).then_some(call)
}
