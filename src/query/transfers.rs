//! One-sided communication and GPU copies, summed.

use std::collections::{BTreeMap, BTreeSet};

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
    pub(super) fn add(&mut self, count: u64, bytes: u64, span: Span, item: Item) {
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
    let is_one_sided = ["shmem_", "shmemx_", "nvshmem", "rocshmem", "roc_shmem", "mpi_win_"]
        .iter()
        .any(|prefix| name.starts_with(prefix));
    let synchronisation =
        ["quiet", "fence", "wait_until", "barrier", "flush", "sync"].into_iter().find(|word| name.contains(word));
    let moves_data = ["put", "get", "atomic", "lock", "wait", "test"].iter().any(|word| name.contains(word))
        || name.ends_with("_p")
        || name.ends_with("_g");
    synchronisation.or(moves_data.then_some("call")).filter(|_| is_one_sided || function.role_name() == "rma")
}

/// Whether a one-sided record stands in the call, and so has a row already.
fn holds_an_operation(lane: &Lane, call: Call) -> bool {
    let is_inside = |entries: u32| (call.enter + 1..=call.leave).contains(&entries);
    let members =
        &lane.collective_members[lane.collective_members.partition_point(|member| member.end_entries <= call.enter)..];
    lane.records_in(call.span)
        .any(|(_, record)| is_inside(record.entries) && (record.is_transfer() || operation_of(record.kind()).is_some()))
        || members.iter().take_while(|member| is_inside(member.end_entries)).any(CollectiveMember::is_on_window)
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
        let mut counted = BTreeSet::new();
        for (lane, member) in trace.members(collective).filter(|(lane, _)| scope.shows_lane[*lane]) {
            let row = key(
                lane,
                &collective.operation.to_string(),
                trace.lanes[lane].calls.function_after(member.end_entries),
                None,
            );
            rows.entry(row.clone()).or_default().add(
                counted.insert(row).into(),
                member.sent,
                member.span(),
                Item::Collective(id),
            );
        }
    }
    // Calls name no communicator, so they stay as long as any chosen one has a window.
    let (by_name, comms) = (trace.functions.map(operation_by_name), &scope.filter.comms);
    let keeps_calls =
        comms.is_empty() || trace.windows.values().any(|window| window.joins_processes && comms.contains(&window.comm));
    for &lane in scope.lanes.iter().filter(|_| keeps_calls) {
        let calls = &trace.lanes[lane].calls;
        let wanted = calls.paths_of(|own| by_name[own].is_some() && scope.shows_function[own]);
        let entries = if wanted.contains(&true) { calls.entries_in(span) } else { 0..0 };
        for call in calls.calls_among(entries, wanted).filter(|&call| !holds_an_operation(&trace.lanes[lane], call)) {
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
