//! Pairs sends with receives: on each channel, first with first.

use model::{Diagnostic, Diagnostics, Idx, IndexVec, LaneId, Place, Process, ProcessId, Side, Span};
use rayon::prelude::*;

use super::channels::Channel;
use super::requests::ProcessOrder;
use crate::{Extents, Lane, MessageEnd};

pub fn pair(lanes: &mut IndexVec<LaneId, Lane>, processes: &IndexVec<ProcessId, Process>, orders: &[ProcessOrder]) {
    // Each process writes only to its lanes, so every pair is found twice and nothing is shared.
    let by_process: Vec<_> = lanes.raw.chunk_by_mut(|a, b| a.location.process == b.location.process).collect();
    by_process.into_par_iter().for_each(|lanes| {
        let process = lanes[0].location.process;
        let first_lane = LaneId(processes[process].lanes.start);
        for side in [Side::Send, Side::Receive] {
            find_partners(process, first_lane, lanes, side, orders);
        }
    });
}

/// Gives partners to the ends on one `side` of a process's `lanes`.
fn find_partners(process: ProcessId, first_lane: LaneId, lanes: &mut [Lane], side: Side, orders: &[ProcessOrder]) {
    let order = &orders[process.index()];
    let channels = if side == Side::Send { &order.sends } else { &order.receives };
    for (channel, ends) in channels.iter() {
        let Some(peer) = orders.get(channel.peer.index()) else { continue };
        let opposite = if side == Side::Send { &peer.receives } else { &peer.sends };
        let partners = opposite.on(Channel { peer: process, ..channel }, orders.len());
        for (end, &partner) in ends.iter().zip(partners) {
            let lane = &mut lanes[end.lane.index() - first_lane.index()];
            let column = if side == Side::Send { &mut lane.sends } else { &mut lane.receives };
            column[end.index as usize].partner = partner;
        }
    }
}

struct Survey {
    send_extents: Extents,
    unmatched_receives: Vec<u32>,
    diagnostics: Diagnostics,
}

/// Each lane's index of its messages, and those that are left over or run backwards.
pub struct Surveys(Vec<Survey>);

impl Surveys {
    pub fn new(lanes: &IndexVec<LaneId, Lane>, processes: &IndexVec<ProcessId, Process>) -> Self {
        Surveys(
            (0..lanes.len()).into_par_iter().map(|lane| survey(LaneId::from_usize(lane), lanes, processes)).collect(),
        )
    }

    pub fn apply(self, lanes: &mut IndexVec<LaneId, Lane>, diagnostics: &mut Diagnostics) {
        let Surveys(surveys) = self;
        for (lane, survey) in lanes.iter_mut().zip(surveys) {
            lane.send_extents = survey.send_extents;
            lane.unmatched_receives = survey.unmatched_receives.into();
            diagnostics.merge(survey.diagnostics);
        }
    }
}

fn survey(id: LaneId, lanes: &IndexVec<LaneId, Lane>, processes: &IndexVec<ProcessId, Process>) -> Survey {
    let mut diagnostics = Diagnostics::default();
    let mut report = |kind, direction: &str, end: &MessageEnd| {
        diagnostics.add(kind, || {
            let peer =
                end.known_peer().map_or("an unknown rank".into(), |peer| format!("rank {}", processes[peer].rank));
            Place::at(id, end.time, format!("{direction} {peer}, tag {}, communicator {}", end.tag, end.comm))
        });
    };
    let send_extents = Extents::new(&lanes[id].sends, |send| {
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
    let mut unmatched_receives = Vec::new();
    for (index, receive) in (0..).zip(lanes[id].receives.iter()) {
        if receive.partner.some().is_none() {
            report(Diagnostic::UnmatchedReceive, "from", receive);
            unmatched_receives.push(index);
        }
    }
    Survey { send_extents, unmatched_receives, diagnostics }
}
