//! Logical time: each send, receive and collective gets the earliest step that its causes allow.

use model::{Cancel, Cancelled, CollectiveId, IndexVec, LaneId, MapItems, RecordRef, Tick};
use rayon::prelude::*;
use store::{Blocker, Causal, CollectiveMember, Lane, LaneMember, MessageEnd, Trace, in_causal_order};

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

/// A lane's part in a collective.
struct Membership {
    collective: CollectiveId,
    member: CollectiveMember,
}

/// An act, with where it ends among its lane's others.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ended {
    end: Tick,
    entries: u32,
    act: Act,
    time: Tick,
}

fn acts_in_order(lane: &Lane, memberships: &[Membership]) -> Vec<Stepped> {
    let of_end = |act, end: MessageEnd| Ended { end: end.time, entries: end.entries, act, time: end.time };
    let sends = (0..).zip(lane.sends.iter()).map(|(index, end)| of_end(Act::Send(index), end));
    let receives = (0..).zip(lane.receives.iter()).map(|(index, end)| of_end(Act::Receive(index), end));
    let collectives = memberships.iter().map(|&Membership { collective, member }| Ended {
        end: member.end,
        entries: member.end_entries,
        act: Act::Collective(collective),
        time: member.begin.time,
    });
    let mut acts: Vec<_> = sends.chain(receives).chain(collectives).collect();
    acts.sort();
    acts.iter().map(|&Ended { act, time, .. }| Stepped { act, step: 0, time }).collect()
}

impl LogicalTime {
    pub fn new(trace: &Trace, cancel: &Cancel) -> Result<Self, Cancelled> {
        let mut memberships = trace.lanes.map(|_| Vec::new());
        for (collective, operation) in trace.collectives.operations.iter_enumerated() {
            cancel.check()?;
            for LaneMember { lane, member } in trace.members(operation) {
                memberships[lane].push(Membership { collective, member });
            }
        }
        let of_lanes = trace.lanes.raw.par_iter().zip(&memberships.raw);
        let of_lanes = of_lanes.map(|(lane, memberships)| cancel.check().map(|()| acts_in_order(lane, memberships)));
        let lanes: IndexVec<LaneId, Vec<Stepped>> = of_lanes.collect::<Result<Vec<_>, _>>()?.into();
        let mut send_places = trace.lanes.map(|lane| vec![0; lane.sends.len()]);
        let mut missing = trace.collectives.operations.map(|_| Vec::new());
        for (lane, acts) in lanes.iter_enumerated() {
            cancel.check()?;
            for (place, stepped) in (0..).zip(acts) {
                match stepped.act {
                    Act::Send(index) => send_places[lane][index as usize] = place,
                    Act::Collective(id) => missing[id].push(RecordRef { lane, index: place }),
                    Act::Receive(_) => {}
                }
            }
        }
        let counts = lanes.map(Vec::len);
        let collective_steps = missing.map(|_| 0);
        let steps = LogicalTime { lanes, earliest: Vec::new(), send_places };
        let mut numbering = Numbering { trace, cancel, steps, missing, collective_steps };
        in_causal_order(&counts, &mut numbering);
        cancel.check()?;
        Ok(numbering.steps)
    }

    /// The lane and place of the send that a receive pairs with.
    pub fn send_of(&self, trace: &Trace, lane: LaneId, act: Act) -> Option<StepPlace> {
        let Act::Receive(index) = act else { return None };
        let send = trace.lanes[lane].receives.at(index as usize).partner.some()?;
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
