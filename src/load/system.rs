//! Nodes, processes and locations: from OTF2's sparse ids to dense ones, in order of rank.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::otf2::{Definitions, GroupDefinition, GroupType, LocationDefinition, LocationGroupDefinition, LocationType};
use crate::otf2::{MetricScope, PARADIGM_MPI, UNDEFINED};
use crate::trace::*;

/// Who a rank stands for: a process, and for one-sided transfers one of its lanes.
#[derive(Clone, Copy)]
pub struct Member {
    pub process: ProcessId,
    pub lane: Option<LaneId>,
}

impl Member {
    pub const UNKNOWN: Member = Member { process: MessageEnd::UNKNOWN_PEER, lane: None };
}

pub struct System {
    pub nodes: IdVec<NodeId, Node>,
    pub processes: IdVec<ProcessId, Process>,
    pub locations: IdVec<LaneId, Location>,
    pub lane_of_location: FxHashMap<u64, LaneId>,
    process_of_group: FxHashMap<u32, ProcessId>,
    node_of_id: FxHashMap<u32, NodeId>,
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
    let mut hosts = nodes.map(|_| NodeId(0));
    for id in parents_first.into_iter().map(NodeId::at) {
        let is_class =
            |id: NodeId, classes: &[&str]| classes.iter().any(|class| nodes[id].class.eq_ignore_ascii_case(class));
        let is_in_a_host = |host| {
            (is_class(host, &["node"]) && !is_class(id, &["node"]))
                || is_class(id, &["package", "socket", "numa", "core", "cpu", "pu"])
        };
        hosts[id] = nodes[id].parent.map(|parent| hosts[parent]).filter(|&host| is_in_a_host(host)).unwrap_or(id);
    }
    let placed = index_of.into_iter().map(|(id, index)| (id, NodeId::at(index)));
    let placed = placed.map(|(id, node)| (id, (node, hosts[node]))).collect();
    (nodes, placed)
}

impl System {
    pub fn new(definitions: &Definitions, diagnostics: &mut Diagnostics) -> Self {
        let (nodes, placed) = system_tree(definitions, diagnostics);
        let groups = first_of_each(&definitions.location_groups, "location group", |group| group.id, diagnostics);
        let groups: FxHashMap<u32, &LocationGroupDefinition> =
            groups.into_iter().map(|group| (group.id, group)).collect();
        let is_accelerator = |id: u32| groups.get(&id).is_some_and(|group| group.is_accelerator);
        let hosts: Vec<_> = groups.keys().copied().filter(|&id| !is_accelerator(id)).collect();
        let owner_of = |id: u32| match (groups.get(&id).filter(|group| group.is_accelerator), hosts.as_slice()) {
            (Some(group), _) if groups.contains_key(&group.creator) && !is_accelerator(group.creator) => group.creator,
            (Some(_), &[only_process]) => only_process,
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

        let (lane_of_location, process_of_group) = Default::default();
        let node_of_id = placed.iter().map(|(&id, &(node, _))| (id, node)).collect();
        let mut system = System {
            nodes,
            processes: IdVec::default(),
            locations: IdVec::default(),
            lane_of_location,
            process_of_group,
            node_of_id,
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
                    // Named after its counter, once that is known.
                    LocationType::Metric => String::new(),
                    _ => format!("Location {}", location.id),
                });
                let own_group = groups.get(&location.group).filter(|group| group.is_accelerator);
                let group_name =
                    own_group.map(|group| name_or(definitions, group.name, || format!("Device {}", group.id)));
                let device = (location.kind == LocationType::Accelerator)
                    .then(|| group_name.clone().unwrap_or_else(|| device_in(&name)));
                if let Some(group_name) = group_name.filter(|_| !name.contains("GPU") && !name.contains('[')) {
                    name = format!("{group_name} {name}").into();
                }
                let lane = system.locations.push(Location { id: location.id, name, device, process });
                system.lane_of_location.insert(location.id, lane);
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

    /// Who stands at each rank of a paradigm's world.
    pub fn members_of(&self, world: &GroupDefinition) -> Arc<[Member]> {
        let member_of = |member: &u64| match world.kind {
            GroupType::WorldOfProcesses => {
                let process = *self.process_of_group.get(&u32::try_from(*member).ok()?)?;
                Some(Member { process, lane: self.processes[process].lane_ids().next() })
            }
            _ => self
                .lane_of_location
                .get(member)
                .map(|&lane| Member { process: self.locations[lane].process, lane: Some(lane) }),
        };
        world.members.iter().map(|member| member_of(member).unwrap_or(Member::UNKNOWN)).collect()
    }

    /// What each metric instance measures.
    pub fn coverages(&self, definitions: &Definitions) -> FxHashMap<MetricScope, Arc<Coverage>> {
        let mut lanes_under: FxHashMap<_, Vec<LaneId>> = FxHashMap::default();
        for instance in &definitions.metric_instances {
            if let MetricScope::Node(id) = instance.scope {
                lanes_under.extend(self.node_of_id.get(&id).map(|&node| (node, Vec::new())));
            }
        }
        for process in self.processes.iter().filter(|_| !lanes_under.is_empty()).collect::<Vec<_>>() {
            for node in std::iter::successors(process.parent, |&node| self.nodes[node].parent) {
                lanes_under.entry(node).and_modify(|lanes| lanes.extend(process.lane_ids()));
            }
        }
        let groups: FxHashMap<_, _> = definitions
            .groups
            .iter()
            .filter(|group| group.kind == GroupType::Locations)
            .map(|group| (group.id, group))
            .collect();
        let coverage = |scope| match scope {
            MetricScope::Location(id) => self
                .lane_of_location
                .get(&id)
                .map(|&lane| Coverage { name: self.locations[lane].name.to_string(), lanes: vec![lane] }),
            MetricScope::LocationGroup(id) => {
                let process = &self.processes[*self.process_of_group.get(&id)?];
                Some(Coverage { name: process.name.to_string(), lanes: process.lane_ids().collect() })
            }
            MetricScope::Node(id) => self
                .node_of_id
                .get(&id)
                .map(|node| Coverage { name: self.nodes[*node].name.to_string(), lanes: lanes_under[node].clone() }),
            MetricScope::Group(id) => {
                let lanes =
                    groups.get(&id)?.members.iter().filter_map(|location| self.lane_of_location.get(location).copied());
                Some(Coverage { name: format!("group {id}"), lanes: lanes.collect() })
            }
        };
        let scopes: FxHashSet<_> = definitions.metric_instances.iter().map(|instance| instance.scope).collect();
        scopes.into_iter().filter_map(|scope| Some((scope, Arc::new(coverage(scope)?)))).collect()
    }
}

/// The device in a stream's name. Score-P writes `CUDA[0:7]` for stream 7 of device 0.
fn device_in(stream: &str) -> Arc<str> {
    stream
        .split_once(':')
        .filter(|(device, _)| device.contains('['))
        .map_or("Device".into(), |(device, _)| format!("{device}]").into())
}

fn describe_group(id: u32) -> String {
    if id == UNDEFINED { "some locations name no process".into() } else { format!("location group {id}") }
}
