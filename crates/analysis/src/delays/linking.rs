//! Turns waits into the delays of the lanes that were waited for.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems, Span, Tick, WaitRef};
use serde::{Deserialize, Serialize};
use store::{Column, Site, Spill, Spillable, partition_point_near, prefetch_ahead};

use crate::detect::Found;
use crate::waits::{LaneWaits, Wait};

pub const NONE: u32 = u32::MAX;

/// A lane's lateness against one that waits for it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Delay {
    /// From when the two were last in step until it came.
    pub span: Span,
    /// The wait of the lane that it is compared with.
    pub reference: WaitRef,
    /// Its waits in `span`.
    pub(crate) first_upstream: u32,
    pub(crate) upstream_end: u32,
    /// The share of its lateness that is due to working longer. The rest is due to its own waiting.
    pub direct: f32,
    /// Into [`Synchronisations::members`], or [`NONE`] if only `reference` waits for it.
    pub(crate) member: u32,
}

impl Delay {
    fn new(span: Span, reference: WaitRef, member: u32) -> Delay {
        Delay { span, reference, first_upstream: 0, upstream_end: 0, direct: 1.0, member }
    }

    pub(crate) fn upstream(&self) -> Range<u32> {
        self.first_upstream..self.upstream_end
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Member {
    pub arrival: Tick,
    pub lane: LaneId,
    /// Into its lane's waits and delays. Either may be [`NONE`].
    pub wait: u32,
    pub delay: u32,
    padding: u32,
}

/// The operations in which lanes wait for several others.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Synchronisations {
    /// Those of each operation stand together, in order of arrival.
    pub members: Column<Member>,
    /// Where each operation's members end.
    pub ends: Column<u32>,
}

impl Synchronisations {
    pub fn members_of(&self, operation: u32) -> Range<usize> {
        let start = operation.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[operation as usize] as usize
    }
}

pub(crate) struct Delays {
    /// Each lane's are in order of their end.
    pub lanes: IndexVec<LaneId, Column<Delay>>,
    pub synchronisations: Synchronisations,
}

impl Delays {
    /// It sets each wait's `link`. `complete` has each lane's delays go through a [`Linker`](super::Linker).
    pub fn new(
        waits: &mut IndexVec<LaneId, LaneWaits>,
        found: Vec<Found>,
        complete: impl FnOnce(&IndexVec<LaneId, LaneWaits>, &mut Vec<Column<Delay>>) -> Result<(), Cancelled>,
        spill: &Spill,
        cancel: &Cancel,
    ) -> Result<Delays, Cancelled> {
        let mut delays = Delays::with_room(waits, &found);
        let mut hints = waits.map(|_| 0);
        for part in found {
            for operation in &part.synchronisations {
                let arrivals = &part.arrivals[operation.arrivals.clone()];
                delays.add_synchronisation(arrivals, operation.since, waits, &mut hints);
            }
            cancel.check()?;
        }
        spill.columns([&mut delays.synchronisations.members as &mut dyn Spillable].into_iter())?;
        delays.add_single_waits(waits);
        cancel.check()?;
        complete(waits, &mut delays.lanes.raw)?;
        let members = &mut *delays.synchronisations.members;
        for of_lane in &delays.lanes {
            for (index, delay) in (0..).zip(of_lane) {
                match delay.member {
                    NONE => waits[delay.reference.lane].all[delay.reference.index as usize].link = index,
                    member => members[member as usize].delay = index,
                }
            }
        }
        Ok(delays)
    }

    /// A lane has at most one for each of its arrivals, and each wait for it alone.
    fn with_room(waits: &IndexVec<LaneId, LaneWaits>, found: &[Found]) -> Delays {
        let mut counts = waits.map(|_| 0);
        for arrival in found.iter().flat_map(|part| &part.arrivals) {
            counts[arrival.lane] += 1;
        }
        let members = Vec::with_capacity(counts.iter().sum()).into();
        for wait in waits.iter().flat_map(|lane| &lane.all) {
            counts[wait.cause] += usize::from(!wait.is_shared());
        }
        let lanes = counts.map(|&count| Vec::with_capacity(count).into());
        Delays { lanes, synchronisations: Synchronisations { members, ends: Column::default() } }
    }

    fn add_single_waits(&mut self, waits: &mut IndexVec<LaneId, LaneWaits>) {
        for (lane, of_lane) in waits.iter_mut_enumerated() {
            for (index, wait) in (0..).zip(of_lane.all.iter_mut()).filter(|(_, wait)| wait.link == Wait::UNLINKED) {
                wait.unshare();
                // Among threads the two do different things, so only what the cause does during the wait counts.
                let since = if wait.kind().is_among_ranks() { Tick(0) } else { wait.span.start };
                let span = Span { start: since, end: wait.span.end };
                self.lanes[wait.cause].in_memory().push(Delay::new(span, WaitRef { lane, index }, NONE));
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
        let members = self.synchronisations.members.in_memory();
        let ends = self.synchronisations.ends.in_memory();
        let end = arrivals[arrivals.len() - 1].time;
        let mut waiters = Vec::with_capacity(arrivals.len());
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
                self.lanes[lane].in_memory().push(Delay::new(span, reference, members.len() as u32));
            }
            let all = &mut *waits[lane].all;
            hints[lane] = partition_point_near(all, hints[lane], |wait| wait.span.start < time);
            prefetch_ahead(all, hints[lane]);
            let starting =
                (hints[lane] as u32..).zip(&mut all[hints[lane]..]).take_while(|(_, wait)| wait.span.start == time);
            let mut member = Member { arrival: time, lane, wait: NONE, delay: NONE, padding: 0 };
            if let Some((index, wait)) = starting
                .into_iter()
                .find(|(_, wait)| wait.is_shared() && wait.span.end == end && wait.link == Wait::UNLINKED)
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
