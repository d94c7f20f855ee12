//! Collective operations, and each process's part in them.

use bytemuck::{Pod, Zeroable};
use model::{CollectiveId, CommId, IndexVec, ProcessId, RecordRef, Span, Tick};
use serde::{Deserialize, Serialize};

use crate::column::Column;
use crate::extents::Extents;
use crate::rows::{Row, id_from_number, id_to_number};
use crate::site::Site;

/// OTF2's number for the kind of collective.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Operation(pub u8);

impl Operation {
    pub fn named(name: &str) -> Option<Operation> {
        (0..=u8::MAX).map(Operation).find(|operation| operation.name() == Some(name))
    }

    pub fn name(self) -> Option<&'static str> {
        #[rustfmt::skip]
        const NAMES: [&str; 23] = [
            "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall",
            "alltoallv", "alltoallw", "allreduce", "reduce", "reduce_scatter", "scan", "exscan", "reduce_scatter_block",
            "create_handle", "destroy_handle", "allocate", "deallocate", "create_handle_and_allocate",
            "destroy_handle_and_deallocate",
        ];
        NAMES.get(usize::from(self.0)).copied()
    }
}

impl std::fmt::Display for Operation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "operation_{}", self.0),
        }
    }
}

/// One process's part, stored on the lane that recorded its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CollectiveMember {
    pub begin: Site,
    pub end: Tick,
    pub sent: u64,
    pub received: u64,
    pub comm: CommId,
    /// Or [`CollectiveMember::NO_ROOT`].
    pub root: ProcessId,
    pub end_entries: u32,
    /// Or [`CollectiveMember::NO_WINDOW`], as for MPI's collectives on a communicator.
    pub window: u32,
    pub operation: Operation,
    pub is_blocking: bool,
    /// It is on a window, and synchronises at most the memory and not the processes.
    pub is_local: bool,
}

impl CollectiveMember {
    pub const NO_WINDOW: u32 = u32::MAX;
    pub const NO_ROOT: ProcessId = ProcessId(u32::MAX);

    pub fn is_on_window(&self) -> bool {
        self.window != Self::NO_WINDOW
    }

    pub fn span(&self) -> Span {
        Span::between(self.begin.time, self.end)
    }
}

impl Row for CollectiveMember {
    type Numbers = [u64; 11];

    #[inline(always)]
    fn to_numbers(&self) -> Self::Numbers {
        let [begin_lane, begin_ticks, begin_entries] = self.begin.numbers_from(self.end, self.end_entries);
        let kind = u64::from(self.operation.0) << 2 | u64::from(self.is_blocking) << 1 | u64::from(self.is_local);
        [
            self.end.0,
            self.end_entries.into(),
            begin_lane,
            begin_ticks,
            begin_entries,
            self.sent,
            self.received,
            self.comm.0.into(),
            id_to_number(self.root.0),
            id_to_number(self.window),
            kind,
        ]
    }

    #[inline(always)]
    fn from_numbers(numbers: Self::Numbers) -> Self {
        let [end, end_entries, begin @ .., sent, received, comm, root, window, kind] = numbers;
        CollectiveMember {
            begin: Site::at_numbers_from(Tick(end), end_entries as u32, begin),
            end: Tick(end),
            sent,
            received,
            comm: CommId(comm as u32),
            root: ProcessId(id_from_number(root)),
            end_entries: end_entries as u32,
            window: id_from_number(window),
            operation: Operation((kind >> 2) as u8),
            is_blocking: kind & 2 != 0,
            is_local: kind & 1 != 0,
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Collective {
    /// From the earliest begin to the latest end.
    pub span: Span,
    /// An index into [`Collectives::members`].
    pub first_member: u64,
    pub members: u32,
    pub comm: CommId,
    pub root: ProcessId,
    pub window: u32,
    pub operation: Operation,
    pub non_blocking: u8,
    /// There is a moment at which all members are in it, so none has left too early.
    pub(crate) has_all_inside: u8,
    pub(crate) padding: [u8; 5],
}

impl Collective {
    pub fn known_root(&self) -> Option<ProcessId> {
        (self.root != CollectiveMember::NO_ROOT).then_some(self.root)
    }

    pub fn is_on_window(&self) -> bool {
        self.window != CollectiveMember::NO_WINDOW
    }

    pub fn is_blocking(&self) -> bool {
        self.non_blocking == 0
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Collectives {
    /// In order of start.
    #[serde(with = "crate::as_bytes")]
    pub operations: IndexVec<CollectiveId, Collective>,
    /// Each operation's members stand together, in order of rank.
    pub members: Column<RecordRef>,
    pub extents: Extents,
}

impl Collectives {
    /// In order of rank.
    #[inline]
    pub fn member_ids(&self, collective: &Collective) -> &[RecordRef] {
        &self.members[collective.first_member as usize..][..collective.members as usize]
    }
}
