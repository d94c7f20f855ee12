//! One-sided communication, GPU work and I/O, summed.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::profile::path_totals;
use super::{Item, Scope};
use crate::trace::*;

/// A count with its bytes and ticks, and the longest of those counted.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub count: u64,
    pub bytes: u128,
    pub ticks: u128,
    pub longest: Option<(u64, Item)>,
}

impl Amount {
    fn add(&mut self, count: u64, bytes: u64, span: Span, item: Item) {
        self.count += count;
        self.bytes += u128::from(bytes);
        self.ticks += u128::from(span.ticks());
        self.longest = self.longest.filter(|(ticks, _)| *ticks >= span.ticks()).or(Some((span.ticks(), item)));
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TransferKey {
    /// None where the ranks are summed.
    pub process: Option<ProcessId>,
    pub operation: String,
    pub function: Option<FunctionId>,
    pub on_device: bool,
    pub direction: Option<Direction>,
}

fn operation_of(kind: RecordKind) -> Option<&'static str> {
    Some(match kind {
        RecordKind::RmaGroupSync => "group_sync",
        RecordKind::RmaSync => "sync",
        RecordKind::RmaWaitChange => "wait_change",
        RecordKind::RmaRequestLock => "request_lock",
        RecordKind::RmaAcquireLock => "acquire_lock",
        RecordKind::RmaTryLock => "try_lock",
        RecordKind::RmaReleaseLock => "release_lock",
        _ => return None,
    })
}

/// The operation of a one-sided library's function whose calls hold no record of their own.
fn operation_by_name(function: &Function) -> Option<&'static str> {
    let name = function.name.to_lowercase();
    let is_one_sided = function.role_name() == "rma"
        || function.paradigm_name() == "shmem"
        || name.contains("shmem")
        || name.starts_with("mpi_win_");
    is_one_sided.then(|| {
        ["quiet", "fence", "wait_until", "barrier", "flush", "sync"]
            .into_iter()
            .find(|word| name.contains(word))
            .unwrap_or("call")
    })
}

/// By operation and calling function, host and device apart.
pub fn transfers(scope: &Scope, span: Span, per_rank: bool) -> Vec<(TransferKey, Amount)> {
    let (trace, mut rows) = (&*scope.trace, BTreeMap::<_, Amount>::new());
    let key = |lane: LaneId, operation: &str, function, direction| {
        let location = &trace.lanes[lane].location;
        TransferKey {
            process: per_rank.then_some(location.process),
            operation: operation.into(),
            function,
            on_device: location.device.is_some(),
            direction,
        }
    };
    for (id, record) in scope.records(span) {
        let function = trace.lanes[id.lane].calls.function_after(record.entries);
        let transfer = trace.transfer(id);
        if let Some(operation) = transfer.map(|transfer| transfer.operation()).or(operation_of(record.kind())) {
            let row =
                rows.entry(key(id.lane, operation, function, transfer.map(|transfer| transfer.direction))).or_default();
            row.add(1, transfer.map_or(0, |transfer| transfer.bytes), record.span, Item::Record(id));
        }
    }
    for (id, collective) in scope.all_collectives(span).filter(|(_, collective)| collective.is_on_window()) {
        for (nth, (lane, member)) in trace.members(collective).filter(|(lane, _)| scope.shows_lane[*lane]).enumerate() {
            let row = key(
                lane,
                &collective.operation.to_string(),
                trace.lanes[lane].calls.function_after(member.end_entries),
                None,
            );
            rows.entry(row).or_default().add(
                (per_rank || nth == 0).into(),
                member.sent,
                member.span(),
                Item::Collective(id),
            );
        }
    }
    let recorded: FxHashSet<_> = rows.keys().map(|key| (key.function, key.on_device)).collect();
    let by_name = trace.functions.map(operation_by_name);
    for &lane in scope.lanes.iter().filter(|_| scope.filter.comms.is_empty()) {
        let (calls, on_device) = (&trace.lanes[lane].calls, trace.lanes[lane].location.device.is_some());
        let wanted = calls.paths_of(|own| {
            by_name[own].is_some() && scope.shows_function[own] && !recorded.contains(&(Some(own), on_device))
        });
        let entries = if wanted.contains(&true) { calls.entries_in(span) } else { 0..0 };
        for call in calls.calls_among(entries, wanted) {
            let function = calls.paths[call.path].function;
            rows.entry(key(lane, by_name[function].unwrap_or_default(), Some(function), None)).or_default().add(
                1,
                0,
                call.span,
                Item::Call(lane, call),
            );
        }
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(key, amount)| (key.process, std::cmp::Reverse(amount.ticks)));
    rows
}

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
            let inside = calls.entries_in(span);
            for entry in inside.start.saturating_sub(1)..inside.end.min(calls.ticks().len().saturating_sub(1)) {
                let kind = calls.function_after(entry as u32 + 1).and_then(|function| work_of[function]);
                kind.into_iter()
                    .for_each(|kind| work[kind].push(Span::between(calls.ticks()[entry], calls.ticks()[entry + 1])));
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

/// An I/O operation's file, mode and bytes: those that were moved, or else those that were asked for.
pub fn io_operation(trace: &Trace, id: RecordRef) -> Option<(Arc<str>, &'static str, u64)> {
    let (lane, record) =
        (&trace.lanes[id.lane], Some(trace.record(id)).filter(|record| record.kind() == RecordKind::IoOperationBegin)?);
    let handle = lane.field(record, "handle") as u32;
    let file = trace.names.handles.get(&handle).cloned().unwrap_or_else(|| format!("<handle {handle}>").into());
    let bytes = record
        .partner
        .some()
        .map_or(lane.field(record, "bytes_requested"), |end| trace.lanes[end.lane].field(trace.record(end), "bytes"));
    let mode = ["read", "write", "flush"].get(lane.field(record, "io_mode") as usize).unwrap_or(&"other");
    // OTF2 writes "undefined" for a failed operation, and for a size that is not known.
    Some((file, mode, if bytes == u64::MAX { 0 } else { bytes }))
}

pub type FileRow = ((Arc<str>, &'static str), Amount);

/// By file and mode, the costliest first.
pub fn files(scope: &Scope, span: Span) -> Vec<FileRow> {
    let mut rows = BTreeMap::<_, Amount>::new();
    for (id, record) in scope.records(span) {
        if let Some((file, mode, bytes)) = io_operation(&scope.trace, id) {
            rows.entry((file, mode)).or_default().add(1, bytes, record.span, Item::Record(id));
        }
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(_, amount)| std::cmp::Reverse(amount.ticks));
    rows
}
