//! Waiting for one message while others, which the same loop handles later, are already at hand.

use model::{LaneId, Tick, WaitKind};
use store::Lane;

use super::Detector;
use crate::call_finder::CallFinder;
use crate::waits::Wait;

/// How far a wait looks ahead among the receives.
const MOST_LATER_RECEIVES: usize = 64;

/// Marks the part of each late-sender wait that handling those messages could have filled. `waits` is in order of time.
pub fn mark(detector: Detector, lane: LaneId, waits: &mut [Wait]) {
    let recorded = &detector.trace.lanes[lane];
    let mut finder = CallFinder::new(detector.trace);
    let mut receive = 0;
    let mut send = 0;
    for wait in waits.iter_mut().filter(|wait| wait.kind() == WaitKind::LateSender) {
        receive = recorded
            .receives
            .without_partners()
            .partition_point_near(receive, |receive| receive.entries < wait.entries);
        send = recorded.sends.without_partners().partition_point_near(send, |send| send.entries < wait.entries);
        // What the lane receives after it has sent may be an answer, which no other order would bring sooner.
        let before = recorded.sends.get(send).map_or(u32::MAX, |send| send.entries);
        let avoidable = avoidable_ticks(detector, lane, wait, receive, before, &mut finder);
        wait.misordered = (f64::from(u16::MAX) * avoidable as f64 / wait.span.ticks() as f64) as u16;
    }
}

/// `first` is the waiting call's receive. Only receives with fewer than `before` entries count.
fn avoidable_ticks(
    detector: Detector,
    lane: LaneId,
    wait: &Wait,
    first: usize,
    before: u32,
    finder: &mut CallFinder,
) -> u64 {
    let lanes = &detector.trace.lanes;
    let Lane { receives, calls, collective_members, .. } = &lanes[lane];
    let mut before = before;
    let mut handling = 0;
    let mut first_at_hand = Tick(u64::MAX);
    let mut senders = Vec::new();
    for index in (first + 1..receives.len()).take(MOST_LATER_RECEIVES) {
        let earlier = receives.at(index - 1);
        let later = receives.at(index);
        let is_same_loop = later.entries > earlier.entries
            && calls.stack_after(later.entries as usize) == calls.stack_after(wait.entries as usize);
        if later.entries >= before || !is_same_loop {
            break;
        }
        if senders.is_empty() {
            let next = collective_members.partition_point(|member| member.end_entries < wait.entries);
            before = before.min(collective_members.get(next).map_or(u32::MAX, |member| member.end_entries));
        }
        // A second message from one sender belongs to the loop's next round.
        senders.push(earlier.peer);
        let Some(send) = later.partner.some().filter(|_| later.entries < before && !senders.contains(&later.peer))
        else {
            break;
        };
        let sent = lanes[send.lane].sends.at(send.index as usize).time;
        if sent < wait.span.end {
            first_at_hand = first_at_hand.min(sent);
            handling += finder.start_of_call_at(later.site(lane)).since(earlier.time);
        }
    }
    handling.min(wait.span.end.since(first_at_hand.max(wait.span.start)))
}
