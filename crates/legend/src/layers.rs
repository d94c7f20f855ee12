//! Applies the legend files to a run's functions.

use model::query::LegendText;
use model::{Colour, Function, FunctionId, GroupId, IndexVec, Legend, MapItems};
use rayon::prelude::*;

use crate::distinction::{Leader, distinct_colours};
use crate::error::LegendError;
use crate::file::LegendFile;
use crate::groups::{Groups, MergedGroup};
use crate::rule::Rule;

const BUILT_IN: &str = include_str!("../../../assets/legend.toml");
/// The first group of the built-in legend.
const USER_CODE: GroupId = GroupId(0);

/// Legend files, each overriding those before it.
pub struct Layers {
    files: Vec<LegendFile>,
    groups: Groups,
}

struct FittingRule<'a> {
    layer: usize,
    rule: &'a Rule,
}

struct Appearance {
    group: GroupId,
    colour: Colour,
    /// A file of the user's gave the function that very colour.
    is_fixed: bool,
    description: String,
}

impl Layers {
    /// The built-in legend, and then these.
    pub fn new(texts: &[LegendText]) -> Result<Self, LegendError> {
        let mut files = vec![LegendFile::parse(BUILT_IN).expect("the built-in legend is valid")];
        for text in texts {
            files.push(LegendFile::new(text)?);
        }
        Ok(Layers { groups: Groups::merge(&files), files })
    }

    /// The `leading` functions, of which the first matter most, get colours that can be told apart.
    pub fn legend(&self, functions: &IndexVec<FunctionId, Function>, leading: &[FunctionId]) -> Legend {
        let appearances: Vec<_> = functions.raw.par_iter().map(|function| self.appearance_of(function)).collect();
        let mut appearances = IndexVec::<FunctionId, _>::from(appearances);
        let leader = |&function: &FunctionId| {
            let Appearance { group, colour, is_fixed, .. } = appearances[function];
            Leader { colour, group_colour: self.groups.all[group].to_group().colour, is_fixed }
        };
        let colours = distinct_colours(&leading.iter().map(leader).collect::<Vec<_>>());
        for (&function, colour) in leading.iter().zip(colours) {
            appearances[function].colour = colour;
        }
        Legend {
            groups: self.groups.all.map(MergedGroup::to_group),
            group_of: appearances.iter().map(|appearance| appearance.group).collect(),
            colour_of: appearances.iter().map(|appearance| appearance.colour).collect(),
            description_of: appearances.into_iter().map(|appearance| appearance.description).collect(),
            counter_sets: self.groups.counter_sets.clone(),
        }
    }

    fn appearance_of(&self, function: &Function) -> Appearance {
        let mut rules = Vec::new();
        for (layer, file) in self.files.iter().enumerate().rev() {
            rules.extend(file.rules_for(function).map(|rule| FittingRule { layer, rule }));
        }
        let group = rules.iter().find_map(|fitting| self.group_given_by(fitting.rule)).unwrap_or(USER_CODE);
        let colouring = rules.iter().find(|fitting| self.colour_given_by(fitting, group).is_some());
        let colour = colouring.and_then(|fitting| fitting.rule.colour);
        Appearance {
            group,
            colour: colour.unwrap_or_else(|| self.groups.all[group].shade_for(&function.name)),
            is_fixed: colouring.is_some_and(|fitting| fitting.layer > 0),
            description: description(&rules, function),
        }
    }

    fn group_given_by(&self, rule: &Rule) -> Option<GroupId> {
        rule.group.as_ref().map(|name| self.groups.by_name[name])
    }

    /// A colour from an earlier file gives way where a later one moves the function, or recolours its group.
    fn colour_given_by(&self, fitting: &FittingRule, group: GroupId) -> Option<Colour> {
        let colour = fitting.rule.colour?;
        let is_moved = self.group_given_by(fitting.rule).is_some_and(|given| given != group);
        let is_recoloured = self.groups.all[group].coloured_by.is_some_and(|layer| layer > fitting.layer);
        (!is_moved && !is_recoloured).then_some(colour)
    }
}

/// The legend's description, and then the archive's.
fn description(rules: &[FittingRule], function: &Function) -> String {
    let given = rules.iter().find_map(|fitting| fitting.rule.description.as_deref()).unwrap_or_default();
    let recorded = if function.description == function.name { "" } else { &function.description };
    [given, recorded].join(" ").trim().to_owned()
}
