//! The operations in which lanes wait for several others.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{Cancel, Cancelled, IndexVec, LaneId, MapItems, Span, Tick};
use serde::{Deserialize, Serialize};
use store::{Column, Site, Spill, Spillable, Trace, partition_point_near, prefetch_ahead, prefetch_at};

use super::linking::{Links, NONE};
use crate::detect::Found;
use crate::waits::LaneWaits;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Member {
    pub arrival: Tick,
    pub lane: LaneId,
    /// Into its lane's waits and delays. Either may be [`NONE`].
    pub wait: u32,
    pub delay: u32,
    /// The waiting member that it is compared with, or [`NONE`] if none waits for it.
    pub reference: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Synchronisations {
    /// Those of each operation stand together, in order of arrival.
    pub members: Column<Member>,
    /// Where each operation's members end.
    pub ends: Column<u32>,
    /// When each operation's members were last in step, where only its detector can know that.
    pub since: Column<Tick>,
}

/// A member's share of the waiting up to its arrival, and how many wait by then.
struct Accrued {
    ticks: f64,
    waiters: usize,
}

impl Synchronisations {
    /// Each wait that is still shared afterwards has its operation in `links`.
    pub fn new(
        waits: &mut IndexVec<LaneId, LaneWaits>,
        links: &mut Links,
        found: Vec<Found>,
        spill: &Spill,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let members = Vec::with_capacity(found.iter().map(|part| part.arrivals.len()).sum()).into();
        let mut all = Synchronisations { members, ..Self::default() };
        let mut hints = waits.map(|_| 0);
        for part in found {
            for operation in &part.synchronisations {
                // Threads' barriers can go past the limit on collectives. Their waits are then for the last member alone.
                if all.members.len() + operation.arrivals.len() >= NONE as usize {
                    continue;
                }
                all.add(&part.arrivals[operation.arrivals.clone()], waits, links, &mut hints);
                all.since.in_memory().push(operation.since);
            }
            cancel.check()?;
        }
        for (wait, &link) in waits.iter_mut().flat_map(|lane| lane.all.iter_mut()).zip(links.iter().flatten()) {
            if link == NONE && wait.is_shared() {
                wait.unshare();
            }
        }
        spill.columns([&mut all.members as &mut dyn Spillable, &mut all.ends, &mut all.since].into_iter())?;
        Ok(all)
    }

    pub fn members_of(&self, operation: u32) -> Range<usize> {
        let start = operation.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[operation as usize] as usize
    }

    /// Fewer than `count` moments inside `span`, in order, at which one of all ranks ends. `is_fit` gets its members and that end.
    pub fn spread_over(
        &self,
        trace: &Trace,
        span: Span,
        count: usize,
        is_fit: impl Fn(&[Member], Tick) -> bool,
    ) -> Vec<Tick> {
        /// Trying one may take a look at every lane.
        const MOST_TRIED: usize = 4;
        if count < 2 {
            return Vec::new();
        }
        let members_of = |operation| &self.members[self.members_of(operation)];
        let end_of = |operation| self.members[self.members_of(operation).end - 1].arrival;
        let ranks = trace.processes.iter().filter(|process| process.main_lane().is_some()).count();
        let is_inside = |end| span.start < end && end < span.end;
        let mut operations = Vec::from_iter(0..self.ends.len() as u32);
        operations.retain(|&operation| members_of(operation).len() >= ranks && is_inside(end_of(operation)));
        operations.sort_by_cached_key(|&operation| end_of(operation));
        let first_fit = |group: &[u32]| {
            group.iter().copied().take(MOST_TRIED).find(|&operation| is_fit(members_of(operation), end_of(operation)))
        };
        let groups = operations.chunks(operations.len().div_ceil(count).max(1)).skip(1);
        let mut moments: Vec<_> = groups.filter_map(first_fit).map(end_of).collect();
        moments.dedup();
        moments
    }

    /// Every member that comes while others wait has a delay. Each moment's waiting is shared by those yet to come.
    fn add(
        &mut self,
        arrivals: &[Site],
        waits: &IndexVec<LaneId, LaneWaits>,
        links: &mut Links,
        hints: &mut IndexVec<LaneId, usize>,
    ) {
        const ARRIVALS_AHEAD: usize = 6;
        let members = self.members.in_memory();
        let ends = self.ends.in_memory();
        let end = arrivals[arrivals.len() - 1].time;
        let mut waiters = Vec::with_capacity(arrivals.len());
        let mut accrued = Vec::<Accrued>::with_capacity(arrivals.len());
        let mut halfway = 0;
        for (place, &Site { time, lane, .. }) in arrivals.iter().enumerate() {
            if let Some(later) = arrivals.get(place + ARRIVALS_AHEAD) {
                prefetch_at(&waits[later.lane].all, hints[later.lane] + 1);
                prefetch_at(&links[later.lane], hints[later.lane] + 1);
            }
            let gap = place.checked_sub(1).map_or(0, |before| time.since(arrivals[before].time));
            let more = gap as f64 * waiters.len() as f64 / (arrivals.len() - place) as f64;
            let ticks = accrued.last().map_or(0.0, |last| last.ticks) + more;
            accrued.push(Accrued { ticks, waiters: waiters.len() });
            let mut member = Member { arrival: time, lane, wait: NONE, delay: NONE, reference: NONE };
            if ticks > 0.0 {
                // It is compared with the median of those that wait by the time half its cost has accrued.
                while accrued[halfway].ticks < ticks / 2.0 {
                    halfway += 1;
                }
                member.reference = waiters[(accrued[halfway].waiters - 1) / 2];
            }
            let all = &*waits[lane].all;
            hints[lane] = partition_point_near(all, hints[lane], |wait| wait.span.start < time);
            prefetch_ahead(all, hints[lane]);
            prefetch_ahead(&links[lane], hints[lane]);
            let mut starting = (hints[lane]..all.len()).take_while(|&index| all[index].span.start == time);
            let is_it =
                |&index: &usize| all[index].is_shared() && all[index].span.end == end && links[lane][index] == NONE;
            if let Some(index) = starting.find(is_it) {
                links[lane][index] = ends.len() as u32;
                member.wait = index as u32;
                waiters.push(members.len() as u32);
            }
            members.push(member);
        }
        ends.push(members.len() as u32);
    }
}
