//! Waiting at OpenMP barriers. A thread waits there whenever it runs no task.

use model::{Call, CommId, LaneId, Process, Span, Tick, WaitKind};
use store::schema::{RecordKind, ThreadTeamBegin};
use store::{Calls, Record, Site, Trace};

use super::{Arrival, Detector, Found};
use crate::roles::Construct;
use crate::teams::Team;
use crate::waits::Wait;

/// A thread's call of a barrier.
struct Visit {
    team: Option<CommId>,
    lane: LaneId,
    call: Call,
    /// When the thread joined the team, or left the barrier before.
    since: Tick,
}

/// A stretch in which a call is the innermost.
pub struct Pause {
    pub start: Site,
    pub end: Tick,
}

pub fn pauses_in(calls: &Calls, lane: LaneId, call: Call) -> impl Iterator<Item = Pause> {
    let entries =
        (call.enter + 1..=call.leave).filter(move |&entries| calls.stack_after(entries as usize) == call.path);
    entries.map(move |entries| Pause {
        start: Site { time: calls.ticks().at(entries as usize - 1), lane, entries },
        end: calls.ticks().at(entries as usize),
    })
}

/// No thread leaves a barrier before all have come, so a team's calls that overlap are one barrier.
pub fn find(detector: Detector, process: &Process, team: &Team, found: &mut Found) {
    let mut all: Vec<_> = process.lane_ids().flat_map(|lane| visits(detector, lane, team)).collect();
    all.sort_by_key(|visit| (visit.team, visit.call.span.start));
    let mut rest = all.as_slice();
    // For each thread, how many visits were left when it was last taken into a barrier.
    let mut last_taken = vec![usize::MAX; process.lanes.len()];
    while let Some(first) = rest.first() {
        let mut first_leave = first.call.span.end;
        let belongs = |visit: &&Visit| {
            first_leave = first_leave.min(visit.call.span.end);
            let taken = &mut last_taken[(visit.lane.0 - process.lanes.start) as usize];
            let is_new = std::mem::replace(taken, rest.len()) != rest.len();
            is_new && visit.team == first.team && visit.call.span.start <= first_leave
        };
        let (members, later) = rest.split_at(rest.iter().take_while(belongs).count());
        add_barrier(detector.trace, members, found);
        rest = later;
    }
}

fn visits(detector: Detector, lane: LaneId, team: &Team) -> Vec<Visit> {
    let recorded = &detector.trace.lanes[lane];
    let is_worker = team.workers.binary_search(&lane).is_ok();
    let mut later_teams =
        recorded.records.iter().filter(|record| record.kind() == RecordKind::ThreadTeamBegin).peekable();
    let mut open_teams = Vec::<&Record>::new();
    let mut region = None::<Call>;
    let mut left = Tick(0);
    let mut visits = Vec::new();
    for call in detector.calls_of(lane, |role| role.construct == Some(Construct::Barrier)) {
        open_teams.extend(std::iter::from_fn(|| later_teams.next_if(|team| team.entries <= call.enter)));
        while open_teams.pop_if(|team| team.span.end < call.span.end).is_some() {}
        if is_worker && open_teams.is_empty() && region.is_none_or(|region| region.leave < call.enter) {
            region = recorded.calls.call_open_after(call.enter as usize, 1);
        }
        let joined = open_teams.last().map(|team| team.span).or(region.map(|region| region.span));
        visits.push(Visit {
            team: open_teams
                .last()
                .filter(|_| !team.outstays_regions)
                .and_then(|team| recorded.fields_as::<ThreadTeamBegin>(team))
                .map(|begin| begin.team),
            lane,
            call,
            since: joined.map(|joined| joined.start.max(left)).unwrap_or(Tick(u64::MAX)),
        });
        left = call.span.end;
    }
    visits
}

/// A thread has arrived for good when it has run its last task there.
fn add_barrier(trace: &Trace, members: &[Visit], found: &mut Found) {
    let mut arrivals = Vec::with_capacity(members.len());
    let mut between_tasks = Vec::new();
    for &Visit { lane, call, .. } in members {
        between_tasks.extend(pauses_in(&trace.lanes[lane].calls, lane, call));
        if let Some(last) = between_tasks.pop_if(|pause| pause.start.lane == lane) {
            arrivals.push(Arrival { site: last.start, left: last.end, waits: true });
        }
    }
    // From the first thread's start, so that one which starts late is not taken to work longer.
    let since = members.iter().map(|member| member.since).min().filter(|&since| since != Tick(u64::MAX));
    found.synchronise(WaitKind::OmpBarrier, Wait::NO_COMM, &mut arrivals, since.unwrap_or_default());
    for pause in between_tasks {
        let other_member =
            || arrivals.iter().rev().map(|arrival| arrival.site.lane).find(|&lane| lane != pause.start.lane);
        if let Some(cause) = creator_of_next_task(trace, &pause).or_else(other_member) {
            let entries = trace.lanes[cause].calls.entries_until(pause.end) as u32;
            let awaited = Site { time: pause.end, lane: cause, entries };
            found.wait(WaitKind::OmpBarrier, Wait::NO_COMM, pause.start, pause.end, awaited);
        }
    }
}

/// The other thread that created the task which ends a pause.
fn creator_of_next_task(trace: &Trace, pause: &Pause) -> Option<LaneId> {
    let lane = pause.start.lane;
    let records = trace.lanes[lane].records_in(Span { start: pause.start.time, end: pause.end });
    let switches =
        records.filter(|found| matches!(found.record.kind(), RecordKind::ThreadTaskSwitch | RecordKind::OmpTaskSwitch));
    switches.last()?.record.partner.some().map(|creation| creation.lane).filter(|&creator| creator != lane)
}
