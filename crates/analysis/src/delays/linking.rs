//! Turns waits into the delays of the lanes that were waited for.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{Cancel, Cancelled, Idx, IndexVec, LaneId, MapItems, Span, Tick, WaitRef};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use store::{Column, Spill};

use super::synchronisations::Synchronisations;
use crate::detect::Found;
use crate::waits::LaneWaits;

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

/// What each wait's `link` is to be. The waits may lie in a file, where scattered changes are slow.
pub(super) type Links = IndexVec<LaneId, Vec<u32>>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Delays {
    /// Each lane's are in order of their end.
    pub lanes: IndexVec<LaneId, Column<Delay>>,
    pub synchronisations: Synchronisations,
}

impl Delays {
    /// It sets each wait's `link`. `find` gets every lane's delays from a [`Linker`](super::Linker).
    pub fn new(
        waits: &mut IndexVec<LaneId, LaneWaits>,
        found: Vec<Found>,
        find: impl FnOnce(&IndexVec<LaneId, LaneWaits>, &Synchronisations) -> Result<Vec<Column<Delay>>, Cancelled>,
        spill: &Spill,
        cancel: &Cancel,
    ) -> Result<Delays, Cancelled> {
        let mut links = waits.map(|lane| vec![NONE; lane.all.len()]);
        let mut synchronisations = Synchronisations::new(waits, &mut links, found, spill, cancel)?;
        let lanes = IndexVec::from(find(waits, &synchronisations)?);
        let mut of_members = vec![NONE; synchronisations.members.len()];
        for of_lane in &lanes {
            for (index, delay) in (0..).zip(of_lane) {
                match delay.member {
                    NONE => links[delay.reference.lane][delay.reference.index as usize] = index,
                    member => of_members[member as usize] = index,
                }
            }
        }
        spill.change(&mut synchronisations.members, |index, member| member.delay = of_members[index])?;
        waits
            .raw
            .par_iter_mut()
            .zip(links.raw)
            .try_for_each(|(of_lane, links)| spill.change(&mut of_lane.all, |index, wait| wait.link = links[index]))?;
        Ok(Delays { lanes, synchronisations })
    }
}

/// For each of the `wanted` lanes: one for each arrival that others wait for, and for each wait for it alone.
pub(super) fn bare_delays(
    wanted: &Range<usize>,
    waits: &IndexVec<LaneId, LaneWaits>,
    synchronisations: &Synchronisations,
) -> Vec<Column<Delay>> {
    let place_of = |lane: LaneId| lane.index().wrapping_sub(wanted.start);
    let members = &*synchronisations.members;
    let late_members = members.iter().filter(|member| member.reference != NONE).map(|member| member.lane);
    let causes = waits.iter().flat_map(|lane| &lane.all).filter(|wait| !wait.is_shared()).map(|wait| wait.cause);
    let mut counts = vec![0; wanted.len()];
    for lane in late_members.chain(causes) {
        if let Some(count) = counts.get_mut(place_of(lane)) {
            *count += 1;
        }
    }

    let mut lanes: Vec<_> = counts.into_iter().map(Vec::with_capacity).collect();
    for (operation, &since) in (0..).zip(&synchronisations.since) {
        for index in synchronisations.members_of(operation).filter(|&index| members[index].reference != NONE) {
            let member = &members[index];
            let Some(delays) = lanes.get_mut(place_of(member.lane)) else { continue };
            let waiter = &members[member.reference as usize];
            let reference = WaitRef { lane: waiter.lane, index: waiter.wait };
            delays.push(Delay::new(Span { start: since, end: member.arrival }, reference, index as u32));
        }
    }
    for (lane, of_lane) in waits.iter_enumerated() {
        for (index, wait) in (0..).zip(&of_lane.all).filter(|(_, wait)| !wait.is_shared()) {
            let Some(delays) = lanes.get_mut(place_of(wait.cause)) else { continue };
            // Among threads the two do different things, so only what the cause does during the wait counts.
            let since = if wait.kind().is_among_ranks() { Tick(0) } else { wait.span.start };
            delays.push(Delay::new(Span { start: since, end: wait.span.end }, WaitRef { lane, index }, NONE));
        }
    }
    lanes.into_iter().map(Column::from).collect()
}
