//! Waiting in collective calls that leave no collective record. Tracers write none for MPI_Init, MPI_Finalize and file
//! operations, some none for communicator creation or non-blocking collectives, and TAU none at all.
//!
//! A process's k-th call of a function is matched with the others' k-th. Where the communicator is not known, only the
//! times can show who belongs together.

use std::collections::BTreeMap;

use model::{Call, CommId, CommKind, FunctionId, LaneId, Process, Tick, Topology, WaitKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::schema::FieldType;
use store::{CollectiveMember, Lane, Site};

use super::polling::Polling;
use super::{Arrival, Detector, Found, InStep, entry_of};
use crate::roles::MpiCall;
use crate::waits::Wait;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Callee {
    /// MPI_Init and MPI_Init_thread match each other.
    Init,
    Finalize,
    Function(FunctionId),
}

/// The calls that are counted together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Series {
    callee: Callee,
    comm: Option<CommId>,
}

#[derive(Clone, Copy)]
struct Member {
    series: Series,
    /// How many calls of the series its process has made before.
    ordinal: usize,
    lane: LaneId,
    call: Call,
}

pub fn find(detector: Detector, found: &mut Found) {
    let processes = &detector.trace.processes.raw;
    let of_processes: Vec<_> = processes.par_iter().map(|process| members_of(detector, process)).collect();
    let mut operations = BTreeMap::<_, Vec<Member>>::new();
    for member in of_processes.into_iter().flatten() {
        operations.entry((member.series, member.ordinal)).or_default().push(member);
    }
    let mut polling = Polling::new(detector);
    for mut members in operations.into_values().filter(|members| members.len() > 1) {
        members.sort_by_key(|member| member.call.span.start);
        let Member { series, lane, call, .. } = members[0];
        let kind = match detector.role_of(lane, call).mpi {
            Some(MpiCall::NonBlockingCollective) => {
                non_blocking(detector, &members, &mut polling, found);
                continue;
            }
            Some(MpiCall::Init) => WaitKind::Init,
            Some(MpiCall::Finalize) => WaitKind::Finalize,
            Some(MpiCall::Creation) => WaitKind::Creation,
            Some(MpiCall::FileCollective) => WaitKind::File,
            _ => WaitKind::Unrecorded,
        };
        if series.comm.is_some() || matches!(series.callee, Callee::Init | Callee::Finalize) {
            synchronise(detector, kind, &members, found);
        } else {
            by_the_times(detector, kind, &members, found);
        }
    }
}

fn members_of(detector: Detector, process: &Process) -> Vec<Member> {
    use MpiCall::{Collective, Creation, FileCollective, Finalize, Init, NonBlockingCollective};
    let trace = detector.trace;
    // A tracer that records a function's collectives leaves them out only where nothing is done.
    let mut recorded = vec![false; trace.functions.len()];
    for members in process.lane_ids().map(|lane| &trace.lanes[lane].collective_members) {
        for index in 0..members.len() {
            let CollectiveMember { begin, operation, .. } = members.at(index);
            if let Some(function) = trace.lanes[begin.lane].calls.function_after(begin.entries) {
                let is_finalize = detector.roles[function].mpi == Some(Finalize) && operation.name() != Some("barrier");
                recorded[function.0 as usize] |= !is_finalize;
            }
        }
    }
    let is_wanted = |function: FunctionId| {
        let mpi = detector.roles[function].mpi;
        matches!(mpi, Some(Collective | NonBlockingCollective | Creation | FileCollective | Init | Finalize))
            && !recorded[function.0 as usize]
    };
    let mut members = Vec::new();
    for lane in process.lane_ids().take_while(|_| !detector.cancel.is_set()) {
        let calls = &trace.lanes[lane].calls;
        let in_mpi = calls.paths_within(|function| detector.roles[function].mpi.is_some());
        let outermost =
            calls.paths.iter().map(|path| path.depth > 0 && is_wanted(path.function) && !in_mpi[path.parent]);
        for call in calls.calls_of_paths(outermost.collect()) {
            let function = calls.paths[call.path].function;
            let series = match detector.roles[function].mpi {
                Some(Init) => Series { callee: Callee::Init, comm: None },
                Some(Finalize) => Series { callee: Callee::Finalize, comm: None },
                _ => Series {
                    callee: Callee::Function(function),
                    comm: comm_of_file(detector, &trace.lanes[lane], call),
                },
            };
            let is_alone =
                series.comm.and_then(|comm| trace.comm(comm)).is_some_and(|comm| comm.kind == CommKind::OwnProcess);
            if !is_alone {
                members.push(Member { series, ordinal: 0, lane, call });
            }
        }
    }
    members.sort_by_key(|member| member.call.span.start);
    let mut counts = FxHashMap::<_, usize>::default();
    for member in &mut members {
        let count = counts.entry(member.series).or_default();
        member.ordinal = *count;
        *count += 1;
    }
    members
}

/// The communicator of the first handle that a record in the call names and that has one.
fn comm_of_file(detector: Detector, lane: &Lane, call: Call) -> Option<CommId> {
    let mut inside =
        lane.records_in(call.span).filter(|found| (call.enter + 1..=call.leave).contains(&found.record.entries));
    inside.find_map(|found| {
        let position = found.record.kind().fields().iter().position(|field| field.field_type == FieldType::Handle)?;
        let handle = *lane.fields_of(found.record).get(position)? as u32;
        detector.trace.memberships.handle_comms.get(&handle).copied()
    })
}

fn synchronise(detector: Detector, kind: WaitKind, members: &[Member], found: &mut Found) {
    let arrival =
        |member: &Member| Arrival { site: entry_of(member.lane, member.call), left: member.call.span.end, waits: true };
    let mut arrivals: Vec<_> = members.iter().map(arrival).collect();
    let comm = members[0].series.comm.unwrap_or(Wait::NO_COMM);
    found.synchronise(kind, comm, &mut arrivals, Tick(0));
    let time = arrivals[arrivals.len() - 1].site.time;
    let has_known_members = comm != Wait::NO_COMM || members.len() == detector.trace.processes.len();
    for member in members.iter().filter(|member| has_known_members && member.call.span.end >= time) {
        found.lane(detector.trace.main_lane_of(member.lane)).in_step.push(InStep { time, comm });
    }
}

/// The last of `members`, which are in order of start, to enter by `time`.
fn last_by(members: &[Member], time: Tick) -> Option<usize> {
    members.partition_point(|member| member.call.span.start <= time).checked_sub(1)
}

/// A call has waited for the last that entered during it, if the two then left at about the same time. Two operations
/// that merely overlap, on different communicators, do not.
fn by_the_times(detector: Detector, kind: WaitKind, members: &[Member], found: &mut Found) {
    let mut by_awaited = BTreeMap::<_, Vec<Member>>::new();
    for (index, member) in members.iter().enumerate() {
        let span = member.call.span;
        let awaited = last_by(members, span.end).filter(|&last| {
            let other = members[last].call.span;
            let apart = other.end.offset_from(span.end).abs();
            span.end.since(other.start).min(apart as u64) <= other.start.since(span.start).max(other.ticks() / 4) / 2
        });
        by_awaited.entry(awaited.unwrap_or(index)).or_default().push(*member);
    }
    for (awaited, mut together) in by_awaited {
        if together.iter().all(|member| member.lane != members[awaited].lane) {
            together.push(members[awaited]);
        }
        if together.len() > 1 {
            synchronise(detector, kind, &together, found);
        }
    }
}

fn non_blocking(detector: Detector, members: &[Member], polling: &mut Polling, found: &mut Found) {
    for member in members {
        let lane = member.lane;
        let Some(completion) = completion_after(detector, lane, member.call) else { continue };
        let Some(last) = last_by(members, completion.span.end).map(|last| members[last]) else { continue };
        let awaited = entry_of(last.lane, last.call);
        if last.lane == lane {
            for other in members
                .iter()
                .take_while(|other| other.lane != lane)
                .filter(|_| last.call.span.start == members[members.len() - 1].call.span.start)
            {
                found.need(lane, completion.span.start, entry_of(other.lane, other.call));
            }
        } else if detector.role_of(lane, completion).is_poll() {
            polling.add_run(Wait::NO_COMM, lane, completion, member.call.leave, awaited, found);
            found.need(lane, completion.span.end, awaited);
        } else {
            found.wait(WaitKind::NonBlocking, Wait::NO_COMM, entry_of(lane, completion), completion.span.end, awaited);
        }
    }
}

/// The call that is taken to complete a non-blocking collective, of those before the next of its function: the first
/// MPI_Wait that completes no receive, or else the first at all, or else the last test.
fn completion_after(detector: Detector, lane: LaneId, start: Call) -> Option<Call> {
    const MOST_WAITS: usize = 64;
    /// Several collectives may be started together and completed together.
    const MOST_STARTS: usize = 16;
    let Lane { calls, receives, .. } = &detector.trace.lanes[lane];
    let function = calls.paths[start.path].function;
    let mut waits = Vec::new();
    let mut last_test = None;
    let mut starts = 0;
    let has_receive_at = |entries| {
        let next = receives.without_partners().partition_point(|end| end.entries < entries);
        receives.get(next).is_some_and(|end| end.entries == entries)
    };
    for enter in (start.leave as usize..calls.ticks().len()).filter(|&entry| calls.is_enter(entry)) {
        let site = Site { time: calls.ticks().at(enter), lane, entries: enter as u32 + 1 };
        if calls.function_after(site.entries) == Some(function) {
            starts += 1;
            if starts == MOST_STARTS || last_test.is_some() || !waits.is_empty() {
                break;
            }
        }
        match detector.role_after(lane, site.entries).and_then(|role| role.mpi) {
            Some(MpiCall::Test) => last_test = Some(enter),
            Some(MpiCall::Wait) if !has_receive_at(site.entries) => {
                return Some(calls.call_entered_at(enter));
            }
            Some(MpiCall::Wait) if waits.len() == MOST_WAITS => break,
            Some(MpiCall::Wait) => waits.push(enter),
            _ => {}
        }
    }
    waits.first().copied().or(last_test).map(|enter| calls.call_entered_at(enter))
}
