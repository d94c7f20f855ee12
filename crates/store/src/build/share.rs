//! Pairs the messages of one rank's share of the processes, with the other ranks of its job.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use model::{Idx, IndexVec, Process, ProcessId, RecordRef, Side, Tick};
use rayon::prelude::*;

use super::batches::Batch;
use super::built_lane::BuiltLane;
use super::channels::Channel;
use super::matching;
use super::requests::ProcessOrder;
use crate::{Job, Parcel};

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
    /// For each of `lanes` that sends to another rank's process: when each of those sends was received.
    received_elsewhere: Vec<Vec<Tick>>,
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
    let mut share = Share { job, processes, received_elsewhere: vec![Vec::new(); lanes.len()], lanes, orders };
    for parcel in job.exchange(share.ends_for_others()) {
        share.pair_with(&parcel);
    }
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
                            |&end: &RecordRef| self.lanes[self.place_of(end)].lane.receives[end.index as usize].time;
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
                let lane = &mut self.lanes[place].lane;
                let index = end.index as usize;
                if side == Side::Receive {
                    lane.receives[index].partner = partner;
                    continue;
                }
                lane.sends[index].partner = partner;
                self.received_elsewhere[place].resize(lane.sends.len(), Tick(0));
                self.received_elsewhere[place][index] = times[nth];
            }
        }
    }

    fn survey(&mut self) {
        let of_lane = |(built, elsewhere): (&BuiltLane, &Vec<Tick>)| {
            matching::survey(built.id, &built.lane, self.processes, |send, partner| {
                match self.lanes.get(self.place_of(partner)) {
                    Some(receiver) => receiver.lane.receives[partner.index as usize].time,
                    None => elsewhere[send],
                }
            })
        };
        let surveys: Vec<_> = self.lanes.par_iter().zip(&self.received_elsewhere).map(of_lane).collect();
        for (built, survey) in self.lanes.iter_mut().zip(surveys) {
            survey.apply(&mut built.lane, &mut built.diagnostics);
        }
    }
}
