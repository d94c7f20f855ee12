//! Pairs the messages of one rank's share of the processes, with the other ranks of its job.

use std::mem;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{Idx, IndexVec, Process, ProcessId, RecordRef, Side, Tick};
use rayon::prelude::*;

use super::batches::Batch;
use super::built_lane::BuiltLane;
use super::channels::Channel;
use super::matching;
use super::requests::ProcessOrder;
use crate::{Job, Parcel, Rows};

/// It precedes the ends of one channel in a parcel, and names them as the process that is to pair with them does.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Addressee {
    process: ProcessId,
    channel: Channel,
    /// If so, the ends are followed by their times.
    is_sender: u32,
}

struct Share<'a> {
    job: &'a Job,
    processes: &'a IndexVec<ProcessId, Process>,
    lanes: Vec<BuiltLane>,
    /// For every process. Those of other ranks are empty.
    orders: Vec<ProcessOrder>,
    /// For each of `lanes`.
    elsewhere: Vec<Elsewhere>,
}

/// What a lane learns from other ranks. Each has one for every end of its side, or is empty if all partners are here.
#[derive(Clone, Default)]
struct Elsewhere {
    partners_of_sends: Vec<RecordRef>,
    partners_of_receives: Vec<RecordRef>,
    /// When each send to another rank's process was received.
    received: Vec<Tick>,
}

impl Elsewhere {
    fn partners(&mut self, side: Side) -> &mut Vec<RecordRef> {
        if side == Side::Send { &mut self.partners_of_sends } else { &mut self.partners_of_receives }
    }
}

/// The lanes come back paired and surveyed.
pub fn pair(batches: Vec<Batch>, processes: &IndexVec<ProcessId, Process>, job: &Job) -> Batch {
    let Range { start, end } = job.share();
    let mut lanes = Vec::new();
    let mut orders = Vec::from_iter((0..start).map(|_| ProcessOrder::default()));
    for batch in batches {
        lanes.extend(batch.lanes);
        orders.extend(batch.orders);
    }
    orders.resize_with(processes.len(), ProcessOrder::default);
    matching::pair(lanes.iter_mut().map(|built| &mut built.lane), processes, &orders);
    let mut share = Share { job, processes, elsewhere: vec![Elsewhere::default(); lanes.len()], lanes, orders };
    for parcel in job.exchange(share.ends_for_others()) {
        share.pair_with(&parcel);
    }
    share.pack_partners();
    share.survey();
    let mut orders: Vec<_> = share.orders.drain(start as usize..end as usize).collect();
    for order in &mut orders {
        order.sends = Default::default();
        order.receives = Default::default();
    }
    Batch { lanes: share.lanes, orders }
}

impl Share<'_> {
    /// Of its lane among `lanes`, if it is there.
    fn place_of(&self, end: RecordRef) -> usize {
        end.lane.index().wrapping_sub(self.lanes[0].id.index())
    }

    fn ends_for_others(&self) -> Vec<Parcel> {
        let mut parcels = self.job.empty_parcels();
        for process in self.job.share().map(ProcessId) {
            for side in [Side::Send, Side::Receive] {
                for (channel, ends) in self.orders[process.index()].channels(side).iter() {
                    let Some(owner) = self.job.owner_of(channel.peer).filter(|&owner| owner != self.job.rank()) else {
                        continue;
                    };
                    let is_sender = u32::from(side == Side::Receive);
                    parcels[owner].push(Addressee {
                        process: channel.peer,
                        channel: Channel { peer: process, ..channel },
                        is_sender,
                    });
                    parcels[owner].push_list(ends);
                    if side == Side::Receive {
                        let time_of =
                            |&end: &RecordRef| self.lanes[self.place_of(end)].lane.receives.at(end.index as usize).time;
                        parcels[owner].push_list(&Vec::from_iter(ends.iter().map(time_of)));
                    }
                }
            }
        }
        parcels
    }

    fn pair_with(&mut self, parcel: &Parcel) {
        let mut unpacker = parcel.unpacker();
        while let Some(Addressee { process, channel, is_sender }) = unpacker.value() {
            let side = if is_sender != 0 { Side::Send } else { Side::Receive };
            let partners: Vec<RecordRef> = unpacker.list();
            let times: Vec<Tick> = if side == Side::Send { unpacker.list() } else { Vec::new() };
            let ends = self.orders[process.index()].channels(side).on(channel, self.processes.len());
            for (nth, (&end, partner)) in ends.iter().zip(partners).enumerate() {
                let place = self.place_of(end);
                let of_lane = self.lanes[place].lane.ends(side);
                let elsewhere = &mut self.elsewhere[place];
                let index = end.index as usize;
                if elsewhere.partners(side).is_empty() {
                    elsewhere.partners(side).extend(of_lane.partners.iter());
                }
                elsewhere.partners(side)[index] = partner;
                if side == Side::Send {
                    elsewhere.received.resize(of_lane.len(), Tick(0));
                    elsewhere.received[index] = times[nth];
                }
            }
        }
    }

    fn pack_partners(&mut self) {
        for (built, elsewhere) in self.lanes.iter_mut().zip(&mut self.elsewhere) {
            for side in [Side::Send, Side::Receive] {
                let partners = mem::take(elsewhere.partners(side));
                if !partners.is_empty() {
                    built.lane.ends_mut(side).partners = Rows::new(&partners);
                }
            }
        }
    }

    fn survey(&mut self) {
        let of_lane = |(built, elsewhere): (&BuiltLane, &Elsewhere)| {
            matching::survey(built.id, &built.lane, self.processes, |send, partner| {
                match self.lanes.get(self.place_of(partner)) {
                    Some(receiver) => receiver.lane.receives.at(partner.index as usize).time,
                    None => elsewhere.received[send],
                }
            })
        };
        let surveys: Vec<_> = self.lanes.par_iter().zip(&self.elsewhere).map(of_lane).collect();
        for (built, survey) in self.lanes.iter_mut().zip(surveys) {
            survey.apply(&mut built.lane, &mut built.diagnostics);
        }
    }
}
