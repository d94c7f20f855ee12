//! Assembles collectives: a process's k-th on a communicator belongs to that communicator's k-th operation.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::comms::CommTable;
use super::requests::ProcessOrder;
use crate::trace::*;

pub fn assemble(
    lanes: &IdVec<LaneId, Lane>,
    orders: &[ProcessOrder],
    comms: &CommTable,
    diagnostics: &mut Diagnostics,
) -> Collectives {
    let mut operations: Vec<Collective> = Vec::new();
    let mut disagreements = FxHashMap::default();
    // For each communicator and window: its operations in order, and how many of them the current process has joined.
    let mut by_comm = FxHashMap::<(CommId, u32), (Vec<u32>, usize, usize)>::default();
    let mut operation_of_member = Vec::with_capacity(orders.iter().map(|order| order.collectives.len()).sum());
    for (process, order) in orders.iter().enumerate() {
        for record in &order.collectives {
            let member = &lanes[record.lane].collective_members[record.index as usize];
            let (known, current_process, joined) = by_comm.entry((member.comm, member.window)).or_default();
            if *current_process != process {
                (*current_process, *joined) = (process, 0);
                if comms.is_self(member.comm) {
                    known.clear();
                }
            }
            if *joined == known.len() {
                known.push(operations.len() as u32);
                operations.push(begun_by(member));
            }
            let index = known[*joined];
            *joined += 1;
            operation_of_member.push(index);
            let before = operations[index as usize];
            if !join(&mut operations[index as usize], member) {
                disagreements.entry(index).or_insert((record.lane, *member, before.operation));
            }
        }
    }
    report_disagreements(disagreements.into_values().collect(), diagnostics);

    let mut end = 0;
    for operation in &mut operations {
        (operation.first_member, end) = (end, end + u64::from(std::mem::take(&mut operation.members)));
    }
    let mut members = vec![RecordRef::NONE; operation_of_member.len()];
    for (&record, index) in orders.iter().flat_map(|order| &order.collectives).zip(operation_of_member) {
        let operation = &mut operations[index as usize];
        members[operation.first_member as usize + operation.members as usize] = record;
        operation.members += 1;
    }
    operations.par_sort_unstable_by_key(|operation| (operation.span.start, operation.first_member));
    for operation in &operations {
        let (recorded, size) = (operation.members as usize, comms.size(operation.comm));
        if recorded < size && !operation.is_on_window() {
            let detail =
                || format!("{} on communicator {}: {recorded} of {size} members", operation.operation, operation.comm);
            let lane = members[operation.first_member as usize].lane;
            diagnostics.add(Diagnostic::CollectiveIncomplete, || Place::at(lane, operation.span.start, detail()));
        }
    }
    let extents = Extents::new(&operations, |operation| operation.span);
    Collectives { operations: operations.into(), members: members.into(), extents }
}

fn begun_by(member: &CollectiveMember) -> Collective {
    let &CollectiveMember { comm, root, window, operation, non_blocking, padding, .. } = member;
    Collective {
        span: member.span(),
        first_member: 0,
        members: 0,
        comm,
        root,
        window,
        operation,
        non_blocking,
        padding,
    }
}

/// Returns whether `member` agrees with those before it.
fn join(collective: &mut Collective, member: &CollectiveMember) -> bool {
    collective.span = collective.span.union(member.span());
    collective.members += 1;
    if collective.known_root().is_none() {
        collective.root = member.root;
    }
    member.operation == collective.operation && [collective.root, CollectiveMember::NO_ROOT].contains(&member.root)
}

fn report_disagreements(mut found: Vec<(LaneId, CollectiveMember, Operation)>, diagnostics: &mut Diagnostics) {
    found.sort_by_key(|(lane, member, _)| (member.begin.time, *lane));
    for (lane, CollectiveMember { begin, operation, comm, .. }, expected) in found {
        let detail = || match operation == expected {
            true => format!("{operation} on communicator {comm} names another root than the others' does"),
            false => format!("{operation} on communicator {comm}, where the others have {expected}"),
        };
        diagnostics.add(Diagnostic::CollectiveMismatch, || Place::at(lane, begin.time, detail()));
    }
}

/// Nobody can leave a barrier, or get everyone's data, before all have come.
pub fn report_early_leavers(trace: &mut Trace) {
    let early_leaver = |collective: &Collective| {
        let needs_all = |member: &CollectiveMember| match member.operation.name() {
            Some("barrier") => true,
            Some("allreduce" | "allgather" | "alltoall") => member.sent > 0 || member.received > 0,
            _ => false,
        };
        let members = || trace.members(collective).filter(|(_, member)| needs_all(member));
        let (lane, first) = members().min_by_key(|(_, member)| member.end)?;
        let last = members().map(|(_, member)| member.begin).max_by_key(|begin| begin.time)?;
        let is_inter = || trace.comm(collective.comm).is_some_and(|comm| comm.kind == CommKind::Inter);
        (first.end < last.time && !collective.is_on_window() && !is_inter()).then_some((
            lane,
            first.end,
            first.operation,
            last,
        ))
    };
    let found: Vec<_> = trace.collectives.operations.par_iter().filter_map(early_leaver).collect();
    let mut diagnostics = Diagnostics::default();
    for (lane, left, operation, last) in found {
        diagnostics.add(Diagnostic::CollectiveLeftEarly, || {
            let (lead, rank) = (trace.clock.duration(last.time.since(left)), trace.process_of(last.lane).rank);
            Place::at(lane, left, format!("left {operation} {lead} before rank {rank} entered"))
        });
    }
    trace.diagnostics.forget(Diagnostic::CollectiveLeftEarly);
    trace.diagnostics.merge(diagnostics);
}
