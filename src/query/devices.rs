//! What each GPU spends its time on.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Scope;
use crate::trace::*;

/// Times are ticks in which at least one of the device's streams does that, within the window.
pub struct DeviceUse {
    pub name: Arc<str>,
    pub streams: Vec<LaneId>,
    pub kernels: u64,
    /// To the device, to the host, and on the device: ticks and bytes.
    pub copies: [(u64, u128); 3],
    pub idle: u64,
    pub longest_idle: Span,
    /// Summed over the process's threads.
    pub host_synchronising: u128,
}

/// The ticks of `window` that the spans cover, and the longest part that they leave free.
fn covered(spans: &mut [Span], window: Span) -> (u64, Span) {
    spans.sort_unstable_by_key(|span| span.start);
    let (mut total, mut reached, mut longest_gap) = (0, window.start, Span::at(window.start));
    for span in spans.iter().map(|span| span.within(window)).chain([Span::at(window.end)]) {
        longest_gap =
            std::cmp::max_by_key(Span { start: reached, end: span.start }.within(window), longest_gap, |gap| {
                gap.ticks()
            });
        (total, reached) = (total + span.end.since(span.start.max(reached)), reached.max(span.end));
    }
    (total, longest_gap)
}

pub fn devices(scope: &Scope, span: Span) -> Vec<DeviceUse> {
    const KERNEL: usize = 3;
    let trace = &*scope.trace;
    // What a stream's call counts as: a copy in one of three directions, a kernel, or nothing.
    let work_of = trace.functions.map(|function| match &*function.name {
        _ if function.is_idle() => None,
        name if function.role_name() == "data_transfer" || &*function.category == "memory_copy" => {
            Some(["HOST_TO_DEVICE", "DEVICE_TO_HOST"].iter().position(|way| name.contains(way)).unwrap_or(2))
        }
        _ => Some(KERNEL),
    });
    let (is_synchronisation, mut all) = (trace.functions.map(Function::is_gpu_synchronisation), Vec::new());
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
                .map(|lane| &trace.lanes[lane].calls)
                .map(|calls| {
                    u128::from(calls.ticks_among(span, &calls.paths_within(|function| is_synchronisation[function])))
                })
                .sum()
        };
        let host_synchronising = if by_name.is_empty() { 0 } else { waited() };
        all.extend(by_name.into_iter().map(|(name, (streams, mut work, bytes))| {
            let ((busy, longest_idle), times) =
                (covered(&mut work.concat(), span), work.each_mut().map(|spans| covered(spans, span).0));
            DeviceUse {
                name,
                streams,
                kernels: times[KERNEL],
                copies: [0, 1, 2].map(|kind| (times[kind], bytes[kind])),
                idle: span.ticks() - busy,
                longest_idle,
                host_synchronising,
            }
        }));
    }
    all
}
