//! What each GPU spends its time on.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Scope;
use super::profile::path_totals;
use crate::trace::*;

/// Times are ticks in which at least one of the device's streams does that, within the window.
pub struct DeviceUse {
    pub name: Arc<str>,
    pub streams: Vec<LaneId>,
    pub kernels: u64,
    /// To the device, to the host, and on the device: ticks and bytes.
    pub copies: [(u64, u128); 3],
    pub idle: u64,
    /// Summed over the process's threads.
    pub host_synchronising: u128,
}

pub fn is_gpu_synchronisation(function: &Function) -> bool {
    let is_api = ["cu", "hip", "hsa_"].iter().any(|prefix| function.name.starts_with(prefix));
    let waits = ["acc_wait", "clFinish", "clWaitForEvents", "hsa_signal_wait"]
        .iter()
        .any(|prefix| function.name.starts_with(prefix));
    !function.on_accelerator
        && (waits || function.name.ends_with(" SYNCHRONIZE") || (is_api && function.name.contains("Synchronize")))
}

fn covered(spans: &mut [Span], window: Span) -> u64 {
    spans.sort_unstable_by_key(|span| span.start);
    let add = |(total, reached): (u64, Tick), span: &Span| {
        (total + span.end.min(window.end).since(span.start.max(reached)), reached.max(span.end))
    };
    spans.iter().fold((0, window.start), add).0
}

/// The lane's time in the outermost calls of `wanted` functions.
fn time_inside(calls: &Calls, span: Span, wanted: &IdVec<FunctionId, bool>) -> u128 {
    let (totals, mut is_inside) = (path_totals(calls, span), calls.paths_of(|function| wanted[function]));
    calls.paths.pairs().for_each(|(id, path)| is_inside[id] |= is_inside[path.parent]);
    calls.paths.ids().filter(|&path| is_inside[path]).map(|path| totals[path].exclusive).sum()
}

pub fn devices(scope: &Scope, span: Span) -> Vec<DeviceUse> {
    const KERNEL: usize = 3;
    let trace = &*scope.trace;
    // What a stream's call counts as: a copy in one of three directions, a kernel, or nothing.
    let work_of = trace.functions.map(|function| match &*function.name {
        _ if function.role_name() == "artificial" || function.name.ends_with(" IDLE") => None,
        name if function.role_name() == "data_transfer" || &*function.category == "memory_copy" => {
            Some(["HOST_TO_DEVICE", "DEVICE_TO_HOST"].iter().position(|way| name.contains(way)).unwrap_or(2))
        }
        _ => Some(KERNEL),
    });
    let (is_synchronisation, mut all) = (trace.functions.map(is_gpu_synchronisation), Vec::new());
    for &process in &scope.processes {
        let mut by_name = BTreeMap::<_, (Vec<LaneId>, [Vec<Span>; 4], [u128; 3])>::new();
        for (lane, name) in
            scope.lanes_of(process).filter_map(|lane| Some((lane, trace.lanes[lane].location.device.clone()?)))
        {
            let ((streams, work, _), calls) = (by_name.entry(name).or_default(), &trace.lanes[lane].calls);
            streams.push(lane);
            let (inside, mut open_kinds) = (calls.entries_in(span), calls.paths.map(|_| 0u8));
            for (id, path) in calls.paths.pairs().skip(1) {
                open_kinds[id] = open_kinds[path.parent] | work_of[path.function].map_or(0, |kind| 1 << kind);
            }
            for entry in inside.start.saturating_sub(1)..inside.end.min(calls.ticks().len().saturating_sub(1)) {
                for kind in (0..work.len()).filter(|kind| open_kinds[calls.stack_after(entry + 1)] >> kind & 1 == 1) {
                    work[kind].push(Span::between(calls.ticks()[entry], calls.ticks()[entry + 1]));
                }
            }
        }
        let touching = |lane| {
            trace.lanes[lane]
                .record_extents
                .candidates(span)
                .flatten()
                .map(move |index| RecordRef { lane, index: index as u32 })
        };
        for copy in trace.processes[process].lane_ids().flat_map(touching).filter_map(|id| trace.transfer(id)) {
            let kind = [Direction::ToDevice, Direction::ToHost, Direction::OnDevice]
                .iter()
                .position(|&way| way == copy.direction);
            let device = [copy.destination, copy.source]
                .into_iter()
                .find_map(|lane| trace.lanes[lane?].location.device.as_ref());
            if let Some((kind, (_, work, bytes))) = kind.zip(device.and_then(|name| by_name.get_mut(name))) {
                work[kind].push(copy.record.span);
                bytes[kind] += if span.contains(copy.record.span.start) { copy.bytes.into() } else { 0 };
            }
        }
        let waited = || {
            trace.processes[process]
                .lane_ids()
                .map(|lane| time_inside(&trace.lanes[lane].calls, span, &is_synchronisation))
                .sum()
        };
        let host_synchronising = if by_name.is_empty() { 0 } else { waited() };
        all.extend(by_name.into_iter().map(|(name, (streams, mut work, bytes))| {
            let (idle, times) =
                (span.ticks() - covered(&mut work.concat(), span), work.each_mut().map(|spans| covered(spans, span)));
            DeviceUse {
                name,
                streams,
                kernels: times[KERNEL],
                copies: [0, 1, 2].map(|kind| (times[kind], bytes[kind])),
                idle,
                host_synchronising,
            }
        }));
    }
    all
}
