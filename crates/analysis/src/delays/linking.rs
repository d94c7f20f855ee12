//! Turns waits into the delays of the lanes that were waited for.

use std::ops::Range;

use model::{Cancel, Cancelled, Idx, IndexVec, LaneId, MapItems, Span, Tick, Topology, WaitKind, WaitRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use store::{Site, Trace, partition_point_near};

use super::in_step::{PairHints, RecentSynchronisations, WaitsBetween};
use crate::detect::{Found, InStep};
use crate::waits::LaneWaits;

pub const NONE: u32 = u32::MAX;

/// A lane's lateness against one that waits for it.
#[derive(Clone, Debug)]
pub struct Delay {
    /// From when the two were last in step until it came.
    pub span: Span,
    /// The wait of the lane that it is compared with.
    pub reference: WaitRef,
    /// Its waits in `span`.
    pub(crate) upstream: Range<u32>,
    /// The share of its lateness that is due to working longer. The rest is due to its own waiting.
    pub direct: f32,
    /// Into [`Synchronisations::members`], or [`NONE`] if only `reference` waits for it.
    pub(crate) member: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub arrival: Tick,
    pub lane: LaneId,
    /// Into its lane's waits and delays. Either may be [`NONE`].
    pub wait: u32,
    pub delay: u32,
}

/// The operations in which lanes wait for several others.
#[derive(Default)]
pub(crate) struct Synchronisations {
    /// Those of each operation stand together, in order of arrival.
    pub members: Vec<Member>,
    /// Where each operation's members end.
    pub ends: Vec<u32>,
}

impl Synchronisations {
    pub fn members_of(&self, operation: u32) -> Range<usize> {
        let start = operation.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[operation as usize] as usize
    }
}

pub(crate) struct Delays {
    /// Each lane's are in order of their end.
    pub lanes: IndexVec<LaneId, Vec<Delay>>,
    pub synchronisations: Synchronisations,
}

impl Delays {
    /// `in_step` is indexed by main lane. It sets each wait's `link`.
    pub fn new(
        trace: &Trace,
        waits: &mut IndexVec<LaneId, LaneWaits>,
        found: &[Found],
        in_step: &IndexVec<LaneId, Vec<InStep>>,
        cancel: &Cancel,
    ) -> Result<Delays, Cancelled> {
        let mut delays = Delays { lanes: waits.map(|_| Vec::new()), synchronisations: Synchronisations::default() };
        for wait in waits.iter_mut().flat_map(|lane| &mut lane.all) {
            wait.link = NONE;
        }
        let mut hints = waits.map(|_| 0);
        for part in found {
            for operation in &part.synchronisations {
                delays.add_synchronisation(
                    &part.arrivals[operation.arrivals.clone()],
                    operation.since,
                    waits,
                    &mut hints,
                );
            }
            cancel.check()?;
        }
        delays.add_single_waits(waits);
        cancel.check()?;
        let between = WaitsBetween::new(waits);
        let linker = Linker { trace, waits, between: &between, in_step };
        delays.lanes.raw.par_iter_mut().enumerate().try_for_each(|(lane, of_lane)| {
            of_lane.sort_by_key(|delay| delay.span.end);
            linker.link(LaneId::from_usize(lane), of_lane);
            cancel.check()
        })?;
        for of_lane in &delays.lanes {
            for (index, delay) in (0..).zip(of_lane) {
                match delay.member {
                    NONE => waits[delay.reference.lane].all[delay.reference.index as usize].link = index,
                    member => delays.synchronisations.members[member as usize].delay = index,
                }
            }
        }
        Ok(delays)
    }

    fn add_single_waits(&mut self, waits: &mut IndexVec<LaneId, LaneWaits>) {
        for (lane, of_lane) in waits.iter_mut_enumerated() {
            for (index, wait) in (0..).zip(&mut of_lane.all).filter(|(_, wait)| wait.link == NONE) {
                wait.is_shared = false;
                // Among threads the two do different things, so only what the cause does during the wait counts.
                let since = if wait.kind.is_among_ranks() { Tick(0) } else { wait.span.start };
                let span = Span { start: since, end: wait.span.end };
                let reference = WaitRef { lane, index };
                self.lanes[wait.cause].push(Delay { span, reference, upstream: 0..0, direct: 1.0, member: NONE });
            }
        }
    }

    /// Every member that comes while others wait has a delay. Each moment's waiting is shared by those yet to come.
    fn add_synchronisation(
        &mut self,
        arrivals: &[Site],
        since: Tick,
        waits: &mut IndexVec<LaneId, LaneWaits>,
        hints: &mut IndexVec<LaneId, usize>,
    ) {
        let Synchronisations { members, ends } = &mut self.synchronisations;
        let end = arrivals[arrivals.len() - 1].time;
        let mut waiters = Vec::new();
        let mut accrued = Vec::<Accrued>::with_capacity(arrivals.len());
        let mut halfway = 0;
        for (place, &Site { time, lane, .. }) in arrivals.iter().enumerate() {
            let gap = place.checked_sub(1).map_or(0, |before| time.since(arrivals[before].time));
            let more = gap as f64 * waiters.len() as f64 / (arrivals.len() - place) as f64;
            let ticks = accrued.last().map_or(0.0, |last| last.ticks) + more;
            accrued.push(Accrued { ticks, waiters: waiters.len() });
            if ticks > 0.0 {
                // It is compared with the median of those that wait by the time half its cost has accrued.
                while accrued[halfway].ticks < ticks / 2.0 {
                    halfway += 1;
                }
                let reference = waiters[(accrued[halfway].waiters - 1) / 2];
                let span = Span { start: since, end: time };
                self.lanes[lane].push(Delay {
                    span,
                    reference,
                    upstream: 0..0,
                    direct: 1.0,
                    member: members.len() as u32,
                });
            }
            let all = &mut waits[lane].all;
            hints[lane] = partition_point_near(all, hints[lane], |wait| wait.span.start < time);
            let starting =
                (hints[lane] as u32..).zip(&mut all[hints[lane]..]).take_while(|(_, wait)| wait.span.start == time);
            let mut member = Member { arrival: time, lane, wait: NONE, delay: NONE };
            if let Some((index, wait)) =
                starting.into_iter().find(|(_, wait)| wait.is_shared && wait.span.end == end && wait.link == NONE)
            {
                wait.link = ends.len() as u32;
                member.wait = index;
                waiters.push(WaitRef { lane, index });
            }
            members.push(member);
        }
        ends.push(members.len() as u32);
    }
}

/// A member's share of the waiting up to its arrival, and how many wait by then.
struct Accrued {
    ticks: f64,
    waiters: usize,
}

struct Linker<'a> {
    trace: &'a Trace,
    waits: &'a IndexVec<LaneId, LaneWaits>,
    between: &'a WaitsBetween,
    in_step: &'a IndexVec<LaneId, Vec<InStep>>,
}

impl Linker<'_> {
    /// Finds since when each of a lane's delays has built up, and how much of it the lane's own waiting explains.
    fn link(&self, lane: LaneId, delays: &mut [Delay]) {
        let trace = self.trace;
        let mut synchronisations = RecentSynchronisations::new(&self.in_step[trace.main_lane_of(lane)]);
        let mut pair_hints = PairHints::default();
        let mut reference_hints = FxHashMap::default();
        let mut hint = 0;
        for delay in delays {
            let other = delay.reference.lane;
            let wait = &self.waits[other].all[delay.reference.index as usize];
            let mut since = delay.span.start.max(trace.clock.run.start);
            // Threads of one team are in step at its barriers, whatever their process does with others.
            if wait.kind != WaitKind::OmpBarrier || delay.span.start == Tick(0) {
                let synchronised = synchronisations.last_with(trace, trace.location(other).process, delay.span.end);
                since = since.max(synchronised.unwrap_or_default());
            }
            if delay.member == NONE {
                since = since.max(self.between.last(lane, other, wait.span.start, &mut pair_hints).unwrap_or_default());
            }
            delay.span.start = since.min(wait.span.start);

            let upstream = self.waits[lane].around_near(delay.span, &mut hint);
            let before_wait = Span { start: delay.span.start, end: wait.span.start };
            let earlier = self.waits[other].around_near(before_wait, reference_hints.entry(other).or_default());
            let waited = self.waits[lane].ticks_of(upstream.clone(), delay.span);
            let waited_longer = waited.saturating_sub(self.waits[other].ticks_of(earlier, before_wait));
            let lateness = delay.span.end.since(wait.span.start).max(1);
            delay.direct = 1.0 - (waited_longer as f32 / lateness as f32).min(1.0);
            delay.upstream = upstream.start as u32..upstream.end as u32;
        }
    }
}
