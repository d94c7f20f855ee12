//! Processes and locations: from OTF2's sparse ids to dense ones, in order of rank.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use model::{Diagnostic, Diagnostics, IndexVec, LaneId, Location, Place, Process, ProcessId};
use rustc_hash::{FxHashMap, FxHashSet};
use store::build::Peer;

use super::nodes::SystemTree;
use super::repeats::first_of_each;
use crate::definitions::{
    GlobalDefinitions, GroupDefinition, GroupType, LocationDefinition, LocationGroupDefinition, LocationType,
    PARADIGM_MPI, UNDEFINED,
};

struct LocationGroups<'a> {
    by_id: FxHashMap<u32, &'a LocationGroupDefinition>,
    /// The group that is no accelerator's, if there is just one.
    only_host: Option<u32>,
}

impl<'a> LocationGroups<'a> {
    fn new(recorded: &'a GlobalDefinitions, diagnostics: &mut Diagnostics) -> Self {
        let groups = first_of_each(&recorded.location_groups, "location group", |group| group.id, diagnostics);
        let hosts: Vec<_> = groups.iter().filter(|group| !group.is_accelerator).collect();
        let only_host = if let [only] = hosts.as_slice() { Some(only.id) } else { None };
        LocationGroups { by_id: groups.into_iter().map(|group| (group.id, group)).collect(), only_host }
    }

    fn accelerator(&self, id: u32) -> Option<&'a LocationGroupDefinition> {
        self.by_id.get(&id).copied().filter(|group| group.is_accelerator)
    }

    /// The group that stands for a group's process. An accelerator's is the one that created it.
    fn process_group(&self, id: u32) -> u32 {
        let Some(accelerator) = self.accelerator(id) else { return id };
        let creator = self.by_id.get(&accelerator.creator).filter(|creator| !creator.is_accelerator);
        creator.map(|creator| creator.id).or(self.only_host).unwrap_or(id)
    }
}

#[derive(Default)]
struct MpiWorld {
    size: u32,
    rank_of_group: FxHashMap<u32, u32>,
    main_threads: FxHashSet<u64>,
}

impl MpiWorld {
    fn new(recorded: &GlobalDefinitions, groups: &LocationGroups, locations: &[&LocationDefinition]) -> Self {
        let Some(listed) = recorded.world_of(PARADIGM_MPI) else { return MpiWorld::default() };
        let group_of: FxHashMap<_, _> = locations.iter().map(|location| (location.id, location.group)).collect();
        let mut world = MpiWorld { size: listed.members.len() as u32, ..MpiWorld::default() };
        for (rank, &member) in listed.members.iter().enumerate() {
            let group = if listed.kind == GroupType::WorldOfLocations {
                world.main_threads.insert(member);
                group_of.get(&member).copied()
            } else {
                u32::try_from(member).ok()
            };
            if let Some(group) = group {
                world.rank_of_group.entry(groups.process_group(group)).or_insert(rank as u32);
            }
        }
        world
    }
}

pub struct System {
    pub tree: SystemTree,
    pub processes: IndexVec<ProcessId, Process>,
    pub locations: IndexVec<LaneId, Location>,
    pub lane_of_location: FxHashMap<u64, LaneId>,
    pub process_of_group: FxHashMap<u32, ProcessId>,
}

impl System {
    pub fn new(recorded: &GlobalDefinitions, diagnostics: &mut Diagnostics) -> Self {
        let mut system = System {
            tree: SystemTree::new(recorded, diagnostics),
            processes: IndexVec::new(),
            locations: IndexVec::new(),
            lane_of_location: FxHashMap::default(),
            process_of_group: FxHashMap::default(),
        };
        let groups = LocationGroups::new(recorded, diagnostics);
        let locations = first_of_each(&recorded.locations, "location", |location| location.id, diagnostics);
        let world = MpiWorld::new(recorded, &groups, &locations);

        let mut by_process: BTreeMap<u32, Vec<&LocationDefinition>> =
            groups.by_id.keys().map(|&id| (groups.process_group(id), Vec::new())).collect();
        for location in locations {
            by_process.entry(groups.process_group(location.group)).or_default().push(location);
        }
        let mut by_process = Vec::from_iter(by_process);
        by_process.sort_by_key(|(group, _)| {
            (world.rank_of_group.get(group).copied().unwrap_or(u32::MAX), groups.accelerator(*group).is_some())
        });

        // Processes outside the MPI world follow it, so that no two share a rank.
        let mut further_ranks = world.size..;
        for (group, mut members) in by_process {
            if !groups.by_id.contains_key(&group) {
                diagnostics.add(Diagnostic::UndefinedReference, || Place::elsewhere(describe_group(group)));
            }
            members.sort_by_key(|location| {
                (!world.main_threads.contains(&location.id), location.kind as u8, location.group != group, location.id)
            });
            let rank = world.rank_of_group.get(&group).copied().or_else(|| further_ranks.next()).unwrap_or_default();
            system.add_process(recorded, &groups, group, rank, &members);
        }
        system
    }

    fn add_process(
        &mut self,
        recorded: &GlobalDefinitions,
        groups: &LocationGroups,
        group_id: u32,
        rank: u32,
        members: &[&LocationDefinition],
    ) {
        let process = self.processes.next_idx();
        let first_lane = self.locations.len() as u32;
        let device_names = device_names(recorded, groups, members);
        for member in members {
            let lane = self.locations.push(location(recorded, member, device_names.get(&member.group), process));
            self.lane_of_location.insert(member.id, lane);
        }
        let group = groups.by_id.get(&group_id);
        let parent = group.and_then(|group| self.tree.node_of_id.get(&group.node).copied());
        self.process_of_group.insert(group_id, process);
        self.processes.push(Process {
            name: recorded.name_or(group.map_or(UNDEFINED, |group| group.name), || format!("Process {rank}")),
            rank,
            parent,
            node: parent.map(|parent| self.tree.hosts[parent]),
            lanes: first_lane..self.locations.len() as u32,
            has_unfinished_receives: false,
        });
    }

    /// Who stands at each place of a group that lists locations or location groups.
    pub fn peers_of(&self, group: &GroupDefinition) -> Arc<[Peer]> {
        let peer = |member: u64| {
            if group.kind == GroupType::WorldOfProcesses {
                let process = *self.process_of_group.get(&u32::try_from(member).ok()?)?;
                Some(Peer { process, lane: self.processes[process].main_lane() })
            } else {
                let lane = *self.lane_of_location.get(&member)?;
                Some(Peer { process: self.locations[lane].process, lane: Some(lane) })
            }
        };
        group.members.iter().map(|&member| peer(member).unwrap_or(Peer::UNKNOWN)).collect()
    }
}

/// By location group. rocprofv3 names GPUs after their architecture, so those of one name are numbered.
fn device_names(
    recorded: &GlobalDefinitions,
    groups: &LocationGroups,
    members: &[&LocationDefinition],
) -> FxHashMap<u32, Arc<str>> {
    let mut by_name = BTreeMap::<Arc<str>, BTreeSet<u32>>::new();
    for group in members.iter().filter_map(|member| groups.accelerator(member.group)) {
        by_name.entry(recorded.name_or(group.name, || format!("Device {}", group.id))).or_default().insert(group.id);
    }
    let mut names = FxHashMap::default();
    for (name, ids) in by_name {
        for (number, &id) in ids.iter().enumerate() {
            names.insert(id, if ids.len() == 1 { name.clone() } else { format!("{name} #{number}").into() });
        }
    }
    names
}

fn location(
    recorded: &GlobalDefinitions,
    defined: &LocationDefinition,
    accelerator_name: Option<&Arc<str>>,
    process: ProcessId,
) -> Location {
    let mut name = recorded.name_or(defined.name, || match defined.kind {
        // Named after its counter, once that is known.
        LocationType::Metric => String::new(),
        _ => format!("Location {}", defined.id),
    });
    let is_stream = defined.kind == LocationType::Accelerator;
    let device = is_stream.then(|| accelerator_name.cloned().unwrap_or_else(|| device_in(&name)));
    let names_its_device = name.contains("GPU") || name.contains('[');
    if let Some(accelerator_name) = accelerator_name.filter(|_| !names_its_device) {
        name = format!("{accelerator_name} {name}").into();
    }
    Location { id: defined.id, name, device, process }
}

/// The device in a stream's name. Score-P writes `CUDA[0:7]` for stream 7 of device 0.
fn device_in(stream: &str) -> Arc<str> {
    match stream.split_once(':') {
        Some((device, _)) if device.contains('[') => format!("{device}]").into(),
        _ => "Device".into(),
    }
}

fn describe_group(id: u32) -> String {
    if id == UNDEFINED { "some locations name no process".into() } else { format!("location group {id}") }
}
