//! GPUs that wait in collectives for a late rank, and what makes that one late.

use std::collections::BTreeMap;

use model::query::Finding;
use model::{LaneId, ProcessId, Topology, WaitRef, text};

use super::activity::leading_activity;
use crate::findings::case::{Case, Figures, Wording};
use crate::findings::pattern::{Occurrence, pattern_of};
use crate::findings::rows::Rows;
use crate::losses::{Account, joins_collectives};
use crate::sums::DeviceUse;

const LEAST_COST: f64 = 0.05;

pub struct Lateness {
    pub finding: Finding,
    /// Empty where the ranks take turns.
    pub always_late: Vec<ProcessId>,
}

/// The waits of the shown streams for other ranks.
pub fn waits_in_collectives<'a>(case: &'a Case) -> impl Iterator<Item = WaitRef> + 'a {
    let streams = case.scope.shown.lanes.iter().filter(|&&lane| joins_collectives(case.trace, lane));
    let of_stream = |&lane: &LaneId| {
        case.analysis.lanes[lane].waits.touching(case.span).map(move |(index, _)| WaitRef { lane, index })
    };
    streams.flat_map(of_stream)
}

/// Such as `It is the last to come in 20 of 21 collectives.`
fn count_last_arrivals(case: &Case, late: &[ProcessId]) -> String {
    let trace = case.trace;
    let operations = trace
        .collectives
        .operations
        .iter()
        .filter(|collective| case.span.contains(collective.span.start) && collective.members > 1);
    let last_lanes = operations
        .filter_map(|collective| Some(trace.members(collective).max_by_key(|part| part.member.begin.time)?.lane));
    let last_lanes: Vec<_> = last_lanes.filter(|&lane| joins_collectives(trace, lane)).collect();
    let times = last_lanes.iter().filter(|&&lane| late.contains(&trace.location(lane).process)).count();
    let who = if late.len() == 1 { "It" } else { "One of them" };
    format!(
        "{who} is the last to come in {} of {}. ",
        text::count(times as u64),
        text::counted(last_lanes.len() as u64, "collective")
    )
}

fn late_ranks(case: &Case, rows: &Rows) -> Vec<ProcessId> {
    /// Of the leading rank's cost.
    const LEAST_SHARE: f64 = 0.5;
    /// Of all, for so few ranks to be the cause.
    const MOST_OF_IT: f64 = 0.6;
    let charges = rows.by(|row| case.trace.location(row.lane).process);
    let leading = &charges[..charges.partition_point(|charge| charge.cost >= LEAST_SHARE * charges[0].cost)];
    let is_cause = 2 * leading.len() <= case.trace.processes.len()
        && leading.iter().map(|charge| charge.cost).sum::<f64>() >= MOST_OF_IT * rows.cost();
    leading.iter().map(|charge| charge.key).filter(|_| is_cause).collect()
}

pub fn find(case: &Case, devices: &[DeviceUse]) -> Option<Lateness> {
    let trace = case.trace;
    let all_rows = case.rows_of(&[Account::LateDevice]);
    if case.share(all_rows.cost()) < LEAST_COST {
        return None;
    }
    let always_late = late_ranks(case, &all_rows);
    let is_late = |lane: LaneId| always_late.is_empty() || always_late.contains(&trace.location(lane).process);
    let rows = all_rows.filtered(|row| is_late(row.lane));
    let waits: Vec<_> = waits_in_collectives(case).filter(|&id| is_late(case.analysis.wait(id).cause)).collect();
    let worst = *waits.iter().max_by_key(|&&id| case.analysis.wait(id).span.ticks())?;

    let on_hosts = rows.filtered(|row| trace.location(row.lane).device.is_none());
    let is_host_late = on_hosts.cost() >= rows.cost() / 2.0;
    let holders = if is_host_late { on_hosts } else { rows.filtered(|row| trace.location(row.lane).device.is_some()) };
    let activity = leading_activity(
        case,
        &holders.by(|row| row.path).into_iter().map(|charge| (charge.key, charge.cost)).collect(),
        rows.cost(),
    );
    let lanes = rows.by(|row| row.lane).into_iter().map(|charge| charge.key).collect::<Vec<_>>();
    let who = case.ranks(&lanes);
    let its = if who.count == 1 || always_late.is_empty() { "its" } else { "their" };
    let meanwhile = match is_host_late {
        true => format!("{its} host has yet to launch the kernel, and is in {}", activity.words),
        false => format!("{its} GPU is still in {}", activity.words),
    };
    let title = match always_late.is_empty() {
        true => format!(
            "GPUs wait in collectives for whichever rank is last, which is not always the same one: {meanwhile}."
        ),
        false => format!(
            "{} late to collectives, and the other GPUs wait for {}: {meanwhile}.",
            who.does("come"),
            who.them()
        ),
    };
    let waiting: u64 = waits_in_collectives(case).map(|id| case.analysis.wait(id).ticks_in(case.span)).sum();
    let communicating: u64 = devices.iter().map(|device| device.communication).sum();
    let evidence = format!(
        "{}Of {} in communication kernels on all GPUs, {} is waiting for a late rank. The cost leaves out what compute hides.",
        if always_late.is_empty() { String::new() } else { count_last_arrivals(case, &always_late) },
        case.duration(communicating.max(waiting) as f64),
        case.duration(waiting as f64),
    );
    let advice = match is_host_late {
        true => {
            "Check that the late process has cores of its own, near its GPU, and no extra work such as logging or loading. Fewer, larger kernels or graphs take load off every host."
        }
        false => {
            "Give the late GPUs less work, such as batches of more even size. If theirs is no more than the others', check their clock rate and temperature."
        }
    };
    let mut occurrences = BTreeMap::new();
    for wait in waits.iter().map(|&id| case.analysis.wait(id)) {
        occurrences.entry(wait.span.end).or_insert(Occurrence { span: wait.span, ticks: 0.0 }).ticks +=
            wait.span.ticks() as f64;
    }
    let steps = Some(case.scope.catalogue.steps.len()).filter(|&steps| steps > 0);
    let figures = Figures {
        cost: rows.cost(),
        lanes,
        path: activity.path,
        pattern: pattern_of(&Vec::from_iter(occurrences.into_values()), steps, case.span),
        gain: None,
        worst: case.instance_of_wait(worst, case.analysis.wait(worst).span.start),
    };
    Some(Lateness {
        finding: case.finding(Wording { kind: "late_gpu", title, evidence, advice }, figures),
        always_late,
    })
}
