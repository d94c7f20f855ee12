//! GPUs that have nothing to do.

use model::query::{Finding, Instance, Pattern};
use model::{Cancelled, Topology, text};

use super::case::{Case, Figures, Wording};
use crate::sums;

const LEAST_IDLE: f64 = 0.4;
const LEAST_COST: f64 = 0.1;

/// A GPU is idle while its host loses time, so `on_hosts`, which other findings have, is not counted again.
pub fn find(case: &Case, on_hosts: f64) -> Result<Option<Finding>, Cancelled> {
    let all = sums::devices(case.scope, case.span)?;
    let idle: Vec<_> = all.iter().filter(|device| case.share(device.idle as f64) >= LEAST_IDLE).collect();
    let Some(worst) = idle.iter().max_by_key(|device| device.longest_idle.ticks()) else { return Ok(None) };
    let idle_ticks: f64 = idle.iter().map(|device| device.idle as f64).sum();
    let cost = (idle_ticks - on_hosts * idle.len() as f64) / all.len() as f64;
    if !case.scope.shows_kernels || case.share(cost) < LEAST_COST {
        return Ok(None);
    }
    let lanes: Vec<_> = idle.iter().flat_map(|device| &device.streams).copied().collect();
    let host = case.trace.main_lane_of(worst.streams[0]);
    let totals = sums::path_totals(&case.trace.lanes[host].calls, worst.longest_idle);
    let stack = totals.indices().max_by_key(|&path| totals[path].exclusive).unwrap_or_default();
    let path = case.analysis.call_paths.of_lane[host][stack];
    let (gpus, are) = match idle.len() {
        1 if all.len() == 1 => ("The GPU".into(), "is"),
        1 => ("One GPU".into(), "is"),
        count if count == all.len() => ("The GPUs".into(), "are"),
        count => (text::counted(count as u64, "GPU"), "are"),
    };
    let mut evidence = format!(
        "On {} of {}, kernels run for {}. Its longest pause is {}, while the host is mostly in {}.",
        text::shortened(&worst.name, 40),
        case.rank(host),
        case.duration(worst.kernels as f64),
        case.duration(worst.longest_idle.ticks() as f64),
        case.function_at(path)
    );
    if on_hosts > 0.0 {
        evidence += " The cost leaves out what the other findings have.";
    }
    let share = case.percent(idle_ticks / idle.len() as f64);
    let wording = Wording {
        kind: "idle_gpu",
        title: format!("{gpus} of {} {are} idle for {share} of the time.", case.ranks(&lanes).words),
        evidence,
        advice: "Move more of the work to the device, launch kernels ahead without synchronising, and overlap copies and communication with them.",
    };
    let is_one_pause = worst.longest_idle.ticks() as f64 >= 0.7 * worst.idle as f64;
    let figures = Figures {
        cost,
        lanes,
        path,
        pattern: if is_one_pause { Pattern::Once } else { Pattern::Steady },
        gain: None,
        worst: Instance { lane: worst.streams[0], ..case.instance_in(host, path, worst.longest_idle)? },
    };
    Ok(Some(case.finding(wording, figures)))
}
