//! GPUs that have nothing to do, by the largest part of why.

use std::collections::BTreeMap;

use model::query::{Finding, Instance, Pattern};
use model::{Cancelled, text};

use super::activity::leading_activity;
use crate::findings::case::{Case, Figures, Wording};
use crate::sums::{DeviceUse, IdleCause, IdlePart};

const LEAST_IDLE: f64 = 0.4;
const LEAST_COST: f64 = 0.1;

fn advice(cause: IdleCause) -> &'static str {
    match cause {
        IdleCause::Host => {
            "Take this work off the path to the next launch: move it to the device or to another thread, or launch fewer and larger kernels, for one as a graph."
        }
        IdleCause::Mpi => "Launch the kernels that need no message before communicating, so that the two overlap.",
        IdleCause::Synchronisation => {
            "Launch work for this GPU before waiting for other work, and wait for an event in the stream in place of on the host."
        }
        IdleCause::Queued => {
            "Look for what the work waits for: pageable memory, code that is loaded on first use, another process on the GPU, or work that this trace lacks."
        }
        IdleCause::Launch => {
            "Launch fewer and larger kernels, or launch them as a graph, and launch ahead without synchronising."
        }
    }
}

/// Of `devices`, which are among so many `in_all`.
pub fn find(case: &Case, devices: &[&DeviceUse], in_all: usize, on_hosts: f64) -> Result<Option<Finding>, Cancelled> {
    let idle: Vec<_> = devices.iter().filter(|device| case.share(device.idle as f64) >= LEAST_IDLE).collect();
    let idle_ticks: f64 = idle.iter().map(|device| device.idle as f64).sum();
    let cost = (idle_ticks - on_hosts * idle.len() as f64) / in_all as f64;
    if case.share(cost) < LEAST_COST {
        return Ok(None);
    }
    let parts_of = |cause| idle.iter().flat_map(|device| &device.idle_parts).filter(move |part| part.cause == cause);
    let ticks_of = |cause| parts_of(cause).map(|part| part.ticks as f64).sum::<f64>();
    let mut causes = IdleCause::ALL;
    causes.sort_by(|&a, &b| ticks_of(b).total_cmp(&ticks_of(a)));
    let [leading, ..] = causes;
    let path_of = |part: &IdlePart| case.analysis.call_paths.of_lane[part.lane][part.path];
    let mut amounts = BTreeMap::new();
    for part in parts_of(leading) {
        *amounts.entry(path_of(part)).or_default() += part.ticks as f64;
    }
    let activity = leading_activity(case, &amounts, idle_ticks);
    let is_within =
        |part: &&IdlePart| case.analysis.call_paths.ancestors(path_of(part)).any(|path| path == activity.path);
    let Some(worst) = parts_of(leading).max_by_key(|part| (is_within(part), part.ticks)) else { return Ok(None) };

    let words_for = |cause| match cause {
        IdleCause::Host => "while the host runs other code",
        IdleCause::Mpi => "while the host is in MPI",
        IdleCause::Synchronisation => "while the host waits in a synchronisation",
        IdleCause::Launch => "between a launch and its start",
        IdleCause::Queued => "while launched work is held back",
    };
    let notable = causes.into_iter().filter(|&cause| ticks_of(cause) >= idle_ticks / 100.0);
    let shares: Vec<_> =
        notable.map(|cause| format!("{:.0}% {}", 100.0 * ticks_of(cause) / idle_ticks, words_for(cause))).collect();
    let mut evidence = format!("Of the idle time, {}.", shares.join(", "));
    if on_hosts > 0.0 {
        evidence += " The cost leaves out what the other findings have.";
    }
    if devices.len() < in_all {
        evidence += " The other ranks' GPUs would only wait longer if they were kept busier.";
    }
    let lanes: Vec<_> = idle.iter().flat_map(|device| &device.streams).copied().collect();
    let ranks = case.ranks(&lanes);
    let gpus = match idle.len() {
        1 if in_all == 1 || devices.len() < in_all => format!("The GPU of {} is", ranks.words),
        1 => format!("One GPU of {} ({}) is", ranks.words, text::shortened(&idle[0].name, 40)),
        count if count == devices.len() => format!("The GPUs of {} are", ranks.words),
        count => format!("{} of {} are", text::counted(count as u64, "GPU"), ranks.words),
    };
    let when = match leading {
        IdleCause::Launch | IdleCause::Queued => format!("{}, after {}", words_for(leading), activity.words),
        _ => format!("while the host is in {}", activity.words),
    };
    let title =
        format!("{gpus} idle for {} of the time, most of all {when}.", case.percent(idle_ticks / idle.len() as f64));
    let is_one_pause = worst.worst.ticks() as f64 >= 0.7 * idle_ticks / idle.len() as f64;
    let figures = Figures {
        cost,
        lanes,
        path: activity.path,
        pattern: if is_one_pause { Pattern::Once } else { Pattern::Steady },
        gain: None,
        worst: Instance { span: worst.worst, ..case.instance_in(worst.lane, path_of(worst), worst.worst)? },
    };
    Ok(Some(case.finding(Wording { kind: "idle_gpu", title, evidence, advice: advice(leading) }, figures)))
}
