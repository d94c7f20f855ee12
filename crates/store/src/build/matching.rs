//! Pairs sends with receives: on each channel, first with first.

use model::{Diagnostic, Diagnostics, Idx, IndexVec, LaneId, Place, Process, ProcessId, RecordRef, Side, Span, Tick};
use rayon::prelude::*;

use super::channels::Channel;
use super::requests::ProcessOrder;
use crate::{Extents, Lane, MessageEnds, Rows};

/// `lanes` are those of whole processes. `orders` has one for every process.
pub fn pair<'a>(
    lanes: impl Iterator<Item = &'a mut Lane>,
    processes: &IndexVec<ProcessId, Process>,
    orders: &[ProcessOrder],
) {
    // Each process writes only to its lanes, so every pair is found twice and nothing is shared.
    let mut lanes: Vec<_> = lanes.collect();
    let by_process: Vec<_> = lanes.chunk_by_mut(|a, b| a.location.process == b.location.process).collect();
    by_process.into_par_iter().for_each(|lanes| {
        let process = lanes[0].location.process;
        let first_lane = LaneId(processes[process].lanes.start);
        for side in [Side::Send, Side::Receive] {
            find_partners(process, first_lane, lanes, side, orders);
        }
    });
}

/// Gives partners to the ends on one `side` of a process's `lanes`.
fn find_partners(process: ProcessId, first_lane: LaneId, lanes: &mut [&mut Lane], side: Side, orders: &[ProcessOrder]) {
    let unpaired = |lane: &&mut Lane| vec![RecordRef::NONE; lane.ends(side).len()];
    let mut of_lanes: Vec<_> = lanes.iter().map(unpaired).collect();
    for (channel, ends) in orders[process.index()].channels(side).iter() {
        let Some(peer) = orders.get(channel.peer.index()) else { continue };
        let opposite = if side == Side::Send { &peer.receives } else { &peer.sends };
        let partners = opposite.on(Channel { peer: process, ..channel }, orders.len());
        for (end, &partner) in ends.iter().zip(partners) {
            of_lanes[end.lane.index() - first_lane.index()][end.index as usize] = partner;
        }
    }
    for (lane, partners) in lanes.iter_mut().zip(of_lanes) {
        lane.ends_mut(side).partners = Rows::new(&partners);
    }
}

pub struct Survey {
    send_extents: Extents,
    unmatched_receives: Vec<u32>,
    diagnostics: Diagnostics,
}

impl Survey {
    pub fn apply(self, lane: &mut Lane, diagnostics: &mut Diagnostics) {
        lane.send_extents = self.send_extents;
        lane.unmatched_receives = self.unmatched_receives.into();
        diagnostics.merge(self.diagnostics);
    }
}

/// Each lane's index of its messages, and those that are left over or run backwards.
pub struct Surveys(Vec<Survey>);

impl Surveys {
    pub fn new(lanes: &IndexVec<LaneId, Lane>, processes: &IndexVec<ProcessId, Process>) -> Self {
        let received_at = |_, partner: RecordRef| lanes[partner.lane].receives.at(partner.index as usize).time;
        let of_lane = |(id, lane)| survey(LaneId::from_usize(id), lane, processes, received_at);
        Surveys(lanes.raw.par_iter().enumerate().map(of_lane).collect())
    }

    pub fn apply(self, lanes: &mut IndexVec<LaneId, Lane>, diagnostics: &mut Diagnostics) {
        let Surveys(surveys) = self;
        for (lane, survey) in lanes.iter_mut().zip(surveys) {
            survey.apply(lane, diagnostics);
        }
    }
}

/// `received_at` is given a send's index and its partner.
pub fn survey(
    id: LaneId,
    lane: &Lane,
    processes: &IndexVec<ProcessId, Process>,
    received_at: impl Fn(usize, RecordRef) -> Tick,
) -> Survey {
    let mut diagnostics = Diagnostics::default();
    let mut report = |kind, direction: &str, ends: &MessageEnds, index: usize| {
        diagnostics.add(kind, || {
            let end = ends.at(index);
            let peer =
                end.known_peer().map_or("an unknown rank".into(), |peer| format!("rank {}", processes[peer].rank));
            Place::at(id, end.time, format!("{direction} {peer}, tag {}, communicator {}", end.tag, end.comm))
        });
    };
    let send_extents = Extents::new((0..lane.sends.len()).map(|index| {
        let send = lane.sends.at(index);
        let Some(partner) = send.partner.some() else {
            report(Diagnostic::UnmatchedSend, "to", &lane.sends, index);
            return Span::at(send.time);
        };
        let received = received_at(index, partner);
        if received < send.time {
            report(Diagnostic::ReceiveBeforeSend, "to", &lane.sends, index);
        }
        Span::between(send.time, received)
    }));
    let mut unmatched_receives = Vec::new();
    for index in 0..lane.receives.len() {
        if lane.receives.at(index).partner.some().is_none() {
            report(Diagnostic::UnmatchedReceive, "from", &lane.receives, index);
            unmatched_receives.push(index as u32);
        }
    }
    Survey { send_extents, unmatched_receives, diagnostics }
}
