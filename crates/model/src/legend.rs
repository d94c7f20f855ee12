//! Each function's group, colour and description.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Colour, FunctionId, GroupId, IndexVec};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub description: String,
    pub colour: Colour,
}

/// The names of the counters that the profile shows, by group. The empty name has the set for all other groups.
pub type CounterSets = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Legend {
    pub groups: IndexVec<GroupId, Group>,
    pub group_of: IndexVec<FunctionId, GroupId>,
    pub colour_of: IndexVec<FunctionId, Colour>,
    /// The legend's description, and then the archive's own.
    pub description_of: IndexVec<FunctionId, String>,
    /// Those of the legend files, which a view starts with.
    pub counter_sets: CounterSets,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum GroupError {
    #[error("`{typed}` fits several groups: {}.", fitting.join(", "))]
    Ambiguous { typed: String, fitting: Vec<String> },
    #[error("There is no group `{typed}`. These are known: {}.", known.join(", "))]
    Unknown { typed: String, known: Vec<String> },
}

/// Letters and digits in lower case, so that `gpu-kernels` finds `GPU kernels`.
fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Legend {
    pub fn group(&self, function: FunctionId) -> &Group {
        &self.groups[self.group_of[function]]
    }

    /// The group that `typed` names: in any letter case, or by one side of its `/`, or by how it starts.
    pub fn find_group(&self, typed: &str) -> Result<GroupId, GroupError> {
        let wanted = plain(typed);
        let tests: [&dyn Fn(&str) -> bool; 3] = [
            &|name| name == typed.trim(),
            &|name| plain(name) == wanted || name.split('/').any(|side| side.len() > 1 && plain(side) == wanted),
            &|name| !wanted.is_empty() && plain(name).starts_with(&wanted),
        ];
        for test in tests {
            let fitting: Vec<_> = self.groups.indices().filter(|&id| test(&self.groups[id].name)).collect();
            match fitting[..] {
                [] => {}
                [only] => return Ok(only),
                _ => {
                    let fitting = fitting.into_iter().map(|id| self.groups[id].name.clone()).collect();
                    return Err(GroupError::Ambiguous { typed: typed.into(), fitting });
                }
            }
        }
        let known = self.groups.iter().map(|group| group.name.clone()).collect();
        Err(GroupError::Unknown { typed: typed.into(), known })
    }

    /// Whether `sets` choose a counter for a function's group. With no set chosen at all, every counter is.
    pub fn shows_counter(&self, sets: &CounterSets, function: FunctionId, counter: &str) -> bool {
        let set = sets.get(&self.group(function).name).or(sets.get(""));
        set.is_none_or(|set| set.iter().any(|name| name.eq_ignore_ascii_case(counter)))
    }
}
