//! The global definitions as recorded: references are OTF2's own ids, and may lead nowhere.

use std::sync::Arc;

use otf2_sys as sys;
use rustc_hash::FxHashMap;

/// What OTF2 writes for a 32-bit reference to nothing.
pub const UNDEFINED: u32 = sys::OTF2_UNDEFINED_UINT32;
pub const PARADIGM_MPI: u8 = sys::OTF2_PARADIGM_MPI as u8;

#[derive(Default)]
pub struct GlobalDefinitions {
    pub clock: Option<ClockDefinition>,
    pub strings: FxHashMap<u32, Arc<str>>,
    pub repeated_strings: Vec<u32>,
    pub attributes: Vec<NamedDefinition>,
    /// The attributes whose values are locations' ids.
    pub location_attributes: Vec<u32>,
    pub parameters: Vec<NamedDefinition>,
    pub io_files: Vec<NamedDefinition>,
    pub io_paradigms: Vec<NamedDefinition>,
    pub io_handles: Vec<IoHandleDefinition>,
    pub windows: Vec<WindowDefinition>,
    pub contexts: Vec<ContextDefinition>,
    pub metric_members: Vec<MetricMemberDefinition>,
    pub metric_classes: Vec<MetricClassDefinition>,
    pub metric_instances: Vec<MetricInstanceDefinition>,
    pub nodes: Vec<NodeDefinition>,
    pub location_groups: Vec<LocationGroupDefinition>,
    pub locations: Vec<LocationDefinition>,
    pub regions: Vec<RegionDefinition>,
    pub groups: Vec<GroupDefinition>,
    pub comms: Vec<CommDefinition>,
}

impl GlobalDefinitions {
    /// The string with this id, or an empty one.
    pub fn string(&self, id: u32) -> Arc<str> {
        self.strings.get(&id).cloned().unwrap_or_default()
    }

    /// The string with this id, unless it is missing or empty.
    pub fn name_or(&self, id: u32, fallback: impl FnOnce() -> String) -> Arc<str> {
        self.strings.get(&id).filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| fallback().into())
    }

    /// The group that lists all of a paradigm's ranks.
    pub fn world_of(&self, paradigm: u8) -> Option<&GroupDefinition> {
        self.groups.iter().find(|group| {
            let is_world = matches!(group.kind, GroupType::WorldOfLocations | GroupType::WorldOfProcesses);
            is_world && group.paradigm == paradigm && !group.members.is_empty()
        })
    }
}

pub struct NamedDefinition {
    pub id: u32,
    pub name: u32,
}

pub struct ClockDefinition {
    pub ticks_per_second: u64,
    pub unix_nanoseconds: Option<u64>,
}

pub struct IoHandleDefinition {
    pub id: u32,
    pub name: u32,
    pub file: u32,
    pub paradigm: u32,
    pub comm: u32,
}

pub struct WindowDefinition {
    pub id: u32,
    pub name: u32,
    pub comm: u32,
}

pub struct ContextDefinition {
    pub id: u32,
    pub region: u32,
    pub parent: u32,
}

pub struct MetricMemberDefinition {
    pub id: u32,
    pub name: u32,
    pub description: u32,
    pub unit: u32,
    pub mode: u8,
    /// What a recorded value is multiplied by.
    pub factor: f64,
}

pub struct MetricClassDefinition {
    pub id: u32,
    pub members: Vec<u32>,
    pub is_synchronous: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MetricScope {
    Location(u64),
    LocationGroup(u32),
    Node(u32),
    Group(u32),
}

pub struct MetricInstanceDefinition {
    pub id: u32,
    pub class: u32,
    pub scope: MetricScope,
}

pub struct NodeDefinition {
    pub id: u32,
    pub name: u32,
    pub class: u32,
    pub parent: u32,
}

pub struct LocationGroupDefinition {
    pub id: u32,
    pub name: u32,
    pub is_accelerator: bool,
    pub node: u32,
    pub creator: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LocationType {
    Thread,
    Accelerator,
    Metric,
}

pub struct LocationDefinition {
    pub id: u64,
    pub name: u32,
    pub kind: LocationType,
    /// Zero where the producer did not count them.
    pub events: u64,
    pub group: u32,
}

pub struct RegionDefinition {
    pub id: u32,
    pub name: u32,
    pub description: u32,
    pub role: u8,
    pub paradigm: u8,
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GroupType {
    /// A paradigm's world, as locations.
    WorldOfLocations,
    /// A paradigm's world, as location groups. OTF2 3.2 adds it.
    WorldOfProcesses,
    /// Ranks in the paradigm's world.
    Ranks,
    /// Whichever process uses it.
    SelfProcess,
    /// Any locations, such as those that a counter covers.
    Locations,
}

pub struct GroupDefinition {
    pub id: u32,
    pub kind: GroupType,
    pub paradigm: u8,
    /// Records name peers by their rank in the world, not in this group.
    pub global_members: bool,
    pub members: Vec<u64>,
}

pub struct CommDefinition {
    pub id: u32,
    pub name: u32,
    pub group: u32,
    pub remote_group: Option<u32>,
}
