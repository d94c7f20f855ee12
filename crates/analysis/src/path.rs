//! The critical path: backwards from the trace's end, moving at each wait to the lane that was waited for.

use model::{Call, IndexVec, LaneId, MapItems, Span, Tick, Topology};
use store::schema::RecordKind;
use store::{Lane, Record, Trace};

use crate::waits::LaneWaits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub lane: LaneId,
    pub span: Span,
}

enum State {
    BusySince(Tick),
    /// It has nothing to do until another lane gives it work.
    IdleSince(Tick),
}

struct Walk<'a> {
    trace: &'a Trace,
    /// The outermost call that was looked at last.
    outermost: IndexVec<LaneId, Option<Call>>,
}

impl Walk<'_> {
    /// What a lane does just before `time`. A stream, and an OpenMP worker, work only within calls.
    fn state(&mut self, lane: LaneId, time: Tick) -> State {
        let (own, functions) = (&self.trace.lanes[lane], &self.trace.functions);
        let Some(first_event) = own.extent.map(|extent| extent.start).filter(|&start| start < time) else {
            return State::IdleSince(Tick(0));
        };
        let in_teams = || {
            own.count_of(RecordKind::ThreadTeamBegin) > 0
                || own.calls.paths.raw.get(1).is_some_and(|first| functions[first.function].is_openmp())
        };
        if self.trace.main_lane_of(lane) == lane || !(own.location.device.is_some() || in_teams()) {
            return State::BusySince(first_event);
        }
        let entries = own.calls.entries_in(Span::at(time)).start;
        let known = self.outermost[lane].filter(|call| (call.enter + 1..=call.leave).contains(&(entries as u32)));
        self.outermost[lane] = known.or_else(|| own.calls.call_open_after(entries, 1));
        match self.outermost[lane] {
            Some(call) if !functions[own.calls.paths[call.path].function].is_idle() => {
                State::BusySince(call.span.start)
            }
            _ => State::IdleSince(entries.checked_sub(1).map_or(Tick(0), |last| own.calls.ticks()[last])),
        }
    }

    /// The lane that gave this one its work at `time`: the one that forked or created it, or else the main thread.
    fn employer(&self, lane: LaneId, time: Tick) -> LaneId {
        const MOST_LOOKED_AT: usize = 16;
        let records = &self.trace.lanes[lane].records;
        let earlier = records[..records.partition_point(|record| record.span.start <= time)].iter().rev();
        let is_start = |record: &&Record| {
            matches!(record.kind(), RecordKind::ThreadTeamBegin | RecordKind::ThreadBegin) && record.links_threads(lane)
        };
        earlier.take(MOST_LOOKED_AT).find(is_start).map_or(self.trace.main_lane_of(lane), |start| start.partner.lane)
    }
}

pub fn critical_path(trace: &Trace, waits: &IndexVec<LaneId, LaneWaits>) -> Vec<Stretch> {
    let runs_code = |own: &Lane| {
        !own.calls.ticks().is_empty() || own.sends.len() + own.receives.len() + own.collective_members.len() > 0
    };
    let ends = trace
        .lanes
        .iter_enumerated()
        .rev()
        .filter(|(_, own)| runs_code(own))
        .filter_map(|(lane, own)| Some((lane, own.extent?.end)));
    let Some((mut lane, mut time)) = ends.max_by_key(|(_, end)| *end) else { return Vec::new() };
    let (mut walk, mut path) = (Walk { trace, outermost: trace.lanes.map(|_| None) }, Vec::<Stretch>::new());
    let mut last_visits = trace.lanes.map(|_| None);
    loop {
        let (wait, is_cycle) = (waits[lane].last_before(time), last_visits[lane].replace(time) == Some(time));
        let (start, next) = match (wait, walk.state(lane, time)) {
            // Lanes that seem to wait for each other leave a gap in the path.
            (Some(wait), _) if wait.span.end >= time && is_cycle => {
                time = wait.span.start;
                continue;
            }
            _ if is_cycle => break,
            (Some(wait), _) if wait.span.end >= time => (time, wait.cause),
            (wait, State::BusySince(start)) => (wait.map_or(start, |wait| wait.span.end.max(start)), lane),
            (_, State::IdleSince(start)) => {
                let employer = walk.employer(lane, time);
                match waits[employer].last_before(time).filter(|wait| wait.span.end >= time && !wait.kind.is_mpi()) {
                    // The work was handed over before, so the delay is this lane's.
                    Some(wait) => (start.max(wait.span.start), lane),
                    None => (time, employer),
                }
            }
        };
        match path.last_mut() {
            _ if start == time => {}
            Some(last) if last.lane == lane && last.span.start == time => last.span.start = start,
            _ => path.push(Stretch { lane, span: Span { start, end: time } }),
        }
        (lane, time) = (next, start);
    }
    path.reverse();
    path
}
