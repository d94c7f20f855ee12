//! Communicators and windows: from OTF2's groups to the process at each rank.

use std::sync::Arc;

use model::{CommId, Diagnostic, Diagnostics, PARADIGMS, Place};
use rustc_hash::{FxHashMap, FxHashSet};
use store::build::{CommDeclaration, CommTable, Peer, RankGroup};
use store::{Memberships, Window};

use super::repeats::first_of_each;
use super::system::System;
use crate::definitions::{CommDefinition, GlobalDefinitions, GroupDefinition, GroupType, UNDEFINED};

/// Resolves each group, and each paradigm's world, once.
struct GroupResolver<'a> {
    recorded: &'a GlobalDefinitions,
    system: &'a System,
    by_id: FxHashMap<u32, &'a GroupDefinition>,
    worlds: FxHashMap<u8, Arc<[Peer]>>,
    resolved: FxHashMap<u32, RankGroup>,
}

impl<'a> GroupResolver<'a> {
    fn new(recorded: &'a GlobalDefinitions, system: &'a System) -> Self {
        // EZTrace gives one id to both a world and a group in it. A communicator then means the group.
        let mut by_id = FxHashMap::default();
        let lists_ranks = |group: &&GroupDefinition| matches!(group.kind, GroupType::Ranks | GroupType::SelfProcess);
        for group in recorded.groups.iter().filter(lists_ranks).chain(&recorded.groups) {
            by_id.entry(group.id).or_insert(group);
        }
        GroupResolver { recorded, system, by_id, worlds: FxHashMap::default(), resolved: FxHashMap::default() }
    }

    fn resolve(&mut self, id: u32, diagnostics: &mut Diagnostics) -> RankGroup {
        if let Some(known) = self.resolved.get(&id) {
            return known.clone();
        }
        let group = match self.by_id.get(&id) {
            Some(defined) => self.ranks_of(defined),
            None => {
                diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(format!("group {id}")));
                RankGroup::default()
            }
        };
        self.resolved.insert(id, group.clone());
        group
    }

    fn ranks_of(&mut self, group: &GroupDefinition) -> RankGroup {
        let world = self.worlds.entry(group.paradigm).or_insert_with(|| {
            self.recorded.world_of(group.paradigm).map(|world| self.system.peers_of(world)).unwrap_or_default()
        });
        let listed = RankGroup::new(match group.kind {
            GroupType::SelfProcess => return RankGroup::of_self(),
            GroupType::Ranks => {
                group.members.iter().map(|&rank| world.get(rank as usize).copied().unwrap_or(Peer::UNKNOWN)).collect()
            }
            _ => self.system.peers_of(group),
        });
        if group.global_members { listed.ranked_as_in(world.clone()) } else { listed }
    }

    /// A GPU runtime's communicator does not: it is a stand-in for memory copies.
    fn joins_processes(&self, comm: &CommDefinition) -> bool {
        let paradigm = self.by_id.get(&comm.group).and_then(|group| PARADIGMS.get(usize::from(group.paradigm)));
        paradigm.is_some_and(|paradigm| ["mpi", "shmem", "gaspi", "upc"].contains(paradigm))
    }
}

pub struct Comms {
    pub comms: CommTable,
    pub windows: FxHashMap<u32, Window>,
    pub memberships: Memberships,
}

impl Comms {
    pub fn new(recorded: &GlobalDefinitions, system: &System, diagnostics: &mut Diagnostics) -> Self {
        let mut groups = GroupResolver::new(recorded, system);
        let mut comms = CommTable::default();
        let mut joining_processes = FxHashSet::default();
        for comm in first_of_each(&recorded.comms, "communicator", |comm| comm.id, diagnostics) {
            let local = groups.resolve(comm.group, diagnostics);
            let remote = comm.remote_group.map(|group| groups.resolve(group, diagnostics));
            comms.declare(CommId(comm.id), CommDeclaration { name: recorded.string(comm.name), local, remote });
            if groups.joins_processes(comm) {
                joining_processes.insert(comm.id);
            }
        }
        let defined = first_of_each(&recorded.windows, "window", |window| window.id, diagnostics);
        let windows = defined.into_iter().map(|window| {
            let name = recorded.string(window.name);
            let joins_processes = joining_processes.contains(&window.comm);
            (window.id, Window { name, comm: CommId(window.comm), joins_processes })
        });
        let mut memberships = Memberships::default();
        if !recorded.windows.is_empty() {
            for group in recorded.groups.iter().filter(|group| group.kind == GroupType::Ranks) {
                memberships.groups.insert(group.id, groups.resolve(group.id, diagnostics).members());
            }
        }
        for handle in recorded.io_handles.iter().filter(|handle| handle.comm != UNDEFINED) {
            memberships.handle_comms.entry(handle.id).or_insert(CommId(handle.comm));
        }
        Comms { comms, windows: windows.collect(), memberships }
    }
}
