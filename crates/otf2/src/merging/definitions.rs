//! Several archives' definitions as those of one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Part;
use super::shift::{Rates, Shift};
use crate::archive::Archive;
use crate::definitions::{GlobalDefinitions, GroupType, MetricScope, UNDEFINED};
use crate::error::OpenError;

#[derive(Default)]
pub struct Merged {
    /// In order of their locations' ids.
    pub parts: Vec<Part>,
    pub definitions: GlobalDefinitions,
    /// The highest ids so far.
    last_id: u32,
    last_location: u64,
}

fn visit_ids(all: &mut GlobalDefinitions, mut visit: impl FnMut(&mut u32)) {
    let named = [&mut all.attributes, &mut all.parameters, &mut all.io_files, &mut all.io_paradigms];
    let mut ids: Vec<&mut u32> = all.repeated_strings.iter_mut().chain(&mut all.location_attributes).collect();
    ids.extend(named.into_iter().flatten().flat_map(|one| [&mut one.id, &mut one.name]));
    ids.extend(
        all.io_handles
            .iter_mut()
            .flat_map(|one| [&mut one.id, &mut one.name, &mut one.file, &mut one.paradigm, &mut one.comm]),
    );
    ids.extend(all.windows.iter_mut().flat_map(|one| [&mut one.id, &mut one.name, &mut one.comm]));
    ids.extend(all.contexts.iter_mut().flat_map(|one| [&mut one.id, &mut one.region, &mut one.parent]));
    ids.extend(
        all.metric_members.iter_mut().flat_map(|one| [&mut one.id, &mut one.name, &mut one.description, &mut one.unit]),
    );
    ids.extend(all.metric_classes.iter_mut().flat_map(|one| one.members.iter_mut().chain([&mut one.id])));
    for instance in &mut all.metric_instances {
        ids.extend([&mut instance.id, &mut instance.class]);
        if let MetricScope::LocationGroup(id) | MetricScope::Node(id) | MetricScope::Group(id) = &mut instance.scope {
            ids.push(id);
        }
    }
    ids.extend(all.nodes.iter_mut().flat_map(|one| [&mut one.id, &mut one.name, &mut one.class, &mut one.parent]));
    ids.extend(
        all.location_groups.iter_mut().flat_map(|one| [&mut one.id, &mut one.name, &mut one.node, &mut one.creator]),
    );
    ids.extend(all.locations.iter_mut().flat_map(|one| [&mut one.name, &mut one.group]));
    ids.extend(
        all.regions.iter_mut().flat_map(|one| [&mut one.id, &mut one.name, &mut one.description, &mut one.file]),
    );
    ids.extend(all.groups.iter_mut().map(|one| &mut one.id));
    ids.extend(
        all.comms
            .iter_mut()
            .flat_map(|one| [&mut one.id, &mut one.name, &mut one.group].into_iter().chain(&mut one.remote_group)),
    );
    for id in ids.into_iter().filter(|id| **id != UNDEFINED) {
        visit(id);
    }
}

fn last_id_of(all: &mut GlobalDefinitions) -> u32 {
    let mut last = all.strings.keys().copied().max().unwrap_or(0);
    visit_ids(all, |id| last = last.max(*id));
    last
}

/// An archive of one process need not say who created its devices, but one of several must.
fn name_creators(all: &mut GlobalDefinitions) {
    let hosts: Vec<_> =
        all.location_groups.iter().filter(|group| !group.is_accelerator).map(|group| group.id).collect();
    if let [only] = hosts[..] {
        for device in all.location_groups.iter_mut().filter(|group| group.is_accelerator) {
            device.creator = only;
        }
    }
}

fn apply(shift: &Shift, all: &mut GlobalDefinitions) {
    visit_ids(all, |id| *id += shift.ids);
    all.strings = all.strings.drain().map(|(id, text)| (id + shift.ids, text)).collect();
    for location in &mut all.locations {
        location.id = shift.location(location.id);
    }
    for instance in &mut all.metric_instances {
        if let MetricScope::Location(id) = &mut instance.scope {
            *id = shift.location(*id);
        }
    }
    for group in &mut all.groups {
        let offset = match group.kind {
            GroupType::WorldOfLocations | GroupType::Locations => shift.locations,
            GroupType::WorldOfProcesses => shift.ids.into(),
            GroupType::Ranks | GroupType::SelfProcess => 0,
        };
        for member in &mut group.members {
            *member = member.saturating_add(offset);
        }
    }
}

/// What tells a node of the system tree from the others.
#[derive(PartialEq, Eq, Hash)]
struct NodeKey {
    name: Arc<str>,
    parent: u32,
}

impl Merged {
    pub fn add(&mut self, archive: Archive, mut recorded: GlobalDefinitions) -> Result<(), OpenError> {
        let last_location = recorded.locations.iter().map(|location| location.id).max().unwrap_or(0);
        if self.parts.is_empty() {
            self.definitions = recorded;
            self.last_location = last_location;
            self.parts.push(Part { archive, shift: Shift::default() });
            return Ok(());
        }
        if self.parts.len() == 1 {
            name_creators(&mut self.definitions);
            self.last_id = last_id_of(&mut self.definitions);
        }
        let rate =
            |all: &GlobalDefinitions| all.clock.as_ref().map(|clock| clock.ticks_per_second).filter(|&rate| rate > 0);
        let rates =
            rate(&recorded).zip(rate(&self.definitions)).map(|(of_archive, of_run)| Rates { of_archive, of_run });
        let shift = Shift {
            ids: self.last_id.saturating_add(1),
            locations: self.last_location.saturating_add(1),
            rates: rates.filter(|rates| rates.of_archive != rates.of_run),
            location_attributes: recorded.location_attributes.clone(),
        };
        self.last_id = shift.ids.saturating_add(last_id_of(&mut recorded));
        self.last_location = shift.location(last_location);
        if self.last_id == UNDEFINED || self.last_location == u64::MAX {
            return Err(OpenError::NotMerged(archive.paths.anchor));
        }
        name_creators(&mut recorded);
        apply(&shift, &mut recorded);
        self.join_nodes(&mut recorded);
        self.join_worlds(&mut recorded);
        self.append(recorded);
        self.parts.push(Part { archive, shift });
        Ok(())
    }

    /// A host that several archives name is one. Parents are defined before their children.
    fn join_nodes(&self, recorded: &mut GlobalDefinitions) {
        let all = &self.definitions;
        let known =
            all.nodes.iter().map(|node| (NodeKey { name: all.string(node.name), parent: node.parent }, node.id));
        let known: FxHashMap<_, _> = known.collect();
        let mut replaced = FxHashMap::default();
        for mut node in std::mem::take(&mut recorded.nodes) {
            node.parent = replaced.get(&node.parent).copied().unwrap_or(node.parent);
            match known.get(&NodeKey { name: recorded.string(node.name), parent: node.parent }) {
                Some(&id) => _ = replaced.insert(node.id, id),
                None => recorded.nodes.push(node),
            }
        }
        let scopes = recorded.metric_instances.iter_mut().filter_map(|instance| match &mut instance.scope {
            MetricScope::Node(id) => Some(id),
            _ => None,
        });
        for id in recorded.location_groups.iter_mut().map(|group| &mut group.node).chain(scopes) {
            *id = replaced.get(id).copied().unwrap_or(*id);
        }
    }

    /// An archive's ranks follow those before it in each paradigm's world.
    fn join_worlds(&mut self, recorded: &mut GlobalDefinitions) {
        let is_world = |kind| matches!(kind, GroupType::WorldOfLocations | GroupType::WorldOfProcesses);
        for world in self.definitions.groups.iter_mut().filter(|group| is_world(group.kind)) {
            let Some(own) = recorded.world_of(world.paradigm).filter(|own| own.kind == world.kind) else { continue };
            let ranks = world.members.len() as u64..(world.members.len() + own.members.len()) as u64;
            world.members.extend(&own.members);
            let of_world = recorded.groups.iter_mut().filter(|group| group.paradigm == world.paradigm);
            for group in of_world.filter(|group| group.kind == GroupType::Ranks) {
                // Its records name ranks of the archive's own world.
                if std::mem::take(&mut group.global_members) {
                    group.members = ranks.clone().collect();
                } else {
                    group.members = group.members.iter().map(|rank| rank.saturating_add(ranks.start)).collect();
                }
            }
            recorded.groups.retain(|group| !(is_world(group.kind) && group.paradigm == world.paradigm));
        }
    }

    fn append(&mut self, more: GlobalDefinitions) {
        let all = &mut self.definitions;
        all.strings.extend(more.strings);
        all.repeated_strings.extend(more.repeated_strings);
        all.attributes.extend(more.attributes);
        all.location_attributes.extend(more.location_attributes);
        all.parameters.extend(more.parameters);
        all.io_files.extend(more.io_files);
        all.io_paradigms.extend(more.io_paradigms);
        all.io_handles.extend(more.io_handles);
        all.windows.extend(more.windows);
        all.contexts.extend(more.contexts);
        all.metric_members.extend(more.metric_members);
        all.metric_classes.extend(more.metric_classes);
        all.metric_instances.extend(more.metric_instances);
        all.nodes.extend(more.nodes);
        all.location_groups.extend(more.location_groups);
        all.locations.extend(more.locations);
        all.regions.extend(more.regions);
        all.groups.extend(more.groups);
        all.comms.extend(more.comms);
    }
}
