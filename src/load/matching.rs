//! Pairs sends with receives: on each channel, first with first.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::requests::ProcessOrder;
use crate::trace::*;

/// A channel as one of its two processes sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Channel {
    peer: ProcessId,
    comm: CommId,
    tag: u32,
}

/// One process's sends, or its receives, grouped by channel and in order within each.
pub struct Channels {
    /// Sorted, each with where its records end.
    channels: Vec<(Channel, usize)>,
    records: Vec<RecordRef>,
}

impl Channels {
    /// A counting sort, since channels are usually few and records many.
    pub fn new<'a>(in_order: &[RecordRef], end_of: impl Fn(RecordRef) -> &'a MessageEnd) -> Self {
        let (mut numbers, mut counts) = (FxHashMap::default(), Vec::new());
        let mut number_of = |&record: &RecordRef| {
            let &MessageEnd { peer, comm, tag, .. } = end_of(record);
            let number = *numbers.entry(Channel { peer, comm, tag }).or_insert_with(|| {
                counts.push(0);
                counts.len() - 1
            });
            counts[number] += 1;
            number as u32
        };
        let record_numbers: Vec<_> = in_order.iter().map(&mut number_of).collect();
        let mut channels: Vec<(Channel, usize)> = numbers.into_iter().collect();
        channels.sort_unstable();
        let (mut next_slots, mut end) = (vec![0; counts.len()], 0);
        for (_, number_then_end) in &mut channels {
            next_slots[*number_then_end] = end;
            end += counts[*number_then_end];
            *number_then_end = end;
        }
        let mut records = vec![RecordRef::NONE; in_order.len()];
        for (&record, number) in in_order.iter().zip(record_numbers) {
            records[next_slots[number as usize]] = record;
            next_slots[number as usize] += 1;
        }
        Channels { channels, records }
    }

    fn records_at(&self, index: usize) -> &[RecordRef] {
        &self.records[index.checked_sub(1).map_or(0, |before| self.channels[before].1)..self.channels[index].1]
    }

    /// The search starts where an all-to-all among so many `processes` has the channel.
    fn on(&self, channel: Channel, processes: usize) -> &[RecordRef] {
        let hint = channel.peer.index() * self.channels.len() / processes;
        let index = partition_point_near(&self.channels, hint, |(own, _)| *own < channel);
        if self.channels.get(index).is_some_and(|(own, _)| *own == channel) { self.records_at(index) } else { &[] }
    }
}

impl ProcessOrder {
    /// Its channels on `side`, and those that face the other way.
    fn facing(&self, side: Side) -> (&Channels, &Channels) {
        if side == Side::Send { (&self.sends, &self.receives) } else { (&self.receives, &self.sends) }
    }
}

pub fn pair(
    lanes: &mut IdVec<LaneId, Lane>,
    processes: &IdVec<ProcessId, Process>,
    orders: &[ProcessOrder],
    diagnostics: &mut Diagnostics,
) {
    // Each process writes only its own ends, so every pair is found twice and nothing is shared.
    let by_process: Vec<_> = lanes.chunk_by_mut(|a, b| a.location.process == b.location.process).collect();
    by_process.into_par_iter().for_each(|own_lanes| {
        let process = own_lanes[0].location.process;
        for side in [Side::Send, Side::Receive] {
            let own = orders[process.index()].facing(side).0;
            for (index, (channel, _)) in own.channels.iter().enumerate() {
                let Some(peer) = orders.get(channel.peer.index()) else { continue };
                let partners = peer.facing(side).1.on(Channel { peer: process, ..*channel }, orders.len());
                for (record, &partner) in own.records_at(index).iter().zip(partners) {
                    let lane = &mut own_lanes[(record.lane.0 - processes[process].lanes.start) as usize];
                    let column = if side == Side::Send { &mut lane.sends } else { &mut lane.receives };
                    column[record.index as usize].partner = partner;
                }
            }
        }
    });
    survey_all(lanes, processes, diagnostics);
}

pub fn survey_all(
    lanes: &mut IdVec<LaneId, Lane>,
    processes: &IdVec<ProcessId, Process>,
    diagnostics: &mut Diagnostics,
) {
    let surveys: Vec<_> =
        (0..lanes.len()).into_par_iter().map(|lane| survey(LaneId::at(lane), lanes, processes)).collect();
    for (lane, (extents, unmatched_receives, found)) in lanes.iter_mut().zip(surveys) {
        (lane.send_extents, lane.unmatched_receives) = (extents, unmatched_receives.into());
        diagnostics.merge(found);
    }
}

/// Indexes a lane's messages, and finds those that are left over or run backwards.
fn survey(
    id: LaneId,
    lanes: &IdVec<LaneId, Lane>,
    processes: &IdVec<ProcessId, Process>,
) -> (Extents, Vec<u32>, Diagnostics) {
    let mut diagnostics = Diagnostics::default();
    let mut report = |kind, direction: &str, end: &MessageEnd| {
        diagnostics.add(kind, || {
            let peer =
                end.known_peer().map_or("an unknown rank".into(), |peer| format!("rank {}", processes[peer].rank));
            Place::at(id, end.time, format!("{direction} {peer}, tag {}, communicator {}", end.tag, end.comm))
        });
    };
    let extents = Extents::new(&lanes[id].sends, |send| {
        let Some(partner) = send.partner.some() else {
            report(Diagnostic::UnmatchedSend, "to", send);
            return Span::at(send.time);
        };
        let received = lanes[partner.lane].receives[partner.index as usize].time;
        if received < send.time {
            report(Diagnostic::ReceiveBeforeSend, "to", send);
        }
        Span::between(send.time, received)
    });
    let unmatched = (0..).zip(&lanes[id].receives).filter(|(_, receive)| receive.partner.some().is_none());
    let unmatched = unmatched.inspect(|(_, receive)| report(Diagnostic::UnmatchedReceive, "from", receive));
    let unmatched = unmatched.map(|(index, _)| index).collect();
    (extents, unmatched, diagnostics)
}
