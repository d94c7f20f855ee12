//! Assembles collectives: a process's k-th on a communicator belongs to that communicator's k-th operation.

use std::path::Path;

use model::{CommId, Diagnostic, Diagnostics, IndexVec, LaneId, Place, Process, ProcessId, RecordRef, limits};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::error::PastLimit;
use super::tables::CommTable;
use crate::{Collective, CollectiveMember, Collectives, Extents, Lane, Operation};

/// The operations on one communicator or window.
#[derive(Default)]
struct Sequence {
    operations: Vec<u32>,
    current_process: usize,
    /// How many of them the current process has joined.
    joined: usize,
}

/// The first member of an operation that differs from those before it.
struct Disagreement {
    lane: LaneId,
    member: CollectiveMember,
    expected: Operation,
}

struct Grouping {
    operations: Vec<Collective>,
    /// For the members of each process in turn.
    operation_of_member: Vec<u32>,
}

/// It is given how many members each process has.
pub fn admit(members: impl Iterator<Item = usize>, anchor: &Path) -> Result<(), PastLimit> {
    let limit = limits::COLLECTIVE_MEMBERS;
    match members.map(|count| count as u64).sum::<u64>() {
        count if count <= limit => Ok(()),
        count => Err(PastLimit { path: anchor.into(), what: format!("{count} calls of collectives"), limit }),
    }
}

/// `orders` has each process's members in the order that they began.
pub fn assemble(
    lanes: &IndexVec<LaneId, Lane>,
    processes: &IndexVec<ProcessId, Process>,
    orders: &[Vec<RecordRef>],
    comms: &CommTable,
    diagnostics: &mut Diagnostics,
) -> Collectives {
    let Grouping { mut operations, operation_of_member } = group(lanes, orders, comms, diagnostics);
    let members = list_members(&mut operations, orders, operation_of_member);
    sort_by_start(&mut operations);
    for operation in &operations {
        let recorded = operation.members as usize;
        let size = comms.size(operation.comm);
        if recorded < size && !operation.is_on_window() {
            let present = &members[operation.first_member as usize..][..recorded];
            diagnostics
                .add(Diagnostic::CollectiveIncomplete, || incomplete(operation, present, lanes, processes, comms));
        }
    }
    let extents = Extents::new(&operations, |operation| operation.span);
    Collectives { operations: operations.into(), members: members.into(), extents }
}

/// The place of the first member that an operation lacks.
fn incomplete(
    collective: &Collective,
    present: &[RecordRef],
    lanes: &IndexVec<LaneId, Lane>,
    processes: &IndexVec<ProcessId, Process>,
    comms: &CommTable,
) -> Place {
    let Collective { operation, comm, members, span, .. } = *collective;
    let present_processes: Vec<_> = present.iter().map(|member| lanes[member.lane].location.process).collect();
    let absent = comms.first_absent(comm, &present_processes).map(|process| &processes[process]);
    let without = absent.map(|process| format!(", without rank {}", process.rank)).unwrap_or_default();
    let detail = format!("{operation} on communicator {comm}: {members} of {} members{without}", comms.size(comm));
    Place::at(absent.and_then(Process::main_lane).unwrap_or(present[0].lane), span.start, detail)
}

pub fn sort_by_start(operations: &mut [Collective]) {
    operations.par_sort_unstable_by_key(|operation| (operation.span.start, operation.first_member));
}

fn group(
    lanes: &IndexVec<LaneId, Lane>,
    orders: &[Vec<RecordRef>],
    comms: &CommTable,
    diagnostics: &mut Diagnostics,
) -> Grouping {
    let mut operations: Vec<Collective> = Vec::new();
    let mut operation_of_member = Vec::with_capacity(orders.iter().map(Vec::len).sum());
    let mut by_comm_and_window = FxHashMap::<(CommId, u32), Sequence>::default();
    let mut disagreements = FxHashMap::default();
    for (process, order) in orders.iter().enumerate() {
        for record in order {
            let member = &lanes[record.lane].collective_members[record.index as usize];
            let sequence = by_comm_and_window.entry((member.comm, member.window)).or_default();
            if sequence.current_process != process {
                sequence.current_process = process;
                sequence.joined = 0;
                if comms.is_self(member.comm) {
                    sequence.operations.clear();
                }
            }
            if sequence.joined == sequence.operations.len() {
                sequence.operations.push(operations.len() as u32);
                operations.push(begun_by(member));
            }
            let index = sequence.operations[sequence.joined];
            sequence.joined += 1;
            operation_of_member.push(index);
            let collective = &mut operations[index as usize];
            if !join(collective, member) {
                let disagreement = Disagreement { lane: record.lane, member: *member, expected: collective.operation };
                disagreements.entry(index).or_insert(disagreement);
            }
        }
    }
    report_disagreements(disagreements.into_values().collect(), diagnostics);
    Grouping { operations, operation_of_member }
}

/// Puts each operation's members together, and tells it where they stand.
fn list_members(
    operations: &mut [Collective],
    orders: &[Vec<RecordRef>],
    operation_of_member: Vec<u32>,
) -> Vec<RecordRef> {
    let mut end = 0;
    for operation in operations.iter_mut() {
        operation.first_member = end;
        end += u64::from(operation.members);
        operation.members = 0;
    }
    let mut members = vec![RecordRef::NONE; operation_of_member.len()];
    for (&record, index) in orders.iter().flatten().zip(operation_of_member) {
        let operation = &mut operations[index as usize];
        members[operation.first_member as usize + operation.members as usize] = record;
        operation.members += 1;
    }
    members
}

fn begun_by(member: &CollectiveMember) -> Collective {
    let &CollectiveMember { comm, root, window, operation, non_blocking, .. } = member;
    let span = member.span();
    Collective { span, first_member: 0, members: 0, comm, root, window, operation, non_blocking, padding: [0; 6] }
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

fn report_disagreements(mut found: Vec<Disagreement>, diagnostics: &mut Diagnostics) {
    found.sort_by_key(|disagreement| (disagreement.member.begin.time, disagreement.lane));
    for Disagreement { lane, member, expected } in found {
        let CollectiveMember { begin, operation, comm, .. } = member;
        let detail = || {
            if operation == expected {
                format!("{operation} on communicator {comm} names another root than the others' does")
            } else {
                format!("{operation} on communicator {comm}, where the others have {expected}")
            }
        };
        diagnostics.add(Diagnostic::CollectiveMismatch, || Place::at(lane, begin.time, detail()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_members_holds_for_all_processes_together() {
        let anchor = Path::new("traces.otf2");
        assert!(admit(std::iter::repeat_n(1_000_000, 4000), anchor).is_ok());
        let refusal = admit(std::iter::repeat_n(1_000_000, 4300), anchor).unwrap_err().to_string();
        assert!(refusal.starts_with("traces.otf2 has 4300000000 calls of collectives, and"), "{refusal}");
    }
}
