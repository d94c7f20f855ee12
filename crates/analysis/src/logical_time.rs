//! Logical time: each send, receive and collective gets the earliest step that its causes allow.

use model::{Cancel, CollectiveId, IndexVec, LaneId, MapItems, RecordRef, Tick};
use rayon::prelude::*;
use store::{Blocker, Causal, CollectiveMember, Lane, LaneMember, Trace, in_causal_order};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    /// An index into the lane's sends.
    Send(u32),
    Receive(u32),
    Collective(CollectiveId),
}

#[derive(Clone, Copy, Debug)]
pub struct Stepped {
    pub act: Act,
    pub step: u32,
    /// When it is sent, received or begun.
    pub time: Tick,
}

#[derive(Clone, Copy, Debug)]
pub struct StepPlace {
    pub lane: LaneId,
    /// An index into the lane's steps.
    pub place: usize,
}

pub struct LogicalTime {
    /// In order of step.
    pub lanes: IndexVec<LaneId, Vec<Stepped>>,
    /// Each step's earliest time.
    pub earliest: Vec<Tick>,
    /// Where each send stands in its lane.
    send_places: IndexVec<LaneId, Vec<u32>>,
}

struct Numbering<'a> {
    trace: &'a Trace,
    cancel: &'a Cancel,
    steps: LogicalTime,
    /// Each collective's members that have yet to be waited for, as lane and place.
    missing: IndexVec<CollectiveId, Vec<RecordRef>>,
    collective_steps: IndexVec<CollectiveId, u32>,
}

impl LogicalTime {
    pub fn new(trace: &Trace, cancel: &Cancel) -> Option<Self> {
        let mut collectives = trace.lanes.map(|_| Vec::new());
        for (id, collective) in trace.collectives.operations.iter_enumerated().take_while(|_| !cancel.is_set()) {
            trace.members(collective).for_each(|LaneMember { lane, member }| collectives[lane].push((id, member)));
        }
        let of_lane = |(lane, collectives): (&Lane, &Vec<(CollectiveId, &CollectiveMember)>)| {
            if cancel.is_set() {
                return None;
            }
            let ends = [(&lane.sends, Act::Send as fn(u32) -> Act), (&lane.receives, Act::Receive)];
            let ends = ends.into_iter().flat_map(|(ends, act)| {
                (0..).zip(ends.iter()).map(move |(index, end)| (end.time, end.entries, act(index), end.time))
            });
            let collectives = collectives
                .iter()
                .map(|&(id, member)| (member.end, member.end_entries, Act::Collective(id), member.begin.time));
            let mut acts: Vec<_> = ends.chain(collectives).collect();
            acts.sort();
            Some(acts.iter().map(|&(.., act, time)| Stepped { act, step: 0, time }).collect())
        };
        let lanes: IndexVec<LaneId, Vec<Stepped>> =
            trace.lanes.raw.par_iter().zip(&collectives.raw).map(of_lane).collect::<Option<Vec<_>>>()?.into();
        let (mut send_places, mut missing) =
            (trace.lanes.map(|lane| vec![0; lane.sends.len()]), trace.collectives.operations.map(|_| Vec::new()));
        for (lane, acts) in lanes.iter_enumerated() {
            cancel.check().ok()?;
            for (place, stepped) in (0..).zip(acts) {
                match stepped.act {
                    Act::Send(index) => send_places[lane][index as usize] = place,
                    Act::Collective(id) => missing[id].push(RecordRef { lane, index: place }),
                    Act::Receive(_) => {}
                }
            }
        }
        let (counts, collective_steps) = (lanes.map(Vec::len), missing.map(|_| 0));
        let mut numbering = Numbering {
            trace,
            cancel,
            steps: LogicalTime { lanes, earliest: Vec::new(), send_places },
            missing,
            collective_steps,
        };
        in_causal_order(&counts, &mut numbering);
        (!cancel.is_set()).then_some(numbering.steps)
    }

    /// The lane and place of the send that a receive pairs with.
    pub fn send_of(&self, trace: &Trace, lane: LaneId, act: Act) -> Option<StepPlace> {
        let Act::Receive(index) = act else { return None };
        let send = trace.lanes[lane].receives[index as usize].partner.some()?;
        Some(StepPlace { lane: send.lane, place: self.send_places[send.lane][send.index as usize] as usize })
    }

    /// The ticks by which it follows the first of its step.
    pub fn lateness(&self, stepped: &Stepped) -> u64 {
        stepped.time.since(self.earliest[stepped.step as usize])
    }

    fn next_step(&self, lane: LaneId, place: usize) -> u32 {
        place.checked_sub(1).map_or(0, |before| self.lanes[lane][before].step + 1)
    }
}

impl Causal for Numbering<'_> {
    fn blocker(&mut self, lane: LaneId, place: usize, done: &IndexVec<LaneId, usize>) -> Option<Blocker> {
        let act = self.steps.lanes[lane][place].act;
        let Act::Collective(id) = act else {
            return self
                .steps
                .send_of(self.trace, lane, act)
                .map(|send| Blocker { lane: send.lane, until: send.place + 1 })
                .filter(|blocker| done[blocker.lane] < blocker.until);
        };
        while let Some(member) = self.missing[id].pop_if(|member| done[member.lane] >= member.index as usize) {
            self.collective_steps[id] =
                self.collective_steps[id].max(self.steps.next_step(member.lane, member.index as usize));
        }
        self.missing[id].last().map(|member| Blocker { lane: member.lane, until: member.index as usize })
    }

    fn visit(&mut self, lane: LaneId, place: usize, _: bool) {
        let Stepped { act, time, .. } = self.steps.lanes[lane][place];
        let after_causes = match act {
            Act::Collective(id) => self.collective_steps[id],
            _ => self
                .steps
                .send_of(self.trace, lane, act)
                .map_or(0, |send| self.steps.next_step(send.lane, send.place + 1)),
        };
        let step = after_causes.max(self.steps.next_step(lane, place));
        self.steps.lanes[lane][place].step = step;
        let earliest = &mut self.steps.earliest;
        earliest.resize(earliest.len().max(step as usize + 1), Tick(u64::MAX));
        earliest[step as usize] = earliest[step as usize].min(time);
    }

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }
}
