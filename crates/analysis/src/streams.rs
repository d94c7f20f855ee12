//! When a process's GPU streams work, and what each pause of theirs waits for.

use bytemuck::{Pod, Zeroable};
use model::{FunctionId, IndexVec, LaneCall, LaneId, Process, Span, Tick, Topology};
use store::{Trace, Work};

use crate::roles::Role;
use crate::teams::{Team, employments};

/// A part of a stream's pause. `lane` is the thread that has yet to launch its next work, or the stream that this follows.
/// It is the stream itself for the time that a launch takes to arrive.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Holdup {
    pub span: Span,
    pub lane: LaneId,
    padding: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Launched {
    pub work: Work,
    pub launch: Option<LaneCall>,
}

impl Launched {
    /// Work whose launch is unknown may have been launched at any time.
    pub fn is_launched_by(&self, time: Tick) -> bool {
        self.launch.is_none_or(|launch| launch.call.span.start <= time)
    }
}

pub(crate) struct Stream {
    pub lane: LaneId,
    /// In order of start.
    pub work: Vec<Launched>,
    /// In order of time.
    pub holdups: Vec<Holdup>,
}

#[derive(Default)]
pub(crate) struct Streams {
    /// In order of lane.
    pub all: Vec<Stream>,
    /// The work of all, in order of end.
    finishes: Vec<Launched>,
}

impl Streams {
    pub fn new(trace: &Trace, process: &Process, team: &Team, roles: &IndexVec<FunctionId, Role>) -> Self {
        let mut streams = Streams::default();
        for lane in process.lane_ids().filter(|&lane| trace.location(lane).device.is_some()) {
            let launched = |work: Work| Launched { work, launch: trace.launch_of(work.item) };
            let work: Vec<_> = trace.work_in(lane, trace.clock.run).into_iter().map(launched).collect();
            streams.finishes.extend(&work);
            streams.all.push(Stream { lane, work, holdups: Vec::new() });
        }
        if streams.all.is_empty() {
            return streams;
        }
        streams.finishes.sort_by_key(|launched| launched.work.end.time);
        let employed =
            |lane| employments(trace, lane, team, roles).iter().map(|employment| employment.span.start).collect();
        let hosts = Hosts { first: process.lanes.start, employed_from: process.lane_ids().map(employed).collect() };
        for index in 0..streams.all.len() {
            streams.all[index].holdups = streams.holdups_of(&streams.all[index], &hosts, trace.clock.run.start);
        }
        streams
    }

    pub fn of_lane(&self, lane: LaneId) -> Option<&Stream> {
        self.all.binary_search_by_key(&lane, |stream| stream.lane).ok().map(|index| &self.all[index])
    }

    /// The last `wanted` work that ends in `span`, after its start.
    pub fn last_finish(&self, span: Span, wanted: impl Fn(&Launched) -> bool) -> Option<Work> {
        /// Many threads may each wait through much work that is not theirs.
        const MOST_LOOKED_AT: usize = 4096;
        let ended = &self.finishes[..self.finishes.partition_point(|launched| launched.work.end.time <= span.end)];
        let mut inside =
            ended.iter().rev().take(MOST_LOOKED_AT).take_while(|launched| launched.work.end.time > span.start);
        inside.find(|launched| wanted(launched)).map(|launched| launched.work)
    }

    fn holdups_of(&self, stream: &Stream, hosts: &Hosts, run_start: Tick) -> Vec<Holdup> {
        let mut holdups = Vec::new();
        let mut reached = run_start;
        for &Launched { work, launch } in &stream.work {
            let start = work.start.time;
            let mut hold = |lane, until: Tick| {
                if until > reached {
                    holdups.push(Holdup { span: Span { start: reached, end: until }, lane, padding: 0 });
                    reached = until;
                }
                reached
            };
            if let Some(LaneCall { lane, call }) = launch {
                hold(LaneId(hosts.first), hosts.employed_since(lane, call.span.start).min(start));
                // A copy that blocks is under way long before its call returns.
                let issued = if call.span.end < work.end.time { call.span.end } else { call.span.start };
                let rest = Span { start: hold(lane, issued.min(start)), end: start };
                // No record says which event a stream waits for. That shows where it starts soon after another's earlier work.
                let earlier =
                    self.last_finish(rest, |other| other.launch.is_some() && other.is_launched_by(call.span.start));
                if let Some(other) = earlier.filter(|other| start.since(other.end.time) < rest.ticks() / 2) {
                    hold(other.stream(), other.end.time);
                }
                hold(stream.lane, start);
            }
            reached = reached.max(work.end.time);
        }
        holdups
    }
}

/// When each of a process's lanes is given work.
struct Hosts {
    first: u32,
    employed_from: Vec<Vec<Tick>>,
}

impl Hosts {
    fn employed_since(&self, lane: LaneId, time: Tick) -> Tick {
        let starts = &self.employed_from[(lane.0 - self.first) as usize];
        starts[..starts.partition_point(|&start| start <= time)].last().copied().unwrap_or_default()
    }
}
