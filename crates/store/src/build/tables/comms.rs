//! Communicators: which process a rank stands for, and who their members are.

use std::collections::BTreeMap;
use std::sync::Arc;

use model::{Comm, CommId, CommKind, Diagnostic, Diagnostics, LaneId, Place, ProcessId, Traffic};
use rustc_hash::FxHashMap;

use crate::{Collective, MessageEnd};

/// Who a rank stands for: a process, and for one-sided transfers one of its lanes.
#[derive(Clone, Copy)]
pub struct Peer {
    pub process: ProcessId,
    pub lane: Option<LaneId>,
}

impl Peer {
    pub const UNKNOWN: Peer = Peer { process: MessageEnd::UNKNOWN_PEER, lane: None };
}

/// One side of a communicator. Thousands of communicators may share a group, hence the `Arc`s.
#[derive(Clone, Default)]
pub struct RankGroup {
    by_rank: Arc<[Peer]>,
    /// Sorted.
    members: Arc<[ProcessId]>,
    is_self: bool,
}

impl RankGroup {
    pub fn new(by_rank: Arc<[Peer]>) -> Self {
        let members = sorted_set(by_rank.iter().map(|peer| peer.process));
        RankGroup { by_rank, members, is_self: false }
    }

    /// Like MPI_COMM_SELF's: it stands for whichever process uses it.
    pub fn of_self() -> Self {
        RankGroup { is_self: true, ..RankGroup::default() }
    }

    /// The same members, where events name them by their ranks in `world`.
    pub fn ranked_as_in(self, world: Arc<[Peer]>) -> Self {
        RankGroup { by_rank: world, ..self }
    }

    /// Sorted.
    pub fn members(&self) -> Arc<[ProcessId]> {
        self.members.clone()
    }

    fn holds(&self, process: ProcessId) -> bool {
        self.members.binary_search(&process).is_ok()
    }
}

fn sorted_set(processes: impl Iterator<Item = ProcessId>) -> Arc<[ProcessId]> {
    let mut processes: Vec<_> = processes.filter(|&process| process != MessageEnd::UNKNOWN_PEER).collect();
    processes.sort_unstable();
    processes.dedup();
    processes.into()
}

#[derive(Default)]
pub struct CommDeclaration {
    pub name: Arc<str>,
    pub local: RankGroup,
    /// The other side of an inter-communicator.
    pub remote: Option<RankGroup>,
}

impl CommDeclaration {
    fn into_comm(self, id: CommId, usage: Usage) -> Comm {
        let CommDeclaration { name, local, remote } = self;
        let kind = match remote {
            Some(_) => CommKind::Inter,
            None if local.is_self => CommKind::OwnProcess,
            None => CommKind::Intra,
        };
        let mut others = usage.users;
        others.retain(|&user| !local.holds(user));
        if let Some(remote) = remote {
            others.extend_from_slice(&remote.members);
        }
        let members =
            if others.is_empty() { local.members } else { sorted_set(local.members.iter().copied().chain(others)) };
        Comm { id, name, kind, members, traffic: usage.traffic }
    }
}

/// What ranks mean to one process on one communicator.
#[derive(Clone, Copy)]
pub enum Peers<'a> {
    Ranks(&'a [Peer]),
    Only(Peer),
}

impl Peers<'_> {
    #[inline]
    pub fn get(self, rank: u32) -> Peer {
        match self {
            Peers::Ranks(peers) => peers.get(rank as usize).copied().unwrap_or(Peer::UNKNOWN),
            Peers::Only(peer) => peer,
        }
    }
}

#[derive(Default)]
struct Usage {
    traffic: Traffic,
    users: Vec<ProcessId>,
}

/// For each communicator that events name: its traffic, and the processes that recorded them.
#[derive(Default)]
pub struct CommUsage(BTreeMap<CommId, Usage>);

impl CommUsage {
    pub fn add(&mut self, process: ProcessId, comm: CommId, traffic: Traffic) {
        let usage = self.0.entry(comm).or_default();
        usage.traffic.sends += traffic.sends;
        usage.traffic.bytes += traffic.bytes;
        usage.traffic.one_sided += traffic.one_sided;
        usage.users.push(process);
    }

    pub fn add_collective(&mut self, collective: &Collective) {
        let traffic = &mut self.0.entry(collective.comm).or_default().traffic;
        if collective.is_on_window() {
            traffic.one_sided += 1;
        } else {
            traffic.collectives += 1;
        }
    }
}

#[derive(Default)]
pub struct CommTable(FxHashMap<CommId, CommDeclaration>);

impl CommTable {
    pub fn declare(&mut self, id: CommId, comm: CommDeclaration) {
        self.0.insert(id, comm);
    }

    pub(in crate::build) fn peers(&self, comm: CommId, recorder: Peer) -> Peers<'_> {
        let Some(CommDeclaration { local, remote, .. }) = self.0.get(&comm) else {
            return Peers::Only(Peer::UNKNOWN);
        };
        match remote {
            None if local.is_self => Peers::Only(recorder),
            None => Peers::Ranks(&local.by_rank),
            Some(remote) if local.holds(recorder.process) => Peers::Ranks(&remote.by_rank),
            Some(remote) if remote.holds(recorder.process) || remote.is_self => Peers::Ranks(&local.by_rank),
            Some(remote) if local.is_self => Peers::Ranks(&remote.by_rank),
            Some(_) => Peers::Only(Peer::UNKNOWN),
        }
    }

    pub(in crate::build) fn is_self(&self, comm: CommId) -> bool {
        self.0.get(&comm).is_some_and(|comm| comm.local.is_self && comm.remote.is_none())
    }

    /// The number of processes that its declaration puts in it.
    pub(in crate::build) fn size(&self, comm: CommId) -> usize {
        let Some(CommDeclaration { local, remote, .. }) = self.0.get(&comm) else { return 0 };
        local.members.len() + remote.as_ref().map_or(0, |remote| remote.members.len())
    }

    /// The first declared member that is not among `present`, which is sorted.
    pub(in crate::build) fn first_absent(&self, comm: CommId, present: &[ProcessId]) -> Option<ProcessId> {
        let CommDeclaration { local, remote, .. } = self.0.get(&comm)?;
        let mut members = local.members.iter().chain(remote.iter().flat_map(|remote| remote.members.iter()));
        members.find(|member| present.binary_search(member).is_err()).copied()
    }

    /// The process at each rank, where that is not the order of the world.
    pub(in crate::build) fn unusual_rank_orders(&self) -> FxHashMap<CommId, Arc<[ProcessId]>> {
        let unusual = self.0.iter().filter(|(_, comm)| !comm.local.by_rank.is_sorted_by_key(|peer| peer.process));
        unusual.map(|(&id, comm)| (id, comm.local.by_rank.iter().map(|peer| peer.process).collect())).collect()
    }

    /// Those that are declared or used, in order of id.
    pub(in crate::build) fn finish(mut self, usage: CommUsage, diagnostics: &mut Diagnostics) -> Vec<Comm> {
        let CommUsage(mut by_comm) = usage;
        for &id in self.0.keys() {
            by_comm.entry(id).or_default();
        }
        let mut comms = Vec::with_capacity(by_comm.len());
        for (id, usage) in by_comm {
            let declaration = self.0.remove(&id);
            if declaration.is_none() {
                diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(format!("communicator {id}")));
            }
            comms.push(declaration.unwrap_or_default().into_comm(id, usage));
        }
        comms
    }
}
