//! Assembles collectives: a process's k-th on a communicator belongs to that communicator's k-th operation.

use std::mem;
use std::path::Path;

use bytemuck::Zeroable;
use model::{CommId, Diagnostic, Diagnostics, IndexVec, LaneId, Place, Process, ProcessId, RecordRef, Tick, limits};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::error::PastLimit;
use super::grouped::Grouped;
use super::tables::CommTable;
use crate::{Collective, CollectiveMember, Collectives, Extents, Lane, Operation};

/// The operations on one communicator or window.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Sequence {
    comm: CommId,
    window: u32,
}

impl Sequence {
    #[inline]
    pub fn of(&CollectiveMember { comm, window, .. }: &CollectiveMember) -> Self {
        Sequence { comm, window }
    }
}

/// Some consecutive operations of a sequence: each process's members of them, in order of rank. None is empty.
type Piece<'a> = Vec<&'a [RecordRef]>;

/// The first member of an operation that differs from those before it.
struct Disagreement {
    member: RecordRef,
    expected: Operation,
}

/// A piece, and its parts of the result.
struct Assembling<'a> {
    piece: Piece<'a>,
    operations: &'a mut [Collective],
    members: &'a mut [RecordRef],
    first_member: usize,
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
    orders: &[Grouped<Sequence>],
    comms: &CommTable,
    diagnostics: &mut Diagnostics,
) -> Collectives {
    let pieces = pieces(orders, comms);
    let operations_of = |piece: &Piece| piece.iter().map(|members| members.len()).max().unwrap_or(0);
    let mut operations = vec![Collective::zeroed(); pieces.iter().map(operations_of).sum()];
    let mut members = vec![RecordRef::NONE; orders.iter().map(Grouped::record_count).sum()];
    let mut later_operations = &mut operations[..];
    let mut later_members = &mut members[..];
    let mut first_member = 0;
    let mut work = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let count = piece.iter().map(|members| members.len()).sum();
        let operations = later_operations.split_off_mut(..operations_of(&piece)).unwrap_or_default();
        let members = later_members.split_off_mut(..count).unwrap_or_default();
        work.push(Assembling { piece, operations, members, first_member });
        first_member += count;
    }
    report_disagreements(work.into_par_iter().flat_map_iter(|work| work.run(lanes)).collect(), lanes, diagnostics);
    sort_by_start(&mut operations, &members);
    for operation in &operations {
        let recorded = operation.members as usize;
        let size = comms.size(operation.comm);
        if recorded < size && !operation.is_on_window() {
            let present = &members[operation.first_member as usize..][..recorded];
            diagnostics
                .add(Diagnostic::CollectiveIncomplete, || incomplete(operation, present, lanes, processes, comms));
        }
    }
    let extents = Extents::new(operations.iter().map(|operation| operation.span));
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

pub fn sort_by_start(operations: &mut [Collective], members: &[RecordRef]) {
    let first_member = |operation: &Collective| members[operation.first_member as usize];
    // Each sequence is mostly in order already, which a merge sort uses.
    operations.par_sort_by(|a, b| a.span.start.cmp(&b.span.start).then_with(|| first_member(a).cmp(&first_member(b))));
}

fn pieces<'a>(orders: &'a [Grouped<Sequence>], comms: &CommTable) -> Vec<Piece<'a>> {
    /// A piece's members then stay in the cache while it goes from lane to lane.
    const MEMBERS_PER_PIECE: usize = 1 << 14;
    const LEAST_OPERATIONS: usize = 16;
    let mut sequences = FxHashMap::<_, Piece>::default();
    for (process, order) in orders.iter().enumerate() {
        for (sequence, members) in order.iter() {
            sequences.entry((sequence, comms.is_self(sequence.comm).then_some(process))).or_default().push(members);
        }
    }
    let mut sequences = Vec::from_iter(sequences);
    sequences.sort_unstable_by_key(|&(key, _)| key);
    let mut pieces = Vec::new();
    for (_, mut rest) in sequences {
        while !rest.is_empty() {
            let operations = (MEMBERS_PER_PIECE / rest.len()).max(LEAST_OPERATIONS);
            let take = |members: &mut &'a [RecordRef]| members.split_off(..operations.min(members.len()));
            pieces.push(rest.iter_mut().filter_map(take).collect());
            rest.retain(|members| !members.is_empty());
        }
    }
    pieces
}

impl Assembling<'_> {
    fn run(mut self, lanes: &IndexVec<LaneId, Lane>) -> Vec<Disagreement> {
        let mut counts = vec![0; self.operations.len()];
        for members in &self.piece {
            for count in &mut counts[..members.len()] {
                *count += 1;
            }
        }
        let mut has_disagreed = vec![false; self.operations.len()];
        let mut all_inside = Vec::with_capacity(self.operations.len());
        let mut disagreements = Vec::new();
        let mut next_member = self.first_member;
        for members in mem::take(&mut self.piece) {
            for (nth, (&id, collective)) in members.iter().zip(&mut *self.operations).enumerate() {
                let member = member_at(lanes, id);
                if nth == all_inside.len() {
                    *collective = begun_by(&member, next_member as u64);
                    all_inside.push(AllInside::default());
                    next_member += counts[nth];
                }
                self.members[collective.first_member as usize - self.first_member + collective.members as usize] = id;
                all_inside[nth].add(&member);
                if !join(collective, &member) && !mem::replace(&mut has_disagreed[nth], true) {
                    disagreements.push(Disagreement { member: id, expected: collective.operation });
                }
            }
        }
        for (collective, all_inside) in self.operations.iter_mut().zip(all_inside) {
            collective.has_all_inside = all_inside.happens().into();
        }
        disagreements
    }
}

/// Whether there is a moment at which all of an operation's members are in it.
pub struct AllInside {
    last_begin: Tick,
    first_end: Tick,
}

impl Default for AllInside {
    fn default() -> Self {
        AllInside { last_begin: Tick(0), first_end: Tick(u64::MAX) }
    }
}

impl AllInside {
    #[inline]
    pub fn add(&mut self, member: &CollectiveMember) {
        self.last_begin = self.last_begin.max(member.begin.time);
        self.first_end = self.first_end.min(member.end);
    }

    pub fn happens(&self) -> bool {
        self.last_begin <= self.first_end
    }
}

#[inline(always)]
fn begun_by(member: &CollectiveMember, first_member: u64) -> Collective {
    let &CollectiveMember { comm, root, window, operation, is_blocking, .. } = member;
    let non_blocking = (!is_blocking).into();
    Collective {
        span: member.span(),
        first_member,
        comm,
        root,
        window,
        operation,
        non_blocking,
        ..Collective::zeroed()
    }
}

/// Returns whether `member` agrees with those before it.
#[inline(always)]
fn join(collective: &mut Collective, member: &CollectiveMember) -> bool {
    collective.span = collective.span.union(member.span());
    collective.members += 1;
    if collective.known_root().is_none() {
        collective.root = member.root;
    }
    member.operation == collective.operation && [collective.root, CollectiveMember::NO_ROOT].contains(&member.root)
}

#[inline(always)]
fn member_at(lanes: &IndexVec<LaneId, Lane>, id: RecordRef) -> CollectiveMember {
    lanes[id.lane].collective_members.at(id.index as usize)
}

fn report_disagreements(mut found: Vec<Disagreement>, lanes: &IndexVec<LaneId, Lane>, diagnostics: &mut Diagnostics) {
    found.sort_by_cached_key(|&Disagreement { member, .. }| (member_at(lanes, member).begin.time, member));
    for Disagreement { member, expected } in found {
        let CollectiveMember { begin, operation, comm, .. } = member_at(lanes, member);
        let detail = || {
            if operation == expected {
                format!("{operation} on communicator {comm} names another root than the others' does")
            } else {
                format!("{operation} on communicator {comm}, where the others have {expected}")
            }
        };
        diagnostics.add(Diagnostic::CollectiveMismatch, || Place::at(member.lane, begin.time, detail()));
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
