//! The colour that each function has right now, after the user's choices and search.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use model::query::Analysed;
use model::{Catalogue, Colour, Filter, FunctionId, IndexVec, MapItems, Shown, Track};
use regex::RegexBuilder;

use crate::theme::Theme;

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
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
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

/// What is wrong with a regular expression, in the few words that fit beside the search box.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{reason}")]
pub struct SearchError {
    reason: String,
}

impl From<regex::Error> for SearchError {
    fn from(error: regex::Error) -> Self {
        let report = error.to_string();
        let last_line = report.lines().last().unwrap_or_default();
        SearchError { reason: last_line.trim_start_matches("error: ").to_owned() }
    }
}

impl Search {
    fn is_empty(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// The shown functions that it finds. Letter case never matters.
    fn find(&self, catalogue: &Catalogue, shown: &Shown) -> Result<Arc<BTreeSet<FunctionId>>, SearchError> {
        let text = self.text.trim();
        let pattern = if self.is_regex { text.to_owned() } else { regex::escape(text) };
        let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build()?;
        let is_found = |&id: &FunctionId| {
            let function = &catalogue.functions[id];
            shown.has_function[id] && (pattern.is_match(&function.name) || pattern.is_match(function.label()))
        };
        Ok(Arc::new(catalogue.functions.indices().filter(is_found).collect()))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Colouring {
    pub by: ColourBy,
    /// By name, so that a choice holds across runs.
    pub picked: BTreeMap<String, Colour>,
    /// In place of the legend's, so that a second run has the colours of the first.
    pub borrowed: Arc<BTreeMap<FunctionId, Colour>>,
    /// If there are any, all other functions are greyed out.
    pub highlighted: BTreeSet<FunctionId>,
    pub search: Search,
    pub blend: Blend,
    pub shading: Option<ShadedTrack>,
    pub shows_critical_path: bool,
}

/// A counter shown on all lanes at once.
#[derive(Clone, Debug, PartialEq)]
pub struct ShadedTrack {
    pub track: Arc<Track>,
    /// As a heat map in place of the calls, or else as a line over them.
    pub is_heat: bool,
}

#[derive(Debug, PartialEq)]
pub struct Paint {
    pub colour_of: IndexVec<FunctionId, Colour>,
    /// For a pixel in which the function leads but does not dominate.
    pub(crate) group_colour_of: IndexVec<FunctionId, Colour>,
    /// What the search finds, or else what is highlighted.
    pub(crate) emphasised: Arc<BTreeSet<FunctionId>>,
    /// Whether something stands out, so that the functions which are not emphasised are dimmed.
    pub(crate) has_emphasis: bool,
    pub shows_waiting: bool,
    /// The functions that can have calls on communicators which are not chosen.
    pub(crate) communicating: BTreeSet<FunctionId>,
    pub(crate) shows_critical_path: bool,
    pub(crate) blend: Blend,
    pub(crate) shading: Option<ShadedTrack>,
    /// The shown functions that the search finds, or what is wrong with it. An empty search is none.
    pub found: Option<Result<Arc<BTreeSet<FunctionId>>, SearchError>>,
}

impl Paint {
    pub(super) fn new(
        catalogue: &Catalogue,
        filter: &Filter,
        shown: &Shown,
        analysed: Option<Analysed>,
        colouring: &Colouring,
    ) -> Self {
        let legend = &catalogue.legend;
        let found = (!colouring.search.is_empty()).then(|| colouring.search.find(catalogue, shown));
        let matches = found.clone().and_then(Result::ok);
        let shows_waiting = colouring.by == ColourBy::Waiting && analysed.is_some();
        let colour_of = catalogue.functions.iter_enumerated().map(|(id, function)| match colouring.by {
            ColourBy::Function | ColourBy::Waiting => colouring
                .picked
                .get(&*function.name)
                .or(colouring.borrowed.get(&id))
                .copied()
                .unwrap_or(legend.colour_of[id]),
            ColourBy::Group => legend.group(id).colour,
        });
        let communicates = |&id: &FunctionId| catalogue.functions[id].is_mpi() || catalogue.functions[id].is_shmem();
        Paint {
            communicating: catalogue
                .functions
                .indices()
                .filter(|_| !filter.comms.is_empty())
                .filter(communicates)
                .collect(),
            colour_of: colour_of.collect(),
            group_colour_of: legend.group_of.map(|&group| legend.groups[group].colour),
            has_emphasis: matches.is_some() || !colouring.highlighted.is_empty() || shows_waiting,
            emphasised: matches.unwrap_or_else(|| Arc::new(colouring.highlighted.clone())),
            shows_waiting,
            shows_critical_path: colouring.shows_critical_path,
            blend: colouring.blend,
            shading: colouring.shading.clone(),
            found,
        }
    }

    pub(crate) fn shows_heat(&self) -> bool {
        self.shading.as_ref().is_some_and(|shading| shading.is_heat)
    }

    pub fn is_dimmed(&self, function: FunctionId) -> bool {
        self.has_emphasis && !self.emphasised.contains(&function)
    }

    /// Each function's colour as it is drawn, dimmed or not.
    pub fn colours(&self, theme: &Theme) -> IndexVec<FunctionId, Colour> {
        let drawn = |(id, &colour)| if self.is_dimmed(id) { theme.dimmed(colour) } else { colour };
        self.colour_of.iter_enumerated().map(drawn).collect()
    }
}
