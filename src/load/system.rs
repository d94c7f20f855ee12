//! Nodes, processes and locations: from OTF2's sparse ids to dense ones, in order of rank.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::otf2::{Definitions, GroupDefinition, GroupType, LocationDefinition, LocationGroupDefinition, LocationType};
use crate::otf2::{PARADIGM_MPI, UNDEFINED};
use crate::trace::*;

pub struct System {
    pub nodes: IdVec<NodeId, Node>,
    pub processes: IdVec<ProcessId, Process>,
    pub locations: IdVec<LaneId, Location>,
    process_of_location: FxHashMap<u64, ProcessId>,
    process_of_group: FxHashMap<u32, ProcessId>,
}

/// The string with this id, or an empty one.
pub fn string(definitions: &Definitions, id: u32) -> Arc<str> {
    definitions.strings.get(&id).cloned().unwrap_or_default()
}

fn name_or(definitions: &Definitions, id: u32, fallback: impl FnOnce() -> String) -> Arc<str> {
    Some(string(definitions, id)).filter(|name| !name.is_empty()).unwrap_or_else(|| fallback().into())
}

/// The first definition of each id, in the archive's order.
pub fn first_of_each<'a, T, K: Copy + Eq + Hash + std::fmt::Display>(
    all: &'a [T],
    what: &str,
    id_of: impl Fn(&T) -> K,
    diagnostics: &mut Diagnostics,
) -> Vec<&'a T> {
    let mut seen = FxHashSet::default();
    let (first, repeats): (Vec<_>, Vec<_>) = all.iter().partition(|item| seen.insert(id_of(item)));
    for repeat in repeats {
        diagnostics.add(Diagnostic::RepeatedDefinition, || Place::elsewhere(format!("{what} {}", id_of(repeat))));
    }
    first
}

/// Cuts one link of each cycle in a forest, given as each item's parent. Returns the items, parents first.
pub fn cut_cycles(parents: &mut [Option<usize>], mut on_cut: impl FnMut(usize)) -> Vec<usize> {
    let mut visited_from = vec![usize::MAX; parents.len()];
    let mut order = Vec::with_capacity(parents.len());
    for start in 0..parents.len() {
        let (chain_start, mut next) = (order.len(), Some(start));
        while let Some(item) = next.filter(|&item| visited_from[item] == usize::MAX) {
            visited_from[item] = start;
            order.push(item);
            if parents[item].is_some_and(|parent| visited_from[parent] == start) {
                parents[item] = None;
                on_cut(item);
            }
            next = parents[item];
        }
        order[chain_start..].reverse();
    }
    order
}

pub fn world_of(definitions: &Definitions, paradigm: u8) -> Option<&GroupDefinition> {
    definitions.groups.iter().find(|group| {
        let is_world = matches!(group.kind, GroupType::WorldOfLocations | GroupType::WorldOfProcesses);
        is_world && group.paradigm == paradigm && !group.members.is_empty()
    })
}

/// The system tree, and for each of OTF2's node ids the node and its host.
fn system_tree(
    definitions: &Definitions,
    diagnostics: &mut Diagnostics,
) -> (IdVec<NodeId, Node>, FxHashMap<u32, (NodeId, NodeId)>) {
    let defined = first_of_each(&definitions.nodes, "system tree node", |node| node.id, diagnostics);
    let index_of: FxHashMap<_, _> = defined.iter().enumerate().map(|(index, node)| (node.id, index)).collect();
    let mut parents: Vec<_> = defined.iter().map(|node| index_of.get(&node.parent).copied()).collect();
    let parents_first = cut_cycles(&mut parents, |index| {
        diagnostics
            .add(Diagnostic::DefinitionCycle, || Place::elsewhere(format!("system tree node {}", defined[index].id)));
    });
    let nodes: IdVec<NodeId, Node> = (defined.iter().zip(&parents))
        .map(|(node, parent)| Node {
            name: name_or(definitions, node.name, || format!("<node {}>", node.id)),
            class: string(definitions, node.class),
            parent: parent.map(NodeId::at),
        })
        .collect();
    let mut hosts = nodes.map(|_| None);
    for id in parents_first.into_iter().map(NodeId::at) {
        let own = nodes[id].class.eq_ignore_ascii_case("node").then_some(id);
        hosts[id] = own.or(nodes[id].parent.and_then(|parent| hosts[parent]));
    }
    let placed = index_of.into_iter().map(|(id, index)| (id, NodeId::at(index)));
    let placed = placed.map(|(id, node)| (id, (node, hosts[node].unwrap_or(node)))).collect();
    (nodes, placed)
}

impl System {
    pub fn new(definitions: &Definitions, diagnostics: &mut Diagnostics) -> Self {
        let (nodes, placed) = system_tree(definitions, diagnostics);
        let groups = first_of_each(&definitions.location_groups, "location group", |group| group.id, diagnostics);
        let groups: FxHashMap<u32, &LocationGroupDefinition> =
            groups.into_iter().map(|group| (group.id, group)).collect();
        let is_accelerator = |id: u32| groups.get(&id).is_some_and(|group| group.is_accelerator);
        let owner_of = |id: u32| match groups.get(&id) {
            Some(group)
                if group.is_accelerator && groups.contains_key(&group.creator) && !is_accelerator(group.creator) =>
            {
                group.creator
            }
            _ => id,
        };

        let locations = first_of_each(&definitions.locations, "location", |location| location.id, diagnostics);
        let mut members: BTreeMap<u32, Vec<&LocationDefinition>> =
            groups.keys().map(|&id| (owner_of(id), Vec::new())).collect();
        for location in &locations {
            members.entry(owner_of(location.group)).or_default().push(location);
        }
        let group_of: FxHashMap<_, _> = locations.iter().map(|location| (location.id, location.group)).collect();

        let world = world_of(definitions, PARADIGM_MPI);
        let (mut ranks, mut main_threads) = (FxHashMap::default(), FxHashSet::default());
        for (rank, &member) in world.iter().flat_map(|world| world.members.iter().enumerate()) {
            let lists_locations = world.is_some_and(|world| world.kind == GroupType::WorldOfLocations);
            let group = if lists_locations { group_of.get(&member).copied() } else { u32::try_from(member).ok() };
            main_threads.extend(lists_locations.then_some(member));
            if let Some(group) = group {
                ranks.entry(owner_of(group)).or_insert(rank as u32);
            }
        }
        let mut owners: Vec<u32> = members.keys().copied().collect();
        owners.sort_by_key(|id| (ranks.get(id).copied().unwrap_or(u32::MAX), is_accelerator(*id)));

        let (process_of_location, process_of_group) = Default::default();
        let mut system = System {
            nodes,
            processes: IdVec::default(),
            locations: IdVec::default(),
            process_of_location,
            process_of_group,
        };
        // Processes outside the MPI world follow it, so that no two share a rank.
        let mut further_ranks = world.map_or(0, |world| world.members.len() as u32)..;
        for owner in owners {
            let (group, process) = (groups.get(&owner), ProcessId::at(system.processes.len()));
            if group.is_none() {
                diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(describe_group(owner)));
            }
            let mut own = members.remove(&owner).unwrap_or_default();
            own.sort_by_key(|location| {
                (!main_threads.contains(&location.id), location.kind as u8, location.group != owner, location.id)
            });
            let first_lane = system.locations.len() as u32;
            for location in own {
                let mut name = name_or(definitions, location.name, || match location.kind {
                    LocationType::Metric => format!("Counters {}", location.id),
                    _ => format!("Location {}", location.id),
                });
                if let Some(device) = groups.get(&location.group).filter(|_| location.group != owner) {
                    name = format!("{} {name}", string(definitions, device.name)).trim_start().into();
                }
                let is_accelerator = location.kind == LocationType::Accelerator;
                system.locations.push(Location { id: location.id, name, is_accelerator, process });
                system.process_of_location.insert(location.id, process);
            }
            let place = group.and_then(|group| placed.get(&group.node));
            let rank = ranks.get(&owner).copied().or_else(|| further_ranks.next()).unwrap_or_default();
            system.process_of_group.insert(owner, process);
            system.processes.push(Process {
                name: name_or(definitions, group.map_or(UNDEFINED, |group| group.name), || format!("Process {rank}")),
                rank,
                parent: place.map(|&(parent, _)| parent),
                node: place.map(|&(_, host)| host),
                lanes: first_lane..system.locations.len() as u32,
                has_unfinished_receives: false,
            });
        }
        system
    }

    /// The process at each rank of a paradigm's world, or [`MessageEnd::UNKNOWN_PEER`].
    pub fn processes_of(&self, world: &GroupDefinition) -> Arc<[ProcessId]> {
        let process_of = |member: &u64| match world.kind {
            GroupType::WorldOfProcesses => self.process_of_group.get(&u32::try_from(*member).ok()?),
            _ => self.process_of_location.get(member),
        };
        world.members.iter().map(|member| process_of(member).copied().unwrap_or(MessageEnd::UNKNOWN_PEER)).collect()
    }
}

fn describe_group(id: u32) -> String {
    if id == UNDEFINED { "some locations name no process".into() } else { format!("location group {id}") }
}
