//! One-sided communication and GPU copies, summed.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use model::{Call, Cancelled, Function, FunctionId, Item, LaneId, MapItems, ProcessId, Span};
use store::schema::RecordKind;
use store::{Direction, IndexedRecord, Lane, LaneMember};

use super::amount::{Amount, AmountOf, Ranks};
use crate::cancellable::Cancellable;
use crate::scope::Scope;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TransferKey {
    /// None where the ranks are summed.
    pub process: Option<ProcessId>,
    pub operation: Cow<'static, str>,
    pub function: Option<FunctionId>,
    pub on_device: bool,
    pub direction: Option<Direction>,
}

pub type TransferSum = AmountOf<TransferKey>;

/// By operation and calling function, host and device apart.
pub fn transfers(scope: &Scope, span: Span, ranks: Ranks) -> Result<Vec<TransferSum>, Cancelled> {
    let mut tally = Tally { scope, span, ranks, amounts: BTreeMap::new() };
    tally.add_records();
    tally.add_collectives();
    if keeps_calls(scope) {
        tally.add_calls();
    }
    scope.cancel.check()?;
    let mut sums: Vec<_> = tally.amounts.into_iter().map(|(key, amount)| AmountOf { key, amount }).collect();
    sums.sort_by_key(|sum| (sum.key.process, Reverse(sum.amount.ticks)));
    Ok(sums)
}

/// Calls name no communicator, so they stay as long as any chosen one has a window.
fn keeps_calls(scope: &Scope) -> bool {
    let comms = &scope.filter.comms;
    comms.is_empty()
        || scope.trace.windows.values().any(|window| window.joins_processes && comms.contains(&window.comm))
}

struct Tally<'a> {
    scope: &'a Scope,
    span: Span,
    ranks: Ranks,
    amounts: BTreeMap<TransferKey, Amount>,
}

impl Tally<'_> {
    fn key(&self, lane: LaneId, operation: Cow<'static, str>, function: Option<FunctionId>) -> TransferKey {
        let location = &self.scope.trace.lanes[lane].location;
        let process = self.ranks.key(location.process);
        TransferKey { process, operation, function, on_device: location.device.is_some(), direction: None }
    }

    fn add_records(&mut self) {
        let trace = &self.scope.trace;
        for (id, record) in self.scope.records(self.span) {
            let transfer = trace.transfer(id);
            let operation = transfer.map(|transfer| transfer.operation()).or(operation_of(record.kind()));
            let Some(operation) = operation else { continue };
            let function = trace.lanes[id.lane].calls.function_after(record.entries);
            let direction = transfer.map(|transfer| transfer.direction);
            let key = TransferKey { direction, ..self.key(id.lane, operation.into(), function) };
            let bytes = transfer.map_or(0, |transfer| transfer.bytes);
            self.amounts.entry(key).or_default().add(Item::Record(id), record.span, bytes);
        }
    }

    /// A collective counts once in each row that has any of its members.
    fn add_collectives(&mut self) {
        let scope = self.scope;
        let trace = &scope.trace;
        for (id, collective) in scope.all_collectives(self.span).filter(|(_, collective)| collective.is_on_window()) {
            let mut counted = BTreeSet::new();
            let shown = trace.members(collective).filter(|member| scope.shown.has_lane[member.lane]);
            for LaneMember { lane, member } in shown {
                let function = trace.lanes[lane].calls.function_after(member.end_entries);
                let key = self.key(lane, collective.operation.to_string().into(), function);
                let amount = self.amounts.entry(key.clone()).or_default();
                if counted.insert(key) {
                    amount.add(Item::Collective(id), member.span(), member.sent);
                } else {
                    amount.add_uncounted(Item::Collective(id), member.span(), member.sent);
                }
            }
        }
    }

    /// The calls that are one-sided by their name alone.
    fn add_calls(&mut self) {
        let scope = self.scope;
        let operations = scope.trace.functions.map(operation_by_name);
        for &id in scope.shown.lanes.iter().take_while(|_| !scope.cancel.is_set()) {
            let lane = &scope.trace.lanes[id];
            let wanted =
                lane.calls.paths_of(|function| operations[function].is_some() && scope.shown.has_function[function]);
            if !wanted.raw.contains(&true) {
                continue;
            }
            let calls = lane.calls.calls_among(lane.calls.entries_in(self.span), wanted);
            for call in calls.until_cancelled(&scope.cancel).filter(|&call| !holds_an_operation(lane, call)) {
                let function = lane.calls.paths[call.path].function;
                let key = self.key(id, operations[function].unwrap_or_default().into(), Some(function));
                self.amounts.entry(key).or_default().add(Item::call(id, call), call.span, 0);
            }
        }
    }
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

/// The operation of a one-sided library's function whose calls hold no record.
fn operation_by_name(function: &Function) -> Option<&'static str> {
    const LIBRARIES: [&str; 6] = ["shmem_", "shmemx_", "nvshmem", "rocshmem", "roc_shmem", "mpi_win_"];
    const SYNCHRONISATIONS: [&str; 6] = ["quiet", "fence", "wait_until", "barrier", "flush", "sync"];
    const ACCESSES: [&str; 6] = ["put", "get", "atomic", "lock", "wait", "test"];
    let name = function.name.to_lowercase();
    if !LIBRARIES.iter().any(|prefix| name.starts_with(prefix)) && function.role_name() != "rma" {
        return None;
    }
    let moves_data = ACCESSES.iter().any(|word| name.contains(word)) || name.ends_with("_p") || name.ends_with("_g");
    SYNCHRONISATIONS.into_iter().find(|word| name.contains(word)).or(moves_data.then_some("call"))
}

/// Whether a one-sided record stands in the call, and so has a row already.
fn holds_an_operation(lane: &Lane, call: Call) -> bool {
    let is_inside = |entries: u32| (call.enter + 1..=call.leave).contains(&entries);
    let is_operation = |IndexedRecord { record, .. }| {
        is_inside(record.entries) && (record.is_transfer() || operation_of(record.kind()).is_some())
    };
    let members = &lane.collective_members;
    let later = members.range(members.partition_point(|member| member.end_entries <= call.enter)..members.len());
    lane.records_in(call.span).any(is_operation)
        || later.take_while(|member| is_inside(member.end_entries)).any(|member| member.is_on_window())
}
