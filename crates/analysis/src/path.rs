//! The critical path: backwards from the trace's end, moving at each wait to the lane that was waited for.

use model::{Call, IndexVec, LaneId, MapItems, ProcessId, Span, Tick, Topology};
use store::schema::RecordKind;
use store::{Lane, Record, Trace};

use crate::analysis::{LaneAnalysis, Stretch};
use crate::teams::Team;

enum State {
    BusySince(Tick),
    /// It has nothing to do until another lane gives it work.
    IdleSince(Tick),
}

/// Where the walk stands.
#[derive(Clone, Copy)]
struct Position {
    lane: LaneId,
    time: Tick,
}

struct Walk<'a> {
    trace: &'a Trace,
    lanes: &'a IndexVec<LaneId, LaneAnalysis>,
    teams: &'a IndexVec<ProcessId, Team>,
    /// The outermost call that was looked at last.
    outermost: IndexVec<LaneId, Option<Call>>,
}

pub(crate) fn critical_path(
    trace: &Trace,
    lanes: &IndexVec<LaneId, LaneAnalysis>,
    teams: &IndexVec<ProcessId, Team>,
) -> Vec<Stretch> {
    let Some(mut position) = last_event(trace) else { return Vec::new() };
    let mut walk = Walk { trace, lanes, teams, outermost: trace.lanes.map(|_| None) };
    let mut path = Vec::<Stretch>::new();
    let mut last_visits = trace.lanes.map(|_| None);
    loop {
        let Position { lane, time } = position;
        if last_visits[lane].replace(time) == Some(time) {
            // Lanes that seem to wait for each other leave a gap in the path.
            let Some(wait) = lanes[lane].waits.last_before(time).filter(|wait| wait.span.end >= time) else { break };
            position.time = wait.span.start;
            continue;
        }
        position = walk.step_back(position);
        match path.last_mut() {
            _ if position.time == time => {}
            Some(last) if last.lane == lane && last.span.start == time => last.span.start = position.time,
            _ => path.push(Stretch::new(lane, Span { start: position.time, end: time })),
        }
    }
    path.reverse();
    path
}

/// Of a lane that runs code.
fn last_event(trace: &Trace) -> Option<Position> {
    let runs_code = |lane: &Lane| {
        !lane.calls.ticks().is_empty() || lane.sends.len() + lane.receives.len() + lane.collective_members.len() > 0
    };
    let running = trace.lanes.iter_enumerated().rev().filter(|(_, lane)| runs_code(lane));
    running
        .filter_map(|(lane, recorded)| Some(Position { lane, time: recorded.extent?.end }))
        .max_by_key(|end| end.time)
}

impl Walk<'_> {
    /// Either back along the lane, or over to another at the same time.
    fn step_back(&mut self, position: Position) -> Position {
        let Position { lane, time } = position;
        let wait = self.lanes[lane].waits.last_before(time);
        if let Some(wait) = wait.filter(|wait| wait.span.end >= time) {
            return Position { lane: wait.cause, time };
        }
        match self.state(position) {
            State::BusySince(start) => Position { lane, time: wait.map_or(start, |wait| wait.span.end.max(start)) },
            State::IdleSince(start) => {
                let holdups = &self.lanes[lane].holdups;
                let later = &holdups[holdups.partition_point(|holdup| holdup.span.end < time)..];
                if let Some(holdup) = later.first().filter(|holdup| holdup.span.start < time) {
                    return Position {
                        lane: holdup.lane,
                        time: if holdup.lane == lane { holdup.span.start } else { time },
                    };
                }
                let employer = self.employer(position);
                let waiting = self.lanes[employer].waits.last_before(time);
                match waiting.filter(|wait| wait.span.end >= time && !wait.kind().is_among_ranks()) {
                    // The work was handed over before, so the delay is this lane's.
                    Some(wait) => Position { lane, time: start.max(wait.span.start) },
                    None => Position { lane: employer, time },
                }
            }
        }
    }

    /// What a lane does just before a time. An OpenMP worker works only within calls.
    fn state(&mut self, Position { lane, time }: Position) -> State {
        let Lane { extent, calls, location, .. } = &self.trace.lanes[lane];
        let Some(first_event) = extent.map(|extent| extent.start).filter(|&start| start < time) else {
            return State::IdleSince(Tick(0));
        };
        let is_worker = self.teams[location.process].workers.binary_search(&lane).is_ok();
        if self.trace.main_lane_of(lane) == lane {
            return State::BusySince(first_event);
        }
        if !is_worker || self.teams[location.process].is_outstayed_by(lane) {
            return match self.lanes[lane].idle.last_before(time) {
                Some(idle) if idle.end >= time => State::IdleSince(idle.start),
                idle => State::BusySince(idle.map_or(first_event, |idle| idle.end)),
            };
        }
        let entries = calls.entries_in(Span::at(time)).start;
        let known = self.outermost[lane].filter(|call| (call.enter + 1..=call.leave).contains(&(entries as u32)));
        self.outermost[lane] = known.or_else(|| calls.call_open_after(entries, 1));
        match self.outermost[lane] {
            Some(call) if !self.trace.functions[calls.paths[call.path].function].is_idle() => {
                State::BusySince(call.span.start)
            }
            _ => State::IdleSince(entries.checked_sub(1).map_or(Tick(0), |last| calls.ticks().at(last))),
        }
    }

    /// The lane that gave this one its work: the one that forked or created it, or else the main thread.
    fn employer(&self, Position { lane, time }: Position) -> LaneId {
        const MOST_LOOKED_AT: usize = 16;
        let records = &self.trace.lanes[lane].records;
        let earlier = records[..records.partition_point(|record| record.span.start <= time)].iter().rev();
        let is_start = |record: &&Record| {
            matches!(record.kind(), RecordKind::ThreadTeamBegin | RecordKind::ThreadBegin) && record.links_threads(lane)
        };
        earlier.take(MOST_LOOKED_AT).find(is_start).map_or(self.trace.main_lane_of(lane), |start| start.partner.lane)
    }
}
