//! The time in which GPUs only communicate, beyond their waiting for a late rank.

use model::query::{Finding, Pattern};
use model::{Cancelled, Diagnostic};

use crate::findings::case::{Case, Figures, Wording};
use crate::losses::Account;
use crate::sums::{self, DeviceUse};

const LEAST_COST: f64 = 0.15;

pub fn find(case: &Case, devices: &[DeviceUse]) -> Result<Option<Finding>, Cancelled> {
    let trace = case.trace;
    let alone = |device: &DeviceUse| (device.communication - device.overlap) as f64;
    let mean = devices.iter().map(alone).sum::<f64>() / devices.len() as f64;
    let cost = mean - case.rows_of(&[Account::LateDevice]).cost();
    let most = devices.iter().max_by(|a, b| alone(a).total_cmp(&alone(b)));
    let Some(most) = most.filter(|_| case.share(cost) >= LEAST_COST) else { return Ok(None) };
    let kernels = most.streams.iter().flat_map(|&lane| {
        let calls = &trace.lanes[lane].calls;
        let is_kernel = calls.paths_of(|function| trace.functions[function].is_gpu_communication());
        let totals =
            sums::path_totals(calls, case.span).into_iter_enumerated().filter(move |&(path, _)| is_kernel[path]);
        totals.map(move |(path, totals)| (totals.inclusive, lane, path))
    });
    let Some((_, lane, stack)) = kernels.max() else { return Ok(None) };
    let path = case.analysis.call_paths.of_lane[lane][stack];
    let has_doubts = [Diagnostic::RanksMissing, Diagnostic::CollectivesUnmatched]
        .iter()
        .any(|&kind| trace.diagnostics.count(kind) > 0);
    let traffic = case.analysis.lanes[lane].traffic.get(&path);
    let is_transfer =
        !has_doubts && trace.processes.len() > 1 && traffic.is_some_and(|traffic| traffic.knows_partners());
    let evidence = format!(
        "{} of {} communicates for {}, of which compute hides {}.",
        most.name,
        case.rank(lane),
        case.duration(most.communication as f64),
        case.duration(most.overlap as f64)
    );
    let share = case.percent(cost);
    let wording = match is_transfer {
        true => Wording {
            kind: "gpu_communication",
            title: format!("The GPUs only move data for {share} of the time, with no rank late."),
            evidence,
            advice: "Start the collectives earlier, so that compute hides them, or send less: in a smaller type, or less often. Check that the fast links are used.",
        },
        false => Wording {
            kind: "unexplained",
            title: format!(
                "The GPUs only communicate for {share} of the time: whether a rank is late there cannot be told."
            ),
            evidence,
            advice: "Record all ranks over the same steps with PyTorch's profiler, which names each collective, and open their folder.",
        },
    };
    let lanes = devices
        .iter()
        .filter(|device| is_transfer && device.communication > 0)
        .map(|device| device.streams[0])
        .collect();
    let worst = case.longest_of(lane, path, &case.calls_of(lane, path))?;
    Ok(Some(case.finding(wording, Figures { cost, lanes, path, pattern: Pattern::Steady, gain: None, worst })))
}
