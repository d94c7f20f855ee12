//! Opening an archive, and looking after indices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{ClockOptions, Diagnostics, NumberList, PhaseTime, ProgressReport, SourcePath, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Path(SourcePath),
    /// The same, but several OTF2 archives in a folder make one run.
    Merged(SourcePath),
    Example,
}

impl Input {
    pub fn at(path: impl Into<SourcePath>, merges: bool) -> Self {
        if merges { Input::Merged(path.into()) } else { Input::Path(path.into()) }
    }
}

/// How to get at an archive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Access {
    /// Through its index, if it has a sound one.
    #[default]
    PreferIndex,
    WithoutIndex,
    BuildIndex,
    Part(Part),
}

/// Some ranks, or a range of time. The default is everything. Times are seconds after time zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub ranks: Option<NumberList>,
    pub from: Option<f64>,
    pub to: Option<f64>,
}

impl Part {
    pub fn has_rank(&self, rank: u32) -> bool {
        self.ranks.as_ref().is_none_or(|ranks| ranks.contains(rank))
    }

    pub fn describe(&self) -> String {
        let limits = [
            self.ranks.as_ref().map(|ranks| format!("ranks {ranks}")),
            self.from.map(|seconds| format!("from {}", text::duration(seconds))),
            self.to.map(|seconds| format!("up to {}", text::duration(seconds))),
        ];
        format!("only this is loaded: {}", limits.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// A legend file that the front end has read, since it lies on the user's machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LegendText {
    /// For messages.
    pub name: String,
    pub text: String,
}

/// Makes an archive the one that later questions are about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Open {
    pub input: Input,
    pub access: Access,
    pub clocks: ClockOptions,
    /// Makes one function of each of the [`crate::numbered_names`].
    pub joins_numbered: bool,
    /// Each overrides those before it, and all override the built-in one.
    pub legends: Vec<LegendText>,
}

impl Open {
    /// As it was recorded, with the built-in legend.
    pub fn new(input: Input, access: Access) -> Self {
        Open { input, access, clocks: ClockOptions::default(), joins_numbered: false, legends: Vec::new() }
    }
}

/// A load reports a few times a second, and ends with `Done`.
#[derive(Debug, Serialize, Deserialize)]
pub enum Loading<T> {
    Progress(ProgressReport),
    /// Each lane's process and location. They come at most once.
    LaneNames(Vec<[Arc<str>; 2]>),
    Done(T),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildIndex {
    pub archive: SourcePath,
    /// As for [`Input::Merged`].
    pub merges: bool,
    /// In place of the cache folder.
    pub folder: Option<SourcePath>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BuiltIndex {
    pub path: SourcePath,
    pub bytes: u64,
    pub diagnostics: Diagnostics,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListIndices;

/// Answers with each index as it is deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteIndices {
    /// Without one, all of them.
    pub archive: Option<SourcePath>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct IndexEntry {
    /// In the cache folder.
    pub path: SourcePath,
    pub archive: Option<SourcePath>,
    pub bytes: u64,
    pub flaw: Option<IndexFlaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum IndexFlaw {
    Damaged,
    OtherVersion,
    Stale,
    /// The archive is gone.
    Orphaned,
    Deleted,
    Unmappable,
}

impl IndexFlaw {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Damaged => "cut or damaged",
            Self::OtherVersion => "from another version",
            Self::Stale => "older than its archive",
            Self::Orphaned => "without its archive",
            Self::Deleted => "deleted",
            Self::Unmappable => "too large for the address space that `ulimit -v` leaves",
        }
    }
}

/// Of the last `Open` or `BuildIndex`, and of the analysis since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timings;

#[derive(Debug, Serialize, Deserialize)]
pub struct LoadTimings {
    pub phases: Vec<PhaseTime>,
    pub events: u64,
    pub peak_memory_bytes: u64,
}
