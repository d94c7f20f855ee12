//! Each function's group, colour and description, from layers of legend files. They hold across runs.

mod colour;
mod file;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;

pub use colour::Colour;
use file::{LegendFile, Rule};

use crate::trace::{Function, FunctionId, GroupId, IdVec, Trace};

/// The first group of the built-in legend.
const USER_CODE: GroupId = GroupId(0);

#[derive(Clone)]
pub struct Group {
    pub name: String,
    pub description: String,
    /// The first stands for the group; a function's name picks one of them.
    shades: Vec<Colour>,
}

impl Group {
    pub fn colour(&self) -> Colour {
        self.shades[0]
    }
}

/// The names of the counters that the profile shows, by group. The empty name has the set for all other groups.
pub type CounterSets = BTreeMap<String, BTreeSet<String>>;

/// Legend files, each overriding those before it.
pub struct Layers(Vec<LegendFile>);

impl Layers {
    pub fn built_in() -> Self {
        Layers(vec![LegendFile::parse(include_str!("../../assets/legend.toml")).expect("the built-in legend is valid")])
    }

    /// The built-in legend, then the one in the user's configuration folder if there is one, then `given`.
    pub fn read(configuration: Option<&Path>, given: Option<&Path>) -> Result<Self, String> {
        let (mut layers, own) =
            (Self::built_in(), configuration.map(|folder| folder.join("legend.toml")).filter(|path| path.exists()));
        for path in own.as_deref().into_iter().chain(given) {
            layers.0.push(LegendFile::read(path)?);
        }
        Ok(layers)
    }
}

#[derive(Clone)]
pub struct Legend {
    pub groups: IdVec<GroupId, Group>,
    pub group_of: IdVec<FunctionId, GroupId>,
    pub colour_of: IdVec<FunctionId, Colour>,
    /// The legend's description, and then the archive's own.
    pub description_of: IdVec<FunctionId, String>,
    pub counter_sets: CounterSets,
}

/// Letters and digits in lower case, so that `gpu-kernels` finds `GPU kernels`.
fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// FNV-1a, written out because a library's hash may change and take every colour with it.
fn stable_hash(name: &str) -> usize {
    name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)) as usize
}

/// The group of this name, which is made if it is new.
fn group_named(groups: &mut IdVec<GroupId, Group>, name: &str) -> GroupId {
    const SPARE_COLOURS: [u32; 6] = [0x9bb23c, 0xd052c0, 0x35b5d6, 0xb5835a, 0x6a5fe0, 0x2f9469];
    let known =
        groups.pairs().find(|(_, group)| group.name.to_lowercase() == name.trim().to_lowercase()).map(|(id, _)| id);
    let colour = Colour::rgb(SPARE_COLOURS[stable_hash(name) % SPARE_COLOURS.len()]);
    known.unwrap_or_else(|| {
        groups.push(Group { name: name.trim().into(), description: String::new(), shades: vec![colour] })
    })
}

impl Legend {
    pub fn new(trace: &Trace, Layers(files): &Layers) -> Self {
        let (mut groups, mut counter_sets, mut ids) = (IdVec::default(), CounterSets::new(), BTreeMap::new());
        let mut recoloured_by = BTreeMap::new();
        for (layer, file) in files.iter().enumerate() {
            counter_sets.extend(file.counters.clone().map(|set| (String::new(), set)));
            for entry in &file.groups {
                let id = group_named(&mut groups, entry.name.get_ref());
                let shades: Vec<_> = entry.colour.iter().chain(&entry.shades).copied().collect();
                if !shades.is_empty() {
                    groups[id].shades = shades;
                    recoloured_by.insert(id, layer);
                }
                entry.description.iter().for_each(|description| groups[id].description.clone_from(description));
                counter_sets.extend(entry.counters.clone().map(|set| (groups[id].name.clone(), set)));
            }
            ids.extend(
                file.rules
                    .iter()
                    .filter_map(|rule| rule.group.as_ref())
                    .map(|name| (name, group_named(&mut groups, name))),
            );
        }
        let describe = |function: &Function| {
            let layers = files.iter().enumerate().rev();
            let rules: Vec<(usize, &Rule)> =
                layers.flat_map(|(layer, file)| file.rules_for(function).map(move |rule| (layer, rule))).collect();
            let group = rules.iter().find_map(|(_, rule)| rule.group.as_ref()).map_or(USER_CODE, |name| ids[name]);
            // A colour from an earlier file gives way where a later one moves the function, or recolours its group.
            let holds = |(layer, rule): &&(usize, &Rule)| {
                rule.group.as_ref().is_none_or(|name| ids[name] == group) && recoloured_by.get(&group) <= Some(layer)
            };
            let colour = rules
                .iter()
                .filter(holds)
                .find_map(|(_, rule)| rule.colour)
                .unwrap_or_else(|| shade(&function.name, &groups[group].shades));
            let descriptions = [
                rules.iter().find_map(|(_, rule)| rule.description.as_deref()),
                Some(&*function.description).filter(|own| **own != *function.name),
            ];
            (group, (colour, descriptions.into_iter().flatten().collect::<Vec<_>>().join(" ").trim().to_owned()))
        };
        let (group_of, (colour_of, description_of)): (Vec<_>, (Vec<_>, Vec<_>)) =
            trace.functions.par_iter().map(describe).unzip();
        Legend {
            groups,
            group_of: group_of.into(),
            colour_of: colour_of.into(),
            description_of: description_of.into(),
            counter_sets,
        }
    }

    /// The group that `typed` names: in any letter case, or by one side of its `/`, or by how it starts.
    pub fn find_group(&self, typed: &str) -> Result<GroupId, String> {
        let wanted = plain(typed);
        let tests: [&dyn Fn(&str) -> bool; 3] = [
            &|name| name == typed.trim(),
            &|name| plain(name) == wanted || name.split('/').any(|side| side.len() > 1 && plain(side) == wanted),
            &|name| !wanted.is_empty() && plain(name).starts_with(&wanted),
        ];
        let fitting = |test: &dyn Fn(&str) -> bool| {
            self.groups.ids().filter(|&id| test(&self.groups[id].name)).collect::<Vec<_>>()
        };
        let names =
            |ids: Vec<GroupId>| ids.into_iter().map(|id| self.groups[id].name.as_str()).collect::<Vec<_>>().join(", ");
        match tests.into_iter().map(fitting).find(|found| !found.is_empty()) {
            Some(found) if found.len() == 1 => Ok(found[0]),
            Some(found) => Err(format!("`{typed}` fits several groups: {}.", names(found))),
            None => {
                Err(format!("There is no group `{typed}`. These are known: {}.", names(self.groups.ids().collect())))
            }
        }
    }

    /// Whether the profile shows a counter for this group's functions. With no set chosen at all, it shows every one.
    pub fn shows_counter(&self, group: GroupId, counter: &str) -> bool {
        let set = self.counter_sets.get(&self.groups[group].name).or(self.counter_sets.get(""));
        set.is_none_or(|set| set.iter().any(|name| name.eq_ignore_ascii_case(counter)))
    }
}

fn shade(name: &str, shades: &[Colour]) -> Colour {
    let (hash, colour) = (stable_hash(name), shades[stable_hash(name) % shades.len()]);
    [colour, colour.mixed(Colour::WHITE, 0.12), colour.mixed(Colour::BLACK, 0.08)][hash / shades.len() % 3]
}

#[cfg(test)]
mod tests;
