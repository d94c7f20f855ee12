//! The colour that each function has right now, after the user's choices and search.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Row;
use crate::legend::Colour;
use crate::query::Scope;
use crate::query::counters::Track;
use crate::query::profile::extreme_in_mpi;
use crate::query::strips::{Class, EMPHASISED};
use crate::trace::{FunctionId, IdVec, LaneId, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ColourBy {
    #[default]
    Function,
    Group,
    /// By the kind of waiting, over greyed calls
    Waiting,
}

/// What a row shows where it stands for several lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Blend {
    /// The sum of its lanes
    #[default]
    Sum,
    /// Its lane with the least time in MPI, which shows a rank that others wait for
    LeastMpi,
    /// Its lane with the most time in MPI
    MostMpi,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    pub text: String,
    pub is_regex: bool,
}

impl Search {
    /// Letter case never matters. An empty search is none.
    fn pattern(&self) -> Option<Result<regex::Regex, String>> {
        let text = Some(self.text.trim()).filter(|text| !text.is_empty())?;
        let pattern = if self.is_regex { text.to_owned() } else { regex::escape(text) };
        let built = regex::RegexBuilder::new(&pattern).case_insensitive(true).build();
        Some(built.map_err(|error| {
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        }))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Colouring {
    pub by: ColourBy,
    /// By name, so that a choice holds across runs.
    pub picked: BTreeMap<String, Colour>,
    /// If there are any, all other functions are greyed out.
    pub highlighted: BTreeSet<FunctionId>,
    pub search: Search,
    pub blend: Blend,
    pub shading: Option<Shading>,
    pub shows_critical_path: bool,
}

/// A counter shown on all lanes at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Shading {
    pub track: Arc<Track>,
    /// As a heat map in place of the calls, or else as a line over them.
    pub is_heat: bool,
}

#[derive(Debug, PartialEq)]
pub struct Paint {
    pub colour_of: IdVec<FunctionId, Colour>,
    /// For a pixel in which the function leads but does not dominate.
    pub group_colour_of: IdVec<FunctionId, Colour>,
    pub class_of: IdVec<FunctionId, Class>,
    /// Whether some functions stand out, so that those not of class [`EMPHASISED`] are dimmed.
    pub has_emphasis: bool,
    pub shows_waiting: bool,
    pub shows_critical_path: bool,
    pub blend: Blend,
    pub shading: Option<Shading>,
    /// The shown functions that the search finds, or what is wrong with it.
    pub found: Option<Result<IdVec<FunctionId, bool>, String>>,
}

impl Paint {
    pub fn new(scope: &Scope, colouring: &Colouring) -> Self {
        let (functions, legend) = (&scope.trace.functions, &scope.legend);
        let find = |pattern: regex::Regex| {
            functions.pairs().map(|(id, own)| scope.shows_function[id] && pattern.is_match(&own.name)).collect()
        };
        let found: Option<Result<IdVec<FunctionId, bool>, _>> =
            colouring.search.pattern().map(|pattern| pattern.map(find));
        let shows_waiting = colouring.by == ColourBy::Waiting && scope.analysis.is_some();
        let matches = found.as_ref().and_then(|found| found.as_ref().ok());
        let stands_out = |id| matches.map_or_else(|| colouring.highlighted.contains(&id), |matches| matches[id]);
        let class_of = functions
            .ids()
            .map(|id| if stands_out(id) { EMPHASISED } else { 1 + legend.group_of[id].0 as Class })
            .collect();
        let colour_of = functions.pairs().map(|(id, function)| match colouring.by {
            ColourBy::Function | ColourBy::Waiting => {
                colouring.picked.get(&*function.name).copied().unwrap_or(legend.colour_of[id])
            }
            ColourBy::Group => legend.groups[legend.group_of[id]].colour(),
        });
        Paint {
            colour_of: colour_of.collect(),
            group_colour_of: legend.group_of.map(|&group| legend.groups[group].colour()),
            class_of,
            has_emphasis: matches.is_some() || !colouring.highlighted.is_empty() || shows_waiting,
            shows_waiting,
            shows_critical_path: colouring.shows_critical_path,
            blend: colouring.blend,
            shading: colouring.shading.clone(),
            found,
        }
    }

    /// The lanes whose calls a row shows.
    pub fn representatives(&self, scope: &Scope, row: &Row, span: Span) -> Vec<LaneId> {
        match self.blend {
            Blend::LeastMpi | Blend::MostMpi if row.lanes.len() > 1 => {
                Vec::from_iter(extreme_in_mpi(scope, &row.lanes, span, self.blend == Blend::MostMpi))
            }
            _ => row.lanes.clone(),
        }
    }

    pub fn shows_heat(&self) -> bool {
        self.shading.as_ref().is_some_and(|shading| shading.is_heat)
    }

    pub fn is_dimmed(&self, function: FunctionId) -> bool {
        self.has_emphasis && self.class_of[function] != EMPHASISED
    }
}
