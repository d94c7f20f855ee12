//! Communicators: which process a rank stands for, and who their members are.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::system::{Member, System, first_of_each, string, world_of};
use crate::otf2::{Definitions, GroupDefinition, GroupType, WindowDefinition};
use crate::trace::*;

const UNKNOWN: ProcessId = MessageEnd::UNKNOWN_PEER;

/// One side of a communicator. Thousands of communicators may share a group, hence the `Arc`s.
#[derive(Clone, Default)]
struct Group {
    by_rank: Arc<[Member]>,
    /// Sorted.
    members: Arc<[ProcessId]>,
    is_self: bool,
    paradigm: u8,
}

impl Group {
    fn new(group: &GroupDefinition, world: &Arc<[Member]>, system: &System) -> Self {
        let listed: Arc<[Member]> = match group.kind {
            GroupType::OwnProcess => return Group { is_self: true, paradigm: group.paradigm, ..Group::default() },
            GroupType::Ranks => {
                group.members.iter().map(|&rank| world.get(rank as usize).copied().unwrap_or(Member::UNKNOWN)).collect()
            }
            _ => system.members_of(group),
        };
        let members = sorted_set(listed.iter().map(|member| member.process));
        Group {
            by_rank: if group.global_members { world.clone() } else { listed },
            members,
            is_self: false,
            paradigm: group.paradigm,
        }
    }

    fn holds(&self, process: ProcessId) -> bool {
        self.members.binary_search(&process).is_ok()
    }
}

fn sorted_set(processes: impl Iterator<Item = ProcessId>) -> Arc<[ProcessId]> {
    let mut processes: Vec<_> = processes.filter(|&process| process != UNKNOWN).collect();
    processes.sort_unstable();
    processes.dedup();
    processes.into()
}

struct Defined {
    name: Arc<str>,
    local: Group,
    remote: Option<Group>,
}

/// What ranks mean to one process on one communicator.
#[derive(Clone, Copy)]
pub enum Peers<'a> {
    Ranks(&'a [Member]),
    Only(Member),
}

impl Peers<'_> {
    #[inline]
    pub fn get(self, rank: u32) -> Member {
        match self {
            Peers::Ranks(members) => members.get(rank as usize).copied().unwrap_or(Member::UNKNOWN),
            Peers::Only(member) => member,
        }
    }
}

pub struct CommTable(FxHashMap<CommId, Defined>);

/// For each communicator that records name: its traffic, and the processes that made them.
#[derive(Default)]
pub struct Usage(BTreeMap<CommId, (Traffic, Vec<ProcessId>)>);

impl Usage {
    pub fn add(&mut self, process: ProcessId, traffic: Vec<(CommId, Traffic)>) {
        for (comm, more) in traffic {
            let (total, users) = self.0.entry(comm).or_default();
            total.sends += more.sends;
            total.bytes += more.bytes;
            total.one_sided += more.one_sided;
            users.push(process);
        }
    }
}

impl CommTable {
    pub fn new(definitions: &Definitions, system: &System, diagnostics: &mut Diagnostics) -> Self {
        // EZTrace gives one id to both a world and a group in it. A communicator then means the group.
        let mut by_id = FxHashMap::<u32, &GroupDefinition>::default();
        let lists_ranks = |group: &&GroupDefinition| matches!(group.kind, GroupType::Ranks | GroupType::OwnProcess);
        for group in definitions.groups.iter().filter(lists_ranks).chain(&definitions.groups) {
            by_id.entry(group.id).or_insert(group);
        }
        let (mut worlds, mut groups) = (FxHashMap::default(), FxHashMap::default());
        let comms = first_of_each(&definitions.comms, "communicator", |comm| comm.id, diagnostics);
        let mut resolve = |id: u32| -> Group {
            let group = groups.entry(id).or_insert_with(|| {
                let Some(group) = by_id.get(&id) else {
                    diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(format!("group {id}")));
                    return Group::default();
                };
                let world =
                    || world_of(definitions, group.paradigm).map(|world| system.members_of(world)).unwrap_or_default();
                Group::new(group, worlds.entry(group.paradigm).or_insert_with(world), system)
            });
            group.clone()
        };
        let defined = comms.into_iter().map(|comm| {
            let (local, remote) = (resolve(comm.group), comm.remote_group.map(&mut resolve));
            (CommId(comm.id), Defined { name: string(definitions, comm.name), local, remote })
        });
        CommTable(defined.collect())
    }

    pub fn peers(&self, comm: CommId, own: Member) -> Peers<'_> {
        let Some(Defined { local, remote, .. }) = self.0.get(&comm) else { return Peers::Only(Member::UNKNOWN) };
        let recorder = own.process;
        match remote {
            None if local.is_self => Peers::Only(own),
            None => Peers::Ranks(&local.by_rank),
            Some(remote) if local.holds(recorder) => Peers::Ranks(&remote.by_rank),
            Some(remote) if remote.holds(recorder) || remote.is_self => Peers::Ranks(&local.by_rank),
            Some(remote) if local.is_self => Peers::Ranks(&remote.by_rank),
            Some(_) => Peers::Only(Member::UNKNOWN),
        }
    }

    pub fn windows(&self, definitions: &Definitions, diagnostics: &mut Diagnostics) -> FxHashMap<u32, Window> {
        let between_processes = |comm: &Defined| {
            ["mpi", "shmem", "gaspi", "upc"].contains(PARADIGMS.get(usize::from(comm.local.paradigm)).unwrap_or(&""))
        };
        let window = |window: &WindowDefinition| {
            let comm = CommId(window.comm);
            (
                window.id,
                Window {
                    name: string(definitions, window.name),
                    comm,
                    joins_processes: self.0.get(&comm).is_some_and(between_processes),
                },
            )
        };
        first_of_each(&definitions.windows, "window", |window| window.id, diagnostics).into_iter().map(window).collect()
    }

    pub fn is_self(&self, comm: CommId) -> bool {
        self.0.get(&comm).is_some_and(|comm| comm.local.is_self && comm.remote.is_none())
    }

    /// The number of processes that the definitions put in it.
    pub fn size(&self, comm: CommId) -> usize {
        self.0
            .get(&comm)
            .map_or(0, |comm| comm.local.members.len() + comm.remote.as_ref().map_or(0, |remote| remote.members.len()))
    }

    pub fn finish(
        mut self,
        Usage(mut usage): Usage,
        collectives: &Collectives,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Comm> {
        for &id in self.0.keys() {
            usage.entry(id).or_default();
        }
        for collective in collectives.operations.iter() {
            let traffic = &mut usage.entry(collective.comm).or_default().0;
            *(if collective.is_on_window() { &mut traffic.one_sided } else { &mut traffic.collectives }) += 1;
        }
        let comms = usage.into_iter().map(|(id, (traffic, mut others))| {
            let Defined { name, local, remote } = self.0.remove(&id).unwrap_or_else(|| {
                diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(format!("communicator {id}")));
                Defined { name: "".into(), local: Group::default(), remote: None }
            });
            let kind = match remote {
                Some(_) => CommKind::Inter,
                None if local.is_self => CommKind::OwnProcess,
                None => CommKind::Intra,
            };
            others.retain(|&user| !local.holds(user));
            others.extend(remote.iter().flat_map(|remote| remote.members.iter()));
            let members =
                if others.is_empty() { local.members } else { sorted_set(local.members.iter().copied().chain(others)) };
            Comm { id, name, kind, members, traffic }
        });
        comms.collect()
    }
}
