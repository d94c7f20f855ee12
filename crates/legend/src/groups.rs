//! The groups of all layers together, and their colours.

use model::{Colour, CounterSets, Group, GroupId, IndexVec};
use rustc_hash::FxHashMap;

use crate::document::GroupEntry;
use crate::file::LegendFile;

pub struct MergedGroup {
    name: String,
    description: String,
    /// The first stands for the group; a function's name picks one of them.
    shades: Vec<Colour>,
    /// The last layer that gave it colours.
    pub coloured_by: Option<usize>,
}

impl MergedGroup {
    pub fn shade_for(&self, function_name: &str) -> Colour {
        let hash = stable_hash(function_name);
        let shade = self.shades[hash % self.shades.len()];
        let variants = [shade, shade.mixed(Colour::WHITE, 0.12), shade.mixed(Colour::BLACK, 0.08)];
        variants[hash / self.shades.len() % variants.len()]
    }

    pub fn to_group(&self) -> Group {
        Group { name: self.name.clone(), description: self.description.clone(), colour: self.shades[0] }
    }
}

#[derive(Default)]
pub struct Groups {
    pub all: IndexVec<GroupId, MergedGroup>,
    pub counter_sets: CounterSets,
    /// By each spelling that a rule uses.
    pub by_name: FxHashMap<String, GroupId>,
}

impl Groups {
    pub fn merge(files: &[LegendFile]) -> Self {
        let mut groups = Groups::default();
        for (layer, file) in files.iter().enumerate() {
            if let Some(counters) = &file.counters {
                groups.counter_sets.insert(String::new(), counters.clone());
            }
            for entry in &file.groups {
                groups.apply(entry, layer);
            }
            for name in file.rules.iter().filter_map(|rule| rule.group.as_ref()) {
                let id = groups.find_or_add(name);
                groups.by_name.insert(name.clone(), id);
            }
        }
        groups
    }

    fn apply(&mut self, entry: &GroupEntry, layer: usize) {
        let id = self.find_or_add(entry.name.get_ref());
        let group = &mut self.all[id];
        let shades: Vec<_> = entry.colour.iter().chain(&entry.shades).copied().collect();
        if !shades.is_empty() {
            group.shades = shades;
            group.coloured_by = Some(layer);
        }
        if let Some(description) = &entry.description {
            group.description.clone_from(description);
        }
        if let Some(counters) = &entry.counters {
            self.counter_sets.insert(group.name.clone(), counters.clone());
        }
    }

    fn find_or_add(&mut self, name: &str) -> GroupId {
        const SPARE_COLOURS: [u32; 6] = [0x9bb23c, 0xd052c0, 0x35b5d6, 0xb5835a, 0x6a5fe0, 0x2f9469];
        let wanted = name.trim().to_lowercase();
        if let Some(known) = self.all.position(|group| group.name.to_lowercase() == wanted) {
            return known;
        }
        let shades = vec![Colour::rgb(SPARE_COLOURS[stable_hash(name) % SPARE_COLOURS.len()])];
        self.all.push(MergedGroup { name: name.trim().into(), description: String::new(), shades, coloured_by: None })
    }
}

/// FNV-1a, written out because a library's hash may change and take every colour with it.
fn stable_hash(name: &str) -> usize {
    let mut hash = 0x811c_9dc5_u32;
    for byte in name.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    hash as usize
}
