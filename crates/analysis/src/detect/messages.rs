//! Waiting for point-to-point messages.

use std::cmp::Reverse;

use model::{Call, CommId, LaneId, Process, Tick, WaitKind};
use store::{MessageEnd, Site};

use super::polling::Polling;
use super::{Detector, Found, entry_of, wrong_order};
use crate::call_finder::CallFinder;
use crate::roles::MpiCall;

/// One of the things that a call needs before it can return.
#[derive(Clone, Copy)]
struct Awaited {
    kind: WaitKind,
    comm: CommId,
    lane: LaneId,
    call: Call,
    partner: Site,
    /// For polling: the call entries before which no poll is for this message.
    polled_since: u32,
}

/// A send that may have waited for its receiver. Its partner is still the receive's record, and not the call around that.
struct Candidate {
    /// Those before the send.
    entries: u32,
    awaited: Awaited,
}

struct Search<'a> {
    detector: Detector<'a>,
    finder: CallFinder<'a>,
    awaited: Vec<Awaited>,
}

pub fn find(detector: Detector, process: &Process, found: &mut Found) {
    let trace = detector.trace;
    let receives = process.lane_ids().map(|lane| trace.lanes[lane].receives.len()).sum();
    let mut search = Search { detector, finder: CallFinder::new(trace), awaited: Vec::with_capacity(receives) };
    for lane in process.lane_ids() {
        search.add_receives(lane, found);
        search.add_sends(lane);
    }
    let mut all = search.awaited;
    if !trace.memberships.flows.is_empty() {
        all.retain(|one| !trace.memberships.flows.contains(&one.comm));
    }
    all.sort_by_key(|one| (one.lane, one.call.enter));
    let mut polling = Polling::new(detector);
    for of_call in all.chunk_by_mut(|a, b| a.lane == b.lane && a.call.enter == b.call.enter) {
        // A call has one wait: its longest for a sender, or else its longest for a receiver.
        of_call.sort_by_key(|one| (one.kind, Reverse(one.partner.time.min(one.call.span.end))));
        settle(of_call, &mut polling, found);
    }
    for lane in process.lane_ids() {
        wrong_order::mark(detector, lane, &mut found.lane(lane).waits);
    }
}

fn settle(of_call: &[Awaited], polling: &mut Polling, found: &mut Found) {
    let Awaited { lane, call, .. } = of_call[0];
    let is_late = |one: &Awaited| one.kind == WaitKind::Polling || one.partner.time > call.span.start;
    let latest = of_call.iter().position(is_late);
    let mut ready = call.span.start;
    if let Some(Awaited { kind, comm, partner, polled_since, .. }) = latest.map(|index| of_call[index]) {
        if kind == WaitKind::Polling {
            polling.add_run(comm, lane, call, polled_since, partner, found);
        } else {
            found.wait(kind, comm, entry_of(lane, call), call.span.end, partner);
        }
        ready = partner.time.clamp(call.span.start, call.span.end);
    }
    for (index, one) in of_call.iter().enumerate() {
        // A send needs its receiver only where it did wait for it.
        if one.kind != WaitKind::LateReceiver && (Some(index) != latest || one.kind == WaitKind::Polling) {
            found.need(lane, ready, one.partner);
        }
    }
}

/// A partner's call is nearly always a cache miss, so partners are listed first, and their calls loaded in good time.
const PARTNERS_AHEAD: usize = 12;

#[inline]
fn prefetch_call_at(detector: Detector, site: Site) {
    detector.trace.lanes[site.lane].calls.prefetch_before(site.entries as usize);
}

/// For each of a lane's receives.
fn sends_of(detector: Detector, lane: LaneId) -> Vec<Option<Site>> {
    let lanes = &detector.trace.lanes;
    let receives = &lanes[lane].receives;
    let send_of = |index| {
        let send = receives.at(index).partner.some()?;
        Some(lanes[send.lane].sends.at(send.index as usize).site(send.lane))
    };
    (0..receives.len()).map(send_of).collect()
}

impl Search<'_> {
    /// The moment at which the call around a record was entered.
    #[inline]
    fn entered(&mut self, site: Site) -> Site {
        Site { time: self.finder.start_of_call_at(site), ..site }
    }

    fn add_receives(&mut self, lane: LaneId, found: &mut Found) {
        let detector = self.detector;
        let recorded = &detector.trace.lanes[lane];
        let is_probe = |function: model::FunctionId| {
            matches!(detector.roles[function].mpi, Some(MpiCall::Probe | MpiCall::Iprobe))
        };
        let has_probes = recorded.calls.paths_of(is_probe).contains(&true);
        let mut after_receive = 0;
        let mut after_earlier_call = 0;
        let sends = sends_of(detector, lane);
        for (index, &send) in sends.iter().enumerate() {
            if let Some(later) = sends.get(index + PARTNERS_AHEAD).copied().flatten() {
                prefetch_call_at(detector, later);
            }
            let receive = recorded.receives.at(index);
            if receive.entries != after_receive {
                after_earlier_call = after_receive;
                after_receive = receive.entries;
            }
            let Some(send) = send else { continue };
            let partner = self.entered(send);
            let Some(call) = self.finder.call_at(receive.site(lane)) else {
                found.need(lane, receive.time, partner);
                continue;
            };
            let kind = if detector.role_of(lane, call).is_poll() { WaitKind::Polling } else { WaitKind::LateSender };
            let awaited = Awaited { kind, comm: receive.comm, lane, call, partner, polled_since: after_earlier_call };
            self.awaited.push(awaited);
            if has_probes {
                self.add_probe(&receive, awaited);
            }
        }
    }

    /// A probe leaves no record. It is taken to be for the receive that is posted within a few calls after it.
    fn add_probe(&mut self, receive: &MessageEnd, of_receive: Awaited) {
        const MOST_ENTRIES: u32 = 10;
        let posted = receive.request_site(of_receive.lane).unwrap_or(receive.site(of_receive.lane));
        let lane = posted.lane;
        let since = if lane == of_receive.lane && of_receive.polled_since < posted.entries {
            of_receive.polled_since
        } else {
            0
        };
        for entries in (posted.entries.saturating_sub(MOST_ENTRIES).max(since)..posted.entries).rev() {
            let kind = match self.detector.role_after(lane, entries).and_then(|role| role.mpi) {
                Some(MpiCall::Probe) => WaitKind::Probe,
                Some(MpiCall::Iprobe) => WaitKind::Polling,
                _ => continue,
            };
            let call = self.finder.call_at(Site { time: Tick(0), lane, entries });
            self.awaited.extend(call.map(|call| Awaited { kind, lane, call, polled_since: since, ..of_receive }));
            return;
        }
    }

    fn add_sends(&mut self, lane: LaneId) {
        let detector = self.detector;
        let candidates = self.sends_before_receives(lane);
        for (index, &Candidate { entries, awaited }) in candidates.iter().enumerate() {
            if let Some(later) = candidates.get(index + PARTNERS_AHEAD) {
                prefetch_call_at(detector, later.awaited.partner);
            }
            let Awaited { call, lane: completing, .. } = awaited;
            let partner = self.entered(awaited.partner);
            let is_buffered =
                detector.role_after(lane, entries).is_some_and(|role| role.mpi == Some(MpiCall::BufferedSend));
            if partner.time < call.span.end && !is_buffered && !detector.role_of(completing, call).is_poll() {
                self.awaited.push(Awaited { partner, ..awaited });
            }
        }
    }

    /// Those whose receive is posted after the call that completes them is entered.
    fn sends_before_receives(&mut self, lane: LaneId) -> Vec<Candidate> {
        let lanes = &self.detector.trace.lanes;
        let sends = &lanes[lane].sends;
        let mut candidates = Vec::new();
        for index in 0..sends.len() {
            let send = sends.at(index);
            let Some((receive, completed)) = send.partner.some().zip(send.request_site(lane)) else { continue };
            let Some(call) = self.finder.call_at(completed) else { continue };
            let end = lanes[receive.lane].receives.at(receive.index as usize);
            let partner = end.request_site(receive.lane).unwrap_or(end.site(receive.lane));
            if partner.time > call.span.start {
                let kind = WaitKind::LateReceiver;
                let awaited = Awaited { kind, comm: send.comm, lane: completed.lane, call, partner, polled_since: 0 };
                candidates.push(Candidate { entries: send.entries, awaited });
            }
        }
        candidates
    }
}
