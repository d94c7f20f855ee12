//! Whether a fit is large enough to change a finding.

use model::{IndexVec, MapItems, Process, ProcessId, Span, Tick};

use super::dependencies::{CollectiveOrder, Participant, deliveries};
use super::offsets::Offsets;
use super::pair::OFFSET_PER_CONTRADICTION;
use super::soundness::Soundness;
use crate::Trace;

/// Findings start at a few percent of the run, so a smaller error in a rank's waiting makes or hides none.
const SHARE_THAT_MATTERS: f64 = 0.01;

/// Spares the fit where the contradictions are too small, even if they were in every wait.
pub fn may_matter(trace: &Trace, run_ticks: u64) -> bool {
    let waits_of = |process: &Process| {
        let lanes = process.lane_ids().map(|lane| &trace.lanes[lane]);
        lanes.map(|lane| lane.receives.len() + lane.collective_members.len()).sum::<usize>()
    };
    let most_waits = trace.processes.iter().map(waits_of).max().unwrap_or(0);
    let most_error = OFFSET_PER_CONTRADICTION * trace.contradictions.largest as f64 * most_waits as f64;
    most_error > SHARE_THAT_MATTERS * run_ticks as f64
}

/// Whether `after` moves a rank, or changes its waiting, by a noticeable share of the run.
pub fn matters(trace: &Trace, soundness: &Soundness, before: &Offsets, after: &Offsets, run_ticks: u64) -> bool {
    let limit = SHARE_THAT_MATTERS * run_ticks as f64;
    let is_far = |process| before.at_first_event(process).abs_diff(after.at_first_event(process)) as f64 > limit;
    trace.processes.indices().any(is_far)
        || changed_waiting(trace, soundness, [before, after]).iter().any(|&ticks| ticks as f64 > limit)
}

fn waiting(offsets: &Offsets, process: ProcessId, call: Span, cause: Tick) -> u64 {
    cause.since(offsets.corrected(process, call.start)).min(call.ticks())
}

fn changed_waiting(trace: &Trace, soundness: &Soundness, both: [&Offsets; 2]) -> IndexVec<ProcessId, u128> {
    let mut changes = trace.processes.map(|_| 0);
    let mut add = |process: ProcessId, call: Span, causes: [Tick; 2]| {
        let [before, after] = [0, 1].map(|which| waiting(both[which], process, call, causes[which]));
        changes[process] += u128::from(before.abs_diff(after));
    };
    for lane in trace.lanes.indices() {
        for delivery in deliveries(trace, lane).filter(|delivery| soundness.trusts_message(delivery)) {
            let sent = both.map(|offsets| offsets.corrected(delivery.sender, delivery.send.time));
            add(delivery.receiver, delivery.wait(trace, lane), sent);
        }
    }
    let order = CollectiveOrder::new(trace);
    for collective in &trace.collectives.operations {
        let parts = order.participants(collective).filter(|part| soundness.trusts_member(part));
        let last_entries = both.map(|offsets| {
            let entry = |part: Participant| offsets.corrected(part.process, part.member.begin.time);
            parts.clone().filter(|part| part.is_awaited).map(entry).max().unwrap_or_default()
        });
        for part in parts.filter(|part| part.waits) {
            add(part.process, part.member.span(), last_entries);
        }
    }
    changes
}
